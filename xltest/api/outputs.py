"""A run's outputs. Each is vetted before the run, written whole or not at all, and never over the tester's files."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from xltest.model.problems import CannotRun
from xltest.model.results import Run
from xltest.runner.context import EvidenceSink
from xltest.runner.masking import with_cells_scrubbed
from xltest.settings import Settings
from xltest.workspace.new_files import create_file, draft, replace_file
from xltest.xlsx.package import is_sealed

Inputs = Collection[Path | None]  # The files that a run reads. None could be any file.

_ENDINGS = {"--json": (".json",), "--junit": (".xml",), "--html": (".html", ".htm")}
# How the JSON reports, the JUnit file and the page start.
_OUR_REPORT = re.compile(
    rb'\{\s+"name": .*\s+"version": .*\s+"sha256": |\{\s+"xltest": '
    rb'|<\?xml .*\s<testsuites name=.*<property name="Cases" '
    rb"|(?s:<!doctype html>.{0,200}default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-)"
)


class Destination:
    """Where the copy goes. Making one finds out, before anything runs, whether it can go there."""

    def __init__(self, workbook: Path, output: Path | None, inputs: Inputs, started: datetime) -> None:
        # A copy of a copy is named after the original, or its name would grow with each run.
        self._stem = f"{workbook.stem.partition('.results-')[0]}.results-{started:%Y%m%d-%H%M%S}"
        self._suffix = workbook.suffix
        self._inputs = inputs
        self._output = None if output is None or output.is_dir() else output
        self._folder = workbook.parent if output is None else output.parent if self._output else output
        self._elsewhere = [workbook.parent, Path.cwd(), Path(tempfile.gettempdir())]
        if self._output:
            if self._output.suffix.lower() != self._suffix.lower():
                raise CannotRun(f"{output}: Excel will open this copy only if its name ends in {self._suffix}.")
            if refusal := self._refusal(self._output):
                raise CannotRun(f"{output} {refusal}. Give -o another name.")
        _vet_folder(self._folder, "Give -o a place that you can write to.")

    def save(self, content: bytes) -> tuple[Path, str]:
        """The copy's path, and why it is not the one asked for. Results are not lost over a locked or full place."""
        why = ""
        if self._output:
            try:
                if not (why := self._refusal(self._output)):
                    replace_file(self._output, content)
                    return self._output, ""
            except OSError as error:
                why = f"could not be written ({error.strerror})"
            why = f"{self._output} {why}"
        for folder in dict.fromkeys([self._folder, *self._elsewhere]):
            try:
                names = (f"{self._stem}{f'-{number}' * (number > 1)}{self._suffix}" for number in count(1))
                path = create_file(folder, names, [content])
                return path, why and f"{why}, so the copy is {path}."
            except OSError as error:
                why = why or f"{folder} could not be written to ({error.strerror})"
        raise CannotRun(f"The copy could not be saved anywhere: {why}. Free some space and run again.")

    def _refusal(self, output: Path) -> str:
        if not output.exists():
            return ""
        if _is_among(output, self._inputs):
            return "is an input of this run, and is never replaced"
        if not _is_unedited_copy(output):
            return "is not an unedited copy from xltest, so replacing it could lose someone's work"
        try:
            output.open("r+b").close()
        except OSError:
            return "is read-only or open in another program"
        return ""


class Delivery:
    """The outputs besides the copy. None that fails stops the others."""

    def __init__(
        self, settings: Settings, files: Mapping[str, Path], evidence: Path | None, email: bool, inputs: Inputs
    ) -> None:
        self._secrets = settings.secrets
        self._tasks: list[Callable[[Run, Path | None], None]] = []  # Each takes the run and its copy.
        self.evidence: EvidenceSink | None = None
        for flag, path in files.items():
            vet_report(flag, path, [*inputs, *(files[other] for other in files if other != flag)])
            self._tasks.append(partial(_write_run_report, flag, path))
        if evidence:
            from xltest.reports import evidence_files

            _vet_folder(evidence, "Give --evidence a folder that you can write to.")
            self.evidence = partial(evidence_files.write, evidence)
        if settings.log:
            from xltest.reports import log_table

            log_table.vet(settings)
            self._tasks.append(lambda run, _: log_table.append(run, settings))
        if email:
            from xltest.reports import mail

            mail.vet(settings)
            self._tasks.append(partial(mail.send, settings))

    def deliver(self, run: Run, copy: Path | None) -> Iterator[str]:
        """Gives a message for each output that failed."""
        run = with_cells_scrubbed(run, self._secrets)
        for task in self._tasks:
            try:
                task(run, copy)
            except CannotRun as error:
                yield self._secrets.scrub(str(error))


def _write_run_report(flag: str, path: Path, run: Run, copy: Path | None) -> None:
    if flag == "--json":
        from xltest.reports.json import run_json as render
    elif flag == "--junit":
        from xltest.reports.junit import junit_xml as render
    else:
        from xltest.reports.html import html_page as render
    with nothing_older_left([path], ()):
        write_report(path, render(run))


def _is_unedited_copy(path: Path) -> bool:
    """Whether the file is, byte for byte, as xltest wrote it."""
    try:
        return path.is_file() and is_sealed(path.read_bytes())
    except OSError:
        return False


def _is_among(path: Path, others: Inputs) -> bool:
    return any(
        path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()
        for other in filter(None, others)
    )


def _vet_folder(folder: Path, remedy: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft(folder, [b"x"]):
            pass
    except OSError as error:
        raise CannotRun(f"{folder} cannot be written to ({error.strerror}). {remedy}") from error


def vet_report(flag: str, path: Path, taken: Inputs) -> None:
    """A report replaces only a file of its own type that no case reads."""
    _vet_folder(path.parent, f"Give {flag} a place that you can write to.")
    if _is_among(path, taken) or path.suffix.lower() in (".xlsx", ".xlsm"):
        raise CannotRun(f"{path} is a workbook or another file of this run. Give {flag} another name.")
    if path.exists() and (not path.is_file() or (path.stat().st_size and path.suffix.lower() not in _ENDINGS[flag])):
        raise CannotRun(f"{path} exists and is no {_ENDINGS[flag][0]} file to replace. Give {flag} another name.")
    if None in taken and path.exists() and path.stat().st_size and not _is_ours(path):
        raise CannotRun(f"{path} exists, and a case may read it. Give {flag} another name.")


@contextmanager
def nothing_older_left(outputs: Iterable[Path], inputs: Inputs) -> Iterator[None]:
    try:
        yield
    except BaseException:
        set_aside(outputs, inputs)
        raise


def set_aside(outputs: Iterable[Path], inputs: Inputs) -> None:
    """Rename what earlier runs left under names that this one could not write, or it would be taken for this run's."""
    for path in outputs:
        older = path.with_name(f"{path.name}.old")
        with suppress(OSError):
            if _is_ours(path) and not _is_among(path, inputs):
                if older.exists() and not _is_ours(older):
                    older = path.with_name(f"{path.name}.{os.urandom(3).hex()}.old")
                path.replace(older)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_OUR_REPORT.match(file.read(4096))) or _is_unedited_copy(path)


def write_report(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except OSError as error:
        raise CannotRun(f"{path} could not be written ({error.strerror}).") from error
