import duckdb
import pytest

from tests.support import Project
from xltest.model.problems import CannotCheck
from xltest.settings import load_settings
from xltest.sources.local import engine
from xltest.sources.source import Request


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "suite")
    project.file("in/orders.csv", "id,code,amount,day\n1,00420,7.50,2026-03-04\n2,5,0.1,2026-03-25\n")
    project.file(".env", "PASSWORD=hush\n")
    project.file("xltest.toml", "# hush\n")
    project.file("../outside.csv", "a\nhush\n")
    return project


def shown(result):
    """The rows that it puts up for Review, or else its message."""
    return [*result.tables[0].rows] if result.tables else result.actual


@pytest.fixture
def ask(project):
    return lambda *queries: [*map(shown, project.run(*((f"SQL (local): {sql}", "Look at it") for sql in queries)))]


def test_a_file_is_a_table_whose_numbers_and_dates_can_be_worked_with(ask):
    assert ask("select sum(amount), max(day) - min(day), first(code) from 'in/orders.csv'") == [
        [("7.60", "21", "00420")]
    ]


COUNTS = [
    r"select count(*) from 'in\orders.csv'",
    "select count(*) from 'in/*.csv' o",
    'select count(*) from "in/orders.csv"',
    "with o as (from 'in/orders.csv') select count(*) from o",
    "select count(*) from 'in/orders.csv' a join 'in/orders.csv' b using (id)",
    "select count(*) from ('in/orders.csv' a join 'in/orders.csv' b using (id))",
    "select count(*) from range(9) r where range in (select id from 'in/orders.csv')",
    "select count(*) from 'in/orders.csv' where extract(year from day) = 2026 -- from 'other.csv'",
]


def test_a_file_can_stand_wherever_a_table_can(project):
    assert [each.verdict for each in project.run(*((f"SQL (local): {sql}", "2") for sql in COUNTS))] == ["Pass"] * len(
        COUNTS
    )


TYPES = [
    (["1", "-20", ""], "", "BIGINT"),
    (["1", "00420"], "", "VARCHAR"),
    (["+49", "1"], "", "VARCHAR"),
    (["1e3"], "", "VARCHAR"),
    (["1", "n/a"], "", "VARCHAR"),
    (["1" * 30], "", "HUGEINT"),
    (["1" * 39], "", "VARCHAR"),
    (["1", "0.123456789012345678"], "", "DECIMAL(38,18)"),
    (["7,50", "1234,5"], "", "DECIMAL(38,2)"),
    (["1,500", "2"], "", "VARCHAR"),
    (["1.500", "2"], "", "VARCHAR"),
    (["1,500", "2"], "decimal=comma", "DECIMAL(38,3)"),
    ([" 1", "2 "], "trim", "BIGINT"),
    (["2026-03-04", "9999-12-31"], "", "DATE"),
    (["2026-03-04", "2026-02-30"], "", "VARCHAR"),
    (["2026-03-04", "2026-03-04 10:00"], "", "TIMESTAMP"),
    (["2026-03-04 10:00:00.123456789"], "", "TIMESTAMP_NS"),
    (["2026-03-04T10:00:00+02:00"], "", "TIMESTAMP WITH TIME ZONE"),
    (["2026-03-04 10:00:00", "2026-03-04 10:00:00+02"], "", "VARCHAR"),
    (["04.03.2026", "25.03.2026"], "", "DATE"),
    (["04/03/2026"], "", "VARCHAR"),
    (["3/4/2026 9:30", "3/25/2026 1:05 PM"], "", "TIMESTAMP"),
    (["04-Mar-2026"], "", "DATE"),
    (["20260304"], "", "BIGINT"),
    (["20260304"], "date format=YYYYMMDD", "DATE"),
    (["04/03/2026"], "date format=DD/MM/YYYY", "DATE"),
    (["1"] * 5000 + ["1.25"], "", "DECIMAL(38,2)"),
    (["1"] * 5000 + ["x"], "", "VARCHAR"),
    ([""] * 200 + ["1"], "", "BIGINT"),
]


def test_a_column_of_text_gets_a_type_only_if_nothing_is_lost(project):
    rows = []
    for number, (values, options, _) in enumerate(TYPES):
        project.file(f"v{number}.csv", "k;v\n" + "".join(f"k;{value}\n" for value in values))
        sql = f"SQL (local): select distinct typeof(v), 1 from 'v{number}.csv'"
        rows.append((sql + (options and f"\nOptions: {options}"), "Look at it"))
    assert [*map(shown, project.run(*rows))] == [[(expected, "1")] for *_, expected in TYPES]


def test_a_column_with_no_values_goes_with_any_comparison(project):
    project.file("v.csv", "k,v\n1,\n")
    tests = ["v > 0", "v = 'x'", "v < date '2026-01-01'", "v like 'x%'"]
    results = project.run(*((f"SQL (local): select count(*) from 'v.csv' where {test}", "0") for test in tests))
    assert [each.verdict for each in results] == ["Pass"] * len(tests)


def test_digits_from_a_file_go_back_as_text(project):
    rows = [
        (f"SQL (local): select {each} as n from 'in/orders.csv'", "n | k\n01 | 1\n02 | 1")
        for each in ("1 k, id", "1 k, id + 0")
    ]
    assert [each.verdict for each in project.run(*rows)] == ["Fail", "Pass"]


def test_a_file_is_read_again_once_it_changes(project):
    project.file("v.csv", "v\n1\n")
    project.file("edit.py", "open('v.csv', 'w').write('v\\n2\\n')")
    project.settings('[jobs.edit]\ncommand = ["PYTHON", "edit.py"]')
    query = "SQL (local): select v from 'v.csv'"
    assert [each.verdict for each in project.run((query, "1"), (f"Run: edit\n{query}", "2"))] == ["Pass"] * 2


# A value as DuckDB's SQL spells it, and its type in `local`.
KEPT = [
    ("9007199254740993", "BIGINT"),
    (f"{10**30 + 1}", "HUGEINT"),
    (f"'{10**40 + 1}'::bignum", "VARCHAR"),
    ("0.123456789012345678", "DECIMAL(38,18)"),
    ("0.1::double", "DOUBLE"),
    ("true", "BOOLEAN"),
    ("'007'", "VARCHAR"),
    ("'7'", "VARCHAR"),
    ("''", "VARCHAR"),
    ("'a' || chr(9) || chr(39) || chr(92) || chr(10) || chr(0)", "VARCHAR"),
    ("date '9999-12-31'", "DATE"),
    ("timestamp '2026-03-01 10:00:00.123456'", "TIMESTAMP"),
    ("timestamptz '2026-03-01 10:00:00+00'", "TIMESTAMP WITH TIME ZONE"),
    ("time '10:30:00'", "TIME"),
    ("unhex('00ff')", "BLOB"),
    ("uuid '00000000-0000-0000-0000-000000000001'", "UUID"),
]


@pytest.mark.parametrize("copies", [1, 150])
def test_a_result_outlives_its_row_with_nothing_lost(project, new_database, copies):
    values = ", ".join(f"if(range < {copies}, {value}, null) v{at}" for at, (value, _) in enumerate(KEPT))
    project.settings(db=new_database("duckdb", f"create table made as select {values} from range({copies + 1})"))
    types = ", ".join(f"typeof(v{at})" for at in range(len(KEPT)))
    _, same, typed = project.run(
        ("Table: made", "Not empty"),
        ("Source (local): select * from t1\nTarget (db): made", "Match"),
        (f"SQL (local): select distinct {types} from t1", "Look at it"),
    )
    assert same.verdict == "Pass"
    assert shown(typed) == [tuple(name for _, name in KEPT)]


def test_a_decimal_that_is_no_number_stays_text(project, new_database):
    project.settings(db=new_database("postgres"))
    rows = ("select 'NaN'::numeric v", "Not empty"), ("SQL (local): select v, typeof(v) from T1", "Look at it")
    assert shown(project.run(*rows)[1]) == [("NaN", "VARCHAR")]


def test_results_can_be_joined_and_an_empty_one_keeps_its_columns(project, new_database):
    project.settings(db=new_database("sqlite"))
    results = project.run(
        ("select 'FR' land, 10 n union all select 'DE', 2.5", "2 rows"),
        ("select 'FR' land, 9 n union all select 'DE', 2", "2 rows"),
        ("select 1 n, null untyped where 0", "No rows"),
        ('SQL (local): select land, a.n - b.n from T1 a join "T2" b using (land) order by 1', "Look at it"),
        ("SQL (local): select count(*), sum(n) from T3 where untyped > 0", "Look at it"),
    )
    assert [*map(shown, results[3:])] == [[("DE", "0.5"), ("FR", "1.0")], [("0", None)]]


@pytest.fixture
def unguarded(project, space, monkeypatch):
    """Asks the DuckDB itself, as if every statement had been taken for a plain query."""
    monkeypatch.setattr(engine, "writes", lambda *_: False)
    local = engine.Local(load_settings(project.folder), space.scratch)
    yield lambda sql: local.fetch(sql, Request(None, space))
    local.close()


def test_one_row_cannot_see_the_tables_of_another(unguarded):
    assert unguarded("from 'in/orders.csv'").count == 2
    assert unguarded("from duckdb_views() where not internal").count == 0


REFUSED = [
    "from '.env'",
    "from 'xltest.toml'",
    "from '../outside.csv'",
    "from '{folder}/../outside.csv'",
    "from 'link.csv'",
    "from read_text('{folder}/.env')",
    "from read_blob('{folder}/xltest.toml')",
    "from read_csv('{folder}/in/orders.csv')",
    "from \"read_csv\"('{folder}/../outside.csv')",
    "from glob('{folder}/*')",
    "from sniff_csv('{folder}/.env')",
    "from $${folder}/../outside.csv$$",
    "from query('from ''{folder}/../outside.csv''')",
    "from query_table('{folder}/../outside.csv')",
    "from histogram('{folder}/../outside.csv', a)",
    "copy (select 1) to '{folder}/made.csv'",
    "export database '{folder}/made'",
    "attach '{folder}/made.db'",
    "set enable_external_access = true",
    "select getenv('PATH')",
]


def test_nothing_else_can_be_read_or_written(project, unguarded):
    (project.folder / "link.csv").symlink_to(project.folder.parent / "outside.csv")
    queries = [sql.format(folder=project.folder.as_posix()) for sql in REFUSED]
    results = project.run(*((f"SQL (local): {sql}", "Look at it") for sql in queries))
    assert [(each.verdict, "hush" in each.actual) for each in results] == [("Error", False)] * len(queries)
    for sql in queries:
        with pytest.raises(CannotCheck) as refusal:
            unguarded(sql)
        assert "hush" not in str(refusal.value)
    assert not list(project.folder.glob("made*"))


def test_only_a_query_runs(ask):
    for message in ask("create table t as select 1", "load json", "call pragma_version()"):
        assert "only read" in message


def test_it_is_locked_down(ask):
    names = "enable_external_access", "autoload_known_extensions", "autoinstall_known_extensions", "lock_configuration"
    assert ask("select " + ", ".join(f"current_setting('{name}')" for name in names)) == [[("false",) * 3 + ("true",)]]


def test_a_long_query_can_be_stopped(project):
    (result,) = project.run(("SQL (local): select sum(hash(range)) from range(1000000000000)\nTimeout: 1 s", "0"))
    assert (result.verdict, "1 s" in result.actual) == ("Error", True)


def test_an_error_about_a_value_has_a_message_without_it(project, ask):
    sql = "select code::date from 'in/orders.csv'"
    assert "00420" in ask(sql)[0]
    project.settings('mask = ["code"]')
    assert "00420" not in ask(sql)[0]


def test_parquet_keeps_its_types(ask, project):
    duckdb.sql("select '7' as code, 1.5::decimal(9, 2) as amount").write_parquet(str(project.folder / "p.parquet"))
    assert ask("select typeof(code), amount * 2 from 'p.parquet'") == [[("VARCHAR", "3.00")]]


def test_duckdbs_own_ways_to_look_at_a_table(project):
    queries = ["describe 'in/orders.csv'", "summarize 'in/orders.csv'", "pivot 'in/orders.csv' on code"]
    assert [each.verdict for each in project.run(*((f"SQL (local): {sql}", "Not empty") for sql in queries))] == [
        "Pass"
    ] * 3
