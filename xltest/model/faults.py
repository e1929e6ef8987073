"""Gather all of a row's problems, each with the cell and the line that it is in."""

from types import TracebackType

from msgspec import Struct

from xltest.model.problems import CannotCheck, Cell, Problem
from xltest.model.sheets import STALE, Entry, Stored

_ENOUGH = 50  # Problems for one row.


class Fault(CannotCheck):
    """Something wrong with `part` of the text that is being read."""

    def __init__(self, message: str, hint: str = "", part: str = "") -> None:
        super().__init__(f"{message} {hint}".rstrip())
        self.message, self.hint, self.part = message, hint, part


class Placed(CannotCheck):
    """A fault in another line than the one being read."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.brief())
        self.problem = problem


class Reading(Struct):
    """Within `with Reading(...)`, a fault ends the block and joins `problems`."""

    problems: list[Problem]
    at: Cell
    text: str
    part: str = ""  # What to underline, unless the fault knows better.

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if isinstance(error, CannotCheck):
            fault = error if isinstance(error, Fault) else Fault(str(error))
            found = error.problem if isinstance(error, Placed) else problem(self.at, self.text, fault, self.part)
            if len(self.problems) < _ENOUGH and found not in self.problems:
                self.problems.append(found)
        return isinstance(error, CannotCheck)


def problem(at: Cell, text: str, fault: Fault, usual_part: str = "") -> Problem:
    part = next((each for each in (fault.part, usual_part) if each and each in text), text.strip()).partition("\n")[0]
    start = text.rfind(part) if part == usual_part else text.find(part)
    # A long line is cut down to the fault and what leads up to it.
    first = max(text.rfind("\n", 0, start) + 1, start - 80)
    line = text[first : first + 200].partition("\n")[0].replace("\t", " ")
    return Problem(at, fault.message, fault.hint, line, (start - first, min(start - first + len(part), len(line))))


def require_value(entry: Entry) -> None:
    if entry.stored is Stored.UNSAVED:
        hint = "Open the workbook in Excel and save it. If the cell was meant as text, type an apostrophe first."
        raise Fault("The cell is a formula with no saved value.", hint)
    if entry.stored is Stored.STALE:
        raise Fault(f"The cell {STALE}", "Type ${today} or ${today-1} in its place, or open the workbook and save it.")
    if entry.stored is Stored.ERROR:
        hint = "Mend its formula. If the cell was meant as text, type an apostrophe first."
        raise Fault(f"The cell shows the error {entry.text}.", hint)


def is_blank(text: str) -> bool:
    """What testers put in a cell that has nothing to say."""
    return text.strip().lower() in ("", "na", "n/a", "n.a.", "-", "--", "–", "—")
