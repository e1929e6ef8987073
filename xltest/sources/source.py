"""What every kind of source can do."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from msgspec import Struct

from xltest.model.faults import Fault
from xltest.model.observations import Executed
from xltest.model.options import Options
from xltest.model.sheets import Suite
from xltest.model.table import Table
from xltest.settings import Settings
from xltest.workspace import Workspace

if TYPE_CHECKING:
    from xltest.sources.query import Query
    from xltest.sources.reader import Reader

EarlierResults = Sequence[tuple[str, str]]


class Variables(Protocol):
    settings: Settings

    def value(self, name: str) -> str | None: ...
    def fill(self, text: str) -> str: ...


class Names(Protocol):
    """What a source's text can name in the workbook."""

    suite: Suite

    def filled_if_known(self, text: str) -> str: ...
    def names_a_query(self, text: str) -> bool: ...
    def one_query(self, text: str, connection: str) -> "Query": ...


class Request(Struct, frozen=True):
    """What one read has to work with."""

    reader: "Reader"
    space: Workspace
    whole: bool = False  # If not, the first rows and the count will do.
    options: Options = Options()
    results: EarlierResults = ()  # Each name in a `local` query, with the ID of the case that it stands for.


class Source(Struct, frozen=True):
    """A subclass's fields hold what the tester typed. It needs `parse`, `describe` and `read`."""

    labels: ClassVar[tuple[str, ...]] = ()  # In lower case: "sheet" for `Source: Sheet: Golden`.
    connection = sql = table = ""  # A source that has one of these makes it a field.

    @classmethod
    def recognises(cls, text: str, names: Names) -> bool:
        """Whether a text with no label is of this kind."""
        return False

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> "Source":
        """Call `connection` only if one is needed, since the row may have none."""
        raise NotImplementedError

    def fill(self, variables: Variables) -> Self:
        """With its `${variables}` filled in."""
        return self

    def describe(self) -> str:
        raise NotImplementedError

    def read(self, request: Request) -> Table:
        raise NotImplementedError

    def run(self, request: Request) -> Table | Executed:
        """As `read`, where a statement that returns no rows is welcome too."""
        return self.read(request)

    def verify(self, request: Request) -> None:
        """For `check --connect`: raise CannotCheck if a read would fail, but read nothing."""

    def same_as(self, other: "Source", settings: Settings) -> bool:
        return self == other

    def writes(self, settings: Settings) -> bool:
        return False

    def files(self) -> Sequence[str]:
        """The names or patterns of the files that it may read."""
        return ()

    def sheets(self) -> Sequence[str]:
        return ()


def require_two_things(source: Source, target: Source, settings: Settings) -> None:
    """Anything matches itself, so that would prove nothing."""
    if source.same_as(target, settings):
        hint = "Name each side's connection, as in Source (crm): and Target (dwh):, or check the names."
        raise Fault("Both sides are the same thing, so they would always match.", hint)
