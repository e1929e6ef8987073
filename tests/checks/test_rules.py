"""Rules that every row must meet."""

from datetime import UTC, datetime, timedelta

from tests.checks.tables import MANY, assert_results, assert_verdicts, column, query

ONE_TO_THREE, RECENT = "Values from 1 to 3 in the v column", "latest v within 1 day"
DECIMAL = "decimal(18, 2)"


def values(kind, texts):
    return column(kind, *(None if text == "_" else text for text in texts.split("|")))


def test_column_rules(project, new_database):
    customers = ("create table customers (id int)", "insert into customers values (1), (2), (null)")
    mixed = ("create table mixed (v)", "insert into mixed values (1), (2.5), ('3'), ('x')")
    project.settings(db=new_database("sqlite", *customers, *mixed))
    ones = f"with recursive n(i) as (select 1 union all select i + 1 from n where i < {MANY}) select 1 v from n"
    table = [
        (values("int", "0|5"), "V >= 0", "Pass", "V >= 0: true of 2 rows"),
        (values("int", "-1|5|_"), "v >= 0", "Fail", "v: 2 of 3 rows break the rule"),
        (values("int", "1|_"), "v <> 0", "Fail", "v: 1 of 2 rows breaks the rule"),
        (values("text", "7,50|-0,01|n/a"), "v >= 0", "Fail", "v: 2 of 3 rows break the rule"),
        ("Table: mixed", "v > 0", "Fail", "v: 1 of 4 rows breaks the rule"),
        (f"{ones} union all select '2' union all select 2.5", "v > 0", "Pass", "…true of 1,502 rows"),
        (values(DECIMAL, "10.51"), "v <= 10", "Fail", "v = 10.51 (expected: v <= 10)"),
        (values(DECIMAL, "9.9|10.1"), "v = 10", "1%", "Pass", "…true of 2 rows"),
        (values("int", "0"), "v > 0", "1 row", "Review", "…v: 1 of 1 row breaks the rule, 1 row allowed"),
        ("Table: customers", "No nulls", "Fail", "1 of 3 rows with NULL"),
        (values("text", "x|_"), "v is null", "Fail", "v: 1 of 2 rows breaks the rule"),
        (values("text", "a|_"), "v is not null", "50% of rows", "Pass", "…50% of rows allowed"),
        (values("text", "a|_|_"), "v is not null", "1 row", "Fail", "…2 of 3"),
        (values("text", "a| ") + "\nOptions: trim, empty is null", "v is not null", "Fail", "…1 of 2"),
        (values("text", "v|w"), "v in (v, w)", "Pass", "…true of 2 rows"),
        (column("text", "1,500", "2.5", copies=MANY), 'v in ("1,500",2.5)', "Pass", "…true of 3,000 rows"),
        (values("text", "a|b"), "v = v", "Review", "…could be a column"),
        (values("int", "1|2|_|_"), "v is unique", "Pass", "…true of 4 rows"),
        (values("int", "1|2|_|_"), "All rows are unique", "Fail", "1 of 4 rows repeating another"),
        (values(DECIMAL, "1|1.0|1.00|2"), "v is unique", "Fail", "v: 2 of 4 rows repeating another"),
        (values("text", "a|A|7|07"), "v is unique", "Pass", "…true of 4 rows"),
        (query(f"select nullif(range, range % 2) v from range({MANY})"), "v is unique", "Pass", "…true of 1,500 rows"),
        (values("text", "a|A") + "\nOptions: ignore case", "v is unique", "Fail", "…1 of 2"),
        ("SQL: select '01' v union all values ('2'), (null)", "v exists in customers.id", "Pass", "…true of 3 rows"),
        (
            "SQL: select 1 v union all values (3), (3)",
            "v exists in customers.id",
            "Fail",
            "v: 2 of 3 rows with no match",
        ),
        (values("int", "3|1|2"), ONE_TO_THREE, "Pass", "…true of 3 rows"),
        (values("int", "1|2"), ONE_TO_THREE, "Fail", "v: 1 missing"),
        (values("int", "1|2|2"), ONE_TO_THREE, "Fail", "v: 1 missing, 1 repeated"),
        (values(DECIMAL, "1|2|3.0|2.5|4|_"), ONE_TO_THREE, "Fail", "v: 3 outside the range"),
        (values("int", "1"), "Values from 1 to 1", "Pass", "…true of 1 row"),
        (query("select 1 a, 1 b"), "Values from 1 to 1", "Review", "…does not say which column"),
        (values("int", "1"), "Values from 1 to 1.5", "Error", "…needs whole numbers"),
        (
            query("select 1 id, 2 color from range(0)"),
            "colour is unique\nmay be empty",
            "Error",
            "…Did you mean 'color'",
        ),
    ]
    assert_results(project, table)


def test_the_latest_value(project):
    now = datetime.now(UTC)

    def ago(**length):
        return f"{now - timedelta(**length):%Y-%m-%d %H:%M:%S}"

    table = [
        (column("timestamp", ago(hours=23, minutes=30), "2020-01-01 00:00:00"), RECENT, "Pass", "…23 hours ago"),
        (column("timestamp", ago(days=1, seconds=1)), RECENT, "Fail", f"…Latest v is {ago(days=1, seconds=1)}, "),
        (column("timestamp", ago(days=2)), "latest v within 5 days", "Pass", f"Latest v is {ago(days=2)}, 2 days ago"),
        (column("timestamp", ago(hours=30)), "latest v within 5 days", "Pass", "…, 30 hours ago"),
        (column("timestamp", ago(minutes=100)), RECENT, "Pass", "… minutes ago"),
        (column("text", ago()[:10], "9999-12-31"), RECENT, "Fail", "…ahead"),
        (column("date", ago()[:10], None), RECENT, "Fail", "…1 of 2 rows with no date"),
        (column("int", "5"), RECENT, "1 row", "Fail", "…No date in v"),
    ]
    assert_results(project, table)


def test_a_rule_on_no_rows_proves_nothing(project):
    rules = ["v > 0", "v is unique", ONE_TO_THREE, RECENT]
    ways = [("", "Review"), ("\nmay be empty", "Pass")]
    assert_verdicts(project, [(column("int"), rule + more, verdict) for rule in rules for more, verdict in ways])


def test_evidence_marks_the_offending_cells_in_a_stable_order(project, new_database):
    rows = "insert into t values (10, null, 'x'), (9, 'y', null), (8, 'z', 1)"
    project.settings(db=new_database("sqlite", "create table t (id int, a text, b)", rows))
    [table] = project.run(("Table: t", "No nulls"))[0].tables
    assert table.rows == (("9", "y", None), ("10", None, "x"))
    assert (table.marked, table.origins, table.numeric) == ({(0, 2), (1, 1)}, (("id",), ("a",), ("b",)), {0})


def test_the_evidence_has_just_the_offenders(project):
    results = project.run(
        (query("from (values ('x', null), ('x', null), ('x', 'y')) t(a, b)"), "a, b are unique"),
        (values("int", "1|1|2|9"), "Values from 1 to 2"),
        (query("from (values ('y', -1), ('x', 0)) t(a, b)"), "b > 0"),
        (values("int", "2|5"), "Values from 1 to 1000000000000"),
    )
    assert [list(each.tables[0].rows) for each in results] == [
        [("x", None)] * 2,
        [("1",), ("9",)],
        [("x", "0"), ("y", "-1")],
        [("1", "1"), ("3", "4"), ("6", "1000000000000")],  # Missing values are listed as ranges.
    ]


def test_a_masked_row_is_told_without_its_values(project):
    project.settings('mask = ["v"]')
    [result] = project.run((column("text", "2020-05-06"), f"v = secret\n{RECENT}"))
    assert result.actual == "v: 1 of 1 row breaks the rule\nLatest v is not recent enough"
