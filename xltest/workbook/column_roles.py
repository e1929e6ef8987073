"""Decide which column holds which field. Where the header leaves a doubt, the cells below settle it."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

from msgspec.structs import replace

from xltest.model.sheets import Field, Stored
from xltest.model.verdicts import Verdict
from xltest.sql import holds_sql
from xltest.workbook.case_rows import may_run
from xltest.workbook.find_tables import Column, Header
from xltest.workbook.header_names import Kind, Unsure
from xltest.workbook.headers import RESULTS, plain
from xltest.workbook.verdict_words import is_status, may_be_status, read_verdict
from xltest.xlsx.cells import Grid

_SAMPLE = 200
_TRACKER_KEY = re.compile(r"[A-Z][A-Z0-9]*-[A-Z]?\d+")
_CASE_CODE = r"(?:[A-Z]{1,4} |[A-Za-z][\w.-]*)?\d+"
_TEST_CODE = r"(?i)(?:tc|cp|ct|test)[-_ ]?(?:\w+[-_])*\d+"
OTHER_STATUS = r"def[ea]|bug|issue|fix|dev|revi|revu|appro|aprob|automat|design|http|code|query|sql|retest|баг|автомат"
_STEP_NUMBER = re.compile(r"(?!=)\D{0,8}[\d.]+\W?")


class Candidates:
    """The columns under one header, by the kind that their headers name."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self.grid = grid
        self._rows = header.rows
        self._columns = sorted(header.columns, key=lambda each: each.heading.rank if each.heading else 0)

    def of(self, *kinds: Kind | None) -> list[Column]:
        """The best named first."""
        return [column for kind in kinds for column in self._columns if column.kind is kind]

    def texts(self, column: Column, most: int = _SAMPLE) -> list[str]:
        cells = (self.grid.entry(row, column.number) for row in self._rows)
        return [entry.text.strip() for entry in islice(filter(None, cells), most)]

    def runs(self, column: Column) -> bool:
        return any(map(holds_sql, self.texts(column)))

    def numbers_steps(self, column: Column) -> bool:
        texts = self.texts(column)
        # `select 3`, `Table: t1` and `=A1` end in a number too.
        return sum(bool(_STEP_NUMBER.fullmatch(text)) and not may_run(text) for text in texts) * 2 > len(texts)

    def step_column(self) -> int | None:
        columns = self.of(Unsure.STEP, Field.PROCEDURE)
        return next((column.number for column in columns if self.numbers_steps(column)), None)

    def inputs(self) -> dict[Field, Column]:
        """The columns that the tester fills in."""
        chosen = {}
        coded = self._coded_column()
        for field in Field:
            columns = [each for each in self.of(field) if each is not coded]
            if field is Field.ID and coded:
                columns = [coded]
            if field is Field.INPUT and not columns:
                columns = [each for each in self.of(Unsure.DATA) if any(map(str.isalpha, "".join(self.texts(each))))]
            if field is Field.PROCEDURE:
                columns = [self._fullest(each) for each in self.of(field, Unsure.STEP)]
                columns = [each for each in columns if each.is_own or not self.numbers_steps(each)]
            if len(columns) > 1 and not columns[0].is_own:
                runs = field in (Field.PROCEDURE, Field.INPUT)
                columns.sort(key=lambda each: (runs and not self.runs(each), not self.texts(each)))
            if columns and field not in RESULTS:
                chosen[field] = columns[0]

        key = chosen.get(Field.KEY)
        if key and not key.is_own and (keys := self.texts(key)) and all(map(_TRACKER_KEY.fullmatch, keys)):
            chosen.setdefault(Field.ID, chosen.pop(Field.KEY))
        for kind, field in ((Unsure.SOURCE, Field.SOURCE_QUERY), (Unsure.TARGET, Field.TARGET_QUERY)):
            for column in filter(self.runs, self.of(kind)):
                chosen.setdefault(field, column)
        self._place_other_sql(chosen)
        return chosen

    def _coded_column(self) -> Column | None:
        """TC01 under `Test Case` is the ID, unless there is another that is more than a serial number."""
        for column in self.of(Field.ID):
            serial = plain(column.text) != "id" and not re.search("test|case|tc", plain(column.text))
            if column.is_own or not serial or not all(map(str.isdigit, self.texts(column))):
                return None
        for columns, code in ((self.of(Field.PURPOSE), _CASE_CODE), (self.of(None), _TEST_CODE)):
            for column in columns:
                first = self.texts(column, 8)
                codes = sum(len(text) < 30 and bool(re.fullmatch(code, text)) for text in first)
                if codes * 4 > len(first) * 3 and len(set(first)) == len(first) and not column.is_own:
                    return column
        return None

    def _fullest(self, column: Column) -> Column:
        """Under a header that is merged over several columns, the text may follow a column of step numbers."""
        if column.last == column.number or not self.numbers_steps(column):
            return column
        beside = replace(column, number=column.number + 1)
        return beside if self.texts(beside) else column

    def _place_other_sql(self, chosen: dict[Field, Column]) -> None:
        """SQL under Description, or in a second column of steps, is still meant to run."""
        if Field.QUERY in chosen or Field.SOURCE_QUERY in chosen:
            return
        for column in self.of(Field.PROCEDURE, Field.INPUT, Field.PURPOSE):
            used = [chosen[field] for field in (Field.PROCEDURE, Field.INPUT) if field in chosen]
            free = next((field for field in (Field.PROCEDURE, Field.INPUT) if field not in chosen), None)
            if not free or column in used or not self.runs(column):
                continue
            if column.kind is not Field.PURPOSE or not any(may_run(text) for each in used for text in self.texts(each)):
                chosen[free] = column


def result_columns(
    candidates: Candidates, rows: list[int], choices: Callable[[int], list[str]], is_copy: bool
) -> dict[Field, Column]:
    """The result columns that the sheet has, judged by what they hold on the rows of cases."""
    grid = candidates.grid
    chosen = {field: columns[0] for field in RESULTS if (columns := candidates.of(field))}
    remarks = candidates.of(Unsure.REMARKS)

    def holds_verdicts(column: Column) -> bool | None:
        offered, texts = choices(column.number), typed_texts(grid, rows, column.number)
        if column.is_own or plain(column.text).startswith("pass") or any(map(_is_pass_or_fail, offered)):
            return True
        # Under a header that can mean little else, a team may have words of its own: Bug, Matched, Sí.
        named = column.kind is Field.VERDICT or (column.kind is Unsure.RESULT and Field.ACTUAL in chosen)
        fits = may_be_status if named else is_status
        if not texts:
            off_topic = column.kind is Unsure.STATUS and not _awaits_verdicts(column, candidates)
            return False if off_topic or not all(map(fits, offered)) else None
        if column in remarks:
            # Notes that are typed into a copy do not move its verdicts elsewhere.
            verdicts = sum(count for text, count in texts.items() if read_verdict(text))
            return verdicts > 0 and (is_copy or verdicts * 2 > texts.total())
        statuses = sum(count for text, count in texts.items() if fits(text))
        if any(map(_is_pass_or_fail, texts)):
            return statuses * 2 >= texts.total()
        untested = any(re.match(r"(?i)not? ?(run|executed|tested)|untested", text) for text in texts)
        return statuses == texts.total() and (untested or column.kind is not Unsure.STATUS)

    # None where nothing shows either way.
    doubtful = candidates.of(Field.VERDICT, Unsure.RESULT, Unsure.REMARKS, Unsure.STATUS)
    holds = {column: holds_verdicts(column) for column in doubtful}
    possible = [column for column in doubtful if holds[column] is not False]
    if len(possible) > 1:
        # A word of the team's own is a last resort: `Status: Automated` must not win over an empty `Result`.
        odd = {each for each in possible if not any(map(is_status, typed_texts(grid, rows, each.number) or ["-"]))}
        vague = candidates.of(Unsure.STATUS)
        possible.sort(key=lambda each: (not each.is_own, each in remarks, each in odd, each in vague, not holds[each]))
    chosen.pop(Field.VERDICT, None)
    if possible:
        chosen[Field.VERDICT] = possible[0]
    for column in candidates.of(Unsure.RESULT):
        # A second column with the verdict's own header is another round of testing.
        if not holds[column] and not (possible and column.text == possible[0].text):
            chosen.setdefault(Field.ACTUAL, column)
    return chosen


def _awaits_verdicts(column: Column, candidates: Candidates) -> bool:
    """An empty "Status in UAT" after Expected does. One that is about something else does not."""
    expected = candidates.of(Field.EXPECTED)
    return bool(expected) and expected[0].number < column.number and not re.search(OTHER_STATUS, plain(column.text))


def _is_pass_or_fail(text: str) -> bool:
    """Review, Manual and Pending are also states of a case that is still being written."""
    return read_verdict(text) in (Verdict.PASS, Verdict.FAIL)


def typed_texts(grid: Grid, rows: list[int], column: int) -> Counter[str]:
    cells = (grid.entry(row, column) for row in rows)
    return Counter(entry.text for entry in cells if entry and entry.stored is not Stored.UNSAVED)
