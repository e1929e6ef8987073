"""What a run takes over from its input, if that is a copy, and from its baseline."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import filterfalse, product, starmap
from string import ascii_uppercase

from msgspec.structs import replace

from xltest.history.approvals import approval_on, covers, is_withdrawn, masked_again, with_approval
from xltest.history.copies import BAD, Copy, FilledRow, copy_in, pair
from xltest.history.diff import changes_between, waiver_of
from xltest.history.fingerprints import Contents, Fingerprints, Present, after_a_move
from xltest.history.gate import Origin, holds, last_load, origin_of
from xltest.history.hashes import hashed, names_sql_file, sql_hash
from xltest.history.records import Approval, Evidence, Manual, Record, Records, Replaced, Stamp, StoredTable
from xltest.model.cases import Case
from xltest.model.limits import CELL_CHARACTERS
from xltest.model.problems import CannotRun, Cell
from xltest.model.results import EvidenceTable, Result, Run
from xltest.model.sheets import Field, Stored
from xltest.model.verdicts import Verdict
from xltest.settings import Settings
from xltest.workbook import Book

_NOT_RUN = (Verdict.SKIPPED, Verdict.BLOCKED)
_RESULTS = (Field.ACTUAL, Field.VERDICT, Field.EXECUTED_AT, Field.DURATION)


class Past:
    def __init__(
        self, book: Book, cases: Sequence[Case], settings: Settings, stamp: Stamp, baseline: Copy | None
    ) -> None:
        if baseline and not baseline.records.stamps:
            raise CannotRun(
                f"{baseline.path} cannot be a baseline, because xltest did not fill it or its hidden sheet was "
                "deleted. Give a copy that `xltest run` wrote."
            )
        self._book = book
        self._settings = settings
        self._baseline = baseline
        self._input = copy_in(book)
        if before := self._input.records.stamps or (baseline.records.stamps if baseline else ()):
            stamp = after_a_move(stamp, settings, before[0])
        self._cases, self._stamp = cases, stamp
        self._contents = Contents(book.suite, [settings.folders])
        self._fingerprints = Fingerprints(self._contents, cases, settings, stamp)
        self._saved: dict[str, str] = {}
        lines = self._input.lines
        self._lines = {line.row.id: line for line in lines}
        earlier = baseline.lines if baseline else ()
        pairs = pair([line.name for line in lines], [line.name for line in earlier])
        self._earlier = {lines[now].row.id: earlier[then] for now, then in pairs.items()}
        self.is_copy = bool(self._input.records.stamps)

    @cached_property
    def ran_before(self) -> frozenset[str]:
        return frozenset(id for id, line in self._lines.items() if line.record and line.record.ran)

    @property
    def failed(self) -> frozenset[str]:
        """The rows that say Fail, Error or Blocked, or did before their cell was emptied."""
        lines = self._earlier if self._baseline and not self.is_copy else self._lines
        return frozenset(
            id for id, line in lines.items() if (line.verdict or (line.record and line.record.verdict)) in BAD
        )

    def approve(self, saved: Mapping[str, str | None], masked: Collection[str], result: Result) -> Result:
        """Every result comes by here as its row ends, with the values saved so far and the rows that masks cover."""
        if result.id in saved:
            text = repr(saved[result.id])
            self._saved[result.id] = hashed(text, result.id in masked or self._settings.secrets.scrub(text) != text)
        if result.verdict is Verdict.REVIEW and result.digest and (approvals := self._approvals(result.id)):
            rests_on = self._fingerprints.of(result.case, self._saved, files=False)
            return with_approval(result, self._lines[result.id], approvals, self._settings, self._stamp, rests_on)
        return result

    def conclude(self, run: Run, since: date | None) -> tuple[Run, Records]:
        """The run with what the gate and the baseline say of its copy, and that copy's records."""
        records = self._records(run)
        filled = self._filled(run, records)
        run = replace(run, holds=holds(filled, self._cases, Present(filled, self._contents, self._stamp), since))
        if self._baseline:
            left_out = self._lines.keys() - {result.id for result in run.results}
            changes = changes_between(self._baseline.lines, filled.lines)
            run = replace(run, changes=tuple(each for each in changes if each.id not in left_out or not each.after))
        return run, replace(records, loaded=last_load(filled, self._cases))

    def _records(self, run: Run) -> Records:
        """What the new copy remembers: this run, and all that still stands of earlier ones."""
        results = {result.id: result for result in run.results}
        stamps = [self._stamp]
        present = Present(self._input, self._contents, self._stamp)

        def place(stamp: Stamp) -> int:
            stamps.extend([stamp] * (stamp not in stamps))
            return stamps.index(stamp)

        def carried(record: Record) -> Record:
            evidence = record.evidence if _may_show(record.evidence, self._settings) else None
            return replace(record, stamp=place(self._input.records.stamps[record.stamp]), evidence=evidence)

        rows = []
        for case in self._cases:
            result, line = results.get(case.id), self._lines[case.id]
            if result and result.verdict is not Verdict.MANUAL:
                rows.append(self._record(result, line, run))
            elif line.record and line.record.verdict and not (result and _taken_over(line)):
                # It keeps the fingerprint that it ran with, so that an edit since then still shows.
                name = replace(line.name, fingerprint=line.record.name.fingerprint)
                rows.append(carried(replace(line.record, name=name, approval=self._waiting_approval(line))))
            elif not case.automated:
                origin = self._origin(line, present)
                record = Record(line.name, place(origin.stamp or self._stamp), None, run.started, refers=line.refers)
                manual = Manual(line.verdict, line.dated, origin.in_copy, origin.void)
                rows.append(replace(record, rests_on=self._fingerprints.of(case, self._saved), manual=manual))
            elif approval := self._waiting_approval(line):
                rows.append(Record(line.name, 0, None, run.started, refers=line.refers, approval=approval))
        # No run tests a manual row, so none makes up for deleting it.
        deleted = tuple(carried(record) for record in self._input.deleted if run.left_out or record.manual)
        replaced = {(each.id, each.text): each for each in self._input.records.replaced}
        for each in _replaced_by(run, self._book, self._input.lines):
            replaced.setdefault((each.id, each.text), each)
        loaded = last_load(self._input, self._cases)
        return Records(tuple(stamps), tuple(rows), deleted, tuple(replaced.values()), loaded)

    def _origin(self, line: FilledRow, present: Present) -> Origin:
        """A verdict that is kept in the workbook itself is as old as the baseline that saw it."""
        earlier = self._earlier.get(line.row.id)
        record = earlier.record if earlier and not line.record else None
        if self._baseline and record and record.manual and record.manual.verdict is line.verdict:
            return origin_of(replace(line, record=record), self._baseline, present)
        return origin_of(line, self._input, present)

    def _filled(self, run: Run, records: Records) -> Copy:
        """The new copy, as it will be read back."""
        recorded = {record.name.id: record for record in records.rows}
        lines = {id: replace(line, record=recorded.get(id)) for id, line in self._lines.items()}
        for result in run.results:
            if result.verdict is not Verdict.MANUAL or not lines[result.id].word:
                lines[result.id] = replace(lines[result.id], verdict=result.verdict, dated=None, seconds=result.seconds)
        return replace(self._input, lines=tuple(lines.values()), records=records, deleted=records.deleted)

    def _approvals(self, id: str) -> list[Approval]:
        """The row's approvals in the input and the baseline, latest first. Either can withdraw the other's."""
        found = [(self._lines[id], self._input), (self._earlier.get(id), self._baseline)]
        lines = [(line, copy.records.stamps) for line, copy in found if line and line.record and copy]
        approvals = [
            approval
            for approval in starmap(approval_on, lines)
            if approval and not any(is_withdrawn(line, approval) for line, _ in lines)
        ]
        return sorted(approvals, key=lambda approval: approval.at, reverse=True)

    def _waiting_approval(self, line: FilledRow) -> Approval | None:
        """For a row that is left out. A Pass typed on it stays in its cell, where it can still be taken back."""
        own, record = approval_on(line, self._input.records.stamps), line.record
        is_typed = record and (record.verdict, line.verdict) == (Verdict.REVIEW, Verdict.PASS) and not line.edited
        waiting = [approval for approval in self._approvals(line.row.id) if not (is_typed and approval == own)]
        return masked_again(waiting[0], None, self._settings) if waiting else None

    def _record(self, result: Result, line: FilledRow, run: Run) -> Record:
        earlier = self._earlier.get(result.id)
        approvals = self._approvals(result.id) if line.record or earlier else []
        rests_on = self._fingerprints.of(result.case, self._saved)
        if result.approved:
            used = (each for each in approvals if covers(each, line, result, self._stamp, rests_on))
            approvals = [replace(each, rests_on=rests_on) for each in used]  # One from format 1 has none yet.
        record = Record(
            line.name,
            0,
            result.verdict,
            (result.executed_at or run.started).replace(microsecond=0),
            result.seconds and round(result.seconds, 3),
            result.actual,
            result.verdict not in _NOT_RUN or result.id in self.ran_before,
            line.refers,
            _evidence(result, self._settings),
            result.digest,
            sql_hash(result.case) if result.digest or names_sql_file(line.row) else "",
            masked_again(approvals[0], result, self._settings) if approvals else None,
            rests_on,
            self._saved.get(result.id, ""),
            dict(result.sizes) or ({"failed": 1} if result.verdict is Verdict.FAIL else {}),
        )
        waiver = line.defect and waiver_of(line.defect, line.record, earlier.record if earlier else None, record)
        return replace(record, waiver=waiver) if waiver else record


def _taken_over(line: FilledRow) -> bool:
    """Whether a row that is manual now no longer shows xltest's old result."""
    if line.record and line.record.verdict is Verdict.SKIPPED:
        return line.verdict is not Verdict.SKIPPED
    return not (line.row.text(Field.ACTUAL) and _is_ours(Field.ACTUAL, [line]))


def _may_show(evidence: Evidence | None, settings: Settings) -> bool:
    """Whether an earlier run's evidence shows nothing that is masked now."""
    if not (evidence and evidence.columns and (masks := settings.masks)):
        return True
    return not any(map(masks.cover, evidence.columns)) and not any(map(masks.named_in, evidence.statements))


def _evidence(result: Result, settings: Settings) -> Evidence | None:
    explains = result.statements and (result.verdict is not Verdict.PASS or result.approved)
    if not (explains or result.tables or result.output):
        return None
    names = {name for table in result.tables if table.rows for origins in table.origins for name in origins}
    shown = sorted(filterfalse(settings.masks.cover, names) if settings.masks else names)
    return Evidence(result.statements, tuple(map(_table, result.tables)), result.output, tuple(shown))


def _table(table: EvidenceTable) -> StoredTable:
    # One character more than a cell holds is enough to show that the rest was cut.
    rows = tuple(tuple([value and value[: CELL_CHARACTERS + 1] for value in row]) for row in table.rows)
    no_data = table.numeric | {at for at, origins in enumerate(table.origins) if not origins}
    blank = table.blank | {(number, at) for number, row in enumerate(rows) for at in no_data if row[at] == ""}
    marked, numeric = tuple(sorted(table.marked)), tuple(sorted(table.numeric))
    return StoredTable(table.title, table.header, rows, table.total, marked, numeric, tuple(sorted(blank)))


def _replaced_by(run: Run, book: Book, lines: Sequence[FilledRow]) -> Iterator[Replaced]:
    """The text of testers that this run's results are written over."""
    if not (entries := book.replaced([result.cells() for result in run.results])):
        return
    verdicts = {result.id: result.verdict for result in run.results}
    ids = {(result.case.row.sheet, result.case.row.row): result.id for result in run.results}
    cells: dict[Cell, tuple[Field, list[FilledRow]]] = {}  # One may be merged over several steps.
    for line, field in product(lines, _RESULTS):
        if cell := line.row.entries.get(field):
            cells.setdefault(cell.at, (field, []))[1].append(line)
    for entry in entries:
        kind, steps = cells.get(entry.at, (None, []))
        id = steps[0].row.id if steps else ids.get((entry.at.sheet, int(entry.at.ref.lstrip(ascii_uppercase))), "")
        if kind and entry.stored is not Stored.UNSAVED:
            said_again = kind is Field.VERDICT and id in verdicts and steps[0].verdict is verdicts[id]
            if said_again or _is_ours(kind, steps):
                continue
        yield Replaced(id, str(entry.at), entry.text, run.started)


def _is_ours(field: Field, lines: Sequence[FilledRow]) -> bool:
    """Whether the cell of these rows still holds what xltest wrote, as far as another program's save keeps it."""
    first = lines[0]
    records = [line.record for line in lines if line.record and line.record.verdict]
    if field is Field.VERDICT:
        kept = all(line.verdict is line.record.verdict for line in lines if line.record)
        return first.verdict is Verdict.MANUAL or (bool(records) and kept)
    if field is Field.EXECUTED_AT:
        dated = first.dated
        return any(dated and abs(dated - record.at.replace(tzinfo=None)).total_seconds() < 2 for record in records)
    if field is Field.DURATION:
        seconds, times = first.seconds, [record.seconds for record in records if record.seconds is not None]
        return seconds is not None and bool(times) and abs(seconds - sum(times)) < 0.002 * len(times)
    ran = [record for record in records if record.verdict is not Verdict.SKIPPED] or records[:1]
    text = first.row.text(field)
    text = re.sub(r"(?m)^Row \d+: ", "", text) if len(ran) > 1 else text
    written = "".join(record.actual for record in ran)
    return text == written or _printable(text) == _printable(written)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, "".join(text.split())))
