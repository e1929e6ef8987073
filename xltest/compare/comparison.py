"""Compare two sides row by row, and say what was found."""

from collections import Counter

from msgspec import Struct

from xltest.compare.by_key import Differences, RowMatcher
from xltest.compare.column_pair import SIDES, SOURCE, TARGET, Pair
from xltest.compare.evaluate import shown_value
from xltest.compare.match_columns import Paired, choose_key, make_pairs, pair_columns
from xltest.compare.offending_rows import diagnose, in_order, per_column, repeated_keys, side_by_side, variance
from xltest.compare.tolerance_limits import excused
from xltest.model.cases import Case, Tolerance
from xltest.model.quoted_data import data, with_data
from xltest.model.results import Counts, EvidenceTable, Judgement
from xltest.model.table import Table
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, fetch
from xltest.table.settle_format import Formats, with_formats
from xltest.values.numbers import show_count
from xltest.workspace import Workspace

_COLUMNS_IN_A_SENTENCE = 5


class Task(Struct, frozen=True):
    """Two results to compare, each whole or with its `rest`."""

    source: Table
    target: Table
    tolerance: Tolerance
    natural_keys: tuple[tuple[int, tuple[str, ...]], ...] = ()  # A side, and columns of it. In order of preference.
    aggregate: bool = False
    positional: bool = False
    extra_offends: bool = True
    words: tuple[str, str] = ("source", "target")


def compare(task: Task, case: Case, space: Workspace) -> Judgement:
    paired = pair_columns(task.source.names, task.target.names, case.pairing, positional=task.positional)
    if not paired.pairs:
        said = "; ".join(unpaired_words(paired, task.words)) or "Every column is ignored, so nothing was compared"
        return Judgement(Verdict.FAIL if any(paired.unpaired) else Verdict.ERROR, said)
    return with_formats(case.options, lambda formats: _Comparison(task, paired, case, formats, space).judge())


def unpaired_words(paired: Paired, words: tuple[str, str]) -> list[str]:
    return [
        f"{'Column' if len(names) == 1 else 'Columns'} only in the {word}: {', '.join(names)}"
        for word, names in zip(words, paired.unpaired, strict=True)
        if names
    ]


def pairs_of(
    task: Task, paired: Paired, case: Case, formats: Formats, space: Workspace
) -> tuple[list[Pair], list[int]]:
    """With the positions of those that make the key."""
    columns = [(Values(task.source, left, space), Values(task.target, right, space)) for left, right in paired.pairs]
    key = choose_key(columns, case.pairing.key, task.natural_keys)
    # Without a key, some of the numbers in grouped rows may name the group, as a year does.
    figures = task.aggregate and (bool(key) or task.source.count == task.target.count == 1)
    return make_pairs(columns, key, task.tolerance, formats, aggregate=figures), key


class _Comparison:
    def __init__(self, task: Task, paired: Paired, case: Case, formats: Formats, space: Workspace) -> None:
        self.task, self.paired, self.space = task, paired, space
        self.rows = task.source.rest, task.target.rest
        self.pairs, key = pairs_of(task, paired, case, formats, space)
        # One row of totals on each side needs no key to be paired.
        self.totals = task.aggregate and not key and task.source.count == task.target.count == 1
        self.key = [self.pairs[index] for index in key]
        self.shows_groups = task.aggregate and bool(key) and any(pair.allowances for pair in self.pairs)

    def judge(self) -> Judgement:
        found = self._differences()
        offenders = found.missing + found.different + found.extra * self.task.extra_offends
        allowance = None if self.totals else self.task.tolerance.rows
        faults = unpaired_words(self.paired, self.task.words)
        for side, (_, count) in found.repeated.items():
            names = ", ".join(pair.name for pair in self.key)
            faults.append(f"{show_count(count, 'key')} repeated in the {self.task.words[side]} ({names})")
        total = self.task.source.count
        failed = bool(faults) or not excused(offenders, allowance, total, total, self.space)
        causes = {number: diagnose(self.pairs[number], found.table) for number in found.by_column}
        by_position = ", ".join(f"{source} with {target}" for source, target in self.paired.by_position)
        said = self._counts(found, causes, offenders)
        if self.totals and len(self.pairs) <= _COLUMNS_IN_A_SENTENCE:
            said = data(self._totals(found), said)
        said += f" (allowed: {allowance.text})" if allowance and offenders else ""
        return Judgement(
            Verdict.FAIL if failed else Verdict.PASS,
            "\n".join([*faults, said, *[f"Paired by position: {by_position}"] * bool(by_position)]),
            self._tables(found, offenders, {number: with_data(cause) for number, cause in causes.items()}),
            Counts(total, self.task.target.count, found.missing, found.extra, found.different),
            self._first_missing(found),
        )

    def _differences(self) -> Differences:
        if not self.shows_groups and self._equal_in_python():
            return Differences()
        matcher = RowMatcher(self.pairs)
        if self.key or self.totals:
            return matcher.by_key(self.key, keep_equal=self.shows_groups)
        return matcher.without_key(extra_offends=self.task.extra_offends)

    def _equal_in_python(self) -> bool:
        """Two short results whose values are all the same need no DuckDB, which takes longer to start than they do."""
        if self.rows[SOURCE].count != self.rows[TARGET].count or not all(rows.in_memory for rows in self.rows):
            return False
        if any(pair.meets_mixed(side) for pair in self.pairs for side in SIDES):
            return False
        source, target = (
            Counter(
                tuple(pair.canonical(side, row[pair.values[side].index]) for pair in self.pairs)
                for row in self.rows[side].head
            )
            for side in SIDES
        )
        keys = {tuple(row[pair.number] for pair in self.key) for row in source}
        return source == target and (not self.key or len(keys) == self.rows[SOURCE].count)

    def _counts(self, found: Differences, causes: dict[int, str], offenders: int) -> str:
        count, word = self.task.source.count, self.task.words[SOURCE]
        total = f"{show_count(count)} before" if word == "before" else show_count(count, f"{word} row")
        within = f", {found.tolerated:,} within tolerance" if found.tolerated else ""
        if not offenders and found.extra:
            return f"{total} found among {self.task.target.count:,}{within}"
        if not offenders:
            return f"{show_count(count)} {'matches' if count == 1 else 'match'}{within}"
        worst_first = sorted(found.by_column.items(), key=lambda item: -item[1])
        columns = [
            f"{self.pairs[number].name}: {count:,}{f', {causes[number]}' if causes[number] else ''}"
            for number, count in worst_first[:_COLUMNS_IN_A_SENTENCE]
        ] + ["…"] * (len(worst_first) > _COLUMNS_IN_A_SENTENCE)
        parts = {
            "missing": found.missing,
            "extra": found.extra * self.task.extra_offends,
            f"different ({'; '.join(columns)})": found.different,
        }
        said = f"{', '.join(f'{n:,} {what}' for what, n in parts.items() if n)} of {total}"
        unkeyed = not (self.key or self.totals) and found.missing and found.extra and len(self.pairs) > 1 and count > 1
        return said + (". Add a 'Key:' line to see which columns differ" if unkeyed else "")

    def _totals(self, found: Differences) -> str:
        """Source 4, target 3."""
        parts = []
        for pair in self.pairs:
            cells = [self.rows[side].head[0][pair.values[side].index] for side in SIDES]
            said = ", ".join(f"{self.task.words[side]} {shown_value(pair.values[side])}" for side in SIDES)
            if pair.allowances and (apart := variance(pair, cells)) not in ("", "0"):
                said += f", variance {apart}"
            if len(self.pairs) > 1:
                said = f"{pair.name}{' differs' * (pair.number in found.by_column)}: {said}"
            parts.append(said if len(self.pairs) > 1 else said[0].upper() + said[1:])
        return "; ".join(parts)

    def _tables(self, found: Differences, offenders: int, causes: dict[int, str]) -> tuple[EvidenceTable, ...]:
        pairs, words = self.pairs, self.task.words
        once = self.key if self.key or self.totals else [pair for pair in pairs if not pair.allowances]
        tables = []
        if offenders:
            where = "differs or not in_target" + " or not in_source" * self.task.extra_offends
            tables.append(side_by_side("Rows that differ", where, offenders, pairs, once, found, words))
        if found.by_column and not self.totals:
            tables.append(per_column(pairs, found, causes))
        for side, (table, count) in found.repeated.items():
            tables.append(repeated_keys(self.key, side, table, count, words[side]))
        agreeing = self.task.source.count - found.missing - found.different
        if self.shows_groups and agreeing and not found.repeated:
            where = "in_source and in_target and not differs"
            tables.append(side_by_side("Rows that agree", where, agreeing, pairs, once, found, words))
        return tuple(tables)

    def _first_missing(self, found: Differences) -> tuple[tuple[str, str | None], ...]:
        if not (found.missing and self.key):
            return ()
        cells = [pair.text_sql(SOURCE) for pair in self.key]
        sql = f"select {', '.join(cells)} from {found.table} where not in_target order by {in_order(cells)} limit 1"
        return tuple(zip((pair.values[SOURCE].name for pair in self.key), fetch(self.space, sql)[0], strict=True))
