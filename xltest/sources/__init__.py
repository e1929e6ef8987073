"""Where rows come from. Each kind is a subclass of `Source`, listed here."""

from xltest.sources.db_table import TableName
from xltest.sources.files import FileName
from xltest.sources.query import Query
from xltest.sources.sheet import SheetName
from xltest.sources.source import Source
from xltest.sources.typed_table import TypedTable

# The first that recognises a text gets it.
KINDS: list[type[Source]] = [Query, TypedTable, FileName, TableName, SheetName]


def register(kind: type[Source]) -> type[Source]:
    """Add a kind of source from outside the package. It is asked before the built-in ones."""
    KINDS.insert(0, kind)
    return kind
