"""Undo what a case did: its Teardown statements, then its rollback."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from xltest.model.cases import Case
from xltest.model.problems import Interrupted
from xltest.model.quoted_data import data
from xltest.runner.masking import Masking
from xltest.runner.verdict import from_error
from xltest.sources.query import Query
from xltest.sources.reader import Reader
from xltest.sources.source import Request
from xltest.workspace import Workspace


class Teardown:
    def __init__(self, reader: Reader, workspace: Callable[[Case], AbstractContextManager[Workspace]], shared: bool):
        self.shared = shared  # The case has several steps, so fixtures stay until the last is done.
        self._reader = reader
        self._workspace = workspace
        self._statements: list[tuple[Query, Masking]] = []
        self._loss = ""

    @property
    def is_due(self) -> bool:
        return bool(self._statements) or self._reader.rollback

    def add(self, step: Case, masking: Masking) -> None:
        self._statements += [(query, masking) for query in step.teardown]

    def lost_connection(self) -> str:
        """It stays lost, even once the reader has given its connections back."""
        self._loss = self._loss or self._reader.lost()
        return self._loss

    def run(self, step: Case, step_masking: Masking) -> str:
        """Run every statement that is due, even after one fails. Gives what went wrong."""
        faults = []
        with self._workspace(step) as space:
            while self._statements:
                query, masking = self._statements.pop(0)
                error: Exception | None = None
                if lost := self.lost_connection():
                    # On a new connection the same name may be a real table.
                    fault = f"Teardown was not run on '{query.connection}'" + data(f": {query.sql}", ".")
                    faults.append(f"{lost} Test data may be left behind.")
                else:
                    try:
                        query.run(Request(self._reader, space))
                        continue
                    except Interrupted:
                        fault = "Teardown was interrupted, so test data may be left behind."
                    except Exception as raised:
                        error, fault = raised, f"Teardown failed: {from_error(raised, space).actual}"
                masking.note_query(query, space)
                faults.append(masking.shown(fault, error))
            try:
                self._reader.roll_back()
            except Exception as raised:
                faults.append(step_masking.shown(f"Rollback failed: {from_error(raised, space).actual}"))
        return "\n".join(dict.fromkeys(faults))
