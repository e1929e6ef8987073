"""What a query's rows are decides what a line of Expected can prove."""

import pytest

ROWS, COUNT = "Passes if the number of rows is 3", "Passes if the COUNT is 3"
TOTAL, UNKNOWN = "its one row of totals", "cannot tell whether this query counts"
NO_ROWS, UNCLEAR = "Passes if the number of rows is 0", "cannot tell which rows"


@pytest.fixture
def misread(understood):
    """misread(kind, expected, {meaning: queries}) gives the queries that `check` says something else of."""

    def find(kind, expected, table):
        pairs = [
            (query.strip(), meaning) for meaning, queries in table.items() for query in queries.strip().split("\n")
        ]
        cases = understood(kind, [(f"SQL: {query}", expected) for query, _ in pairs])
        return [case.meaning for case, (_, meaning) in zip(cases, pairs, strict=True) if meaning not in case.meaning]

    return find


def test_a_number_of_rows_is_a_count_or_the_rows_themselves(misread):
    table = {
        ROWS: """
            select a, upper(b) from t_${today} t where a > (select max(a) from t)
            select (1)
            show tables
            select count from t where (a)
            select a, count(*) over () from t
            select a, (select count(*) from u) from t
            select a is distinct from b, extract(year from d) from t
            select * from (select count(*) n from a) a, (select count(*) m from b) b where n <> m
            with c as (select count(*) from t) select * from u
            select count(*) from a except select count(*) from b
            select count(*) from t group by a
            select a, sum(b) from t group by a order by a ${today}
        """,
        COUNT: """
            SELECT COUNT(DISTINCT a) AS n FROM t;
            select count(*) filter (where a > 1) "how many" from t
            (select count(*)::int from t)
            from t select count(*)
            select (select count(*) from t) from dual
            select * from (select count(*) from t) x
            ;with c(n) as (select count(*) from t), d as (select n from c) select n from d
            select count(*) from (select a from t group by a) x
            select count(*) from (select a from t minus select a from u)
        """,
        TOTAL: """
            select count(*), sum(a) from t
            select count(*) - 1 from t
            select case when count(*) = 0 then 'ok' end from t
            select coalesce(sum(a), 0) from t
            select corr(a, b) from t
            select percentile_cont(0.5) within group (order by a) from t
            select n + 1 from (select count(*) n from t) x
            select (select count(*) from a) - (select count(*) from b)
            select exists (select 1 from t)
            select * from (select count(*) from a) a cross join (select count(*) from b) b
            select count(*) over () from t limit 1
            select count(*) from a union all select count(*) from b
            select cast(sum(a) as varchar(${today})) from t
        """,
        UNKNOWN: """
            select our_total(a) from t
            select count(* from t
            select sum(a) from t of a kind that is new
        """,
    }
    assert misread("postgresql", "3 rows", table) == []


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("mssql", {COUNT: "select top 1 n = count_big(*) from [t] with (nolock)"}),
        ("mssql", {TOTAL: "select top ${today} stdevp(a) from #t"}),
        ("oracle", {TOTAL: "select max(a) keep (dense_rank first order by b) from t, u where t.a = u.a(+)"}),
        ("sqlite", {ROWS: "select min(a, b) from t", TOTAL: "select total(a) from t"}),
        ("duckdb", {ROWS: "select if(range < 1, unhex('00'), null), lock from range(2)"}),
        ("duckdb", {TOTAL: "select len(list(a)) from t"}),
        ("mysql", {TOTAL: "select sql_no_cache bit_xor(crc32(a)) from `t` force index (i)"}),
        ("trino", {TOTAL: "select max(a, 3) from t"}),
    ],
)
def test_each_database_is_read_in_its_own_dialect(misread, kind, table):
    assert misread(kind, "3 rows", table) == []


def test_a_query_that_drops_repeats_cannot_show_that_there_are_none(misread):
    table = {
        "Passes if no a occurs twice": "select a from t union all select a from u",
        "would hold whatever the data": """
            select a from t union select a from u
            select * from (select distinct a from t) x
            select * from t join (select a from u group by a) g using (a)
            select * from (select row_number() over (order by b) a from t) x
            select n, a from (select a, count(*) n from t group by a) x
        """,
        NO_ROWS: """
            select a from t group by a having count(*) > 1
            select a, count(*) n from t group by 1 having n >= 2
        """,
        "Passes if the COUNT is 0": "select count(*) from (select a from t group by a having count(*) > 1) x",
        "may miss repeated values": "select a from t group by a having count(*) > 2",
    }
    assert misread("postgresql", "a is unique", table) == []


def test_missing_records_are_those_that_a_query_subtracts(misread):
    table = {
        NO_ROWS: "(select a from t except select a from u) union all (select a from u except select a from t)",
        "needs two sides": "select a from t union select a from u",
    }
    assert misread("postgresql", "No missing records", table) == []


def test_only_a_query_that_looks_for_nulls_shows_that_there_are_none(misread):
    table = {
        NO_ROWS: "select * from t where a is null\nselect * from t where not (a is not null)",
        "does not look for those NULLs": """
            select * from t where a is not null
            select * from t where not (a is null)
            select * from t where a notnull
            select * from t where a = null
        """,
        UNCLEAR: "select * from t of a kind that is new where a is null",
    }
    assert misread("sqlite", "No nulls", table) == misread("postgresql", "No nulls", table) == []


def test_a_query_that_may_keep_nothing_proves_nothing(misread):
    table = {
        NO_ROWS: "select a from t where 1 = 0 or a < 0",
        "keeps no rows": "select a from t limit 0\nselect a from t where a < 0 and (1 = 0 or false)",
        UNCLEAR: "select a from t of a kind that is new limit 0",
    }
    assert misread("postgresql", "No rows", table) == []


def test_the_branches_of_a_union_all_can_run_alone(misread):
    table = {
        "`select a from t` on db with `select a from u`": "select a from t UNION ALL select a from u order by 1",
        "`select 1 union select 2` on db with `select 3`": "(select 1 union select 2) union all (select 3)",
        "`with x as (select 1) from x` on db with `with x as (select 1) select 2`": """
            with x as (select 1) from x union all select 2
        """,
        "`select count(*) from a` on db with `select count(*) from b`": """
            select 'old' t, count(*) from a union all select 'new', count(*) from b
        """,
        "`select 1, 'x'` on db with `select 1, 'y'`": "select 1, 'x' union all select 1, 'y'",
        "needs two sides": """
            select 1 union select 2
            select 1 union all select 2 union all select 3
            select 1 union all select 2 limit 1
            select * from (select 1 union all select 2) x
        """,
    }
    assert misread("duckdb", "Match", table) == []


def test_a_query_that_no_one_can_parse_is_the_databases_error(project, new_database):
    project.settings(db=new_database("sqlite", "create table t (a int)"))
    results = project.run(("select count(a) from t wher a = 1", "0"), ("select sum(a), from t", "No rows"))
    assert [result.verdict.value for result in results] == ["Error", "Error"]


def test_a_column_that_is_worked_out_gives_rows_to_count(project, new_database):
    project.settings(db=new_database("mariadb", "create table t (a int)", "insert into t values (0), (1)"))
    results = project.run(*(("select if(a, unhex('00ff'), null) from t", line) for line in ("Not empty", "2 rows")))
    assert [result.verdict for result in results] == ["Pass", "Pass"]


def test_usual_checks_do_not_load_sqlglot(project, new_database, monkeypatch):
    project.settings(
        db=new_database(
            "sqlite", "create table t (a int)", "insert into t values (1)", "create table u as select * from t"
        )
    )
    project.cases(
        ("select count(*) from t where abs(a) between 1 and 2", "1 row"),
        ("select a, upper(a) from t", "1 row"),
        ("Source: select * from t where a > 0\nTarget: select * from u where a > 0", "Match"),
    )
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = project.command("run", "cases.xlsx")
    assert (done.returncode, "xltest.sql" in done.stderr, "sqlglot" in done.stderr) == (0, True, False)
