"""Runs made to order, for the reports to show."""

from datetime import datetime, timedelta, timezone

from xltest.model.cases import Case
from xltest.model.problems import Cell
from xltest.model.results import Counts, EvidenceTable, Result, Run
from xltest.model.sheets import CaseRow, Entry, Field
from xltest.model.verdicts import Verdict

STARTED = datetime(2026, 3, 1, 6, 0, tzinfo=timezone(timedelta(hours=1)))
AWKWARD = "</script><img src=x onerror=\"document.title='run'\"> & ]]> <!-- {{ 7*7 }} \x00\x1b\x7f\uffff Peña 日本 😀"
DIFFERENCES = EvidenceTable(
    "Different rows",
    ("id", "name (source)", "name (target)"),
    (("1", "Desk", "Desk "), ("2", None, "")),
    250,
    ((),) * 3,
    marked=frozenset({(0, 2), (1, 1), (1, 2)}),
    numeric=frozenset({0}),
)


def result(case_id, verdict, actual="", *, sheet="Cases", row=2, purpose="", expected="", tags=(), **more):
    texts = {Field.PURPOSE: purpose, Field.EXPECTED: expected}
    entries = {field: Entry(Cell(sheet, f"A{row}"), text) for field, text in texts.items() if text}
    case = Case(CaseRow(sheet, row, case_id, case_id, entries), tags=tags)
    return Result(case, Verdict(verdict), actual, **more)


def run_of(*results, name="cases.xlsx", **more):
    return Run(name, results, STARTED, STARTED + timedelta(seconds=90), user="qa", host="box", **more)


def one_of_each(**more):
    compared = {"comparison": Counts(300, 299, 1, 0, 250), "tables": (DIFFERENCES,), "statements": ("select * from t",)}
    return run_of(
        result("T1", "Pass", "3 rows", purpose="Rows load", tags=("smoke",), seconds=0.25, executed_at=STARTED),
        result("T2", "Fail", "250 rows differ", row=3, purpose="Names match", expected="Match", seconds=2, **compared),
        result("T3", "Error", "Timed out", row=4, seconds=60, output="still loading", tags=("smoke",)),
        *(result(f"S{n}", verdict, sheet="v1.2", row=n) for n, verdict in enumerate(list(Verdict)[2:6], 2)),
        **more,
    )


def awkward():
    table = EvidenceTable(AWKWARD, (AWKWARD,), ((AWKWARD,),), 1, ((),))
    texts = dict.fromkeys(["sheet", "purpose", "expected", "output"], AWKWARD)
    case = result(AWKWARD, "Fail", AWKWARD, tags=(AWKWARD,), tables=(table,), statements=(AWKWARD,), seconds=1, **texts)
    return run_of(case, result("T2", "Pass", AWKWARD), name=AWKWARD, environment=AWKWARD, notices=(AWKWARD,))
