import threading
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import duckdb
import pytest

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind
from xltest.settings import load_settings
from xltest.sources.local import Local, query
from xltest.table.collect import collect, every_row
from xltest.workspace import Workspace


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "suite"
    (folder / "in").mkdir(parents=True)
    (folder / "in/orders.csv").write_text("id,code,amount,day\n1,00420,7.50,2026-03-04\n2,5,0.1,2026-03-25\n")
    (folder / ".env").write_text("PASSWORD=hush\n")
    (folder / "xltest.toml").write_text("# hush\n")
    (tmp_path / "outside.csv").write_text("a\nhush\n")
    return folder


@pytest.fixture
def local(folder, space):
    local = Local(load_settings(folder), space.scratch)
    yield local
    local.close()


@pytest.fixture
def ask(local, space):
    def ask(sql, *names, **options):
        rows = local.fetch(sql, [(name, name) for name in names], Options(**options), space, whole=True)
        return list(every_row(rows, space))

    return ask


def test_a_file_is_a_table_whose_numbers_and_dates_can_be_worked_with(ask):
    assert ask("select sum(amount), max(day) - min(day), first(code) from 'in/orders.csv'") == [("7.60", "21", "00420")]


@pytest.mark.parametrize(
    "sql",
    [
        r"select count(*) from 'in\orders.csv'",
        "select count(*) from 'in/*.csv' o",
        'select count(*) from "in/orders.csv"',
        "with o as (from 'in/orders.csv') select count(*) from o",
        "select count(*) from 'in/orders.csv' a join 'in/orders.csv' b using (id)",
        "select count(*) from ('in/orders.csv' a join 'in/orders.csv' b using (id))",
        "select count(*) from range(9) r where range in (select id from 'in/orders.csv')",
        "select count(*) from 'in/orders.csv' where extract(year from day) = 2026 -- from 'other.csv'",
    ],
)
def test_a_file_can_stand_wherever_a_table_can(ask, sql):
    assert ask(sql) == [("2",)]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (["1", "-20", ""], {}, "BIGINT"),
        (["1", "00420"], {}, "VARCHAR"),
        (["+49", "1"], {}, "VARCHAR"),
        (["1e3"], {}, "VARCHAR"),
        (["1", "n/a"], {}, "VARCHAR"),
        (["1" * 30], {}, "HUGEINT"),
        (["1" * 39], {}, "VARCHAR"),
        (["1", "0.123456789012345678"], {}, "DECIMAL(38,18)"),
        (["7,50", "1234,5"], {}, "DECIMAL(38,2)"),
        (["1,500", "2"], {}, "VARCHAR"),
        (["1.500", "2"], {}, "VARCHAR"),
        (["1,500", "2"], {"decimal": ","}, "DECIMAL(38,3)"),
        ([" 1", "2 "], {"trim": True}, "BIGINT"),
        (["2026-03-04", "9999-12-31"], {}, "DATE"),
        (["2026-03-04", "2026-02-30"], {}, "VARCHAR"),
        (["2026-03-04", "2026-03-04 10:00"], {}, "TIMESTAMP"),
        (["2026-03-04 10:00:00.123456789"], {}, "TIMESTAMP_NS"),
        (["2026-03-04T10:00:00+02:00"], {}, "TIMESTAMP WITH TIME ZONE"),
        (["2026-03-04 10:00:00", "2026-03-04 10:00:00+02"], {}, "VARCHAR"),
        (["04.03.2026", "25.03.2026"], {}, "DATE"),
        (["04/03/2026"], {}, "VARCHAR"),
        (["3/4/2026 9:30", "3/25/2026 1:05 PM"], {}, "TIMESTAMP"),
        (["04-Mar-2026"], {}, "DATE"),
        (["20260304"], {}, "BIGINT"),
        (["20260304"], {"date_format": "YYYYMMDD"}, "DATE"),
        (["04/03/2026"], {"date_format": "DD/MM/YYYY"}, "DATE"),
        (["1"] * 5000 + ["1.25"], {}, "DECIMAL(38,2)"),
        (["1"] * 5000 + ["x"], {}, "VARCHAR"),
        ([""] * 200 + ["1"], {}, "BIGINT"),
    ],
)
def test_a_column_of_text_gets_a_type_only_if_nothing_is_lost(ask, folder, values, options, expected):
    (folder / "v.csv").write_text("k;v\n" + "".join(f"k;{value}\n" for value in values))
    assert ask("select distinct typeof(v) from 'v.csv'", **options) == [(expected,)]


@pytest.mark.parametrize("test", ["v > 0", "v = 'x'", "v < date '2026-01-01'", "v like 'x%'"])
def test_a_column_with_no_values_goes_with_any_comparison(ask, folder, test):
    (folder / "v.csv").write_text("k,v\n1,\n")
    assert ask(f"select count(*) from 'v.csv' where {test}") == [("0",)]


def test_digits_from_a_file_go_back_as_text(local, space):
    rows = local.fetch("select id, id + 1 as next from 'in/orders.csv'", [], Options(), space, whole=True)
    assert [column.kind for column in rows.columns] == [Kind.TEXT, Kind.INTEGER]


def test_a_file_is_read_again_once_it_changes(ask, folder):
    for digit in "12":
        (folder / "v.csv").write_text(f"v\n{digit}\n")
        assert ask("from 'v.csv'") == [(digit,)]


@pytest.mark.parametrize("copies", [1, 150])
@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (2**53 + 1, Kind.INTEGER, "9007199254740993"),
        (10**30 + 1, Kind.INTEGER, "1000000000000000000000000000001"),
        (10**40 + 1, Kind.TEXT, "1" + "0" * 39 + "1"),
        (Decimal("0.123456789012345678"), Kind.DECIMAL, "0.123456789012345678"),
        (Decimal("NaN"), Kind.TEXT, "NaN"),
        (0.1, Kind.FLOAT, "0.1"),
        (True, Kind.BOOLEAN, "true"),
        ("007", Kind.TEXT, "007"),
        ("7", Kind.TEXT, "7"),
        ("", Kind.TEXT, ""),
        ("a\t'b'\\\n\0", Kind.TEXT, "a\t'b'\\\n\0"),
        (date(9999, 12, 31), Kind.DATE, "9999-12-31"),
        (datetime(2026, 3, 1, 10, 0, 0, 123456), Kind.TIMESTAMP, "2026-03-01 10:00:00.123456"),
        (datetime(2026, 3, 1, 10, tzinfo=UTC), Kind.INSTANT, "2026-03-01 10:00:00+00"),
        (time(10, 30), Kind.TIME, "10:30:00"),
        (b"\0\xff", Kind.BINARY, "\\x00ff"),
        (UUID(int=1), Kind.UUID, "00000000-0000-0000-0000-000000000001"),
    ],
)
def test_a_result_outlives_its_row_with_nothing_lost(local, space, value, kind, text, copies):
    with Workspace(space.scratch) as earlier:
        local.keep("T1", collect(["v"], [[(value,)] * copies + [(None,)]], earlier, whole=True), earlier)
    rows = local.fetch("select * from t1", [("t1", "T1")], Options(), space, whole=True)
    assert rows.columns[0].kind is kind
    assert list(every_row(rows, space)) == [(text,)] * copies + [(None,)]


def test_results_can_be_joined(local, ask, space):
    local.keep("SRC", collect(["land", "n"], [[("FR", 10), ("DE", Decimal("2.5"))]], space, whole=True), space)
    local.keep("TC-2", collect(["land", "n"], [[("FR", 9), ("DE", 2)]], space, whole=True), space)
    sql = 'select land, a.n - b.n from SRC a join "TC-2" b using (land) order by 1'
    assert ask(sql, "SRC", "TC-2") == [("DE", "0.5"), ("FR", "1.0")]


def test_an_empty_result_keeps_its_columns(local, ask, space):
    local.keep("T1", collect([Column("n", Kind.INTEGER), "untyped"], [], space, whole=True), space)
    assert ask("select count(*), sum(n) from T1 where untyped > 0", "T1") == [("0", None)]


def test_one_row_cannot_see_the_tables_of_another(local, ask, space):
    local.keep("T1", collect(["n"], [[(1,)]], space, whole=True), space)
    assert ask("from T1", "T1") == [("1",)]
    with pytest.raises(CannotCheck, match=r"has no table .*T1"):
        ask("from T1")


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


@pytest.mark.parametrize("classified", [True, False])
@pytest.mark.parametrize("sql", REFUSED)
def test_nothing_else_can_be_read_or_written(ask, folder, monkeypatch, sql, classified):
    """DuckDB itself refuses too, were the statement ever taken for a plain query."""
    if not classified:
        monkeypatch.setattr(query, "writes", lambda *_: False)
    (folder / "link.csv").symlink_to(folder.parent / "outside.csv")
    with pytest.raises(CannotCheck) as refusal:
        ask(sql.format(folder=folder.as_posix()))
    assert "hush" not in str(refusal.value)
    assert not list(folder.glob("made*"))


@pytest.mark.parametrize(
    "sql", ["create table t as select 1", "select 1; select 2", "load json", "call pragma_version()"]
)
def test_only_a_query_runs(ask, sql):
    with pytest.raises(CannotCheck, match="one query that only reads"):
        ask(sql)


def test_it_is_locked_down(ask):
    names = "enable_external_access", "autoload_known_extensions", "autoinstall_known_extensions", "lock_configuration"
    assert ask("select " + ", ".join(f"current_setting('{name}')" for name in names)) == [("false",) * 3 + ("true",)]


def test_a_long_query_can_be_stopped(ask, space):
    ask("select 1")
    threading.Timer(0.2, space.stop, [CannotCheck("Too slow.")]).start()
    with pytest.raises(CannotCheck, match="Too slow"):
        ask("select sum(hash(range)) from range(1000000000000)")


def test_an_error_about_a_value_has_a_message_without_it(ask):
    with pytest.raises(CannotCheck, match="00420") as error:
        ask("select code::date from 'in/orders.csv'")
    assert "00420" not in error.value.discreet


def test_parquet_keeps_its_types(ask, folder):
    duckdb.sql("select '7' as code, 1.5::decimal(9, 2) as amount").write_parquet(str(folder / "p.parquet"))
    assert ask("select typeof(code), amount * 2 from 'p.parquet'") == [("VARCHAR", "3.00")]


@pytest.mark.parametrize(
    "sql", ["describe 'in/orders.csv'", "summarize 'in/orders.csv'", "pivot 'in/orders.csv' on code"]
)
def test_duckdbs_own_ways_to_look_at_a_table(ask, sql):
    assert ask(sql)
