"""A value never changes a statement. `fill` is called directly, as most dialects have no server to run it."""

import json
import random

import pytest
import sqlalchemy
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sql.dialects import dialect_named
from xltest.model.problems import CannotCheck
from xltest.model.variables import variable_names
from xltest.sql import fill, text_literal


@pytest.mark.parametrize(
    ("dialect", "typed", "value", "filled"),
    [
        ("sqlite", "a = '${v}'", "O'Neil", "a = 'O''Neil'"),
        ("sqlite", "a like '%${ v }%'", "a\\", "a like '%a\\%'"),
        ("sqlite", "a = '${v}'", "${v}", "a = '${v}'"),
        ("sqlite", "a = '${v}' or a = ${v}", None, "a = NULL or a = NULL"),
        ("mssql", "a = N'${v}'", None, "a = NULL"),
        ("sqlite", "5-${v}", "-3", "5- -3"),
        ("sqlite", "in (${v},${v})", "1.5", "in (1.5,1.5)"),
        ("sqlite", "from ${v}.t_${v}", "dwh", "from dwh.t_dwh"),
        ("sqlite", "from t_${v}", "2026_03", "from t_2026_03"),
        ("mysql", "from ${v}", "dbo.[Order Lines]", "from dbo.`Order Lines`"),
        ("sqlite", '"${v}"', 'a"b', '"a""b"'),
        ("mssql", "[${v}]", "a]b", "[a]]b]"),
        ("mysql", "`${v}`", "a`\\", "`a``\\`"),
        ("mysql", "'${v}'", "\\'", "'\\\\'''"),
        ("postgresql", "'\\d${v}'", "\\'", "E'\\\\d\\\\'''"),
        ("postgresql", "${v}'\\'", "E", "E '\\'"),
        ("postgresql", "$$${v}$$", "it's", "$$it's$$"),
        ("postgresql", "do $$ select '${v}' $$", "it's", "do $$ select 'it''s' $$"),
        ("oracle", "q'[${v}]'", "it's", "q'[it's]'"),
        ("sqlite", "1 -- ${v}\n/* ${v} */", "*/\n", "1 -- ${v}\n/* ${v} */"),
    ],
)
def test_a_value_is_filled_in(dialect, typed, value, filled):
    assert fill(typed, {"v": value}.get, dialect_named(dialect)) == filled


@pytest.mark.parametrize(
    ("dialect", "typed", "value"),
    [
        *(("sqlite", "a = ${v}", value) for value in ["1 or 1", "2026-03-01", "", "1;", "a--", "'a'", "not", "1,2"]),
        ("sqlite", "select dis${v} a", "tinct"),
        ("sqlite", "t_${v}", None),
        ("sqlite", "'%${v}%'", None),
        ("sqlite", "'${v}'", "a\0"),
        ("sqlite", "[${v}]", "a]"),
        ("mysql", "'C:\\${v}'", "' or 1 -- "),
        ("postgresql", "$$${v}$$", "$$; delete from t --"),
        ("postgresql", "$$${v}$$", "a$"),
        ("postgresql", "do $$ select '${v}' $$", "$$; delete from t --"),
        ("postgresql", "do $$ select ${v} $$", "1; delete from t"),
        ("postgresql", "'a\\', '${v}' -- '", "; delete from t; "),
        ("postgresql", "U&'${v}'", "\\"),
        ("oracle", "q'[${v}]'", "]' or 1 = 1 --"),
        ("another", "'${v}'", "\\' or 1 --"),
        ("another", "'''${v}'''", "'' or 1 --"),
    ],
)
def test_a_value_that_would_change_the_structure_is_refused(dialect, typed, value):
    with pytest.raises(CannotCheck, match=r"\$\{v\}"):
        fill(typed, {"v": value}.get, dialect_named(dialect))


MODES = [
    ("sqlite", "select 1"),
    ("postgres", "set standard_conforming_strings = on"),
    ("postgres", "set standard_conforming_strings = off"),
    ("mariadb", "set sql_mode = ''"),
    ("mariadb", "set sql_mode = 'ANSI_QUOTES'"),
    ("mariadb", "set sql_mode = 'NO_BACKSLASH_ESCAPES'"),
]


@pytest.mark.parametrize(("kind", "mode"), MODES)
def test_a_real_database_gets_the_value_back_in_each_of_its_modes(project, new_database, kind, mode):
    pieces, chance = [*"'\"\\`%;\n#$é’,", "--", "/*", "*/", "${v}"], random.Random(1)
    values = [f"<{''.join(chance.choices(pieces, k=chance.randint(0, 6)))}>" for _ in range(150)]
    url = new_database(kind)
    project.settings(f"[connections.db]\nurl = {json.dumps(url)}\ninit_sql = {json.dumps(mode)}")
    as_hex = "upper(encode(convert_to('${v}', 'UTF8'), 'hex'))" if kind == "postgres" else "hex('${v}')"
    query = f"select 5-${{n}} /* ${{v}} */ where {as_hex} = '${{back}}' -- ${{v}}"
    rows = [[value, "-3", value.encode().hex().upper()] for value in values]
    [result] = project.run((f"SQL: {query}\nFor each: Texts", "8"), sheets={"Texts": [["v", "n", "back"], *rows]})
    assert result.verdict == "Pass", result.actual


@pytest.mark.parametrize(("kind", "mode"), MODES)
def test_a_text_that_xltest_writes_into_sql_comes_back_in_each_mode(new_database, kind, mode):
    url = sqlalchemy.make_url(new_database(kind))
    dialect, driver = {"postgres": ("postgresql", "psycopg"), "mariadb": ("mysql", "pymysql")}.get(
        kind, (kind, "pysqlite")
    )
    engine = sqlalchemy.create_engine(url.set(drivername=f"{dialect}+{driver}"), poolclass=sqlalchemy.NullPool)
    with engine.connect().execution_options(no_parameters=True) as connection:
        connection.exec_driver_sql(mode)

        @settings(max_examples=150)
        @given(st.lists(st.sampled_from([*"'\"\\`%;\n#$é’,", "--", "/*", "*/", "${v}"]), max_size=6).map("".join))
        def check(value):
            # A literal that is safe in both of MySQL's modes has its backslashes doubled in this one.
            back = value.replace("\\", "\\\\") if "NO_BACKSLASH" in mode else value
            query = f"select {text_literal(value, dialect_named(dialect))}"
            assert connection.exec_driver_sql(query).all() == [(back,)]

        check()


def test_variables_are_listed_once_each():
    assert variable_names("${a} '${today-3}' ${ a } ${env:X} $b {c}") == ["a", "today-3", "env:X"]


def queries_sheet(queries):
    return [["Name", "SQL"], *queries.items()]


def test_a_reusable_query_is_put_in(understood):
    queries = {"a": "select 1;", "b": "select * from ${A} x -- kept", "loop": "select * from ${loop}"}
    spliced = {
        "${a}": "select 1",
        "from ${b} y": "from (select * from (select 1) x -- kept ) y",
        "select 1 where id in (${a})": "select 1 where id in (select 1)",
        "${a} except ${a}": "select * from (select 1) except select * from (select 1)",
    }
    rows = [(f"SQL: {typed}", "1") for typed in (*spliced, "select '${a}'")]
    *put_in, in_quotes = understood("sqlite", rows, Queries=queries_sheet(queries))
    assert [case.meaning.split("`")[1] for case in put_in] == [*spliced.values()]
    assert "There is no variable 'a'" in in_quotes.problems[0].message


def test_a_comment_that_ends_a_reusable_query_hides_nothing(project, new_database):
    project.settings(db=new_database("sqlite"))
    sheets = {"Queries": queries_sheet({"a": "select 1 n -- kept"})}
    assert project.run(("select n + 1 from ${a} x", "2"), sheets=sheets)[0].verdict == "Pass"


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ({"q0": "from ${q1}", "q1": "from ${q0}"}, "q0 → q1 → q0"),
        ({f"q{n}": f"from ${{q{n + 1}}}" for n in range(21)}, "more than 20 deep"),
        ({f"q{n}": f"from ${{q{n + 1}}}, " * 9 for n in range(19)}, "over 1,000,000 characters"),
    ],
)
def test_queries_that_never_end_are_refused(understood, queries, message):
    [case] = understood("duckdb", [("SQL: from ${q0}", "1")], Queries=queries_sheet(queries))
    assert message in case.problems[0].message
