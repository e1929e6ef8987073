"""A result's columns: that it has some, or that they match another's in name, type and length."""

from collections.abc import Sequence

from xltest.checks.check import Check, Need, for_review, phrase, topic
from xltest.checks.column_types import Type, alike
from xltest.databases import database_named
from xltest.model.cases import Case, Pairing
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.observations import Fetched, FetchedSide
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.table import Column, Row
from xltest.model.verdicts import Verdict
from xltest.table.column import find_column
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

_COLUMNS_IN_A_SENTENCE = 5


class HasColumns(Check, frozen=True):
    columns: tuple[str, ...]

    needs = Need.NOTHING
    ignores_empty_record = True
    wording = "it has the columns {columns}"

    def judge_rows(self, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        absent = ", ".join(name for name in self.columns if not find_column(seen.rows.names, name))
        return self.decided(not absent, f"No column {absent}" if absent else f"Has {', '.join(self.columns)}")


def judge_columns(source: FetchedSide, target: FetchedSide, pairing: Pairing) -> Judgement:
    from xltest.compare.comparison import unpaired_words
    from xltest.compare.match_columns import pair_columns

    left, right = (side.declared or side.rows.columns for side in (source, target))
    paired = pair_columns([each.name for each in left], [each.name for each in right], pairing, positional=False)
    typeless = any(side.rows.from_file and not side.rows.columns[0].declared for side in (source, target))
    unseen = [left[one].name for one, other in paired.pairs if _unseen(source, one) or _unseen(target, other)]
    typed = [(left[one], right[other]) for one, other in paired.pairs if not (typeless or left[one].name in unseen)]
    unlike = [(one, other) for one, other in typed if not alike(Type(one, source.dialect), Type(other, target.dialect))]
    if unlike or any(paired.unpaired):
        only_source, only_target = paired.unpaired
        return _failure(
            unpaired_words(paired, ("source", "target")),
            [(one.name, _words(one), _words(other)) for one, other in unlike],
            [(each.name, _words(each), "") for each in left if each.name in only_source]
            + [(each.name, "", _words(each)) for each in right if each.name in only_target],
        )
    if not paired.pairs:
        return for_review("Every column is ignored, so nothing was compared.")
    if unseen and not typeless:
        return for_review(
            f"The names match, but the result does not show the whole type of {', '.join(unseen)}. Compare the tables."
        )
    said = f"{show_count(len(paired.pairs), 'column')} {'matches' if len(paired.pairs) == 1 else 'match'}"
    if typeless:
        said += " by name (a file has no types)"
    return Judgement(Verdict.PASS, said)


def _unseen(side: FetchedSide, index: int) -> bool:
    """For a query, SQLite reports no types, so that only its values tell, and others leave out an enum's members."""
    if side.declared:
        return False
    types = database_named(side.dialect).types
    if not types.enforced:
        return all(row[index] is None for row in side.rows.head)
    return side.rows.columns[index].declared in types.vague


def _failure(faults: list[str], unlike: Sequence[Row], unpaired: Sequence[Row]) -> Judgement:
    named = unlike[:_COLUMNS_IN_A_SENTENCE]
    faults += [f"{name} is {one} in the source and {other} in the target" for name, one, other in named]
    said = "\n".join(faults + ["…"] * (named != unlike))
    rows = (*unpaired, *unlike)
    shown = rows[:EVIDENCE_ROWS]
    marked = frozenset((number, position) for number in range(len(shown)) for position in (1, 2))
    header = ("Column", "Source", "Target")
    table = EvidenceTable("Columns that differ", header, shown, len(rows), ((),) * 3, marked, every_row=rows.__iter__)
    return Judgement(Verdict.FAIL, said, (table,))


def _words(column: Column) -> str:
    members = "" if "'" in column.declared or not column.choices else f" ({', '.join(column.choices)})"
    return (column.declared or column.kind.name.lower()) + members


PHRASES = topic(
    "A column",
    phrase(
        "[{result}] ({has}|[{should}] includes?) [the] [following] (columns?|fields?) [:] {columns}"
        "|[the] columns? {columns} ([{should}] exists?|{is} present)",
        HasColumns, "It has those columns, and perhaps more",
        "has columns id, name · Column email should exist", "has columns id, name only · has no column ssn",
    ),
)  # fmt: skip
