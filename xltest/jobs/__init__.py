"""Start a program that xltest.toml defines, and read its status and figures."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from xltest.model.cases import JobCall
from xltest.model.observations import JobRun
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.settings import Settings
from xltest.settings.jobs import CommandJob, InformaticaJob, Job, KettleJob
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from xltest.jobs.tool import Tool

__all__ = ["run_job", "vet_job"]


def vet_job(call: JobCall, settings: Settings) -> None:
    """Raise CannotCheck if the job, or a parameter that the row gives it, is unknown. Runs nothing."""
    _tool(call, settings, lambda name: None)


def run_job(
    call: JobCall,
    settings: Settings,
    value_of: Callable[[str], str | None],
    look_for: Collection[str],
    space: Workspace,
) -> JobRun:
    """Run a job to its end. `space.stop` ends it, with every process that it started."""
    return _tool(call, settings, value_of).run(look_for, space)


def _tool(call: JobCall, settings: Settings, value_of: Callable[[str], str | None]) -> "Tool[Job]":
    spelt = {name.casefold(): name for name in settings.jobs}
    name = call.name if call.name in settings.jobs else spelt.get(call.name.casefold())
    if name is None:
        hint = did_you_mean(call.name, settings.jobs) or f"Add [jobs.{call.name}] to it."
        raise CannotCheck(f"There is no job '{call.name}' in {settings.path.name}. {hint}")
    match job := settings.jobs[name]:
        case CommandJob():
            from xltest.jobs.command import Command

            return Command(name, job, call, settings, value_of)
        case InformaticaJob():
            from xltest.jobs.informatica import Informatica

            return Informatica(name, job, call, settings, value_of)
        case KettleJob():
            from xltest.jobs.kettle import Kettle

            return Kettle(name, job, call, settings, value_of)
