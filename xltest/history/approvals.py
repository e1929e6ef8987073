"""Approve once: which results a tester has passed, and what has changed since."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from xltest.history.copies import Line
from xltest.history.references import sql_hash
from xltest.model.records import Approval, Table
from xltest.model.results import EvidenceTable, Result
from xltest.model.rows import Row
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.settings.secrecy import HIDDEN

_CHANGED, _AS_APPROVED = "What changed since it was approved", "As approved: "


def approval_on(line: Line) -> Approval | None:
    """The Pass typed over this row's Review, or else the approval that the row carries."""
    record = line.record
    if record is None:
        return None
    if record.verdict is Verdict.REVIEW and line.verdict is Verdict.PASS and record.digest and not line.edited:
        tables = record.evidence.tables if record.evidence else ()
        own = tuple(table for table in tables if not table.title.startswith((_CHANGED, _AS_APPROVED)))
        return Approval(_asked(line), record.sql, record.digest, record.at, record.actual.partition("\n")[0], own)
    return record.approval


def is_withdrawn(line: Line, approval: Approval) -> bool:
    """Whether the row shows this very result, and a tester has since typed something other than Pass."""
    record = line.record
    if record is None or record.digest != approval.digest:
        return False
    return line.verdict not in (Verdict.PASS, record.verdict) and bool(line.word)


def _asked(line: Line) -> str:
    return line.name.fingerprint + line.refers


def _asks_the_same(approval: Approval, line: Line, result: Result) -> bool:
    return approval.fingerprint == _asked(line) and approval.sql == sql_hash(result.case)


def covers(approval: Approval, line: Line, result: Result) -> bool:
    return approval.digest == result.digest and _asks_the_same(approval, line, result)


def judged(result: Result, line: Line, approvals: Sequence[Approval], settings: Settings) -> Result:
    """A Review result as a Pass if it was approved, or else with what differs from the latest approval."""
    came_back, _, advice = result.actual.partition("\n")
    for approval in approvals:
        if covers(approval, line, result):
            actual = f"{came_back}\nThe same as the approved result of {approval.at:%Y-%m-%d}."
            return replace(result, verdict=Verdict.PASS, approved=True, actual=actual)
    approval = disclosed(approvals[0], result, settings)
    since = f"since the approved result of {approval.at:%Y-%m-%d}"
    tables = result.tables
    if approval.digest == result.digest:
        changed = f"The case was edited {since}, though it gives the same."
    else:
        changed = f"{'Changed' if _asks_the_same(approval, line, result) else 'Edited and changed'} {since}"
        changed += f", which was: {approval.actual}" if approval.actual else "."
        differences = map(_differences, approval.tables, result.tables)
        tables = (*(table for table in differences if table.rows), *tables)
    return replace(result, actual=f"{came_back}\n{changed}\n{advice}".rstrip(), tables=tables)


def disclosed(approval: Approval, result: Result | None, settings: Settings) -> Approval:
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


def _differences(old: Table, new: EvidenceTable) -> EvidenceTable:
    if old.header != new.header or old.total > len(old.rows) or new.total > len(new.rows):
        # With only the first rows of a result, a row that is not among them may still be further down.
        origins = tuple((name,) for name in old.header)
        return EvidenceTable(
            _AS_APPROVED + old.title, old.header, old.rows, old.total, origins, numeric=frozenset(old.numeric)
        )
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
    return EvidenceTable(
        _CHANGED,
        ("Change", *new.header),
        tuple(rows),
        len(rows),
        ((), *new.origins),
        frozenset(marked),
        frozenset(at + 1 for at in new.numeric),
    )
