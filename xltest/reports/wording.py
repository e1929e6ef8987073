"""What the page, the mail, the JUnit file and the log all say in the same way."""

import re
from collections.abc import Mapping
from typing import Any

from xltest.model.results import Result, Run
from xltest.model.sheets import Field
from xltest.model.verdicts import UNDECIDED, Verdict
from xltest.values.numbers import show_count

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""Characters that XML, a mail or a database would refuse, spelt out as \x01."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, limit: int) -> str:
    return shortened(printable(" · ".join(" ".join(each) for each in map(str.split, text.splitlines()) if each)), limit)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def pass_first(totals: Mapping[Any, int]) -> dict[Verdict, int]:
    """The totals that are not 0, in the order in which they are shown."""
    return {verdict: totals[verdict] for verdict in (Verdict.PASS, *Verdict) if totals.get(verdict)}


def not_passed(run: Run) -> list[Result]:
    return [result for result in run.results if result.verdict is Verdict.FAIL or result.verdict in UNDECIDED]


def title(result: Result) -> str:
    return f"{one_line(result.id, 200)} {one_line(result.case.row.text(Field.PURPOSE), 120)}".rstrip()


def headline(run: Run) -> str:
    """The run in a few words. It says "passed" only of a run that exits 0."""
    totals = run.totals
    undecided = sum(totals[verdict] for verdict in UNDECIDED)
    automated = totals[Verdict.PASS] + totals[Verdict.FAIL] + undecided
    cases = show_count(automated, "automated case")
    if totals[Verdict.FAIL]:
        words = f"{totals[Verdict.FAIL]:,} of {cases} failed"
    elif undecided:
        words = f"{undecided:,} of {cases} {'needs' if undecided == 1 else 'need'} attention"
    elif run.interrupted:
        return "Interrupted"
    else:
        words = f"{'All ' * (automated > 1)}{cases} passed" if automated else "No automated case ran"
    return f"Interrupted: {words}" if run.interrupted else words


def facts(run: Run) -> dict[str, str]:
    """Who ran what, when and where."""
    known = {
        "Cases": run.name,
        "Started": f"{run.started:%Y-%m-%d %H:%M:%S %z}".strip(),
        "Run by": " on ".join(filter(None, (run.user, run.host))),
        "Environment": run.environment,
        **{f"Connection {name}": address for name, address in run.connections.items()},
        "Left out": show_count(run.left_out) if run.left_out else "",
        "SHA-256": run.sha256,
    }
    return {label: value for label, value in known.items() if value}


def account(result: Result) -> str:
    """Where a case is, what it expected and what came of it."""
    row = result.case.row
    parts = {
        "Where": f"{row.sheet}, row {row.row}",
        "Expected": row.text(Field.EXPECTED),
        "Tolerance": row.text(Field.TOLERANCE),
        "Actual": result.actual,
    }
    return printable("\n".join(f"{label}: {text}".replace("\n", "\n    ") for label, text in parts.items() if text))
