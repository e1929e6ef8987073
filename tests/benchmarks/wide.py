"""Every other feature. An entry is its usual size, what that counts, and a function that gives the command."""

import json
import shutil
import sys
from dataclasses import replace
from functools import partial

import openpyxl

from tests import servers
from tests.benchmarks import data
from tests.benchmarks.data import Table
from tests.benchmarks.lab import XLTEST, compared, run, verdicts
from tests.benchmarks.timing import Command, once

RULES = ["id is unique", "code is not null", "amount >= 0", "status in (NEW, PAID, SHIPPED, RETURNED)"]
RULES += ["code matches ^C[0-9]{10}$", "customer_id between 0 and 99999"]
FIXED_WIDTH = f"Options: widths={','.join([str(data.FIELD_WIDTH)] * 10)}, columns={','.join(data.COLUMNS)}"
API = "import xltest; print(*(f'{n} {v}' for v, n in xltest.run('cases.xlsx', output='out/r.xlsx').run.totals.items()))"
LAST_ROW = 1_048_576


def compare(lab, name, rows, pair=("csv", "postgres"), more="Key: id", side="target", width=10, source="source"):
    return lab.comparison(name, Table(source, rows, width), Table(side, rows, width), pair, more)


def no_key(lab, name, rows, pair=("mariadb", "postgres")):
    target = Table("target", rows)
    missing, extra, different = target.planted
    return lab.comparison(
        name, Table("source", rows), target, pair, planted=(missing + different, extra + different, 0)
    )


def tiny_comparisons(lab, name, count):
    source, target = lab.table(Table("source", 1000), "mariadb"), lab.table(Table("target", 1000), "postgres")
    firsts = [1 + number % 99 * 10 for number in range(count)]
    wheres = [f"where id between {first} and {first + 9}" for first in firsts]
    inputs = [f"Source: select * from {source} {w}\nTarget: select * from {target} {w}\nKey: id" for w in wheres]
    folder = lab.project(name, [(each, "Match") for each in inputs], {"source": "mariadb", "target": "postgres"})
    return compared(folder, [(1, 0, 2) if first == 1 else (0, 0, 0) for first in firsts])


def rules(lab, name, rows, subject="Table: {}"):
    table = Table("source", rows)
    subject = subject.format(lab.file(table) if subject.startswith("File") else lab.table(table, "postgres"))
    return run(lab.project(name, [(subject, "\n".join(RULES)), (subject, "id > 1")]), Pass=1, Fail=1)


def counted(lab, name, rows):
    query = f"select n, md5(n::text) from generate_series(1, {rows}) n"
    return run(lab.project(name, [(query, f"{rows} rows selected")]), Pass=1)


def cases(lab, name, count, flags=(), **how):
    checks, wrong = lab.small_checks(count)
    return run(lab.project(name, checks, **how), *flags, Pass=count - wrong, Fail=wrong)


def formatted(lab, name, count):
    return cases(lab, name, count, formatted_to=min(lab.scaled(LAST_ROW), LAST_ROW))


def api(lab, name, count):
    return replace(cases(lab, name, count), arguments=[sys.executable, "-c", API], exit_code=0)


def log(lab, name, count):
    servers.execute(lab.url("postgres"), "drop table if exists results_log")
    return cases(lab, name, count, settings='[log]\nconnection = "target"\ntable = "results_log"', writable=True)


def for_each(lab, name, count):
    checks, _ = lab.small_checks(1)
    query = checks[0][0].replace("1 and 1", "${first} and ${first}")
    sheet = [["first"], *([1 + number % 900] for number in range(count))]
    return run(lab.project(name, [(f"For each: List\nSQL: {query}", "1")], sheets={"List": sheet}), Pass=1)


def load(lab, name, rows, kind="postgres"):
    table = Table("source", rows)
    definition = table.definition("loaded", "datetime" if kind == "mariadb" else "timestamp")
    servers.execute(lab.url(kind), "drop table if exists loaded", definition)
    case = f"Load: {lab.file(table)} into loaded\nSQL: select count(*) from loaded\nTeardown: delete from loaded"
    return run(lab.project(name, [(case, str(rows))], {"target": kind}, writable=True), Pass=1)


def check(lab, name, count, flags=()):
    folder = cases(lab, name, count).folder

    def automated(_):
        return sum(case["automated"] for case in json.loads((folder / "out/check.json").read_bytes())["cases"])

    return Command(name, folder, [*XLTEST, "check", "cases.xlsx", "--json", "out/check.json", *flags], automated, count)


def _copies(command, *names):
    (command.folder / "copies").mkdir()
    for name in names:
        once(command)
        shutil.move(command.folder / "out/results.xlsx", command.folder / "copies" / name)
    return command


def on_copies(lab, name, count, arguments, says, exit_code=0):
    """A command that reads two earlier copies, in which T4 failed."""
    folder = _copies(cases(lab, name, count), "old.xlsx", "new.xlsx").folder
    return Command(name, folder, [*XLTEST, *arguments.split()], lambda output: says in output, True, exit_code)


def failed_again(lab, name, count):
    first = _copies(cases(lab, name, count), "old.xlsx")
    arguments = [*XLTEST, "run", "copies/old.xlsx", "--failed", "--config", "xltest.toml", "-o", "out/results.xlsx"]
    return Command(name, first.folder, arguments, verdicts, {"Fail": first.expected["Fail"]}, 1)


def approvals(lab, name, count):
    checks, _ = lab.small_checks(count)
    folder = lab.project(name, [(query, "Looks right to the analyst") for query, _ in checks])
    _copies(run(folder, Review=count), "old.xlsx")
    book = openpyxl.load_workbook(folder / "copies/old.xlsx")
    for row in book["Cases"].iter_rows():
        for cell in row:
            if cell.value == "Review":
                cell.value = "Pass"
    book.save(folder / "copies/old.xlsx")
    return run(folder, "--baseline", "copies/old.xlsx", Pass=count)


def trace(lab, name, rows):
    source, target = Table("source", rows), Table("target", rows)
    stages = [["Stage", "Input"], ["Landing", f"File: {lab.file(source)}"]]
    stages += [[table.side.title(), f"Table: {lab.table(table, 'postgres')}"] for table in (source, target)]
    return run(lab.project(name, [("Trace: id = 1", "Dropped at Target")], sheets={"Stages": stages}), Pass=1)


def generate(lab, name, count):
    database = f"tables_{count}"
    url = f"{lab.url('postgres').rpartition('/')[0]}/{database}"

    def create():
        servers.execute(lab.url("postgres"), f"drop database if exists {database}", f"create database {database}")
        servers.execute(url, *(Table("source", 0).definition(f"t{number}") for number in range(count)))

    def tables(_):
        book = openpyxl.load_workbook(folder / "out/cases.xlsx", read_only=True)
        texts = {value for sheet in book for row in sheet.values for value in row}
        return sum(f"Table: t{number}" in texts for number in range(count))

    lab.once(database, create)
    folder = lab.project(name, [], {"target": url})
    return Command(
        name, folder, [*XLTEST, "generate", "-o", "out/cases.xlsx", "--config", "xltest.toml"], tables, count
    )


def _rows(make, size=100_000, **how):
    return size, "rows", partial(make, **how)


def _cases(make, size=10_000, **how):
    return size, "cases", partial(make, **how)


ONE_SERVER = ("postgres", "postgres")
ENTRIES = {
    "rules-table": _rows(rules),
    "rules-query": _rows(rules, subject="SQL: select * from {}"),
    "rules-file": _rows(rules, subject="File: {}"),
    "no-key": _rows(no_key),
    "no-key-one-server": _rows(no_key, pair=ONE_SERVER),
    "text-key": _rows(compare, more="Key: code"),
    "composite-key": _rows(compare, more="Key: ordered_on, status, id"),
    "other-row-order": _rows(compare, source="shuffled"),
    "other-column-order": _rows(compare, source="turned"),
    "200-columns-other-order": _rows(compare, 10_000, width=200, source="turned"),
    "200-columns": _rows(compare, 10_000, width=200),
    "200-columns-one-server": _rows(compare, 10_000, width=200, pair=ONE_SERVER),
    "all-different": _rows(compare, side="changed"),
    "all-different-one-server": _rows(compare, side="changed", pair=ONE_SERVER),
    **{
        f"file-{kind}": _rows(compare, pair=(kind, "postgres"))
        for kind in ("csv", "tsv", "json", "jsonl", "parquet", "xml")
    },
    "file-xlsx": _rows(compare, 20_000, pair=("xlsx", "postgres")),
    "file-fixed-width": _rows(compare, pair=("txt", "postgres"), more=f"Key: id\n{FIXED_WIDTH}"),
    **{f"side-{kind}": _rows(compare, pair=(kind, "postgres")) for kind in ("sqlite", "duckdb")},
    **{f"within-{kind}": _rows(compare, pair=(kind, kind)) for kind in ("sqlite", "duckdb", "mariadb")},
    "counted": _rows(counted, 1_000_000),
    **{f"load-{kind}": _rows(load, kind=kind) for kind in ("postgres", "mariadb", "sqlite", "duckdb")},
    "trace": _rows(trace),
    "tiny-comparisons": _cases(tiny_comparisons, 1000),
    "approvals": _cases(approvals, 1000),
    "plain-rows": _cases(cases, 1000),
    "for-each": _rows(for_each, 1000),
    "api": _cases(api, 1000),
    "formatted-to-last-row": _cases(formatted, 1000),
    "cases": _cases(cases),
    **{f"report-{kind}": _cases(cases, flags=[f"--{kind}", f"out/{kind}"]) for kind in ("json", "junit", "html")},
    "report-evidence": _cases(cases, flags=["--evidence", "out/evidence"]),
    "report-log": _cases(log),
    "check": _cases(check),
    "check-connect": _cases(check, flags=["--connect"]),
    "failed": _cases(failed_again),
    "status": _cases(on_copies, arguments="status copies/new.xlsx", says="T4", exit_code=1),
    "diff": _cases(on_copies, arguments="diff copies/old.xlsx copies/new.xlsx", says="othing"),
    "history": _cases(on_copies, arguments="history copies", says="T4"),
    "generate": (500, "tables", generate),
}
