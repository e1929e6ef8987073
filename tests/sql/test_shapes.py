import subprocess
import sys
from itertools import product

import pytest
from msgspec.structs import replace

from tests.sql.dialects import dialect_named
from xltest.sql import Shape, same_query, shape, table_names, union_branches
from xltest.sql.analyse import parsed_shape

PLAIN, COUNT, TOTAL = Shape(), Shape(count_only=True, aggregate=True), Shape(aggregate=True)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a, upper(b) from ${t} t where a > (select max(a) from t)", PLAIN),
        ("select 1", PLAIN),
        ("show tables", PLAIN),
        ("select count from t", PLAIN),
        ("select a, count(*) over () from t", PLAIN),
        ("select a, (select count(*) from u) from t", PLAIN),
        ("select a is distinct from b, extract(year from d) from t", PLAIN),
        ("select * from (select count(*) n from a) a, (select count(*) m from b) b where n <> m", PLAIN),
        ("with c as (select count(*) from t) select * from u", PLAIN),
        ("SELECT COUNT(DISTINCT a) AS n FROM t;", COUNT),
        ('select count(*) filter (where a > 1) "how many" from t', COUNT),
        ("(select count(*)::int from t)", COUNT),
        ("from t select count(*)", COUNT),
        ("select (select count(*) from t) from dual", COUNT),
        ("select * from (select count(*) from t) x", COUNT),
        (";with c(n) as (select count(*) from t), d as (select n from c) select n from d", COUNT),
        ("select count(*) from (select a from t group by a) x", COUNT),
        ("select count(*) from (select a from t group by a having count(*) > 1) x", replace(COUNT, having=True)),
        ("select count(*) from (select a from t minus select a from u)", replace(COUNT, subtracts=True, distinct=True)),
        ("select count(*), sum(a) from t", TOTAL),
        ("select count(*) - 1 from t", TOTAL),
        ("select case when count(*) = 0 then 'ok' end from t", TOTAL),
        ("select coalesce(sum(a), 0) from t", TOTAL),
        ("select corr(a, b) from t", TOTAL),
        ("select percentile_cont(0.5) within group (order by a) from t", TOTAL),
        ("select n + 1 from (select count(*) n from t) x", TOTAL),
        ("select (select count(*) from a) - (select count(*) from b)", TOTAL),
        ("select exists (select 1 from t)", TOTAL),
        ("select * from (select count(*) from a) a cross join (select count(*) from b) b", TOTAL),
        ("select count(*) over () from t limit 1", TOTAL),
        ("select count(*) from a union all select count(*) from b", TOTAL),
        ("select count(*) from a except select count(*) from b", Shape(distinct=True, subtracts=True)),
        (
            "(select a from t except select a from u) union all (select a from u except select a from t)",
            Shape(distinct=True, subtracts=True),
        ),
        ("select a from t union select a from u", Shape(distinct=True)),
        ("select * from (select distinct a from t) x", Shape(distinct=True)),
        ("select * from t join (select a from u group by a) g using (a)", Shape(distinct=True)),
        ("select * from (select row_number() over (order by a) id from t) x", Shape(numbered=True)),
        ("select count(*) from t group by a", Shape(grouped=True)),
        ("select a, count(*) from t group by a, b", Shape(grouped=True)),
        ("select count(*), t.A, year(d) y, c from t group by a, YEAR( d ), 4", Shape(grouped=True, group_by=(1, 2, 3))),
        ("select a + 1 as k, sum(b) from t group by k order by 2", Shape(grouped=True, group_by=(0,))),
        ("select sum(b), a from t group by all", Shape(grouped=True, group_by=(1,))),
        ("select n, a from (select a, count(*) n from t group by a) x", Shape(grouped=True, group_by=(1,))),
        ("select a from t group by a having count(*) > 1", Shape(grouped=True, group_by=(0,), having=True)),
        ("select our_total(a) from t", None),
        ("select count(* from t", None),
        ("select 1; select 2", None),
        ("call p()", None),
    ],
)
def test_shape(sql, expected):
    found = shape(sql, dialect_named("postgresql"))
    assert (found and replace(found, width=None)) == expected


@pytest.mark.parametrize(("sql", "width"), [("select a, f(b, c) from t", 2), ("select a, t.* from t", None)])
def test_width(sql, width):
    assert shape(sql, dialect_named("")).width == width


def test_what_the_tokens_tell_is_what_the_parser_does():
    lists = ["a", "*", "t.*", "count(*)", "count(1) n", "count(*) + 1", "a, count(*)", "abs(a), b", "a * b", '"sum"(a)']
    endings = ["", "where a in (select max(a) from u)", "group by a", "join u using (a)", "order by 1", "except from u"]
    for distinct, outputs, ending in product(["", "distinct"], lists, endings):
        sql = f"select {distinct} {outputs} from t {ending}"
        assert shape(sql, dialect_named("duckdb")) == parsed_shape(sql, dialect_named("duckdb")), sql


def test_usual_queries_do_not_import_sqlglot():
    program = (
        "import sys; from xltest.sql import *; from xltest.databases.mysql import MySQL;"
        "q = 'select count(*) from t where f(c)';"
        "print(is_sql(q), writes(q, MySQL.dialect), shape(q, MySQL.dialect).count_only, 'sqlglot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False True False\n"


@pytest.mark.parametrize(
    ("sql", "sides"),
    [
        ("select a from t UNION ALL select a from u order by 1", ("select a from t", "select a from u")),
        ("(select 1 union select 2) union all (select 3)", ("select 1 union select 2", "select 3")),
        (
            "with x as (select 1) from x union all select 2",
            ("with x as (select 1) from x", "with x as (select 1) select 2"),
        ),
        (
            "select 'old' t, count(*) from a union all select 'new', count(*) from b",
            ("select count(*) from a", "select count(*) from b"),
        ),
        ("select 1, 'x' union all select 1, 'y'", ("select 1, 'x'", "select 1, 'y'")),
        ("select 1 union select 2", None),
        ("select 1 union all select 2 union all select 3", None),
        ("select 1 union all select 2 limit 1", None),
        ("select * from (select 1 union all select 2) x", None),
    ],
)
def test_the_branches_of_a_union_all_can_run_alone(sql, sides):
    assert union_branches(sql, dialect_named("duckdb")) == sides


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
def test_same_query(other, same):
    assert same_query("select a from t where b = 'x'", other, dialect_named("sqlite")) is same
