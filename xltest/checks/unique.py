"""Lines such as `id is unique`."""

import re

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import Check, ForReview, RowInput, phrase, topic
from xltest.checks.column_rules import ColumnRule, RuleTest
from xltest.checks.every_value import Named
from xltest.checks.fill_operands import fill_columns
from xltest.checks.row_count import NO_ROWS, UNKNOWN_SHAPE
from xltest.grammar.conditions import NOT_NULL
from xltest.model.results import Judgement
from xltest.model.table import plain_name
from xltest.pushdown import Filter
from xltest.pushdown.column_rules import Repeated
from xltest.sources.source import Variables
from xltest.sql.dialects import Dialect
from xltest.table.column import Values, fetch, relation, store_sliced
from xltest.values.canonical import canonical

ON_THE_TABLE = "the same line, with Table: NAME in Input"


class Unique(ColumnRule, frozen=True):
    columns: tuple[str, ...]  # None at all is the whole row, as in `No duplicates`.

    def resolve(self, runs: RowInput) -> Check:
        if not runs.query:
            return Unique(tuple(map(runs.unqualified, self.columns))) if runs.has_rows else super().resolve(runs)
        if (shape := runs.shape) is None:
            return UNKNOWN_SHAPE
        if re.search(r"(?i)\b(?:limit 1|first 1 rows? only)\W*$|^select top 1 ", runs.query) and not shape.having:
            return ForReview("The query keeps one row, so this would hold whatever the data.", "it without the limit")
        if shape.having:
            return doubt_about_having(self.columns, runs.query, runs.dialect) or NO_ROWS.resolve(runs)
        if shape.grouped or shape.distinct or shape.numbered or shape.aggregate or shape.subtracts:
            why = "The query groups, uses DISTINCT or numbers its rows, so this would hold whatever the data."
            return ForReview(why, ON_THE_TABLE)
        return self

    def look_up(self, runs: RowInput) -> Check:
        return replace(self, columns=self.columns or runs.case.pairing.key)

    def fill(self, variables: Variables) -> Check:
        # Its columns may be those of the Key: line.
        return replace(self, columns=fill_columns(self.columns, variables))

    def describe(self) -> str:
        return f"no {' + '.join(self.columns) or 'row'} occurs twice"

    @property
    def ignores_empty_record(self) -> bool:
        return bool(self.columns)

    def filter_on(self, columns: list[Values]) -> Filter | None:
        return Repeated(columns)

    def judge_values(self, test: RuleTest) -> Judgement:
        test.could_offend -= 1  # The first row repeats none.
        formats = [(each, test.formats.as_text(each)) for each in test.columns]
        if test.rows.in_memory:
            values = [[canonical(*cell, fmt) for cell in each.head] for each, fmt in formats]
            if len(set(zip(*values, strict=True))) == test.rows.count:
                return test.verdict(0, "")
        keys = [f"k{each.index}" for each in test.columns]
        selected = ", ".join(f"{test.value_sql(each, fmt)} k{each.index}" for each, fmt in formats)
        # NULL is no value, so it repeats nothing. A row that is NULL throughout is still a row.
        keyed = f"select *, {selected} from {relation(test.rows)}"
        keyed = f"(from ({keyed}) where coalesce({', '.join(keys)}) is not null or {not self.columns})"
        listed = ", ".join(keys)

        def repeats(within: str) -> str:
            return f"select {listed}, count(*) n from {keyed} where {within} group by all having n > 1"

        table, count = store_sliced(test.space, repeats, listed, test.rows.count, len(keys))
        if not count:
            return test.verdict(0, "")
        [(involved,)] = fetch(test.space, f"select sum(n) from {table}")
        same = " and ".join(f"a.{key} is not distinct from b.{key}" for key in keys)
        rows = f"select a.* from {keyed} a semi join {table} b on {same}"
        evidence = test.table(f"({rows})", ["true"] * len(test.columns), involved, grouped=True)
        return replace(test.verdict(involved - count, "repeating another"), tables=(evidence,))


def doubt_about_having(columns: tuple[str, ...], query: str, dialect: Dialect) -> ForReview | None:
    """None if the query returns each value of these columns that occurs twice."""
    # `Employee IDs` is employee_id, or id.
    spellings = {plain_name(each) for name in columns for each in (name, re.split(r"[ .]", name)[-1])}
    spellings |= {each.removesuffix("s") for each in spellings}
    filters = sql.filters_of(query, dialect)
    for terms in filters.repeats_found() if filters else ():
        if not columns or (terms and all(spellings.intersection(map(plain_name, names)) for names in terms)):
            return None
    named = f"GROUP BY {', '.join(columns)} " if columns else ""
    why = f"The query may miss repeated values, because it does not say {named}HAVING COUNT(*) > 1."
    return ForReview(why, f"No rows, or {ON_THE_TABLE}")


PHRASES = topic(
    "A column",
    phrase(
        "{every} [combination of] {columns} [columns?|fields?|values|combination] ([{is}] (unique|distinct) [together]"
        "|{has} (no duplicates? [values]|[only] (unique|distinct) values)"
        "|{not} (have|contain) [any] duplicates? [values]"
        "|{isnt} (duplicated|repeated)) [{here}]|unique (on|by|:) {columns}",
        Unique, "No value, or combination of values, occurs twice",
        "id is unique · a, b are unique · id should not have duplicates",
        "id is not unique · id is unique per country · No id is unique",
    ),
    phrase(
        "{every} {column} {field} [{is}] (unique (and|&|,) [{is}] not null|not null (and|&|,) [{is}] unique)",
        lambda column: (Unique((column,)), Named(column, NOT_NULL)), "Both, as of a primary key",
        "id is unique and not null", "id is unique or not null · id is not unique and not null",
    ),
    phrase(
        "(all|every|each) [the] (rows?|records?) {is} (unique|distinct)|(rows|records) {is} (unique|distinct)",
        lambda: Unique(()), "No whole row occurs twice", "All rows are unique", "Most rows are unique",
    ),
)  # fmt: skip
