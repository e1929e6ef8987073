"""Whether a comparison's two sides are one thing under two spellings or addresses, which only the databases know."""

from contextlib import suppress

from xltest.checks.check import Need
from xltest.model import LOCAL
from xltest.model.cases import Case, Comparison
from xltest.model.problems import CannotCheck
from xltest.sources.reader import Reader
from xltest.sql import quote, table_names
from xltest.workspace import Workspace


def one_thing(comparison: Comparison, case: Case, reader: Reader, space: Workspace) -> bool:
    source, target, settings = comparison.source, comparison.target, reader.sources.settings
    if case.pairing.map:
        return False  # It may hold one column against another.
    if not (source.connection or target.connection) and source.files() and target.files():
        return [*map(settings.folders.find, source.files())] == [*map(settings.folders.find, target.files())]
    if not (source.connection and target.connection):
        return False
    dialect = settings.dialect(source.connection)
    if LOCAL in (source.connection, target.connection) or dialect != settings.dialect(target.connection):
        return False
    first, second = reader.session(source.connection), reader.session(target.connection)
    if first is not second and first.place(space) != second.place(space):
        return False
    texts = [each.sql or f"select * from {quote(each.table, dialect)}" for each in (source, target)]
    tables, others = (table_names(text, dialect) for text in texts)
    with suppress(CannotCheck):  # A name that is no table's.
        same = (first.identity(a, space) == second.identity(b, space) for a, b in zip(tables, others, strict=True))
        if tables and len(tables) == len(others) and all(same):
            from xltest.sql.analyse import ask_the_same

            counting = all(check.needs == Need.COUNTS for check in case.expected if check.needs_two_sides)
            return ask_the_same(texts[0], texts[1], dialect, counting=counting)
    return False
