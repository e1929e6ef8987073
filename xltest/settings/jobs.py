"""The keys of a `[jobs.NAME]` table, by its `kind`."""

import re

from msgspec import Struct

ACTIONS = ("start", "validate", "status")


def figure_name(name: str) -> str:
    """A figure as Expected spells it: the step `Table output` reports `table_output.written`."""
    return ".".join(re.sub(r"\W+", "_", part).strip("_") for part in name.casefold().split("."))


class AnyJob(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    figures: dict[str, str] = {}
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"a job has the unknown encoding '{self.encoding}'. Try 'cp1252' or 'utf-16'") from None
        for name, pattern in self.figures.items():
            try:
                groups = re.compile(pattern).groups
            except re.error as error:
                raise ValueError(f"the figure '{name}' is not a regular expression: {error}") from None
            if groups != 1:
                raise ValueError(rf"the figure '{name}' needs one pair of brackets round its value: 'Rejected: (\d+)'")
        if mistake := self._mistake():
            raise ValueError(mistake)

    def _mistake(self) -> str:
        raise NotImplementedError


class CommandJob(AnyJob, frozen=True, tag="command"):
    command: list[str]

    def _mistake(self) -> str:
        if not self.command or not self.command[0].strip():
            return """a job's command starts with its program: command = ["python", "etl.py"]"""
        return ""


class InformaticaJob(AnyJob, frozen=True, tag="informatica"):
    domain: str
    folder: str
    user: str
    password: str  # As pmpasswd prints it.
    service: str = ""
    repository: str = ""
    security_domain: str = ""
    workflow: str = ""  # By default, the job's own name.
    mapping: str = ""  # What `validate` checks in place of the workflow.
    action: str = "start"
    sessions: list[str] = []
    parameters: dict[str, str] = {}
    parameter_file: str = ""  # On the server.
    local_parameter_file: str = ""
    pmcmd: str = "pmcmd"
    pmrep: str = "pmrep"

    def _mistake(self) -> str:
        if self.action not in ACTIONS:
            return f"an Informatica job's action is one of {', '.join(ACTIONS)}, not '{self.action}'"
        if sum(map(bool, (self.parameters, self.parameter_file, self.local_parameter_file))) > 1:
            return "a workflow reads one parameter file: keep one of parameters, parameter_file, local_parameter_file"
        return ""


class KettleJob(AnyJob, frozen=True, tag="kettle"):
    file: str = ""
    repository: str = ""
    directory: str = "/"
    job: str = ""
    transformation: str = ""
    user: str = ""
    password: str = ""
    parameters: dict[str, str] = {}
    home: str = ""  # The folder of kitchen and pan, if they are not on the PATH.

    def _mistake(self) -> str:
        if sum(map(bool, (self.file, self.job, self.transformation))) != 1 or bool(self.file) == bool(self.repository):
            return "a Kettle job needs either file, or repository with one of job and transformation"
        if self.file and not self.file.lower().endswith((".kjb", ".ktr")):
            return "a Kettle job's file ends in .kjb or .ktr"
        return ""


Job = CommandJob | InformaticaJob | KettleJob
