"""Write the workbooks that `xltest init` hands out: python templates/make.py"""

from datetime import datetime
from pathlib import Path

from xltest.generator.help_sheet import add_help
from xltest.generator.new_workbook import RUN, TAGS, Draft, Heading, NewCase

CREATED = datetime(2026, 3, 1)
VARIABLES = [Heading("Name", 16), Heading("Value", 26), Heading("What to put there", 56)]

EXAMPLE = [
    NewCase(
        "All the orders were loaded",
        "Count the rows of the orders table.",
        "SQL: select count(*) from orders",
        "5",
        id="T001",
    ),
    NewCase(
        "Every order makes sense",
        "Check the key, the date, the amount and the status of each row.",
        "Table: orders",
        "order_id is unique\norder_date >= ${day}\namount > 0\nstatus in (OPEN, SHIPPED, CANCELLED)",
        id="T002",
    ),
    NewCase(
        "The table matches the extract",
        "Compare the file with the table, field by field.",
        "Source: example/orders.csv\nTarget: orders\nKey: order_id\nIgnore: loaded_at",
        "Match",
        id="T003",
    ),
]

BLANKS = [
    ["source_table", "orders", "The table that is read, on the source connection"],
    ["target_table", "orders", "The table that is loaded, on the target connection"],
    ["key", "order_id", "The column that tells its rows apart"],
    ["audit_column", "loaded_at", "When each row was loaded. Only the target has it"],
    ["amount", "amount", "A number to add up"],
    ["category", "status", "A column with a few codes"],
    ["date", "order_date", "A date that is never in the future"],
    ["reference", "customer_id", "A column that points to another table"],
    ["parent_table", "customers", "That other table"],
    ["parent_key", "customer_id", "Its key"],
    ["feed", "example/orders.csv", "The file that is delivered"],
]
SIDES = "Source: ${source_table}\nTarget: ${target_table}"
TARGET = "Table: ${target_table}"
JOB = "Run: load_orders"
CHECKLIST = {
    "Structure": [
        ("The target table exists", "Look for it.", TARGET, "Exists"),
        (
            "It has the source's columns",
            "Compare names, types and lengths.",
            SIDES + "\nIgnore: ${audit_column}",
            "Columns match",
        ),
        ("The feed was delivered", "Look for the file and count its rows.", "File: ${feed}", "Exists\nnot empty"),
    ],
    "Load": [
        ("The job succeeds", "Put your own job's name in Input, and define it in xltest.toml.", JOB, "Succeeds"),
        ("It fits its window", "Put the agreed time in Expected Result.", "Runtime of: E04", "under 5 min"),
        (
            "A rerun does not double the rows",
            "Count the rows, run the job again, and count again.",
            JOB + "\nSQL: select count(*) from ${target_table}",
            "Unchanged",
        ),
        (
            "The data is fresh",
            "Look at the latest load time.",
            "SQL: select ${audit_column} as loaded_at from ${target_table}",
            "latest loaded_at within 1 day",
        ),
    ],
    "Completeness": [
        ("No row is lost or added", "Count the rows on each side.", SIDES, "Counts match"),
        (
            "The totals agree",
            "Add up the amount on each side.",
            "Source: select sum(${amount}) from ${source_table}\nTarget: select sum(${amount}) from ${target_table}",
            "Match",
        ),
        (
            "Each category has its rows",
            "Count by category on each side.",
            "Source: select ${category}, count(*) as n from ${source_table} group by ${category}\n"
            "Target: select ${category}, count(*) as n from ${target_table} group by ${category}",
            "Match",
        ),
        (
            "Every field is the same",
            "Pair the rows by their key and compare every field.",
            SIDES + "\nKey: ${key}\nIgnore: ${audit_column}",
            "Match",
        ),
    ],
    "Quality": [
        (
            "No key is repeated",
            "Look for keys that occur more than once.",
            "SQL: select ${key} from ${target_table} group by ${key} having count(*) > 1",
            "No duplicates",
        ),
        (
            "Required values are there",
            "Look for NULL in the columns that must have a value.",
            "SQL: select * from ${target_table} where ${key} is null or ${amount} is null",
            "No rows",
        ),
        (
            "Codes come from their list",
            "Put your own codes in Expected Result.",
            "SQL: select ${category} as category from ${target_table}",
            "category in (OPEN, SHIPPED, CANCELLED)",
        ),
        (
            "Amounts are in range",
            "Put your own bounds in Expected Result.",
            "SQL: select ${amount} as amount from ${target_table}",
            "amount between 0 and 10000",
        ),
        (
            "No date is in the future",
            "Look for dates after today.",
            "SQL: select * from ${target_table} where ${date} >= '${today+1}'",
            "No future dates",
        ),
        (
            "No row is an orphan",
            "Look for rows that point to no row of the parent table.",
            "SQL: select * from ${target_table} c where c.${reference} is not null\n"
            "and not exists (select 1 from ${parent_table} p where p.${parent_key} = c.${reference})",
            "No orphan records",
        ),
    ],
    "Manual checks": [
        (
            "Each transformation follows the mapping",
            "Work through the mapping sheet. xltest generate --mapping can write these cases.",
            "",
            "Each target column holds what its rule says",
        ),
        ("Bad input is rejected and logged", "Feed the job a bad row and read its log.", "", "The log names the row"),
        ("The job recovers", "Stop it halfway, and start it again.", "", "The result is that of a clean run"),
    ],
}


def starter():
    draft = Draft(CREATED)
    draft.add_cases("Cases", EXAMPLE, others=[TAGS, RUN], spare_rows=20)
    draft.add_table("Variables", VARIABLES, [["day", "2026-03-01", "The first day that the load covers"]])
    add_help(draft)
    return draft.content()


def checklist():
    rows, number = [], 0
    for section, cases in CHECKLIST.items():
        rows.append(section)
        for case in cases:
            number += 1
            rows.append(NewCase(*case, id=f"E{number:02}", others={TAGS.text: section.split()[0].lower()}))
    draft = Draft(CREATED)
    title = [
        "ETL checklist",
        "Put your own tables and columns on the Variables sheet. Set Run to N where a case does not apply.",
    ]
    draft.add_cases("Checklist", rows, title=title, others=[TAGS, RUN], spare_rows=10)
    draft.add_table("Variables", VARIABLES, BLANKS)
    add_help(draft)
    return draft.content()


WORKBOOKS = {"cases.xlsx": starter, "checklist.xlsx": checklist}

if __name__ == "__main__":
    for name, make in WORKBOOKS.items():
        (Path(__file__).parent / name).write_bytes(make())
