"""Cleaning up, splitting and naming. Functions are called directly where no run shows their exact text."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sql.dialects import dialect_named
from xltest import sql
from xltest.model.problems import CannotCheck
from xltest.sql.analyse import Formula, formula


def statements_of(case):
    return re.findall("`([^`]+)` on db", case.meaning)


def shown(statements):
    """As `check` shows them: on one line, and cut short."""
    return [re.sub("^(.{59})..+", r"\1…", " ".join(each.split())) for each in statements]


@pytest.mark.parametrize(
    ("dialect", "pasted", "cleaned"),
    [
        ("sqlite", " select 1 ;; ", "select 1"),
        ("oracle", "select 1 from dual; -- done", "select 1 from dual"),
        ("oracle", "begin p; end;", "begin p; end;"),
        (
            "mssql",
            "merge t using u on 1=1 when matched then delete;",
            "merge t using u on 1=1 when matched then delete;",
        ),
        ("sqlite", "select ';'", "select ';'"),
        ("sqlite", "select\xa01,\u200b2_x000D_\nfrom t", "select 1, 2\nfrom t"),
        ("sqlite", "select ‘a’, ’b’, ‘’, “c d”", "select 'a', 'b', '', \"c d\""),
        ("sqlite", "select ‘O’’Neil’, ‘O'Neil’, ‘O’Neil’", "select 'O''Neil', 'O''Neil', 'O’Neil'"),
        ("sqlite", "select ‘a', 'b’", "select 'a', 'b'"),
        ("sqlite", "where a = 'x’ and b = 'y’", "where a = 'x' and b = 'y'"),
        ("sqlite", "select 'it’s\xa0“so”', 'dogs’' -- it’s", "select 'it’s\xa0“so”', 'dogs’' -- it’s"),
        ("postgresql", "select $$‘a’$$, ':a%', 1::int", "select $$‘a’$$, ':a%', 1::int"),
    ],
)
def test_only_what_pasting_did_is_undone(dialect, pasted, cleaned):
    assert sql.clean_up(pasted, dialect_named(dialect)) == cleaned


@pytest.mark.parametrize(
    ("dialect", "statements"),
    [
        ("sqlite", ["select ';'", "select 2 /* ; */"]),
        ("sqlite", ["create trigger g after insert on t begin select case when 1 then 2 end; end", "select 1"]),
        ("mysql", ["create procedure p() begin if a then select 1; end if; end", "call p()"]),
        ("mysql", [r"select 'a\';'", "select 2"]),
        ("postgresql", ["do $$ begin perform 1; end $$", "begin", "create table event (a int)", "commit"]),
    ],
)
def test_semicolons_part_statements(understood, dialect, statements):
    [case] = understood(dialect, [("SQL: " + "; ".join(statements) + ";\n-- done", "Succeeds")], writable=True)
    assert statements_of(case) == shown(statements)


ON_SEVERAL_LINES = [
    ["select count(*) from a", "select count(*)\nfrom b"],
    ["insert into t values (1)", "insert into t\nselect 2", "select * from t"],
    ["delete from t", "update t\nset a = 1", "with x as (select 1)\nselect * from x", "show tables"],
    ["create table t (a int)", "insert into t values (1)", "drop table t"],
    ["select 1\nunion all\nselect 2\nminus\nselect 3"],
    ["select * from t where a in (\nselect 1)\norder by a\ndesc"],
    ["select '\nselect 2'"],
    ["select * from t for\nupdate"],
    ["create table u as\nselect 1"],
    ["explain\nselect 1"],
    ["insert into t (a)\nwith x as (select 1)\nselect * from x"],
    ["with x as (select 1)\ninsert into t\nselect * from x"],
    ["insert into t values (1) on conflict (a) do\nupdate set a = 2"],
    ["merge into t using u on a = b when matched then\nupdate set a = 1"],
    ["select a\nfrom t\nVerify the result"],
]


def test_a_line_break_parts_statements_only_where_a_new_one_clearly_starts(understood):
    rows = [("SQL: " + "\n".join(statements), "Succeeds") for statements in ON_SEVERAL_LINES]
    assert [*map(statements_of, understood("postgresql", rows, writable=True))] == [*map(shown, ON_SEVERAL_LINES)]


def test_line_breaks_inside_quotes_and_comments_cannot_end_sql():
    text = "It's\nselect '\n' /*\n*/ -- x\n‘\n’\nKey: a"
    assert list(sql.sql_end(text, 5, dialect_named("sqlite"))) == [26, 30]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("orders", (("orders", False),)),
        ("dbo.[Order Lines]", (("dbo", False), ("Order Lines", True))),
        ('"a""b".`c.d`', (('a"b', True), ("c.d", True))),
        ("a--b", (("a--b", True),)),
    ],
)
def test_a_name_is_read_in_any_quotes(name, parts):
    assert sql.name_parts(name) == parts


@pytest.mark.parametrize("name", ["", "a b", "a;b", "a.", "[a", "f(x)", "a'b"])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(CannotCheck, match="not the name of a table"):
        sql.name_parts(name)


@pytest.mark.parametrize(("dialect", "quoted"), [("oracle", '"a]""`"'), ("mssql", '[a]]"`]'), ("mysql", '`a]"```')])
def test_an_awkward_name_stays_one_name(dialect, quoted):
    assert sql.quote('a]"`', dialect_named(dialect)) == quoted


def test_a_condition_gets_a_stages_own_column_names():
    renamed = sql.rename(
        "[Full Name] = 'id' and id(id) > date '2026-03-01' -- x", {"id": "No", "date": "D"}.get, dialect_named("mysql")
    )
    assert renamed == "`Full Name` = 'id' and id(`No`) > date '2026-03-01'"


@pytest.mark.parametrize("condition", ["", "a = 'x", "a = 1) or (1 = 1", "a = 1;", r"a = 'x\'"])
def test_a_condition_cannot_leave_its_parentheses(condition):
    with pytest.raises(CannotCheck, match="one condition"):
        sql.rename(condition, {}.get, dialect_named("mysql"))


@pytest.mark.parametrize(
    ("rule", "found"),
    [
        ("trim(t.a) || B", Formula(("a", "B"), False)),
        ("sum(x)", Formula(("x",), True)),
        ("(select max(x) from y where y.k = 1) + q", Formula(("q",), False)),
        ("Trim spaces", None),
        ("Copy as is", None),
        ("a, b", None),
        ("a; b", None),
    ],
)
def test_a_rule_in_sql_is_told_from_prose(rule, found):
    assert formula(rule, dialect_named("")) == found


WORDS = """select from with as union all except group by order having count over insert update set create begin end
    explain describe pragma table values top distinct where recursive a b t 1 1e ${a} ${ ( ( ) ) [ ] { , ; . * = ' " `
    $$ q'[ E' \\ -- /* */ # ‘ ’ “ : \0"""
SOUP = st.lists(st.sampled_from([*WORDS.split(), " ", "\n", "\r", "\xa0"]), max_size=14)


@settings(max_examples=1500)
@given(
    st.sampled_from(["", "select "]),
    SOUP,
    st.sampled_from(["", " "]),
    st.sampled_from(["postgresql", "mysql", "mssql", "oracle", ""]),
)
def test_no_text_makes_anything_crash(start, pieces, gap, dialect):
    text = start + gap.join(pieces)
    for function in (sql.clean_up, sql.is_sql, sql.writes, sql.shape, sql.table_names, sql.union_branches, formula):
        function(text, dialect_named(dialect))
    assert all(sql.split(text, dialect_named(dialect)))
    assert all(text[offset] == "\n" for offset in sql.sql_end(text, 0, dialect_named(dialect)))
    with suppress(CannotCheck):
        sql.fill(sql.splice(text, {"b": text}.get, dialect_named(dialect)), lambda name: "'\\", dialect_named(dialect))


@pytest.mark.parametrize(
    "piece",
    ["(", "(select ", "'", "‘a ", "/*", "$a", "${", "a,", "a.", "[", "1", "\nselect ", "q'", " a = b", "count(*) "],
)
@pytest.mark.parametrize("start", ["select ", "update t ", "with a as "])
def test_a_full_cell_of_one_piece_does_not_hang(start, piece):
    text = start + piece * (32_767 // len(piece))
    for dialect in ("postgresql", "oracle"):
        for function in (sql.split, sql.is_sql, sql.writes, sql.shape, sql.table_names):
            function(text, dialect_named(dialect))
        assert sql.same_query(text, text, dialect_named(dialect))
