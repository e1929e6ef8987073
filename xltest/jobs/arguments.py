"""Build a command line in which a value from the workbook is only ever data."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath

from xltest.jobs.guard import PLACE, Limit, command
from xltest.model.cases import JobCall
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.variables import fill_in, variable_key, variable_names

WINDOWS = os.name == "nt"

ANYWHERE = Limit(r"\x00", "no program can be given that")
ONE_LINE = Limit(r"[\x00-\x08\x0a-\x1f\x85\u2028\u2029]", "it must stay on one line of the parameter file")
BATCH = Limit(r'["%!^&|<>()\x00-\x1f]', "Windows would act on it in a .bat or .cmd file")


class Parameters:
    """The values of `${name}`: from the row's `Run:` line, else from the variables."""

    def __init__(
        self, call: JobCall, templates: Iterable[str], trusted: Mapping[str, str], value_of: Callable[[str], str | None]
    ) -> None:
        self._job, self._value_of = call.name, value_of
        self._trusted = {variable_key(name): value for name, value in trusted.items()}
        used = {variable_key(name): name for template in templates for name in variable_names(template)}
        self.given: dict[str, str] = {}
        for name, value in call.parameters:
            if variable_key(name) not in used:
                hint = did_you_mean(name, used.values()) or "It takes none."
                raise CannotCheck(f"The job '{call.name}' has no parameter '{name}'. {hint}")
            if variable_key(name) in self.given:
                raise CannotCheck(f"The parameter '{name}' is given twice. Keep one.")
            self.given[variable_key(name)] = value

    def fill(self, template: str, limit: Limit = ANYWHERE) -> str:
        return fill_in(template, partial(self._within, limit))

    def fill_arguments(self, program: Sequence[str], templates: Sequence[str]) -> list[str]:
        names: list[str] = []

        def place(name: str) -> str:
            if self._is_trusted(name):
                return self._value(name)
            names.append(name)
            return f"\0{len(names) - 1}\0"

        arguments = [self.fill(template, limit_for(program)) for template in templates]
        words = [*program, *(fill_in(template, place) for template in templates)]
        for word, limit in command(words) if names else ():
            for found in re.findall(PLACE, word):
                self._within(limit, names[int(found[1:-1])])
        return [*program, *arguments]

    def _within(self, limit: Limit, name: str) -> str:
        text = self._value(name)
        if not self._is_trusted(name) and (bad := re.search(limit.forbidden, text)):
            what = f"hold {bad[0]!r}" if bad[0] else "come from a workbook"
            raise CannotCheck(f"The parameter '{name}' of '{self._job}' may not {what}: {limit.reason}.")
        return text

    def _value(self, name: str) -> str:
        return self.given[variable_key(name)] if variable_key(name) in self.given else self._value_of(name) or ""

    def _is_trusted(self, name: str) -> bool:
        return self._value(name) == self._trusted.get(variable_key(name))


def find_program(name: str, folder: Path, job: str) -> list[str]:
    """The start of the command line. `python` is xltest's own, as no other is sure to be there."""
    if name == "python":
        return [sys.executable]
    beside = folder / name
    if beside.suffix.lower() == ".py" and beside.is_file():
        return [sys.executable, str(beside)]
    found = (shutil.which(name) if Path(name).name == name else None) or shutil.which(str(beside))
    if found:
        return [str(Path(found).absolute())]
    if beside.is_file():
        raise CannotCheck(f"The job '{job}' cannot start '{name}': the file is not marked as a program (chmod +x).")
    hint = "Give each argument its own quotes in xltest.toml" if " " in name else "Give its full path in xltest.toml"
    raise CannotCheck(f"The job '{job}' cannot start: there is no program '{name}'. {hint}.")


def limit_for(program: Sequence[str]) -> Limit:
    return BATCH if _is_batch(program[0]) else ANYWHERE


def command_line(arguments: Sequence[str]) -> str | Sequence[str]:
    """Windows hands a batch file to cmd.exe, whose quoting is not the one that `subprocess` applies."""
    if not _is_batch(arguments[0]):
        return arguments
    shell = PureWindowsPath(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return f'"{shell}" /d /v:off /s /c "{" ".join(map(_quoted_for_batch, arguments))}"'


def _quoted_for_batch(argument: str) -> str:
    if re.fullmatch(r"[\w.:/\\@+-]+", argument):
        return argument
    # A backslash before the closing quote would escape it for the program that the batch file starts.
    return '"' + re.sub(r"(\\+)$", r"\1\1", argument.replace('"', '""')) + '"'


def _is_batch(program: str) -> bool:
    # Windows ignores dots and spaces at the end of a file's name.
    return WINDOWS and program.lower().rstrip(". ").endswith((".bat", ".cmd"))
