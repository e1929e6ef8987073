"""Stop a Pass where a file can be read two ways, if the difference matters to what this row checks."""

from xltest.grammar.conditions import NOT_NULL
from xltest.model.cases import Case
from xltest.model.observations import Fetched, TwoSides
from xltest.model.table import NULL_WORDS, Doubt, Kind, Table, null_word_in
from xltest.table.column import Values, fetch, find_column
from xltest.values.literals import text_sql
from xltest.workspace import Workspace


def note_doubts(case: Case, seen: Fetched | TwoSides, space: Workspace) -> None:
    sides = [seen.rows, *seen.others.values()] if isinstance(seen, Fetched) else [seen.source.rows, seen.target.rows]
    no_nulls = [
        check for check in case.expected if getattr(check, "predicate", None) == NOT_NULL and not check.about_job
    ]
    for rows in sides:
        for doubt, why in rows.doubts:
            if doubt is Doubt.NAMES:
                known = [*_named(case), *(name for other in sides if other is not rows for name in other.names)]
                matters = not any(find_column(rows.names, name) for name in known)
            else:
                harmless = doubt is not Doubt.EMPTY_RECORD or all(check.ignores_empty_record for check in case.expected)
                matters = bool(no_nulls) or not harmless
            if matters:
                space.stop_pass(why)
    if isinstance(seen, Fetched) and seen.rows.from_file:
        for check in no_nulls:
            _note_null_words(seen.rows, next(iter(check.named_columns), None), space)


def _named(case: Case) -> list[str]:
    """The columns that the tester named, and so expects the file to have."""
    lists = [case.pairing.key, *case.pairing.map, *(check.named_columns for check in case.expected)]
    return [name for names in lists for name in names]


def _note_null_words(rows: Table, column: str | None, space: Workspace) -> None:
    for index in find_column(rows.names, column) if column else range(len(rows.columns)):
        values = Values(rows, index, space)
        found = any(text in NULL_WORDS for text in values.first_texts)
        if not found and rows.on_disk and Kind.TEXT in values.kinds:
            words = ", ".join(map(text_sql, NULL_WORDS))
            found = bool(fetch(space, f"select 1 from {values.texts_sql()} where trim(x) in ({words}) limit 1"))
        if found:
            space.stop_pass(null_word_in(values.name), null_word_in("A column"))
