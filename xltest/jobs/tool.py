"""What every kind of job does, and the plainest kind: any program, whose exit code is its status."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Generic, TypeVar, cast

from msgspec import Struct

from xltest.jobs.arguments import Parameters, command_line, find_program
from xltest.jobs.guard import NOTHING
from xltest.jobs.output import Output, read_figures
from xltest.jobs.process import run_process
from xltest.model.cases import JobCall
from xltest.model.observations import JobRun
from xltest.model.problems import CannotCheck
from xltest.settings import Settings
from xltest.settings.jobs import AnyJob, CommandJob, figure_name
from xltest.values.text import may_contain
from xltest.workspace import Workspace

Definition = TypeVar("Definition", bound=AnyJob, covariant=True)


class Finished(Struct, frozen=True):
    """One program that ran to its end, and what its kind of job made of that."""

    exit_code: int
    seconds: float
    output: Output
    cut_short: bool  # A process that it left behind could still print.
    failure: str = ""  # Empty if the job succeeded, else the status in words.
    figures: Mapping[str, str] = {}


class Tool(ABC, Generic[Definition]):
    def __init__(self, call: JobCall, settings: Settings, value_of: Callable[[str], str | None]) -> None:
        for setting, variable in settings.unset:
            if setting.startswith(f"jobs.{call.name}."):
                raise CannotCheck(f"{setting} needs the environment variable {variable}. Set it and run again.")
        self.name, self.settings, self.folder = call.name, settings, settings.path.parent
        self.job = cast(Definition, settings.jobs[call.name])
        self.parameters = Parameters(call, self.templates(), settings.variables, value_of)
        settings.secrets.find_in(self.parameters.given)
        self.vet()

    @abstractmethod
    def templates(self) -> Iterable[str]:
        """The settings in which a row may fill `${name}`."""

    def vet(self) -> None:
        """Refuse a call that this kind of job could not carry out."""

    @abstractmethod
    def perform(self, space: Workspace) -> Finished: ...

    def run(self, look_for: Collection[str], space: Workspace) -> JobRun:
        finished = self.perform(space)
        output = finished.output
        patterns = {figure_name(name): pattern for name, pattern in self.job.figures.items()}
        figures, doubts = read_figures(output, patterns)
        tail, found = output.tail(), output.find(look_for)
        return JobRun(
            name=self.name,
            exit_code=finished.exit_code,
            succeeded=not finished.failure,
            status=finished.failure or "succeeded",
            seconds=finished.seconds,
            tail=tail,
            found=found,
            figures={**finished.figures, **figures},
            resembled=output.find(set(look_for) - found, may_contain),
            doubts=doubts,
            cut_short=finished.cut_short,
            whole=output.scrubbed if tail.startswith("…") else None,
        )

    def program(self, name: str) -> list[str]:
        """Only the settings and `--var` may choose what runs."""
        return find_program(self.parameters.fill(name, NOTHING), self.folder, self.name)

    def execute(self, arguments: Sequence[str], space: Workspace, environment: Mapping[str, str] = {}) -> Finished:
        output = Output(space.new_file(".log"), self.job.encoding, self.settings.secrets, space.check)
        # Into a pipe, Python would hold its output back, and on Windows write it in the local code page.
        python = {"PYTHONIOENCODING": f"{self.job.encoding}:backslashreplace", "PYTHONUNBUFFERED": "1"}
        self.settings.secrets.find_in(list(arguments), "command")
        command = command_line(arguments)
        try:
            exit_code, seconds, cut_short = run_process(
                command, self.folder, {**os.environ, **python, **environment}, output.path, space
            )
        except OSError as error:
            raise CannotCheck(f"The job '{self.name}' could not run {arguments[0]}: {error.strerror}.") from error
        except CannotCheck as stopped:
            raise output.explaining(str(stopped)) from stopped
        return Finished(exit_code, seconds, output, cut_short, failed_with(exit_code))


def failed_with(exit_code: int, meanings: Mapping[int, str] = {}) -> str:
    """A status in words, or nothing for exit code 0."""
    if exit_code < 0:
        return f"was ended by signal {-exit_code}"
    meaning = f": {meanings[exit_code]}" if exit_code in meanings else ""
    return f"failed with exit code {exit_code}{meaning}" if exit_code else ""


class Command(Tool[CommandJob]):
    def templates(self) -> Iterable[str]:
        return self.job.command

    def perform(self, space: Workspace) -> Finished:
        program, *templates = self.job.command
        return self.execute(self.parameters.fill_arguments(self.program(program), templates), space)
