import openpyxl
import pytest

import xltest
from tests import servers
from tests.support import write_workbook

SOURCE = [
    "create table cust (cust_no int primary key, first varchar(9), last varchar(9), land char(2), active int)",
    "insert into cust values (1, 'Ann', 'Ash', 'fr', 1), (2, 'Bob', 'Birch', 'de', 0)",
    "create table lands (code char(2), title varchar(9))",
    "create table sales (cust_no int, amount int)",
    "insert into sales values (1, 5), (1, 7), (2, 1)",
]
TARGET = [
    "create table dim_customer (sk int primary key, customer_id int, surname text, country char(2), x text)",
    "insert into dim_customer values (71, 1, 'Ash', 'FR', 'CRM'), (72, 2, 'Birch', 'DE', 'CRM')",
]
HEADER = ["Source Table", "Source Column", "Target Table", "Target Column", "Transformation"]
MOVES = [("cust_no", "customer_id", "Direct Load"), ("last", "surname", ""), ("land", "country", "UPPER(land)")]
PLAIN = [["cust", source, "dim_customer", target, rule] for source, target, rule in MOVES]
LAYOUTS = {
    "plain": {"Mapping": [HEADER, *PLAIN]},
    "cover, titles, blank rows and a footer": {
        "Cover": [["Project", "Warehouse"], ["Target table", "see the next sheet"]],
        "S2T": [["Customer mapping v1.3"], [], ["", *HEADER], [], *(["", *row] for row in PLAIN), [], ["", "Approved"]],
    },
    "merged table names": {"Mapping": [HEADER, PLAIN[0], *(["", a, "", b, rule] for a, b, rule in MOVES[1:])]},
    "target first, in capitals, with types": {
        "Mapping": [
            [
                "S.No",
                "TGT_TABLE_NAME",
                "TGT_COLUMN_NAME",
                "Target Data Type",
                "SRC_TABLE",
                "Src Field\nName",
                "Mapping Logic",
            ],
            *([1, "DIM_CUSTOMER", b.upper(), "INT", "CUST", a.upper(), rule] for a, b, rule in MOVES),
        ]
    },
    "a two-row header": {
        "Mapping": [
            ["Source", "", "", "Target", "", "", "Business Rule"],
            ["Table", "Column", "Data Type", "Table", "Column", "Data Type"],
            *(["cust", a, "int", "dim_customer", b, "int", rule] for a, b, rule in MOVES),
        ]
    },
    "tables in labels above the header": {
        "Sheet1": [
            ["Source Table:", "cust"],
            ["Target Table: dim_customer"],
            [],
            ["Source Field", "Target Field", "Rule"],
            *MOVES,
        ]
    },
    "a sheet for each target table": {
        "dim_customer": [
            ["Source Table", "Source Column", "Target Column", "Mapping Rule"],
            *(["cust", *move] for move in MOVES),
        ]
    },
    "table.column": {
        "Mapping": [
            ["Source", "Target", "Transformation Rule"],
            *([f"cust.{a}", f"dim_customer.{b}", rule] for a, b, rule in MOVES),
        ]
    },
    "a section row that names the tables": {
        "Mapping": [
            ["Source Column", "Target Column", "Rule"],
            ["Source Table: cust", "Target Table: dim_customer"],
            *MOVES,
        ]
    },
    "a rule's number, type, words and SQL": {
        "Mapping": [
            ["Rule #", *HEADER[:4], "Mapping Type", "Business Rule Description", "Transformation SQL"],
            [1, *PLAIN[0][:4], "Direct", "N/A"],
            [2, *PLAIN[1][:4]],
            [3, *PLAIN[2][:4], "Derived", "The country's code, in capitals", "UPPER(land)"],
        ]
    },
    "a repeated header": {"Mapping": [HEADER, *PLAIN[:2], HEADER, PLAIN[2]]},
}


@pytest.fixture
def target(project, new_database):
    url = new_database("sqlite", *TARGET)
    project.settings(source=new_database("sqlite", *SOURCE), target=url)
    return url


def mapped(project, sheets, **options):
    mapping = write_workbook(project.folder / "mapping.xlsx", sheets)
    return xltest.generate(project.workbook, mapping=mapping, **options)


def verdicts(project):
    return [(each.case.tags[-1], each.verdict) for each in xltest.run(project.workbook).results]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_cases(project, target, layout):
    mapped(project, LAYOUTS[layout])
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Pass")]
    servers.execute(target, "update dim_customer set country = 'de' where sk = 72")
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Fail")]


@pytest.mark.parametrize(("source", "kind"), [("postgres", "mariadb"), ("mariadb", "duckdb")])
def test_a_mapping_in_capitals_runs_between_two_kinds_of_database(project, new_database, source, kind):
    url = new_database(kind, *TARGET)
    project.settings(source=new_database(source, *SOURCE), target=url)
    mapped(project, LAYOUTS["target first, in capitals, with types"])
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Pass")]
    servers.execute(url, "update dim_customer set surname = 'Birc' where sk = 72")
    assert verdicts(project)[1] == ("direct", "Fail")


@pytest.mark.parametrize(
    ("rule", "loaded"),
    [
        ("first || ' ' || last", "'Ann Ash', 'Bob Birch'"),
        ("CASE WHEN active = 1 THEN ‘Y’\nELSE ‘N’ END;", "'Y', 'N'"),
        ("upper(cust.first) -- as agreed", "'ANN', 'BOB'"),
        ("Hardcode to 'CRM'", "'CRM', 'CRM'"),
        ("SELECT cust_no, lower(first) FROM cust", "'ann', 'bob'"),
        ("select lower(first) from cust", "'ann', 'bob'"),
        ("Straight move", "'Ann', 'Bob'"),
        ("1:1", "'Ann', 'Bob'"),
    ],
)
def test_a_rule_in_sql_is_compared(project, target, rule, loaded):
    mapped(project, {"Mapping": [HEADER, PLAIN[0], ["cust", "first", "dim_customer", "x", rule]]})
    assert verdicts(project)[-1][1] == ("Pass" if "CRM" in loaded else "Fail")
    first, second = loaded.split(", ")
    servers.execute(target, f"update dim_customer set x = case sk when 71 then {first} else {second} end")
    assert {verdict for _, verdict in verdicts(project)} == {"Pass"}


@pytest.mark.parametrize("connected", [True, False])
@pytest.mark.parametrize(
    "rule",
    [
        "Trim spaces",
        "Trim and uppercase",
        "Uppercase",
        "Not null",
        "YYYY-MM-DD",
        "Direct load, but only for active customers",
        "Select the first name from the CRM",
        "CURRENT_TIMESTAMP",
        "delete from cust",
        "Look it up\nSQL: select 1\nRun: load",
        "=first",
        "Filter: only the first word",
    ],
)
def test_any_other_rule_is_a_manual_case_that_quotes_it(project, target, rule, connected):
    settings = project.folder / "xltest.toml"
    if not connected:
        settings.rename(project.folder / "later")
    written = mapped(project, {"Mapping": [HEADER, PLAIN[0], ["cust", "first", "dim_customer", "x", rule]]})
    if not connected:
        (project.folder / "later").rename(settings)
    assert written.summary == "3 cases for 1 table, 1 of them manual"
    assert openpyxl.load_workbook(project.workbook).active["E4"].value == f"Rule: {rule}"
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("manual", "Manual")]


def test_a_rule_that_the_source_cannot_run_or_that_needs_a_join_is_manual(project, target):
    rows = [
        ["cust", "first", "dim_customer", "x", "IIF_NULL(first, 'x')"],
        ["lands", "title", "dim_customer", "country", ""],
    ]
    written = mapped(project, {"Mapping": [HEADER, PLAIN[0], *rows]})
    assert "IIF_NULL" in written.notices[0]
    assert [tag for tag, _ in verdicts(project)] == ["structure", "direct", "manual", "manual"]


@pytest.mark.parametrize(
    ("condition", "expected"), [("WHERE active = 1", {"Pass"}), ("Active ones", {"Pass", "Manual"})]
)
def test_a_filter_limits_the_source(project, target, condition, expected):
    servers.execute(target, "delete from dim_customer where sk = 72")
    mapped(project, {"Mapping": [["Filter condition", condition], HEADER, *PLAIN]})
    assert {verdict for _, verdict in verdicts(project)} == expected


def test_a_column_that_the_source_lacks_does_not_stop_the_other_moves(project, target):
    rows = [["cust", "frist", "dim_customer", "surname", "Direct"], ["", "SYSDATE", "dim_customer", "x", "N/A"]]
    mapped(project, {"Mapping": [HEADER, PLAIN[0], *rows]})
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Error"), ("manual", "Manual")]


def test_an_aggregate_is_grouped_by_the_other_columns(project, target):
    servers.execute(target, "create table takings as select 1 id, 12 total union select 2, 1")
    rows = [
        ["sales", "cust_no", "takings", "id", "Direct", "PK"],
        ["sales", "amount", "takings", "total", "SUM(amount)"],
    ]
    mapped(project, {"Mapping": [[*HEADER, "Key"], *rows, *PLAIN]}, tables=["TAKINGS"])
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Pass")]


def test_the_source_may_be_a_file(project, target):
    project.file("cust.csv", "cust_no,last,land\n1,Ash,fr\n2,Birch,de\n")
    mapped(project, {"Mapping": [HEADER, *(["cust.csv", *row[1:]] for row in PLAIN)]})
    assert verdicts(project) == [("structure", "Pass"), ("direct", "Pass"), ("rule", "Pass")]


def test_a_table_is_never_compared_with_itself_for_want_of_a_source(project, new_database):
    project.settings(target=new_database("sqlite", *SOURCE))
    with pytest.raises(xltest.CannotRun, match="cust would be compared with itself"):
        mapped(project, {"Mapping": [HEADER, ["cust", "land", "cust", "land", "trim(land)"]]})


def test_a_workbook_with_no_mapping_says_what_one_needs(project):
    with pytest.raises(xltest.CannotRun, match=r"mapping\.xlsx has no mapping.*Source Column"):
        mapped(project, {"Notes": [["Name", "Value"], ["a", "b"]]})
