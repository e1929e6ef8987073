"""The release gate: whether a filled workbook shows that everything passed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from xltest.history.copies import BAD, Copy, FilledRow
from xltest.history.diff import has_grown, waiver_of
from xltest.history.fingerprints import Present
from xltest.history.hashes import names_sql_file, sql_hash
from xltest.history.records import Stamp
from xltest.model.cases import Case
from xltest.model.results import Finding, Status
from xltest.model.sheets import SUMMARY_SHEET, Field
from xltest.model.verdicts import ExitCode, Verdict
from xltest.values.numbers import show_count

_TIME = "%Y-%m-%d %H:%M"
_STILL_OPEN = {
    Verdict.FAIL: "It failed.",
    Verdict.ERROR: "It could not be checked. Put that right and run it again.",
    Verdict.BLOCKED: "It was blocked. Run it again with the cases that it needs.",
    Verdict.REVIEW: "It waits for a person to read its result and type Pass or Fail.",
    Verdict.MANUAL: "It waits for a person to test it and type Pass or Fail.",
}
DECIDED = (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED)


def status(
    copy: Copy, cases: Sequence[Case], present: Present, *, accept: Collection[str] = (), since: date | None = None
) -> Status:
    accepted = {defect.strip().casefold(): defect for defect in accept}
    refusals, waived, typed_over = [], [], []
    used: set[str] = set()
    failed = False
    loaded = last_load(copy, cases)
    for line, case in zip(copy.lines, cases, strict=True):
        record = line.record
        if record and record.verdict and line.verdict and line.verdict is not record.verdict:
            typed_over.append(_finding(line, f"Typed over xltest's {record.verdict}."))
        reason = _untrusted(line, case) or _not_run(line, case)
        if not reason and (line.ran or not case.skipped):
            reason = _outdated(line, case, copy, present, since, loaded)
        if line.verdict is Verdict.FAIL:
            defects = _defects(line.defect, accepted.keys())
            used |= defects
            if record and (waiver := waiver_of(line.defect, record)) and has_grown(waiver.sizes, record):
                reason = reason or (
                    f"It has grown since it was given its Defect, in the run of {waiver.at:{_TIME}}. "
                    "Put it right, or add a new defect for what is new and accept that too."
                )
            if not reason and defects and defects <= accepted.keys():
                waived.append(_finding(line, f"Accepted as {', '.join(sorted(map(accepted.__getitem__, defects)))}."))
                continue
        if reason := reason or _still_open(line):
            refusals.append(_finding(line, reason))
            failed |= line.verdict is Verdict.FAIL or bool(record and record.verdict is Verdict.FAIL)
    for record in copy.deleted:
        remedy = " and test it, or type Skipped" if record.manual else ", or run the whole workbook again"
        reason = f"The row was deleted before it passed. Put it back{remedy}."
        verdict = record.manual.verdict if record.manual else record.verdict
        refusals.append(Finding(record.name.id, None, verdict or "", reason))
        failed |= verdict is Verdict.FAIL
    refusals += [Finding("", each.at, "", f"{each.message} {each.hint}".rstrip()) for each in copy.suite.unused]
    totals = Counter(line.verdict for line in copy.lines)
    refusals += [Finding("", None, "", reason) for reason in _about_the_workbook(copy, totals, since)]
    notices = [f"No case that failed has the Defect '{typed}'." for name, typed in accepted.items() if name not in used]
    # Format 1 knew a .sql file only through the row that names it.
    older = [case.id for case in cases if case.problems and names_sql_file(case.row) and not present.latest.config]
    if unseen := [*present.unseen, *(f"that of {id}" for id in older)]:
        notices.append(
            f"{show_count(len(unseen), 'file')} that verdicts rest on cannot be found from here (first {unseen[0]}), "
            "so an edit would not be noticed. To have them compared, keep the copy beside the workbook."
        )
    code = ExitCode.FAILED if failed else ExitCode.UNDECIDED if refusals else ExitCode.PASSED
    return Status(totals, tuple(refusals), tuple(waived), tuple(typed_over), (*copy.suite.notices, *notices), code)


def holds(copy: Copy, cases: Sequence[Case], present: Present, since: date | None) -> tuple[Finding, ...]:
    """For the banner: what the gate would still refuse if Pass were typed wherever a person may type it."""

    def at_best(line: FilledRow, case: Case) -> FilledRow:
        if line.verdict is Verdict.SKIPPED:
            return line
        if case.automated or line.ran:
            return replace(line, verdict=Verdict.PASS)
        done = line.verdict is Verdict.PASS
        return line if done else replace(line, verdict=Verdict.PASS, dated=datetime.now())

    return status(replace(copy, lines=tuple(map(at_best, copy.lines, cases))), cases, present, since=since).refusals


def last_load(copy: Copy, cases: Sequence[Case]) -> datetime | None:
    """The start of the latest run in which xltest ran a job, or wrote data that it did not roll back."""
    undone = {case.row.case for case in cases if case.options.rollback}
    loads = {case.id for case in cases if case.job or (case.writes and case.row.case not in undone)}
    stamps = [line.record.stamp for line in copy.lines if line.record and line.row.id in loads and line.ran]
    return max(filter(None, [copy.records.loaded, *(copy.records.stamps[at].started for at in stamps)]), default=None)


def _finding(line: FilledRow, reason: str) -> Finding:
    entry = line.row.entries.get(Field.VERDICT)
    return Finding(line.row.id, entry.at if entry else None, line.word, reason)


def _defects(cell: str, accepted: Collection[str]) -> set[str]:
    """The defects that a row names. Spaces part them only where that gives accepted ones: `Bug 12` is one."""
    defects: set[str] = set()
    for part in re.split(r"[,;\n]", cell):
        words = part.split()
        defects.update(words if all(word in accepted for word in words) else [" ".join(words)])
    return defects


def _untrusted(line: FilledRow, case: Case) -> str:
    """Why the word in the cell does not count, whatever it is."""
    record = line.record
    must_run = case.automated and not (case.skipped and line.verdict is Verdict.SKIPPED)
    if record is None or record.verdict is None:
        return "xltest never ran this automated row. Run it." if must_run else ""
    if record.verdict is Verdict.SKIPPED:
        if must_run:
            return "xltest skipped this automated row. Run it."
        if line.verdict is Verdict.SKIPPED and not case.skipped:
            return "It is no longer set to be skipped. Test it and type Pass or Fail."
        return ""
    if line.edited:
        return "The row, or a sheet that it uses, was edited after it ran. Run it again."
    if record.sql and not case.problems and names_sql_file(line.row) and record.sql != sql_hash(case):
        return "Its .sql file was edited after it ran. Run it again."
    if line.verdict is Verdict.PASS and record.verdict in BAD:
        why = f"xltest found {record.verdict}, and only a Review can be passed by hand. Put it right and run it again"
        return f"{why}, or type Fail back and --accept its Defect." if record.verdict is Verdict.FAIL else f"{why}."
    if line.verdict is Verdict.SKIPPED and record.verdict is not Verdict.PASS:
        return f"xltest found {record.verdict}. To skip the row, set its Run to No and run it again."
    return ""


def _not_run(line: FilledRow, case: Case) -> str:
    """A person may pass a Review that names a line of Input, but no word stands in for a check that never ran."""
    unused = case.row.unused if case.automated else (*case.row.unused, *case.unused)
    return unused[0].brief() if unused and not case.skipped and line.verdict is not Verdict.SKIPPED else ""


def _outdated(
    line: FilledRow, case: Case, copy: Copy, present: Present, since: date | None, loaded: datetime | None
) -> str:
    if line.verdict not in DECIDED:
        return ""
    if (record := line.record) and line.ran:
        stamp = copy.records.stamps[record.stamp]
        if thing := present.changed(record.rests_on, stamp) or present.moved(case, record.rests_on, stamp):
            return f"{thing} has changed since it ran. Run it again."
        if loaded and stamp.started < loaded:
            return f"It ran before the run of {loaded:{_TIME}}, which ran a job or wrote data. Run it again."
        at: datetime | None = max(record.at, stamp.started).replace(tzinfo=None)
        if at and line.dated and line.dated < at - timedelta(minutes=1):
            at = line.dated
    else:
        origin = origin_of(line, copy, present)
        if origin.void:
            return f"{origin.void} Clear the verdict, run this copy, and test it again."
        at = tested_at(line, origin)
    if since is None:
        return ""
    start = since if isinstance(since, datetime) else datetime.combine(since, time())
    if start.tzinfo:
        start = start.astimezone(record.at.tzinfo if record else None).replace(tzinfo=None)
    if at is None:
        return f"Its verdict has no date. Type when it was tested under Executed At, as in {start:{_TIME}}."
    return f"Its verdict is from {at:{_TIME}}, before {start:{_TIME}}. Test it again." if at < start else ""


def _still_open(line: FilledRow) -> str:
    if line.verdict:
        return _STILL_OPEN.get(line.verdict, "")
    return f"'{line.word}' is not a verdict. Type Pass, Fail or Skipped." if line.word else "It has no verdict."


def _about_the_workbook(copy: Copy, totals: Counter[Verdict | None], since: date | None) -> Iterator[str]:
    if not copy.records.stamps and SUMMARY_SHEET in copy.suite.sheet_names:
        yield "Its hidden sheet 'xltest' was deleted, so nothing shows what ran. Run the whole workbook again."
    if not totals[Verdict.PASS]:
        yield "No case passed."
    stamps = copy.records.stamps
    ran: dict[int, list[str]] = {}
    for line in copy.lines:
        if line.record and line.ran:
            ran.setdefault(line.record.stamp, []).append(line.row.id)
    for first, second in combinations(ran, 2):
        if places := stamps[first].unlike(stamps[second]):
            yield (
                f"The verdicts are from mixed environments: {ran[first][0]} ran with {places[0]}, and "
                f"{ran[second][0]} with {places[1]}. Run every case in one environment."
            )
            return
        if setting := stamps[first].differs(stamps[second]):
            yield (
                f"The verdicts were taken under different settings: {setting} was not the same for {ran[first][0]} "
                f"and {ran[second][0]}. Run every case again."
            )
            return
    if len(ran) > 1 and since is None:
        earliest = min(stamps[at].started for at in ran)
        yield (
            f"The automated verdicts come from {len(ran)} runs, and the data may have been reloaded between them. "
            f'Run every case again or, if it was not, say so: --since "{earliest:{_TIME}}".'
        )


class Origin(Struct, frozen=True):
    stamp: Stamp | None = None  # The run that wrote the copy that it was typed in, or else the first to see it.
    in_copy: bool = False
    void: str = ""  # Why it does not count.


def origin_of(line: FilledRow, copy: Copy, present: Present) -> Origin:
    """Where and when a manual verdict was given. Nothing sees a tester type, so each run notes what the cells say."""
    stamps = copy.records.stamps
    if not stamps or line.verdict not in DECIDED:
        return Origin()
    latest, record = stamps[0], line.record
    if record is None or (seen := record.manual) is None:
        # Format 1 noted no manual rows, so this one may be older than the copy.
        return Origin(latest, bool(latest.config))
    retested = line.dated not in (None, seen.dated) and line.dated and line.dated.date() >= latest.started.date()
    if line.verdict is not seen.verdict or retested:
        origin = Origin(latest, True)
    else:
        origin = Origin(stamps[record.stamp], seen.in_copy, seen.void)
    void = origin.void
    # With no steps, the purpose is all that says what to test.
    retitled = line.name.purpose != record.name.purpose and not line.row.entries.keys() & {Field.PROCEDURE, Field.INPUT}
    if line.edited or retitled:
        void = "The row was edited, and its verdict may be from before that."
    elif origin.stamp and (places := origin.stamp.unlike(latest)):
        void = f"Its verdict is from another environment: {places[0]}."
    elif thing := present.changed(record.rests_on, latest):
        void = f"{thing} has changed, and its verdict may be from before that."
    return Origin(origin.stamp, origin.in_copy, void)


def tested_at(line: FilledRow, origin: Origin) -> datetime | None:
    """By the tester's clock. A day with no time, or no date at all, is as late as the copy that it was typed in."""
    written = origin.stamp.started.replace(tzinfo=None) if origin.stamp and origin.in_copy else None
    if written and line.dated == datetime.combine(written, time()):
        return written
    return line.dated or (None if line.row.text(Field.EXECUTED_AT).strip() else written)
