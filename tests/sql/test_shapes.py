"""What no verdict shows whole. The rest is in test_what_queries_return.py."""

from itertools import product

import pytest

from tests.sql.dialects import dialect_named
from xltest.sql import shape, table_names
from xltest.sql.analyse import parsed_shape


@pytest.mark.parametrize(
    ("sql", "positions"),
    [
        ("select count(*) from t group by a", ()),
        ("select a, count(*) from t group by a, b", ()),
        ("select count(*), t.A, year(d) y, c from t group by a, YEAR( d ), 4", (1, 2, 3)),
        ("select a + 1 as k, sum(b) from t group by k order by 2", (0,)),
        ("select sum(b), a from t group by all", (1,)),
        ("select n, a from (select a, count(*) n from t group by a) x", (1,)),
        ("select a from t group by a having count(*) > 1", (0,)),
    ],
)
def test_the_key_of_a_grouped_query(sql, positions):
    found = shape(sql, dialect_named("postgresql"))
    assert (found.grouped, found.aggregate, found.group_by) == (True, False, positions)


@pytest.mark.parametrize("sql", ["select 1; select 2", "call p()"])
def test_what_is_not_one_query_has_no_shape(sql):
    assert shape(sql, dialect_named("postgresql")) is None


@pytest.mark.parametrize(("sql", "width"), [("select a, f(b, c) from t", 2), ("select a, t.* from t", None)])
def test_width(sql, width):
    assert shape(sql, dialect_named("")).width == width


def test_what_the_tokens_tell_is_what_the_parser_does():
    lists = ["a", "*", "t.*", "count(*)", "count(1) n", "count(*) + 1", "a, count(*)", "abs(a), b", "a * b", '"sum"(a)']
    endings = ["", "where a in (select max(a) from u)", "group by a", "join u using (a)", "order by 1", "except from u"]
    for distinct, outputs, ending in product(["", "distinct"], lists, endings):
        sql = f"select {distinct} {outputs} from t {ending}"
        assert shape(sql, dialect_named("duckdb")) == parsed_shape(sql, dialect_named("duckdb")), sql


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ('select * from T1 a, s.t left join "TC-2" b on a.x = b.x, range(3)', ["T1", "s.t", "TC-2"]),
        ("with T1 as (select * from T1), c as (from T2) select (select 1 from T3) from T1, c", ["T1", "T2", "T3"]),
        ("select extract(year from d), trim(both from 'a.b') from 'in/a.csv' where a is distinct from b", ["in/a.csv"]),
        ("(from T1) except (select * from (from T2) x)", ["T1", "T2"]),
    ],
)
def test_table_names(sql, names):
    assert table_names(sql, dialect_named("duckdb")) == names


@pytest.mark.parametrize(
    ("other", "same"), [("SELECT  A /* x */ FROM t WHERE b='x';", True), ("select a from t where b = 'X'", False)]
)
def test_a_query_is_not_compared_with_itself(understood, other, same):
    [case] = understood("sqlite", [(f"Source: select a from t where b = 'x'\nTarget: {other}", "Match")])
    assert any("same" in problem.message for problem in case.problems) is same
