"""Informatica PowerCenter, through its pmcmd and pmrep programs."""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from email.utils import parsedate_to_datetime

from msgspec.structs import replace

from xltest.jobs.arguments import ONE_LINE
from xltest.jobs.output import Output, read_figures
from xltest.jobs.tool import Finished, Tool, failed_with
from xltest.model.problems import CannotCheck, Interrupted, did_you_mean
from xltest.settings.jobs import ACTIONS, InformaticaJob, figure_name
from xltest.workspace import Workspace

POLL_SECONDS = 10
ABORT_SECONDS = 20  # Less than the runner waits for a stopped row.

_PASSWORD = "XLTEST_INFA_PASSWORD"
_WORKFLOW_FAILED = 3
_EXIT_CODES = {
    1: "the Integration Service cannot be reached",
    2: "there is no such folder, workflow or session",
    3: "the workflow could not start, or failed",
    4: "pmcmd did not accept its command line",
    5: "pmcmd met an internal error",
    7: "the user name or password is wrong. The password must be given as pmpasswd prints it",
    8: "the user lacks the privilege",
    9: "the request timed out",
    12: "the workflow cannot be recovered",
    13: "the user name is empty",
    14: "the password is empty",
    15: "the user name is missing",
    16: "the password is missing",
    17: "there is no such parameter file",
    18: "the parameter file lacks initial values",
    19: "a continuous workflow cannot be resumed",
    20: "the repository reported an error",
    21: "the Integration Service is shutting down",
    22: "the name is not unique",
    23: "there is no data for the request",
    24: "there is not enough memory",
    25: "the command was cancelled",
}
_UNDER_WAY = {"running", "waiting", "stopping", "aborting", "suspending", "terminating", "preparing to run"}
_UNSUCCESSFUL = {"failed", "aborted", "stopped", "terminated", "suspended", "disabled"}
_COUNTS = {
    "source_rows": ("source success rows",),
    "target_rows": ("target success rows",),
    "rejected": ("source failed rows", "target failed rows"),
    "errors": ("number of transformation errors",),
}
_VALIDATED = {"invalid": r"still invalid after the validation: *(\d+)", "skipped": r"(?i)skipped[a-z ]*: *(\d+)"}


class Informatica(Tool[InformaticaJob]):
    def templates(self) -> Iterable[str]:
        return ["${action}", *self.job.parameters.values()]

    def vet(self) -> None:
        if "${" not in self._action:  # Else it is known only once the row's variables are filled in.
            self._vet_action()

    def perform(self, space: Workspace) -> Finished:
        self._vet_action()
        return {"start": self._start, "validate": self._validate, "status": self._status}[self._action](space)

    def _vet_action(self) -> None:
        action = self._action
        if action not in ACTIONS:
            raise CannotCheck(f"The job '{self.name}' has no action '{action}'. {did_you_mean(action, ACTIONS)}")
        if action == "start" and self.job.action != "start":
            raise CannotCheck(
                f"The settings give '{self.name}' the action '{self.job.action}': a row may not start it."
            )
        needed = "repository" if action == "validate" else "service"
        if not getattr(self.job, needed):
            raise CannotCheck(f"The action '{action}' needs the key '{needed}' in [jobs.{self.name}].")
        if action != "start" and (unused := sorted(self.parameters.given.keys() - {"action"})):
            raise CannotCheck(f"The action '{action}' takes no parameter '{unused[0]}'. Remove it.")

    @property
    def _action(self) -> str:
        return self.parameters.given.get("action", self.job.action).lower()

    @property
    def _workflow(self) -> str:
        return self.job.workflow or self.name

    def _start(self, space: Workspace) -> Finished:
        arguments = [*self._parameter_file(space), "-wait", self._workflow]
        space.check()
        try:
            finished = self._pmcmd("startworkflow", arguments, space)
        except BaseException as stopped:
            if not _was_stopped(space) and isinstance(stopped, Exception):
                raise
            # The workflow runs on the server, so ending pmcmd does not end it.
            note = self._abort(space)
            if isinstance(stopped, CannotCheck):
                raise CannotCheck(f"{note} {stopped.message}") from stopped
            if isinstance(stopped, Interrupted):
                raise Interrupted(note) from stopped
            raise
        said, _ = read_figures(finished.output, {"verdict": r"\]: Execution (\w+)\.", "run": r"run id \[(\d+)\]"})
        if finished.exit_code and not (finished.exit_code == _WORKFLOW_FAILED and said):
            raise self._refused(finished)
        if not finished.exit_code and said.get("verdict") != "succeeded":
            raise finished.output.unrecognised("pmcmd did not say that the workflow succeeded")
        failure = failed_with(finished.exit_code, {_WORKFLOW_FAILED: "the workflow failed"})
        if "run" not in said and self.job.sessions and not failure:
            raise finished.output.unrecognised("pmcmd gave no run id, so the sessions' figures cannot be read")
        outcome = replace(finished, failure=failure, figures={"status": "Failed" if failure else "Succeeded"})
        return self._with_sessions(outcome, said["run"], space) if "run" in said else outcome

    def _status(self, space: Workspace) -> Finished:
        """The latest run, whoever started it. One that is under way is waited for, and never aborted."""
        which: list[str] = []
        while True:
            finished = self._pmcmd("getworkflowdetails", [*which, self._workflow], space)
            if finished.exit_code:
                raise self._refused(finished)
            details = _labelled(finished.output)
            status, run = details.get("workflow run status", ""), details.get("workflow run id", "")
            if status.lower() not in {"succeeded", *_UNDER_WAY, *_UNSUCCESSFUL} or not run.isdecimal():
                raise finished.output.unrecognised("pmcmd gave no status of a run")
            if status.lower() not in _UNDER_WAY:
                break
            which = ["-wfrunid", run]
            for _ in range(int(POLL_SECONDS * 10)):
                space.check()
                time.sleep(0.1)
        started, ended = (_moment(details.get(label, "")) for label in ("start time", "end time"))
        if not started or not ended or ended < started:
            raise finished.output.unrecognised(f"the run is {status}, but pmcmd gave no start and end time")
        failure = "" if status.lower() == "succeeded" else f"ended with the status {status}"
        seconds, exit_code = (ended - started).total_seconds(), _WORKFLOW_FAILED * bool(failure)
        figures = {"status": status, "started": str(started), "ended": str(ended)}
        outcome = replace(finished, exit_code=exit_code, seconds=seconds, failure=failure, figures=figures)
        return self._with_sessions(outcome, run, space)

    def _with_sessions(self, outcome: Finished, run: str, space: Workspace) -> Finished:
        figures, failure = {**outcome.figures, "run_id": run}, outcome.failure
        totals: Counter[str] = Counter()
        complete = True
        for session in self.job.sessions:
            asked = self._pmcmd("getsessionstatistics", ["-w", self._workflow, "-wfrunid", run, session], space)
            if asked.exit_code and outcome.failure:
                complete = False  # A workflow that failed may never have reached this session.
                continue
            if asked.exit_code:
                raise self._refused(asked, f"read the session '{session}'")
            said = _labelled(asked.output)
            status = said.get("task run status", "")
            if not status or not all(said.get(label, "").isdecimal() for each in _COUNTS.values() for label in each):
                raise asked.output.unrecognised(f"pmcmd gave no status and row counts for '{session}'")
            counts = {name: sum(int(said[label]) for label in labels) for name, labels in _COUNTS.items()}
            totals.update(counts)
            figures |= {figure_name(f"{session}.{name}"): str(n) for name, n in {"status": status, **counts}.items()}
            # A workflow can be set to succeed whatever becomes of its sessions.
            if status.lower() != "succeeded":
                failure = failure or f"failed: the session {session} has the status {status}"
            outcome.output.append(asked.output)
        if complete:
            figures |= {name: str(total) for name, total in totals.items()}
        return replace(outcome, failure=failure, figures=figures)

    def _validate(self, space: Workspace) -> Finished:
        job, pmrep = self.job, self.program(self.job.pmrep)
        # pmrep keeps its connection in this file, which by default all of the user's runs share.
        environment = {_PASSWORD: job.password, "INFA_REPCNX_INFO": str(space.new_file(".cnx"))}
        login = ["-r", job.repository, "-d", job.domain, "-n", job.user, *_option("-s", job.security_domain)]
        connected = self.execute([*pmrep, "connect", *login, "-X", _PASSWORD], space, environment)
        if connected.exit_code or not connected.output.find(["connect completed successfully"]):
            raise connected.output.explaining(f"pmrep could not connect to the repository '{job.repository}'.")
        kind, name = ("mapping", job.mapping) if job.mapping else ("workflow", self._workflow)
        finished = self.execute([*pmrep, "validate", "-n", name, "-o", kind, "-f", job.folder], space, environment)
        counts, _ = read_figures(finished.output, _VALIDATED)
        if counts.get("invalid", "0") != "0":
            return replace(finished, failure=f"failed: the {kind} {name} is not valid", figures=counts)
        if finished.exit_code or "invalid" not in counts or counts.get("skipped", "0") != "0":
            raise finished.output.unrecognised(f"pmrep did not say whether the {kind} {name} is valid")
        return replace(finished, figures=counts)

    def _parameter_file(self, space: Workspace) -> list[str]:
        job = self.job
        if job.parameters:
            # Under [Global], as a heading that names the folder breaks on a dot in that name.
            lines = [
                f"{'' if name.startswith('$') else '$$'}{name}={self.parameters.fill(template, ONE_LINE)}\n"
                for name, template in job.parameters.items()
            ]
            path = space.new_file(".par")
            try:
                path.write_text("".join(["[Global]\n", *lines]), encoding=job.encoding)
            except UnicodeEncodeError:
                raise CannotCheck(f"A parameter of '{self.name}' cannot be written in {job.encoding}.") from None
            return ["-lpf", str(path)]
        if job.local_parameter_file:
            return ["-lpf", str(self.folder / job.local_parameter_file)]
        return _option("-paramfile", job.parameter_file)

    def _abort(self, space: Workspace) -> str:
        with Workspace(space.scratch) as own:
            timer = threading.Timer(ABORT_SECONDS, own.stop, [CannotCheck("pmcmd did not answer.")])
            timer.start()
            try:
                aborted = not self._pmcmd("abortworkflow", ["-nowait", self._workflow], own).exit_code
            except CannotCheck:
                aborted = False
            finally:
                timer.cancel()
        ending = "was aborted" if aborted else "could not be aborted and may still run"
        return f"The workflow {self._workflow} {ending}."

    def _pmcmd(self, command: str, arguments: Sequence[str], space: Workspace) -> Finished:
        job = self.job
        login = ["-sv", job.service, "-d", job.domain, "-u", job.user, "-pv", _PASSWORD]
        line = [*self.program(job.pmcmd), command, *login, *_option("-usd", job.security_domain), "-f", job.folder]
        return self.execute([*line, *arguments], space, {_PASSWORD: job.password})

    def _refused(self, finished: Finished, what: str = "") -> CannotCheck:
        what = what or f"{'start' if self._action == 'start' else 'read'} the workflow {self._workflow}"
        return finished.output.explaining(f"To {what}, pmcmd {failed_with(finished.exit_code, _EXIT_CODES)}.")


def _option(flag: str, value: str) -> list[str]:
    return [flag, value] if value else []


def _was_stopped(space: Workspace) -> bool:
    try:
        space.check()
    except Exception:
        return True
    return False


def _labelled(output: Output) -> dict[str, str]:
    """The `Label: [value]` lines. The first of a label counts: those of single tasks and targets follow."""
    lines = [(match[1].lower(), match[2]) for match in output.matches(r"^[ \t]*([A-Za-z ]{1,60}):? \[(.*)\]\.?[ \t]*$")]
    return dict(reversed(lines))


def _moment(text: str) -> datetime | None:
    """Wed May 05 05:26:29 2021. `strptime` would expect the month in the tester's language."""
    try:
        return parsedate_to_datetime(text).replace(tzinfo=None)
    except ValueError:
        return None
