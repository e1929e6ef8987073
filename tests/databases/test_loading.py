import csv
import io
import re

import pytest

from tests import servers


@pytest.fixture
def load(project, new_database):
    """Load files, each into a table of its own. A file is (the table's columns, its rows, options, expected)."""

    def go(kind, *files, delimiter=",", timezone="UTC"):
        url = new_database(kind, *(f"create table t{at} ({each[0]})" for at, each in enumerate(files)))
        project.settings(f"[connections.db]\nurl = '{url}'\nwritable = true\ntimezone = '{timezone}'")
        cases = []
        for at, (_, rows, options, expected) in enumerate(files):
            csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
            project.file(name := f"{at}.{'tsv' if delimiter.isspace() else 'csv'}", text.getvalue())
            cases.append((f"Load: {name} into T{at}" + f"\nOptions: {options}" * bool(options), expected))
        results = project.run(*cases)
        return results, [servers.execute(url, f"select * from t{at}") for at in range(len(files))]

    return go


def test_columns_pair_by_name_and_labels_are_left_out(database_kind, load):
    rows = [("Full Name", "# Case", "ID"), ("a\tb\\'\n%s", "first", "1"), ("", "second", "2")]
    [result], [table] = load(database_kind, ("id int, full_name varchar(30), kept int default 5", rows, "", "Succeeds"))
    assert (result.verdict, table) == ("Pass", [(1, "a\tb\\'\n%s", 5), (2, None, 5)])


VALUES = [
    ("date", ["01/02/2026", "13/02/2026"], "", ["2026-02-01", "2026-02-13"]),
    ("date", ["01/02/2026", "02/13/2026"], "", ["2026-01-02", "2026-02-13"]),
    ("date", ["01.02.26"], "date format=DD.MM.YY", ["2026-02-01"]),
    ("date", ["1-Mar-2026", "2026-03-02 00:00:00"], "", ["2026-03-01", "2026-03-02"]),
    ("timestamp", ["2026-03-01T10:00:00Z"], "", ["2026-03-01 11:00:00"]),
    ("timestamp", ["3/13/2026 1:05 PM"], "", ["2026-03-13 13:05:00"]),
    ("decimal(9,2)", ["1.234,56", "7,25"], "", ["1234.56", "7.25"]),
    ("decimal(9,2)", ["1,234.56", " 7.25 "], "", ["1234.56", "7.25"]),
    ("varchar(9)", ["007", " 1,5 "], "", ["007", " 1,5 "]),
    ("varchar(9)", [" a ", " "], "trim, empty is null", ["a", None]),
]


def test_values_are_read_as_people_write_them(database_kind, load):
    files = [
        (f"id int, v {declared}", [("id", "v"), *enumerate(texts)], options, "Succeeds")
        for declared, texts, options, _ in VALUES
    ]
    results, tables = load(database_kind, *files, delimiter=";", timezone="Europe/Berlin")
    assert [each.actual for each in results if each.verdict != "Pass"] == []
    assert [[value and str(value) for _, value in table] for table in tables] == [each[3] for each in VALUES]


def test_booleans_and_bytes(database_kind, load):
    columns = f"b boolean, x {'bytea' if database_kind == 'postgres' else 'blob'}"
    _, [table] = load(database_kind, (columns, [("b", "x"), ("Y", r"\x00ff5c"), ("false", "")], "", "Succeeds"))
    assert table == [(True, b"\x00\xff\\"), (False, None)]


def test_what_is_unclear_is_not_loaded(load):
    unclear = {
        "has no column 'dya'. Did you mean 'day'?": [("id", "dya"), (1, "2026-03-01")],
        "have the same name": [("day", "DAY"), ("2026-03-01",) * 2],
        "date format=DD/MM/YYYY": [("id", "day"), (1, "01/02/2026")],
        "decimal=comma": [("id", "amount"), (1, "1,500")],
    }
    files = [("id int, day date, amount int", rows, "", "Succeeds") for rows in unclear.values()]
    results, tables = load("sqlite", *files, delimiter="\t")
    assert [said for said, each in zip(unclear, results, strict=True) if said not in each.actual] == []
    assert ({each.verdict for each in results}, tables) == ({"Error"}, [[]] * 4)


def test_a_load_is_all_or_nothing(database_kind, load):
    rows = [("id",), *zip([*range(5_000), 1])]
    [result], [table] = load(database_kind, ("id int primary key", rows, "", "Succeeds"))
    assert (result.verdict, table) == ("Error", [])
    assert re.search(r"(?i)^Load failed: .*(unique|duplicate)", result.actual)


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "duckdb"])
def test_letters_where_numbers_belong_are_the_databases_to_reject(kind, load):
    [result], _ = load(kind, ("id int", [("id",), ("abc",)], "", "Succeeds"))
    assert re.search(r"^Load failed: (invalid input syntax|Incorrect integer|Conversion Error).*abc", result.actual)
