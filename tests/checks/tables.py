"""Run a table of cases as one workbook, and write results of known types to judge."""

import re

MANY = 1500  # More rows than a result keeps at hand, so that DuckDB judges them.
JOB = """
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.executescript(sys.argv[2])
print(sys.argv[3])
sys.exit(int(sys.argv[4]))
"""


def column(kind, *values, copies=1):
    """A query that gives these values as the column v of a DuckDB type."""
    listed = ", ".join("null" if each is None else "'" + each.replace("'", "''") + "'" for each in values)
    return f"SQL (local): select unnest([{listed}]::varchar[])::{kind} as v from range({copies})"


def query(sql):
    return f"SQL (local): {sql}"


def job(name, database, sql="", prints="", code=0):
    """Settings for a job that runs SQL on a SQLite database, prints, and exits."""
    arguments = [JOB, database.removeprefix("sqlite:///"), sql, prints, str(code)]
    listed = ", ".join(f"'''{each} '''" if each.endswith("'") else f"'''{each}'''" for each in arguments)
    return f'[jobs.{name}]\ncommand = ["PYTHON", "-c", {listed}]\n'


def first_line(result):
    """Of Actual Results, without the line of Expected that a failure repeats."""
    return re.sub(r" \(expected: .*\)$", "", result.actual.partition("\n")[0])


def assert_verdicts(project, table, **options):
    """Each row is Input, Expected, perhaps Tolerance, and the verdict."""
    assert_results(project, [(*row, "…") for row in table], **options)


def assert_results(project, table, **options):
    """After each verdict comes Actual Results, or its first line, or … and a part of it."""
    wrong = []
    for (*row, verdict, text), result in zip(table, project.run(*(row[:-2] for row in table), **options), strict=True):
        says = text[1:] in result.actual if text[:1] == "…" else text in (first_line(result), result.actual)
        if result.verdict != verdict or not says:
            wrong.append(f"{row} should be {verdict} {text!r}, and is {result.verdict} {result.actual!r}")
    assert not wrong, "\n".join(wrong)
