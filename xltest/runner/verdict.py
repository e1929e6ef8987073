"""Settle a row's verdict: from several judgements, from what was not used, or from an error."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from xltest.model.cases import Case
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.problems import CannotCheck, Interrupted
from xltest.model.quoted_data import data, with_data
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import Row
from xltest.model.verdicts import Verdict, worst
from xltest.runner.masking import ANY_COLUMN
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

_ROWS_IN_DETAIL = 5


def accounted_for(judgement: Judgement, case: Case, space: Workspace) -> Judgement:
    """The one place where something that was not used, or that reads two ways, stops a Pass and is named."""
    typed = [problem.brief() for problem in case.unused]
    if not typed and not space.unused:
        return judgement
    # Without a line that the tester wrote, it was another check that failed. A fault in the data that was read stands.
    overruled = (Verdict.PASS, Verdict.FAIL) if typed else (Verdict.PASS,)
    return replace(
        judgement,
        verdict=Verdict.REVIEW if judgement.verdict in overruled else judgement.verdict,
        actual="\n".join([judgement.actual, *typed, *space.unused]),
        # An approval covers a whole result, and this may be only a part of one.
        digest="" if space.unused else judgement.digest,
    )


def numbered(judgements: Sequence[Judgement]) -> Judgement:
    """For a row with several queries. The worst verdict wins."""
    if len(judgements) == 1:
        return judgements[0]
    return Judgement(
        worst(each.verdict for each in judgements),
        "\n".join(f"{number}. {each.actual}" for number, each in enumerate(judgements, 1)),
        tuple(table for each in judgements for table in each.tables),
        digest=_joint_digest((str(number), each) for number, each in enumerate(judgements)),
        sizes={
            f"{number}. {name}": size for number, each in enumerate(judgements) for name, size in each.sizes.items()
        },
    )


def summed_up(sheet: str, rows: Sequence[Mapping[str, str | None]], judgements: Sequence[Judgement]) -> Judgement:
    """For `For each:`, which gives a judgement for each row of a sheet."""
    if not judgements:
        return Judgement(Verdict.REVIEW, f"The sheet '{sheet}' has no rows, so nothing was checked.")
    totals = Counter(each.verdict for each in judgements)
    verdict = worst(totals)
    tally = ", ".join(f"{totals[each]:,} {each}" for each in Verdict if totals[each])
    actual = f"{show_count(len(rows))} of {sheet}: {tally}"
    # Rows that did not pass come first, since only the first hundred lines are shown.
    order = sorted(range(len(judgements)), key=lambda index: judgements[index].verdict.rank)
    not_passed = order[: len(order) - totals[Verdict.PASS]]
    if not_passed:
        first = not_passed[0]
        values = ", ".join(f"{name} = {value or 'blank'}" for name, value in list(rows[first].items())[:3])
        actual += f". For {data(values, f'its row {first + 1}')}: {judgements[first].actual}"

    def line(index: int) -> Row:
        each = judgements[index]
        return (str(index + 1), *rows[index].values(), each.verdict.value, with_data(each.actual))

    overview = EvidenceTable(
        f"For each row of {sheet}",
        ("Row", *rows[0], "Verdict", "Actual Results"),
        tuple(map(line, order[:EVIDENCE_ROWS])),
        len(order),
        ((), *((name,) for name in rows[0]), (), (ANY_COLUMN,)),
        marked=frozenset((at, len(rows[0]) + 1) for at in range(min(len(not_passed), EVIDENCE_ROWS))),
        numeric=frozenset({0}),
        every_row=lambda: map(line, order),
    )
    details = [
        replace(table, title=f"Row {index + 1} of {sheet}: {table.title}")
        for index in not_passed[:_ROWS_IN_DETAIL]
        for table in judgements[index].tables
    ]
    digest = _joint_digest(zip(map(repr, rows), judgements, strict=False))
    sizes: dict[str, float] = {"rounds": totals[Verdict.FAIL]} if verdict is Verdict.FAIL else {}
    for name, size in (item for each in judgements for item in each.sizes.items()):
        sizes[name] = sizes.get(name, 0) + size
    return Judgement(verdict, actual, (overview, *details), digest=digest, sizes=sizes)


def _joint_digest(named: Iterable[tuple[str, Judgement]]) -> str:
    """Empty, so that nothing can be approved, if a part that is for Review has no digest of its own."""
    parts = sorted((name, each.verdict.value, each.digest) for name, each in named)
    reviewed = [digest for _, verdict, digest in parts if verdict == Verdict.REVIEW]
    return hashlib.sha256(repr(parts).encode()).hexdigest() if reviewed and all(reviewed) else ""


def from_error(error: Exception, space: Workspace | None = None) -> Judgement:
    try:
        if space:
            space.check()  # Whatever a cancelled statement raised, the cancel is the cause.
    except (CannotCheck, Interrupted) as reason:
        # A job that is stopped adds to the reason: its last words, or that it may still be running.
        error = error if type(error) is type(reason) and str(reason) in str(error) else reason
    if isinstance(error, Interrupted):
        return Judgement(Verdict.BLOCKED, f"The run was interrupted before this row finished. {error}".rstrip())
    if isinstance(error, CannotCheck):
        return Judgement(Verdict.ERROR, error.message)
    # One bad row never stops the others, not even when the fault is xltest's or the disk's.
    return Judgement(
        Verdict.ERROR, f"xltest could not finish this row ({type(error).__name__})" + data(f": {error}", ".")
    )
