"""A job that is any program: its exit code is its status."""

from collections.abc import Iterable

from xltest.jobs.tool import Finished, Tool
from xltest.settings.jobs import CommandJob
from xltest.workspace import Workspace


class Command(Tool[CommandJob]):
    def templates(self) -> Iterable[str]:
        return self.job.command

    def perform(self, space: Workspace) -> Finished:
        program, *templates = self.job.command
        return self.execute(self.parameters.fill_arguments(self.program(program), templates), space)
