import openpyxl
import pytest

import xltest
from tests import servers

PARENT = ["create table shop (code varchar(5) primary key)", "insert into shop values ('LDS'), ('LYO')"]
SALE = """create table sale (id integer primary key, shop varchar(5) not null references shop (code),
    ref varchar(12) not null unique, flag char(1), qty smallint, big bigint, price decimal(5, 2) not null,
    rate decimal(3, 3), weight float, paid boolean, day date, seen timestamp null, note text{})"""
OWN_TYPES = {
    "postgres": ", u uuid, j jsonb, b bytea, t time, z timestamptz, tags text[], mood mood not null, n numeric(38, 10)",
    "mariadb": ", j json, b blob, t time, d datetime, n tinyint unsigned, mood enum('ok', 'sad') not null, y year",
    "duckdb": ", u uuid, j json, b blob, t time, h hugeint, n utinyint, mood enum('ok', 'sad') not null",
    "sqlite": ", anything",
}


def mock_input(project, table="sale"):
    written = xltest.generate(project.folder / "mock.xlsx", test_data=table)
    sheets = openpyxl.load_workbook(written.paths[0])
    return written, [
        {row[0]: dict(zip(rows[0], row, strict=True)) for row in rows[1:]}
        for rows in ([*each.values] for each in sheets)
    ]


def test_the_table_takes_every_row_of_its_test_data(project, new_database, database_kind):
    first = ["create type mood as enum ('ok', 'sad')"] * (database_kind == "postgres")
    url = new_database(database_kind, *first, *PARENT, SALE.format(OWN_TYPES[database_kind]))
    project.settings(writable=True, db=url)
    written, (accepted, _) = mock_input(project)
    load = "\n".join(written.summary.split("`")[1::2])
    [result] = xltest.run(project.cases((f"{load}\nTable: sale", f"{len(accepted)} rows"))).results
    assert result.verdict == "Pass", result.actual
    assert servers.execute(url, "select max(length(note)), min(qty), max(qty) from sale") == [(1000, -32768, 32767)]


@pytest.mark.parametrize(
    ("sheet", "label", "column", "value"),
    [
        (0, "Valid row 1", "id", "42"),
        (0, "Valid row 2", "shop", "LYO"),
        (0, "NULL in qty", "qty", None),
        (0, "Longest ref (12 characters)", "ref", "abcdefghi-aZ"),
        (0, "Smallest price", "price", "-999.99"),
        (0, "Largest rate", "rate", "0.999"),
        (0, "Largest big", "big", "9223372036854775807"),
        (0, "Latest day", "day", "9999-12-31"),
        (0, "Leap day in day", "day", "2024-02-29"),
        (1, "NULL in price, which needs a value", "price", None),
        (1, "ref one character too long", "ref", "abcdefghi-abZ"),
        (1, "price too large", "price", "1000"),
        (1, "Letters in qty", "qty", "abc"),
        (1, "A day that does not exist in day", "day", "2026-02-30"),
    ],
)
def test_each_row_is_labelled_with_its_one_odd_value(project, new_database, sheet, label, column, value):
    existing = "insert into sale (id, shop, ref, price) values (41, 'LDS', 'x', 1)"
    project.settings(db=new_database("sqlite", *PARENT, SALE.format(""), existing))
    assert mock_input(project)[1][sheet][label][column] == value


def test_masked_keys_are_not_copied_from_the_parent_table(project, new_database):
    project.settings('mask = ["code"]', db=new_database("sqlite", *PARENT, SALE.format("")))
    written, sheets = mock_input(project)
    assert "LDS" not in str(sheets)
    assert written.notices == ("The values of shop are made up. Replace them with keys of shop.",)
