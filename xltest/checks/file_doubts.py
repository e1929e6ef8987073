"""Stop a Pass where a file can be read two ways, if the difference matters to what this row checks."""

from xltest.model import expected
from xltest.model.cases import Case
from xltest.model.observations import Fetched, TwoSides
from xltest.model.predicates import Compare, IsNull, Sign
from xltest.model.table import NULL_WORDS, Doubt, Kind, Table, null_word_in
from xltest.table.column import Values, fetch, find_column
from xltest.values.literals import text_sql
from xltest.workspace import Workspace


def note_doubts(case: Case, seen: Fetched | TwoSides, space: Workspace) -> None:
    sides = [seen.rows, *seen.others.values()] if isinstance(seen, Fetched) else [seen.source.rows, seen.target.rows]
    no_nulls = [line for line in case.expected if _forbids_null(line)]
    for rows in sides:
        for doubt, why in rows.doubts:
            if doubt is Doubt.NAMES:
                known = [*_named(case), *(name for other in sides if other is not rows for name in other.names)]
                matters = not any(find_column(rows.names, name) for name in known)
            else:
                matters = bool(no_nulls) or (doubt is Doubt.EMPTY_RECORD and not all(map(_skips_null, case.expected)))
            if matters:
                space.stop_pass(why)
    if isinstance(seen, Fetched) and seen.rows.from_file:
        for line in no_nulls:
            _note_null_words(seen.rows, getattr(line, "column", None), space)


def _forbids_null(line: expected.Expectation) -> bool:
    predicate = line.predicate if isinstance(line, expected.EveryValue | expected.Value) else None
    return isinstance(predicate, IsNull) and predicate.negated


def _skips_null(line: expected.Expectation) -> bool:
    """Whether one more record, of nothing but NULLs, leaves its verdict as it is."""
    if isinstance(line, expected.Unique):
        return bool(line.columns)
    if isinstance(line, expected.RowCount) and isinstance(line.predicate, Compare):
        return line.predicate.sign in (Sign.MORE, Sign.AT_LEAST)
    return isinstance(line, expected.HasColumns | expected.Exists | expected.ExistsIn | expected.Takes)


def _named(case: Case) -> list[str]:
    """The columns that the tester named, and so expects the file to have."""
    names = [*case.pairing.key, *(name for pair in case.pairing.map for name in pair)]
    for line in case.expected:
        if isinstance(line, expected.Unique | expected.HasColumns):
            names += line.columns if isinstance(line, expected.Unique) else line.names
        elif isinstance(line, expected.ColumnRule) and line.column:
            names.append(line.column)
    return names


def _note_null_words(rows: Table, column: str | None, space: Workspace) -> None:
    for index in find_column(rows.names, column) if column else range(len(rows.columns)):
        values = Values(rows, index, space)
        found = any(text in NULL_WORDS for text in values.first_texts)
        if not found and rows.on_disk and Kind.TEXT in values.kinds:
            words = ", ".join(map(text_sql, NULL_WORDS))
            found = bool(fetch(space, f"select 1 from {values.texts_sql()} where trim(x) in ({words}) limit 1"))
        if found:
            space.stop_pass(null_word_in(values.name), null_word_in("A column"))
