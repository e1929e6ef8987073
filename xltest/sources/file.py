"""A file, or all the files that match a pattern. `files/` reads each kind."""

from collections.abc import Callable, Sequence
from posixpath import normpath

from xltest.grammar.operands import without_quotes
from xltest.model.table import Table
from xltest.settings import Settings
from xltest.sources.files import is_file_name, read_files
from xltest.sources.source import Names, Request, Source, Variables


class FileName(Source, frozen=True):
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
