import pytest
from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.problems import CannotCheck, Rejected
from xltest.model.table import Column
from xltest.table.collect import collect


@pytest.fixture
def load(new_database, connect, space, values):
    """Load a file's rows into `create table t (DEFINITION)`, and read the table back."""

    def go(kind, definition, header, rows, delimiter=",", timezone="UTC", **options):
        go.session = connect(new_database(kind, f"create table t ({definition})"), writable=True, timezone=timezone)
        file = replace(collect([*map(Column, header)], [rows], space, whole=True), from_file=True, delimiter=delimiter)
        assert go.session.insert("T", file, Options(**options), space) == len(rows)
        return values(go.session, "select * from t")

    return go


def test_columns_pair_by_name_and_labels_are_left_out(database_kind, load):
    definition = "id int, full_name varchar(30), kept int default 5"
    rows = [("a\tb\\'\n%s", "first", "1"), (None, "second", "2")]
    assert load(database_kind, definition, ["Full Name", "# Case", "ID"], rows) == [
        ("1", "a\tb\\'\n%s", "5"),
        ("2", None, "5"),
    ]


@pytest.mark.parametrize(
    ("declared", "texts", "how", "expected"),
    [
        ("date", ["01/02/2026", "13/02/2026"], {}, ["2026-02-01", "2026-02-13"]),
        ("date", ["01/02/2026", "02/13/2026"], {}, ["2026-01-02", "2026-02-13"]),
        ("date", ["01.02.26"], {"date_format": "DD.MM.YY"}, ["2026-02-01"]),
        ("date", ["1-Mar-2026", "2026-03-02 00:00:00"], {}, ["2026-03-01", "2026-03-02"]),
        ("timestamp", ["2026-03-01T10:00:00Z"], {"timezone": "Europe/Berlin"}, ["2026-03-01 11:00:00"]),
        ("timestamp", ["3/13/2026 1:05 PM"], {}, ["2026-03-13 13:05:00"]),
        ("decimal(9,2)", ["1.234,56", "7,25"], {"delimiter": ";"}, ["1234.56", "7.25"]),
        ("decimal(9,2)", ["1,234.56", " 7.25 "], {}, ["1234.56", "7.25"]),
        ("varchar(9)", ["007", " 1,5 "], {}, ["007", " 1,5 "]),
        ("varchar(9)", [" a ", " "], {"trim": True, "empty_is_null": True}, ["a", None]),
    ],
)
def test_values_are_read_as_people_write_them(database_kind, declared, texts, how, expected, load):
    assert load(database_kind, f"v {declared}", ["v"], [(text,) for text in texts], **how) == [(v,) for v in expected]


def test_booleans_and_bytes(database_kind, load):
    rows = load(database_kind, f"b boolean, x {'bytea' if database_kind == 'postgres' else 'blob'}", ["b", "x"], [
        ("Y", r"\x00ff5c"), ("false", None),
    ])  # fmt: skip
    assert [(flag in ("t", "true", "1"), data) for flag, data in rows] == [(True, r"\x00ff5c"), (False, None)]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (["dya"], ("2026-03-01",), "has no column 'dya'. Did you mean 'day'?"),
        (["day", "DAY"], ("2026-03-01",) * 2, "Two columns would be loaded into 'day'"),
        (["day"], ("01/02/2026",), "date format=DD/MM/YYYY"),
        (["amount"], ("1,500",), "decimal=comma"),
    ],
)
def test_what_is_unclear_is_not_loaded(header, row, message, load):
    with pytest.raises(CannotCheck, match=message):
        load("sqlite", "day date, amount int", header, [row], delimiter="\t")


def test_a_load_is_all_or_nothing(database_kind, load, values):
    with pytest.raises(Rejected):
        load(database_kind, "id int primary key", ["id"], [(str(n),) for n in [*range(5_000), 1]])
    assert values(load.session, "select count(*) from t") == [("0",)]


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "duckdb"])
def test_letters_where_numbers_belong_are_the_databases_to_reject(kind, load):
    with pytest.raises(Rejected):
        load(kind, "id int", ["id"], [("abc",)])
