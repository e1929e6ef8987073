"""Workbooks whose runs give the reports something of every kind to show."""

import sqlite3
from contextlib import closing

import xlsxwriter

import xltest

AWKWARD = "</script><img src=x onerror=\"document.title='run'\"> & ]]> <!-- {{ 7*7 }} \x01\x1b\x7f\uffff Peña 日本 😀"
SPELT_OUT = AWKWARD.replace("\x01\x1b\x7f\uffff", r"\x01\x1b\x7f\uffff")
HEADER = ["ID", "Purpose", "Input", "Expected", "Tags", "Run"]
PASSES = ["T1", "Rows load", "select * from (select 1 union all select 2 union all select 3) t", "3 rows", "smoke"]
ONE_OF_EACH = {
    "Cases": [
        PASSES,
        ["T2", "Names match", "Source (shop): old\nTarget (shop): new\nKey: id", "Match"],
        ["T3", "", "SQL (shop): select * from lost", "No rows", "smoke"],
    ],
    "v1.2": [
        ["S2", "", "select 1\nDepends on: T3", "1"],
        ["S3", "", "select 1", "As designed"],
        ["S4", "", "Look at the screen", "It is blue"],
        ["S5", "", "select 1", "1", "", "N"],
    ],
}
ALL_AWKWARD = {"a & <b>": [[f"1{AWKWARD}", AWKWARD, "SQL (shop): select * from odd", "No rows", "<i>"], PASSES]}
_SHOP = """
create table old as with recursive n(id) as (select 1 union all select id + 1 from n where id < 251)
    select id, case id when 2 then null else 'Desk' end as name from n;
create table new as select id, case id when 2 then '' else 'Desk ' end as name from old where id < 251;
"""


def run(project, sheets=ONE_OF_EACH, name="cases.xlsx", db=(), **options):
    """Run these sheets of cases. Rows that name no connection use the project's, or else the shop."""
    shop = project.folder / "shop.db"
    if not shop.exists():
        with closing(sqlite3.connect(shop)) as database:
            database.executescript(_SHOP)
            database.execute("create table odd as select ? as v", [AWKWARD])
    with xlsxwriter.Workbook(project.folder / name) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate([HEADER, *rows]):
                sheet.write_row(number, 0, row)
    return xltest.run(project.folder / name, db=[f"shop=sqlite:///{shop}", *db], **options)


def report(project, kind, sheets=ONE_OF_EACH, **options):
    """The file that `--json`, `--junit` or `--html` writes."""
    path = project.folder / f"report.{'xml' if kind == 'junit' else kind}"
    assert not run(project, sheets, **{kind: path}, **options).faults
    return path
