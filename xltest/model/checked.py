"""What `xltest check` found."""

from collections.abc import Mapping

from msgspec import Struct

from xltest.model.cases import Case
from xltest.model.problems import Problem
from xltest.model.sheets import CaseTable
from xltest.model.verdicts import ExitCode


class Understood(Struct, frozen=True):
    case: Case
    meaning: str  # In plain words.
    problems: tuple[Problem, ...]
    doubts: tuple[Problem, ...] = ()  # What the database refused, but an earlier row or fixture may yet put right.


class Checked(Struct, frozen=True):
    tables: tuple[CaseTable, ...]
    cases: tuple[Understood, ...]
    notices: tuple[str, ...] = ()
    connections: Mapping[str, str] = {}  # With `--connect`: why each one could not be reached, or nothing.
    unused: tuple[Problem, ...] = ()  # Checks or verdicts that belong to no case.

    @property
    def problems(self) -> list[Problem]:
        return [*(problem for each in self.cases for problem in each.problems), *self.unused]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.UNDECIDED if self.problems or any(self.connections.values()) else ExitCode.PASSED
