"""Find the earlier rows that a row needs: by ID, or through a value that they save."""

import re
from collections.abc import Sequence
from functools import cached_property

from xltest.model.cases import Case
from xltest.model.faults import Fault, is_blank
from xltest.model.problems import did_you_mean
from xltest.model.sheets import CaseRow, Field
from xltest.model.variables import variable_key


class EarlierRows:
    """The rows of a suite, and the cases read from them so far."""

    def __init__(self, rows: Sequence[CaseRow]) -> None:
        self._rows = rows
        self.cases: dict[str, Case] = {}
        self.savers: dict[str, str] = {}  # The latest row to save each variable.

    def add(self, case: Case) -> None:
        self.cases[case.row.id] = case
        if case.save_as:
            self.savers[case.save_as] = case.row.id

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for row in self._rows:
            step = f"{row.id}.1" if row.id == row.case else row.id
            for name in (row.case, step):
                named.setdefault(name.casefold(), []).append(row.id)
        return named

    def _find(self, name: str, row: CaseRow) -> list[str]:
        sheet, _, plain = name.casefold().rpartition("!")
        found = self._named.get(f"{row.sheet}!{name}".casefold()) or self._named.get(name.casefold())
        if not found and sheet:
            found = [each for each in self._named.get(plain, []) if self._sheets[each] == sheet.strip("'")]
        return found or []

    @cached_property
    def _sheets(self) -> dict[str, str]:
        return {row.id: row.sheet.casefold() for row in self._rows}

    def steps(self, name: str, row: CaseRow) -> list[str]:
        """The rows that an ID stands for. A step that names its own case means the steps before it."""
        if not (found := self._find(name, row)):
            near = [each.id for each in self._rows[max(len(self.cases) - 200, 0) : len(self.cases)]]
            raise Fault(f"There is no case '{name[:60]}'.", did_you_mean(name[:60], near), name)
        if earlier := [each for each in found if each in self.cases]:
            return earlier
        if row.id in found:
            raise Fault("A case cannot need itself.", "Name an earlier case.", name)
        raise Fault(f"{name} comes later, and a case can only need an earlier one.", "Move it above this row.", name)

    def listed(self, text: str, row: CaseRow) -> list[str]:
        found = []
        for part in map(str.strip, re.split(r"[,;&\n]|\band\b", text.removesuffix("."))):
            if not is_blank(part) and part.lower() not in ("none", "nil"):
                names = part.split() if not self._find(part, row) and self._find(part.split()[0], row) else [part]
                found += [step for name in names for step in self.steps(name, row)]
        return found

    def timed(self, name: str, row: CaseRow) -> str:
        """Of a case with steps, the one that runs its job."""
        steps = self.steps(name, row)
        for chosen in (
            [each for each in steps if self.cases[each].job],
            [each for each in steps if self.cases[each].automated],
            steps,
        ):
            if len(chosen) == 1:
                return chosen[0]
        raise Fault(f"{name} has several steps.", f"Name the one to time, such as {steps[0]}.1 or {steps[1]}.", name)

    def case_of(self, step: str) -> list[str]:
        """A step, and the automated steps of its case that have been read so far."""
        steps = self._named[self.cases[step].row.case.casefold()]
        return [each for each in steps if each == step or (each in self.cases and self.cases[each].automated)]

    def result(self, name: str, row: CaseRow) -> str | None:
        """The row whose result `local` SQL reads under this name, or None if it is no case's ID."""
        if not self._find(name, row):
            return None
        case = self.cases[self.steps(name, row)[0]]
        if case.subject and not case.has_one_result:
            hint = "It must run one query, or name a table or a file."
            raise Fault(f"{name} has no single result to read.", hint, name)
        return case.id

    @cached_property
    def all_savers(self) -> dict[str, str]:
        return {
            variable_key(name): row.id
            for row in self._rows
            for name in re.findall(r"(?i)save ?as *: *(?:\$\{)?(\w+)", row.text(Field.INPUT))
        }
