"""The kinds of file. Nothing in one is typed by guesswork, rounded or passed over in silence."""

import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from posixpath import normpath

from xltest.grammar.operands import without_quotes
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.settings import Settings
from xltest.sources.source import Names, Request, Source, Variables
from xltest.workspace import Workspace

ReadFile = Callable[[Path, Options, Workspace], Table]
_READERS: dict[str, ReadFile] = {}


def register(read: ReadFile, *endings: str) -> None:
    """Have `read` read the files whose names have one of these endings, such as ".csv"."""
    _READERS.update(dict.fromkeys(map(str.lower, endings), read))


def _module(name: str) -> ReadFile:
    """Its `read`, which is imported only when a row needs it."""
    return lambda *given: import_module(f"{__name__}.{name}").read(*given)


register(_module("delimited"), ".csv", ".tsv", ".psv", ".txt", ".dat")
register(_module("json_files"), ".json", ".jsonl", ".ndjson")
register(_module("parquet"), ".parquet", ".parq", ".pq")
register(_module("xlsx"), ".xlsx", ".xlsm")
register(_module("xml_files"), ".xml")

_REMEDIES = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "Save it as .xlsx or .csv."),
    **dict.fromkeys([".zip", ".gz", ".bz2", ".7z", ".zst"], "Unpack it first."),
}
_ALSO_TABLES = {".zip", ".ods", ".numbers"}  # As in geo.zip.


def has_file_ending(text: str) -> bool:
    name, dot, ending = text.lower().rpartition(".")
    return bool(name) and dot + ending in (_READERS.keys() | _REMEDIES) - _ALSO_TABLES


def is_file_name(text: str) -> bool:
    """Rather than a table's name or a description."""
    described = re.search(r"\s[-–—]\s|:\s|\n|\[", text)
    return not described and (has_file_ending(text) or bool(re.fullmatch(r"\S*[/\\*]\S*\.\S+", text[:300])))


class FileName(Source, frozen=True):
    """A file, or all the files that match a pattern."""

    labels = ("file",)

    pattern: str

    @classmethod
    def recognises(cls, text: str, names: Names) -> bool:
        return is_file_name(without_quotes(names.filled_if_known(text)))

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "FileName":
        return cls(without_quotes(text))

    def fill(self, variables: Variables) -> "FileName":
        return FileName(variables.fill(self.pattern))

    def describe(self) -> str:
        return f"the file {self.pattern}"

    def read(self, request: Request) -> Table:
        paths = request.reader.sources.settings.folders.find(self.pattern, request.space.stop_pass)
        return read_files(paths, request.options, request.space)

    def verify(self, request: Request) -> None:
        request.reader.sources.settings.folders.find(self.pattern)

    def same_as(self, other: Source, settings: Settings) -> bool:
        paths = [normpath(each.pattern.replace("\\", "/")) for each in (self, other) if isinstance(each, FileName)]
        return paths[:1] == paths[1:]

    def files(self) -> Sequence[str]:
        return (self.pattern,)


def read_files(paths: Sequence[Path], options: Options, space: Workspace) -> Table:
    """Every row of these files, as they are now: a job that rewrites one later does not change the result."""
    from xltest.sources.files.columns import stack

    before = [_stamp(path) for path in paths]
    rows = stack([(path.name, _read(path, options, space)) for path in paths], space)
    for path, stamp in zip(paths, before, strict=True):
        if _stamp(path) != stamp:
            space.stop_pass(f"{path.name} changed while it was read. Run this row again once it is complete.")
    return rows


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(path: Path, options: Options, space: Workspace) -> Table:
    suffix = path.suffix.lower()
    if suffix in _REMEDIES:
        raise CannotCheck(f"{path.name} cannot be read, as it is a {suffix} file. {_REMEDIES[suffix]}")
    try:
        return _READERS.get(suffix, _READERS[".csv"])(path, options, space)
    except PermissionError:
        raise CannotCheck(f"{path.name} cannot be opened. Close it in other programs, or ask for access.") from None
    except OSError as error:
        raise CannotCheck(f"{path.name} cannot be read: {error.strerror or error}.") from None
