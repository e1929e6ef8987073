"""The Help sheet: the labels of Input, every phrase of Expected, and the forms of Tolerance."""

from collections.abc import Sequence
from itertools import groupby

from xltest.generator.new_workbook import Draft, Heading

# No example here is whole SQL, or a run would point out this sheet as one whose cases it had missed.
_INPUT = (
    ("SQL: …", "Runs the query, or the .sql file that is named. The label may be left out"),
    ("Table: orders", "Reads a table or a view"),
    ("File: out/orders_*.csv", "Reads CSV, TSV, fixed-width, JSON, Parquet, XML or xlsx, from the workbook's folder"),
    ("Source: orders.csv\nTarget: orders", "Compares two sides. Each is a query, a table, a file or Sheet: Name"),
    ("Run: load_orders day=2026-03-01", "Starts a job from xltest.toml, before any check in the same cell"),
    ("Runtime of: T002", "How long that case's job or query took"),
    ("Trace: name = 'Desk'", "Follows a record through the Stages sheet"),
    (
        "Connection: dwh\nSource (crm): customers",
        "Picks a connection from xltest.toml. local is built in, and reads files",
    ),
    ("Key: order_id, line", "Pairs the rows of a comparison"),
    ("Ignore: loaded_at", "Leaves columns out of a comparison"),
    ("Map: cust_no = customer_id", "Pairs a source column with a target column of another name"),
    (
        "Options: ignore case, trim, empty is null\nOptions: date format=DD/MM/YYYY",
        "Loosens or settles how values are read",
    ),
    (
        "Setup: …\nLoad: mock.csv into stg_orders\nTeardown: …",
        "Prepares data and clears it away, on a writable connection",
    ),
    ("Options: rollback", "Discards what the case's statements wrote"),
    ("For each: Countries", "Runs once for each row of that sheet, with its columns as variables"),
    ("Save as: loaded", "Keeps the single value as ${loaded} for later rows"),
    ("Depends on: T002", "Runs only if that case passed"),
    ("Timeout: 5 min", "Stops the row after that long. The default is 30 minutes"),
    ("Note: agreed with Finance", "A remark. Beside a table, a file or a comparison, any other line gives Review"),
    ("${day}\n${today-3}", "A variable from --var, xltest.toml or a Variables sheet, and a date that is built in"),
)
# These are data rather than phrases, so the phrase table does not have them.
_DATA = (
    ('107\n12.50\n2026-03-01\nACTIVE\n"New York"', "The query gives one value, and it is this one"),
    ("id | name\n1 | Desk\n2 | Lamp", "The result is exactly these rows, in any order. The header comes first"),
)
_TOLERANCE = (
    ("0.01\n10%\n+/-10%", "A number may differ by that much, either way"),
    ("10% above\n5 below", "It may differ one way only"),
    ("5 s\n1 day", "A time may differ by that much"),
    ("amount: 0.01; tax: 1%", "Each named column of a comparison has its own allowance"),
    ("5 rows\n0.1% of rows", "That many rows may offend"),
)


def add_help(draft: Draft) -> None:
    from xltest.checks.expected_lines import GRAMMAR

    rows: list[Sequence[str] | str] = ["Input: what to run, one label to a line (Alt+Enter starts a new line)", *_INPUT]
    rows += ["Expected Result: the data itself", *_DATA]
    for topic, phrases in groupby(GRAMMAR.phrases, lambda phrase: phrase.topic):
        rows.append(f"Expected Result: {topic[:1].lower()}{topic[1:]}")
        rows += [("\n".join(phrase.examples), phrase.meaning) for phrase in phrases]
    rows += ["Tolerance: blank means exact", *_TOLERANCE]
    title = [
        "What you can write in a case",
        "Each line of Expected Result must hold. Any other wording gives Review, and a person decides.",
    ]
    draft.add_table("Help", [Heading("For example", 62), Heading("What it means", 70)], rows, title=title)
