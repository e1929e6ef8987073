"""`run --html`: one page that needs nothing else. The cases travel as JSON, and the page draws those in view."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from importlib.resources import files
from operator import attrgetter

import jinja2
import msgspec

from xltest.model import VERSION
from xltest.model.results import EvidenceTable, Result, Run
from xltest.model.sheets import Field
from xltest.model.verdicts import COLOURS, Verdict
from xltest.reports.wording import facts, headline, not_passed, pass_first
from xltest.values.times import show_seconds
from xltest.workbook import read_verdict

LISTED_WITHOUT_SCRIPTS = 200
CHART_ROWS = 6

_DETAILS = {
    "Procedure": Field.PROCEDURE,
    "Input": Field.INPUT,
    "Expected": Field.EXPECTED,
    "Tolerance": Field.TOLERANCE,
    "Requirement": Field.REQUIREMENT,
    "Priority": Field.PRIORITY,
    "Defect": Field.DEFECT,
}


def html_page(run: Run) -> bytes:
    template, style, script = (
        (files("xltest.reports") / "page" / f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    cases = msgspec.json.encode([_case(result) for result in run.results])
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["seconds"] = show_seconds
    environment.filters["count"] = "{:,}".format
    page = environment.from_string(template).render(
        run=run,
        version=VERSION,
        headline=headline(run),
        facts=facts(run),
        colours=COLOURS,
        totals=pass_first(run.totals),
        arcs=list(_arcs(run.totals)),
        sheets=_by_sheet(run),
        worst_first=list(Verdict),
        tags=sorted({tag for result in run.results for tag in result.case.tags}, key=str.casefold),
        slowest=nlargest(CHART_ROWS, (each for each in run.results if each.seconds), key=attrgetter("seconds")),
        unpassed=not_passed(run)[:LISTED_WITHOUT_SCRIPTS],
        purpose=Field.PURPOSE,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, nothing in the data can end its script element.
        cases=cases.replace(b"<", b"\\u003c").decode(),
    )
    return page.encode(errors="backslashreplace")


def _arcs(totals: Counter[Verdict]) -> Iterator[tuple[Verdict, float, float]]:
    """Each verdict's start and length on a ring of 100. One failure in 10,000 must still be seen."""
    weights = {verdict: max(count / totals.total(), 0.015) for verdict, count in pass_first(totals).items()}
    start = 0.0
    for verdict, weight in weights.items():
        length = 100 * weight / sum(weights.values())
        yield verdict, round(start, 2), round(length - (0.5 if len(weights) > 1 else 0), 2)
        start += length


def _by_sheet(run: Run) -> dict[str, dict[Verdict, int]]:
    counts: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    for result in run.results:
        counts[result.case.row.sheet][result.verdict] += 1
    return {sheet: pass_first(totals) for sheet, totals in counts.items()}


def _case(result: Result) -> dict[str, object]:
    row = result.case.row
    by_hand = result.verdict is Verdict.MANUAL and read_verdict(row.text(Field.VERDICT))
    typed = f"Entered by hand: {by_hand}" if by_hand and by_hand is not Verdict.MANUAL else ""
    case = {
        "id": row.id,
        "sheet": row.sheet,
        "row": row.row,
        "verdict": result.verdict,
        "purpose": row.text(Field.PURPOSE),
        "actual": result.actual or typed,
        "seconds": result.seconds,
        "took": result.seconds is not None and show_seconds(result.seconds),
        "tags": result.case.tags,
        "cells": {label: row.entries[field].text for label, field in _DETAILS.items() if field in row.entries},
        "comparison": result.comparison,
        "statements": result.statements,
        "tables": [_table(table) for table in result.tables],
        "output": result.output,
    }
    return {key: value for key, value in case.items() if value}


def _table(table: EvidenceTable) -> dict[str, object]:
    return {name: getattr(table, name) for name in ("title", "header", "rows", "total", "marked", "numeric")}
