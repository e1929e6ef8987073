"""What can go wrong, said so that a tester can put it right."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from xltest.model.quoted_data import with_data


class Cell(Struct, frozen=True):
    sheet: str
    ref: str

    def __str__(self) -> str:
        return f"{self.sheet}!{self.ref}"


class Problem(Struct, frozen=True):
    """A fault in one cell: where, what, and how to fix it."""

    at: Cell
    message: str
    hint: str = ""
    line: str = ""  # Only the offending line: cells can hold many.
    span: tuple[int, int] = (0, 0)  # Start and end of the fault in `line`.

    def brief(self) -> str:
        return f"{self.at}: {self.message} {self.hint}".rstrip()

    def __str__(self) -> str:
        lines = [f"{self.at}: {self.message}"]
        if self.line:
            start, end = self.span if self.span[1] else (0, len(self.line))
            lines += [f"  | {self.line}", f"  | {' ' * start}{'^' * max(end - start, 1)}"]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)


class CannotRun(Exception):
    """The command cannot start or save. The message names the file and the remedy."""


class CannotCheck(Exception):
    """One row cannot be checked. Its verdict is Error, and the message is its Actual Results.

    Any part that may quote data, as a database's words do, is marked with `data`. Only `message` keeps the marks.
    """

    def __init__(self, message: str) -> None:
        super().__init__(with_data(message))
        self.message = message


class NotFound(CannotCheck):
    """The table or file is certainly not there, which is an answer to `Exists`."""


class QuotesData(CannotCheck):
    """Its message may quote any column of a row, so it is not shown while any column is masked."""


class Constraint(StrEnum):
    UNIQUE = "unique"  # A primary key too.
    FOREIGN_KEY = "foreign key"
    NOT_NULL = "not null"
    CHECK = "check"


class Rejected(QuotesData):
    """The database refused a statement over a constraint or its data, which is an answer to `Fails`."""

    def __init__(self, message: str, constraint: Constraint | None = None) -> None:
        super().__init__(message)
        self.constraint = constraint  # By the error's code, since its words may quote a name or a value.


class Interrupted(Exception):
    """The tester stopped the run."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known name, or a few of them when none is near."""
    from difflib import get_close_matches

    spelt = {each.casefold(): each for each in known}
    if near := get_close_matches(name.casefold(), spelt, n=1):
        return f"Did you mean '{spelt[near[0]]}'?"
    names = list(spelt.values())
    return f"Known: {', '.join(names[:8])}{', …' if len(names) > 8 else ''}." if names else ""
