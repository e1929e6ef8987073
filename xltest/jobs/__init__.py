"""Start a program that xltest.toml defines, and read its status and figures."""

from collections.abc import Callable, Collection
from typing import Any

from xltest.jobs.informatica import Informatica
from xltest.jobs.kettle import Kettle
from xltest.jobs.tool import Command, Tool
from xltest.model.cases import JobCall
from xltest.model.observations import JobRun
from xltest.settings import Settings
from xltest.settings.jobs import CommandJob, InformaticaJob, KettleJob
from xltest.workspace import Workspace

_TOOLS: dict[type, type[Tool[Any]]] = {CommandJob: Command, InformaticaJob: Informatica, KettleJob: Kettle}


def vet_job(call: JobCall, settings: Settings) -> None:
    """Raise CannotCheck if the job cannot take what the row gives it. Runs nothing."""
    _TOOLS[type(settings.jobs[call.name])](call, settings, lambda name: None)


def run_job(
    call: JobCall, settings: Settings, value: Callable[[str], str | None], look_for: Collection[str], space: Workspace
) -> JobRun:
    """Run a job to its end. `space.stop` ends it, with every process that it started."""
    return _TOOLS[type(settings.jobs[call.name])](call, settings, value).run(look_for, space)
