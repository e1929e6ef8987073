"""A short way for the commonest row: one query on one line, against one value or one number of rows.

It gives the same `Case` as the long way, in half the time, and leaves that way anything out of the ordinary.
"""

from xltest import sql
from xltest.checks.expected_lines import read_expected
from xltest.checks.row_count import RowCount
from xltest.checks.row_input import RowInput
from xltest.checks.value import Value
from xltest.model.cases import Case, Statements
from xltest.model.predicates import Compare
from xltest.model.problems import CannotCheck
from xltest.model.sheets import CaseRow, Field, Stored
from xltest.parse.expected_cell import resolve
from xltest.parse.labels import is_only_prose
from xltest.parse.source_names import Places

_ORDINARY = frozenset(
    {Field.ID, Field.PURPOSE, Field.PROCEDURE, Field.INPUT, Field.EXPECTED, Field.PRIORITY, Field.REQUIREMENT}
    | {Field.DEFECT, Field.ACTUAL, Field.VERDICT, Field.EXECUTED_AT, Field.DURATION}
)
_SIGNS = frozenset("${")  # Of a variable.
_UNREADABLE = frozenset({Stored.UNSAVED, Stored.STALE, Stored.ERROR})


def plain_case(row: CaseRow, places: Places) -> Case | None:
    entries = row.entries
    given, expected, procedure = entries.get(Field.INPUT), entries.get(Field.EXPECTED), entries.get(Field.PROCEDURE)
    if not given or not expected or not _ORDINARY.issuperset(entries) or row.unused or row.places:
        return None
    if given.stored in _UNREADABLE or expected.stored in _UNREADABLE:
        return None
    if procedure and (procedure.stored is not Stored.TEXT or not is_only_prose(procedure.text)):
        return None
    text = given.text.removeprefix("SQL: ")
    if text[:7].lower() != "select " or "\n" in text or ":" in text or not _SIGNS.isdisjoint(text + expected.text):
        return None
    if "union" in text.lower():  # With a match phrase it is a comparison.
        return None
    try:
        connection = places.connection("")
        dialect = places.dialect(connection)
        others = (name.lower() for name in places.settings.connections if name != connection)
        if procedure and any(name in procedure.text.lower() for name in others):  # It may say to run there.
            return None
        if text == given.text and (not sql.is_sql(text, dialect) or sql.reads_both_ways(text)):
            return None
        queries, lines = places.queries(text.strip(), connection), read_expected(expected.text)
        if len(queries) != 1 or len(lines) != 1 or sql.writes(queries[0].sql, dialect):
            return None
        subject = Statements(queries)
        found = resolve(lines[0], RowInput(Case(row, "", subject), places, str, queries[0].sql, dialect))
    except CannotCheck:
        return None
    first = found[0]
    if isinstance(first, (Value, RowCount)) and isinstance(first.predicate, Compare):
        return Case(row, row.fingerprint(), subject, found)
    return None
