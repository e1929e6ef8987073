"""Build a command line in which a value from the workbook is only ever data."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from msgspec import Struct

from xltest.model.problems import CannotCheck, did_you_mean

WINDOWS = os.name == "nt"

_NAME = re.compile(r"\$\{\s*([^{}]*?)\s*\}")
_INTERPRETER = re.compile(r"(?:ba|da|k|z|c|tc)?sh|py|python[\d.]*|perl|ruby|node|pwsh|powershell|cmd")
_CODE_FOLLOWS = re.compile(r"-[a-z]{0,3}[ce]|--?command|--eval|/[ck]", re.IGNORECASE)
_VALUE_FOLLOWS = re.compile(r"-[a-z]*o|-[XWI]")
# These join their arguments into one line, which a shell then reads. PowerShell with -File does not.
_JOINS_ARGUMENTS = {"ssh", "plink", "powershell", "pwsh", "cmd", "wsl"}


class Limit(Struct, frozen=True):
    """What a value may not hold in some place, and why."""

    forbidden: str
    reason: str


ANYWHERE = Limit(r"\x00", "no program can be given that")
ONE_LINE = Limit(r"[\x00-\x08\x0a-\x1f\x85\u2028\u2029]", "it must stay on one line of the parameter file")
BATCH = Limit(r'["%!^&|<>()\x00-\x1f]', "Windows would act on it in a .bat or .cmd file")
CODE = Limit(r"[^\w.:/+=-]", "the job puts it into a line of code. Pass it as an argument of its own")


class Parameters:
    """The values of `${name}`: from the row's `Run:` line, else from the variables."""

    def __init__(
        self,
        job: str,
        given: Iterable[tuple[str, str]],
        templates: Iterable[str],
        trusted: Mapping[str, str],
        value_of: Callable[[str], str | None],
    ) -> None:
        self._job, self._trusted, self._value_of = job, trusted, value_of
        used = {name.casefold(): name for template in templates for name in _NAME.findall(template)}
        self.given: dict[str, str] = {}
        for name, value in given:
            if name.casefold() not in used:
                hint = did_you_mean(name, used.values()) or "It takes none."
                raise CannotCheck(f"The job '{job}' has no parameter '{name}'. {hint}")
            if name.casefold() in self.given:
                raise CannotCheck(f"The parameter '{name}' is given twice. Keep one.")
            self.given[name.casefold()] = value

    def fill(self, template: str, limit: Limit = ANYWHERE) -> str:
        def value(match: re.Match[str]) -> str:
            name = match[1]
            text = self._value(name)
            if text != self._trusted.get(name.casefold()) and (bad := re.search(limit.forbidden, text)):
                raise CannotCheck(f"The parameter '{name}' of '{self._job}' may not hold {bad[0]!r}: {limit.reason}.")
            return text

        return _NAME.sub(value, template)

    def fill_program(self, template: str) -> str:
        """Fill in text that chooses what runs, which only the settings and `--var` may do."""
        if name := self._from_workbook(template):
            raise CannotCheck(
                f"'{name}' chooses the program that the job '{self._job}' runs, so a workbook may not set it. "
                "Set it under [variables] in xltest.toml, or with --var."
            )
        return self.fill(template)

    def fill_arguments(self, program: Sequence[str], templates: Sequence[str]) -> list[str]:
        arguments = list(program)
        joined = _stem(program[0]) in _JOINS_ARGUMENTS and "-file" not in map(str.lower, templates)
        usual = CODE if joined else limit_for(program)
        for template in templates:
            script = _script_comes_next(arguments)
            if script and _NAME.match(template):
                arguments.append(self.fill_program(template))
                continue
            argument = self.fill(template, CODE if script and _CODE_FOLLOWS.fullmatch(arguments[-1]) else usual)
            if script and ".." in PureWindowsPath(argument).parts:
                argument = self.fill_program(template)
            if "--" not in arguments:
                self._refuse_option(template, argument)
            arguments.append(argument)
        return arguments

    def _refuse_option(self, template: str, argument: str) -> None:
        marks = ("-", "@", "/") if WINDOWS else ("-", "@")
        if not argument.startswith(marks) or template.startswith(marks) or re.fullmatch(r"-\d+(\.\d+)?", argument):
            return
        start = re.match(rf"(?:{_NAME.pattern})*", template)
        if start and (name := self._from_workbook(start[0])):
            raise CannotCheck(
                f"The parameter '{name}' of '{self._job}' may not start with '{argument[0]}': the program would take "
                f'it for an option. If it is meant as data, write the argument as "--name=${{{name}}}".'
            )

    def _value(self, name: str) -> str:
        return self.given[name.casefold()] if name.casefold() in self.given else self._value_of(name) or ""

    def _from_workbook(self, template: str) -> str:
        names: list[str] = _NAME.findall(template)
        return next((name for name in names if self._value(name) != self._trusted.get(name.casefold())), "")


def _script_comes_next(arguments: Sequence[str]) -> bool:
    """Whether the line so far ends with an interpreter and its own options, as `env A=1 bash -o pipefail -c` does."""
    for before, argument in reversed(list(pairwise(["", *arguments]))):
        if _INTERPRETER.fullmatch(_stem(argument)):
            return True
        if not re.fullmatch(r"-[\w-]+|/[a-zA-Z]", argument) and not _VALUE_FOLLOWS.fullmatch(before):
            break
    return False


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


def _stem(program: str) -> str:
    return PureWindowsPath(program).name.lower().removesuffix(".exe")
