"""Write a run's files whole or not at all, and never over something of the tester's."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from xltest.history.copies import is_unedited_copy
from xltest.model.problems import CannotRun
from xltest.workspace.new_files import create_file, draft, replace_file

_ENDINGS = {"--json": (".json",), "--junit": (".xml",), "--html": (".html", ".htm")}
# How the JSON reports, the JUnit file and the page start.
_OUR_REPORT = re.compile(
    rb'\{\s+"name": .*\s+"version": .*\s+"sha256": |\{\s+"xltest": '
    rb'|<\?xml .*\s<testsuites name=.*<property name="Cases" '
    rb"|(?s:<!doctype html>.{0,200}default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-)"
)


class Destination:
    """Where the copy goes. Making one finds out, before anything runs, whether it can go there."""

    def __init__(self, workbook: Path, output: Path | None, inputs: Collection[Path | None], started: datetime) -> None:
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
        vet_folder(self._folder, "Give -o a place that you can write to.")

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
        if is_among(output, self._inputs):
            return "is an input of this run, and is never replaced"
        if not is_unedited_copy(output):
            return "is not an unedited copy from xltest, so replacing it could lose someone's work"
        try:
            output.open("r+b").close()
        except OSError:
            return "is read-only or open in another program"
        return ""


def is_among(path: Path, others: Collection[Path | None]) -> bool:
    return any(
        path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()
        for other in filter(None, others)
    )


def vet_folder(folder: Path, remedy: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft(folder, [b"x"]):
            pass
    except OSError as error:
        raise CannotRun(f"{folder} cannot be written to ({error.strerror}). {remedy}") from error


def vet_report(flag: str, path: Path, taken: Collection[Path | None]) -> None:
    """A report replaces only a file of its own type that no case reads. A None in `taken` could be any file."""
    vet_folder(path.parent, f"Give {flag} a place that you can write to.")
    if is_among(path, taken) or path.suffix.lower() in (".xlsx", ".xlsm"):
        raise CannotRun(f"{path} is a workbook or another file of this run. Give {flag} another name.")
    if path.exists() and (not path.is_file() or (path.stat().st_size and path.suffix.lower() not in _ENDINGS[flag])):
        raise CannotRun(f"{path} exists and is no {_ENDINGS[flag][0]} file to replace. Give {flag} another name.")
    if None in taken and path.exists() and path.stat().st_size and not _is_ours(path):
        raise CannotRun(f"{path} exists, and a case may read it. Give {flag} another name.")


@contextmanager
def nothing_older_left(outputs: Iterable[Path], inputs: Collection[Path | None]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        set_aside(outputs, inputs)
        raise


def set_aside(outputs: Iterable[Path], inputs: Collection[Path | None]) -> None:
    """Rename what earlier runs left under names that this one could not write, or it would be taken for this run's."""
    for path in outputs:
        older = path.with_name(f"{path.name}.old")
        with suppress(OSError):
            if _is_ours(path) and not is_among(path, inputs):
                if older.exists() and not _is_ours(older):
                    older = path.with_name(f"{path.name}.{os.urandom(3).hex()}.old")
                path.replace(older)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_OUR_REPORT.match(file.read(4096))) or is_unedited_copy(path)


def write_report(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except OSError as error:
        raise CannotRun(f"{path} could not be written ({error.strerror}).") from error
