"""Approve once: which results a tester has passed, and what has changed since."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from xltest.history.copies import FilledRow
from xltest.history.hashes import sql_hash
from xltest.history.records import Approval, Fingerprint, Stamp, StoredTable
from xltest.model.results import EvidenceTable, Result
from xltest.model.sheets import Field
from xltest.model.table import Row
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.settings.secrets import HIDDEN

_CHANGED, _AS_APPROVED = "What changed since it was approved", "As approved: "
_ASKED = ("variable", "query", "sheet", "value")  # A file or a table is judged by the result that it gives.
_SAYS_WHAT = (Field.PURPOSE, Field.PROCEDURE, Field.INPUT, Field.EXPECTED)
_PERIOD = r"(?:minute|hour|hr|day|night|morning|evening|week|weekend|fortnight|month|quarter|year|\w{3,6}day)s?"
_RELATIVE = "|".join(
    [
        r"(?:yesterday|today|tomorrow|tonight|overnight|ago|(?<!most )recent(?:ly)?|freshness|stale|up.to.date)s?",
        r"(?:is|are|be) (?:fresh|current)|(?:as of|until|till|right|to|from|than) now|[mywq]td|[td] ?- ?[1-9]",
        rf"(?:this|last|next|past|previous|prev|prior|preceding|current)(?: [\w-]+){{0,2}}?[ _]{_PERIOD}(?! of\b)",
        rf"(?:within|older than|newer than)(?: \w+){{0,3}} ?(?:{_PERIOD}|[0-9][hd])(?! (?:of|after|from)\b)",
        rf"{_PERIOD} (?:old|back|to date)|in the (?:future|past)|(?:current|run|system) (?:date|time)",
    ]
)
# `--as-of` does not move a database's clock.
_CLOCK = r"current_(?:date|time\w*)|sys(?:utc)?(?:date|time)\w*|get(?:utc)?date|curdate|localtimestamp|now(?=[('])"


def approval_on(line: FilledRow, stamps: Sequence[Stamp]) -> Approval | None:
    """The Pass typed over this row's Review, or else the approval that the row carries. `stamps` are its copy's."""
    record = line.record
    if record is None:
        return None
    stamp = stamps[record.stamp]
    if record.verdict is Verdict.REVIEW and line.verdict is Verdict.PASS and record.digest and not line.edited:
        tables = record.evidence.tables if record.evidence else ()
        own = tuple(table for table in tables if not table.title.startswith((_CHANGED, _AS_APPROVED)))
        actual, rests_on = record.actual.partition("\n")[0], record.rests_on if stamp.config else None
        return Approval(_asked(line), record.sql, record.digest, record.at, actual, own, stamp, rests_on)
    if (carried := record.approval) and not carried.stamp:
        # Format 1: it is taken to be from where it was last used.
        return replace(carried, stamp=replace(stamp, started=carried.at))
    return carried


def is_withdrawn(line: FilledRow, approval: Approval) -> bool:
    """Whether the row shows this very result, and a tester has since typed something other than Pass."""
    record = line.record
    if record is None or record.digest != approval.digest:
        return False
    return line.verdict not in (Verdict.PASS, record.verdict) and bool(line.word)


def _asked(line: FilledRow) -> str:
    return line.name.fingerprint + line.refers


def _asks_the_same(approval: Approval, line: FilledRow, result: Result, rests_on: Fingerprint) -> bool:
    if approval.rests_on is not None:
        # A stored approval may not list a variable that only a Connection or Key column names.
        then = {key: now for key, now in rests_on.items() if key.startswith(("variable", "query"))} | approval.rests_on
        if any(then.get(key) != now for key, now in rests_on.items() if key.startswith(_ASKED)):
            return False
    return approval.fingerprint == _asked(line) and approval.sql == sql_hash(result.case)


def _elsewhere(approval: Approval, result: Result, stamp: Stamp, rests_on: Fingerprint) -> str:
    """Why it was not given for this place or this day."""
    given, case = approval.stamp or stamp, result.case
    if places := given.unlike(stamp):
        return f"It was approved in another environment ({places[0]}), and this run has {places[1]}."
    texts = [*map(case.row.text, _SAYS_WHAT), *(side.sql for side in case.every_side if side.sql)]
    texts += ["today"] * ("day" in rests_on)
    for words, then, now in (
        (f"{_RELATIVE}|{_CLOCK}", given.day, stamp.day),
        (_CLOCK, given.started.date(), stamp.started.date()),
    ):
        if then != now and (found := re.search(rf"(?i)\b(?:{words})\b", "\n".join(texts))):
            return f"It was approved for {then}, and '{found[0]}' means something else now."
    return ""


def covers(approval: Approval, line: FilledRow, result: Result, stamp: Stamp, rests_on: Fingerprint) -> bool:
    same = approval.digest == result.digest and _asks_the_same(approval, line, result, rests_on)
    return same and not _elsewhere(approval, result, stamp, rests_on)


def with_approval(
    result: Result,
    line: FilledRow,
    approvals: Sequence[Approval],
    settings: Settings,
    stamp: Stamp,
    rests_on: Fingerprint,
) -> Result:
    """A Review result as a Pass if it was approved, or else with what differs from the latest approval."""
    came_back, _, advice = result.actual.partition("\n")
    for approval in approvals:
        if covers(approval, line, result, stamp, rests_on):
            actual = f"{came_back}\nThe same as the approved result of {approval.at:%Y-%m-%d}."
            return replace(result, verdict=Verdict.PASS, approved=True, actual=actual)
    approval = masked_again(approvals[0], result, settings)
    since = f"since the approved result of {approval.at:%Y-%m-%d}"
    tables = result.tables
    if approval.digest == result.digest:
        changed = _elsewhere(approval, result, stamp, rests_on)
        changed = changed or f"The case was edited {since}, though it gives the same."
    else:
        changed = f"{'Changed' if _asks_the_same(approval, line, result, rests_on) else 'Edited and changed'} {since}"
        changed += f", which was: {approval.actual}" if approval.actual else "."
        differences = map(_differences, approval.tables, result.tables)
        tables = (*(table for table in differences if table.rows), *tables)
    return replace(result, actual=f"{came_back}\n{changed}\n{advice}".rstrip(), tables=tables)


def masked_again(approval: Approval, result: Result | None, settings: Settings) -> Approval:
    """An approval may be older than a mask or a secret. With masks, it keeps only what the new result shows too."""
    if not settings.masks and not settings.secrets:
        return approval
    scrub = settings.secrets.scrub
    latest = {table.header: table for table in result.tables if table.rows} if result else {}
    tables = []
    for old in approval.tables:
        if settings.masks and old.header not in latest:
            break
        shown = latest[old.header].rows if settings.masks else ()
        hidden = {at for row in shown for at, text in enumerate(row) if text == HIDDEN}
        rows = (
            tuple(HIDDEN if at in hidden else text and scrub(text) for at, text in enumerate(row)) for row in old.rows
        )
        tables.append(replace(old, rows=tuple(rows)))
    return replace(approval, actual="" if settings.masks else scrub(approval.actual), tables=tuple(tables))


def _differences(old: StoredTable, new: EvidenceTable) -> EvidenceTable:
    if old.header != new.header or old.total > len(old.rows) or new.total > len(new.rows):
        # With only the first rows of a result, a row that is not among them may still be further down.
        title, origins = _AS_APPROVED + old.title, tuple((name,) for name in old.header)
        return EvidenceTable(title, old.header, old.rows, old.total, origins, numeric=frozenset(old.numeric))
    before, after = Counter(old.rows), Counter(new.rows)
    gone, added = list((before - after).elements()), list((after - before).elements())
    rows: list[Row] = []
    marked: set[tuple[int, int]] = set()
    for row in gone:
        # The first column is usually the key, or the name of the group.
        twin = next((other for other in added if other[0] == row[0] or old.total == new.total == 1), None)
        rows.append(("Gone" if twin is None else "Approved", *row))
        if twin is not None:
            added.remove(twin)
            rows.append(("Now", *twin))
            differing = [at for at, values in enumerate(zip(row, twin, strict=True), 1) if values[0] != values[1]]
            marked.update((len(rows) - back, at) for at in differing for back in (1, 2))
    rows += [("New", *row) for row in added]
    header, numeric = ("Change", *new.header), frozenset(at + 1 for at in new.numeric)
    return EvidenceTable(_CHANGED, header, tuple(rows), len(rows), ((), *new.origins), frozenset(marked), numeric)
