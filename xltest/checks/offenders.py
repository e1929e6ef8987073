"""Lines such as `No duplicates`, and whether a query looks for the rows that they speak of."""

import re

from xltest import sql
from xltest.checks.check import Check, ForReview, RowInput, lacking, phrase, topic
from xltest.checks.every_value import EveryValue
from xltest.checks.row_count import NO_ROWS, RowCount
from xltest.checks.unique import ON_THE_TABLE, Unique, doubt_about_having
from xltest.grammar.conditions import NOT_NULL
from xltest.model.cases import Data
from xltest.model.table import plain_name
from xltest.sql.dialects import Dialect

_NOT_UNDERSTOOD = ForReview("xltest cannot tell which rows this query looks for.", "the query in simpler SQL")
_MAY_KEEP_NOTHING = re.compile(r"(?i)(?:limit|top|first|next|,) *\(?0|(?:where|and)[\s(]+(?:\d|false)|count *\( *[^*1]")


class Offenders(Check, frozen=True):
    """`No duplicates`, `No invalid emails`."""

    words: tuple[str, ...] = ("such",)  # What is wrong with them, then what they are.
    where: tuple[str, ...] = ()  # The email of `No nulls in email`, which a query has to mention.

    def resolve(self, runs: RowInput) -> Check:
        if isinstance(runs.subject, Data):
            return self._on_data() or lacking("a query that finds the offending rows")
        if runs.writes or (re.search(r"(?i)\berrors?\b", self.line) and "err" not in runs.query.lower()):
            return ForReview("It may be about rows or about how the row ran.", "No rows, or Succeeds")
        none = NO_ROWS.resolve(runs)
        return (isinstance(none, RowCount) and self._doubt(runs.query, runs.dialect)) or none

    def _on_data(self) -> Check | None:
        """What it means for a table or a file, if anything."""
        (fault, *things), columns = self.words, self.where
        if things and things[-1].lower() in ("rows", "row", "records", "record", "entries", "values", "value", "data"):
            whole_rows = things.pop().lower() not in ("values", "value")
        else:
            whole_rows = not things
        if len(things) == 1 and not columns and ("_" in things[0] or not things[0].endswith("s")):
            columns = (things.pop(),)
        if things:
            return None
        if re.match(r"(?i)dup|repeated", fault) and (columns or whole_rows):
            return Unique(columns)
        if fault.lower() in ("null", "nulls") and len(columns) < 2:
            return EveryValue(columns[0] if columns else None, NOT_NULL)
        return None

    def _doubt(self, query: str, dialect: Dialect) -> ForReview | None:
        """None if a result of no rows shows that there are no such offenders."""
        if any(plain_name(name) not in plain_name(query) for name in self.where):
            return ForReview("It names something that the query does not.", "No rows")
        if (filters := sql.filters_of(query, dialect)) is None:
            return _NOT_UNDERSTOOD
        if not filters.text:
            why = "The query filters nothing, so its rows may be the offenders or the data to check."
            return ForReview(why, f"No rows, or {ON_THE_TABLE}" if self._on_data() else "No rows")
        tables = {plain_name(name.rpartition(".")[2]) for name in sql.table_names(query, dialect)}
        columns = tuple(name for name in self.where if plain_name(name.rpartition(".")[2]) not in tables)
        if re.match(r"dup|repeated", self.words[0].lower()):
            if columns and re.search(r"(?i)\bhaving\b", query):
                return doubt_about_having(columns, query, dialect)
            if (shape := sql.shape(query, dialect)) and shape.having:
                return doubt_about_having((), query, dialect)
            if not filters.may_find_repeats() and not re.search(r"(?i)\bfrom +\w+( as)? \w+ *,", query):
                return ForReview("The query does not look for repeated values.", f"No rows, or {ON_THE_TABLE}")
        elif self.words[0].lower().startswith("null"):
            named = all(plain_name(name.rpartition(".")[2]) in plain_name(filters.text) for name in columns)
            if not (named and filters.may_find_nulls()):
                return ForReview("The query does not look for those NULLs.", f"No rows, or {ON_THE_TABLE}")
        return None


def doubt_about_nothing(line: str, query: str, dialect: Dialect) -> ForReview | None:
    """None if no rows, or a count of 0, says something about the data."""
    if not _MAY_KEEP_NOTHING.search(query):
        return None
    if (filters := sql.filters_of(query, dialect)) is None:
        return _NOT_UNDERSTOOD
    if filters.keep_nothing():
        return ForReview("The query keeps no rows whatever the data.", "the query without its LIMIT 0 or 1 = 0")
    # As in `0 rows (no nulls)`.
    of_nulls = re.search(r"(?i)\bnulls?\b", line) and re.match(r"(?i)select\s+count\s*\(\s*[^*1\s]", query)
    if filters.keep_only_uncounted() or (of_nulls and not filters.text):
        return ForReview("The query counts a column, and COUNT skips NULLs.", "COUNT(*) with WHERE COLUMN IS NULL")
    return None


PHRASES = topic(
    "Offenders",
    phrase(
        "([{returns}|{should} be] (no|zero|0)|without"
        "|([{result}] {not} (return|have|contain|show)|there {isnt}) [any]) {words:offenders}"
        " [{found}|[{is}] allowed] [{here}|(in|on|for) [the] [columns?] {where:columns} [columns?|fields?]]"
        " [{found}]",
        Offenders, "A query finds no rows. In a table or a file, no row repeats or no value is NULL",
        "No duplicates · No nulls · No orphan records · No invalid emails · No duplicate Employee IDs"
        " · There should be no NULL values in the email column",
        "No duplicates were removed · No invalid emails except test accounts · No valid emails · No complaints",
    ),
    phrase(
        "[[there] {is}] none [{found}]|{words:offenders} ({not} exist|{isnt} (found|present|returned)) [{here}]",
        Offenders, "The same", "None · Duplicates should not exist", "None of the totals differ · Duplicates exist",
    ),
)  # fmt: skip
