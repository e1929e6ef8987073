"""The release gate: whether a filled workbook shows that everything passed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import combinations

from xltest.history.copies import BAD, Copy, Line
from xltest.history.references import names_sql_file, sql_hash
from xltest.model.cases import Case
from xltest.model.release import Finding, Status
from xltest.model.sheets import SUMMARY_SHEET, Field
from xltest.model.verdicts import ExitCode, Verdict
from xltest.values import show_count

_STILL_OPEN = {
    Verdict.FAIL: "It failed.",
    Verdict.ERROR: "It could not be checked. Put that right and run it again.",
    Verdict.BLOCKED: "It was blocked. Run it again with the cases that it needs.",
    Verdict.REVIEW: "It waits for a person to read its result and type Pass or Fail.",
    Verdict.MANUAL: "It waits for a person to test it and type Pass or Fail.",
}


def status(copy: Copy, cases: Sequence[Case], *, accept: Collection[str] = (), since: date | None = None) -> Status:
    by_id = {case.id: case for case in cases}
    accepted = {defect.strip().casefold(): defect for defect in accept}
    refusals, waived, typed_over = [], [], []
    used: set[str] = set()
    failed = False
    case_defects: set[str] = set()
    for line in copy.lines:
        case, record = by_id[line.row.id], line.record
        if record and record.verdict and line.verdict and line.verdict is not record.verdict:
            typed_over.append(_finding(line, f"Typed over xltest's {record.verdict}."))
        defects = _defects(line, accepted.keys())
        if not line.name.step:
            case_defects = defects
        defects = defects or case_defects
        reason = _untrusted(line, case) or (since and not case.skipped and _too_old(line, since))
        if line.verdict is Verdict.FAIL:
            used |= defects
            if not reason and defects and defects <= accepted.keys():
                waived.append(_finding(line, f"Accepted as {', '.join(sorted(map(accepted.__getitem__, defects)))}."))
                continue
        if reason := reason or _still_open(line):
            refusals.append(_finding(line, reason))
            failed |= line.verdict is Verdict.FAIL or bool(record and record.verdict is Verdict.FAIL)
    for record in copy.deleted:
        reason = "The row was deleted before it passed. Put it back, or run the whole workbook again."
        refusals.append(Finding(record.name.id, None, str(record.verdict), reason))
        failed |= record.verdict is Verdict.FAIL
    totals = Counter(line.verdict for line in copy.lines)
    refusals += [Finding("", None, "", reason) for reason in _about_the_workbook(copy, totals)]
    notices = [f"No case that failed has the Defect '{typed}'." for name, typed in accepted.items() if name not in used]
    if unread := [case.id for case in cases if case.problems and names_sql_file(case.row)]:
        notices.append(
            f"An edit to the .sql files of {show_count(len(unread), 'case')} (first {unread[0]}) would not be noticed "
            "from here. To have them compared, keep the copy beside the workbook and its settings."
        )
    code = ExitCode.FAILED if failed else ExitCode.UNDECIDED if refusals else ExitCode.PASSED
    return Status(totals, tuple(refusals), tuple(waived), tuple(typed_over), (*copy.suite.notices, *notices), code)


def _finding(line: Line, reason: str) -> Finding:
    entry = line.row.entries.get(Field.VERDICT)
    return Finding(line.row.id, entry.at if entry else None, line.word, reason)


def _defects(line: Line, accepted: Collection[str]) -> set[str]:
    """The defects that a row names. Spaces part them only where that gives accepted ones: `Bug 12` is one."""
    defects: set[str] = set()
    for part in re.split(r"[,;\n]", line.row.text(Field.DEFECT).casefold()):
        words = part.split()
        defects.update(words if all(word in accepted for word in words) else [" ".join(words)])
    return defects


def _untrusted(line: Line, case: Case) -> str:
    """Why the word in the cell does not count, whatever it is."""
    record = line.record
    if record is None or record.verdict is None:
        if case.automated and not (case.skipped and line.verdict is Verdict.SKIPPED):
            return "xltest never ran this automated row. Run it."
        return ""
    if record.verdict is Verdict.SKIPPED:
        if case.automated and not (case.skipped and line.verdict is Verdict.SKIPPED):
            return "xltest skipped this automated row. Run it."
        if line.verdict is Verdict.SKIPPED and not case.skipped:
            return "It is no longer set to be skipped. Test it and type Pass or Fail."
        return ""
    if line.edited:
        return "The row, or a sheet that it uses, was edited after it ran. Run it again."
    if record.sql and not case.problems and names_sql_file(line.row) and record.sql != sql_hash(case):
        return "Its .sql file was edited after it ran. Run it again."
    if line.verdict is Verdict.PASS and record.verdict in BAD:
        remedy = (
            "run it again, or type Fail back and --accept its Defect"
            if record.verdict is Verdict.FAIL
            else "run it again"
        )
        return f"xltest found {record.verdict}, and only a Review can be passed by hand. Put it right and {remedy}."
    if line.verdict is Verdict.SKIPPED and record.verdict is not Verdict.PASS:
        return f"xltest found {record.verdict}. To skip the row, set its Run to No and run it again."
    return ""


def _too_old(line: Line, since: date) -> str:
    if line.verdict not in (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED):
        return ""
    record = line.record
    ran_at = record.at if record and record.verdict not in (None, Verdict.SKIPPED) else None
    days = [moment.date() for moment in (line.dated, ran_at) if moment]
    if not days:
        return f"Its verdict has no date. Type the day it was tested under Executed At, in the form {since}."
    return f"Its verdict is from {min(days)}, before {since}. Test it again." if min(days) < since else ""


def _still_open(line: Line) -> str:
    if line.verdict:
        return _STILL_OPEN.get(line.verdict, "")
    return f"'{line.word}' is not a verdict. Type Pass, Fail or Skipped." if line.word else "It has no verdict."


def _about_the_workbook(copy: Copy, totals: Counter[Verdict | None]) -> Iterator[str]:
    if not copy.records.stamps and SUMMARY_SHEET in copy.suite.sheet_names:
        yield "Its hidden sheet 'xltest' was deleted, so nothing shows what ran. Run the whole workbook again."
    if not totals[Verdict.PASS]:
        yield "No case passed."
    ran: dict[int, list[str]] = {}
    for line in copy.lines:
        if line.record and line.record.verdict not in (None, Verdict.SKIPPED):
            ran.setdefault(line.record.stamp, []).append(line.row.id)
    for first, second in combinations(ran, 2):
        if places := copy.records.stamps[first].unlike(copy.records.stamps[second]):
            yield (
                f"The verdicts are from mixed environments: {ran[first][0]} ran with {places[0]}, and "
                f"{ran[second][0]} with {places[1]}. Run every case in one environment."
            )
            return
