"""Refuse a query that would treat as text what is meant as numbers, dates or NULL."""

from xltest.model.problems import CannotCheck
from xltest.model.table import NULL_WORDS, null_word_in
from xltest.sources.local.types import Ask
from xltest.sql.uses import EQUATES, GROUPS, ORDERS, SEEKS_NULL, Uses
from xltest.values.literals import duckdb_text
from xltest.values.numbers import NUMBER
from xltest.workspace import Workspace

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_AFFIX = r"(?:[^\pL\d.,]|usd|eur|gbp|chf|cr|dr)*"
_DATE = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:\d\d?[-/.]\d\d?[-/.]|\d\d?\W?{_MONTH}\W?|{_MONTH} \d\d?,? )(?:\d\d){{1,2}}"
# A number, a date or a time however it is written: $1,234.50, (75.25), 75.25-, 12 EUR, 24-MAR-26 01.05.09 PM.
_FIGURE = rf"(?i){_AFFIX}(?:{NUMBER['.']}|{NUMBER[',']}){_AFFIX}|\s*(?:(?:{_DATE})(?:[- t].*)?|\d\d?:\d\d.*)"


def vet_text(query: Uses, table: str, name: str, value: str, ask: Ask, space: Workspace, *, from_file: bool) -> None:
    """For a column that stays text. `value` is its SQL."""
    uses = set(query.of(name))
    if not uses:
        return
    figure = f"regexp_full_match({value}, {duckdb_text(_FIGURE)})"
    figures, others, digits, lengths, iso, unsigned, null_words = ask(
        f"count(*) filter ({figure}), approx_count_distinct({value}) filter (not {figure}),"
        f" count(*) filter (regexp_full_match({value}, '[-+]?\\d+')), count(distinct length({value})),"
        f" bool_and(regexp_full_match({value}, '\\d{{4}}-\\d\\d-\\d\\d(?:[ T][\\d:.]+Z?)?')),"
        f" bool_and(regexp_full_match({value}, '\\d+')),"
        f" bool_or(trim({value}) in ({', '.join(map(duckdb_text, NULL_WORDS))}))"
    )
    # Codes of one length, such as 00420, sort alike as text and as numbers. So do the dates of a JSON file.
    sorts_alike = lengths == 1 and ((unsigned and not others) or (iso and not from_file))
    if figures and figures * 2 >= others and not sorts_alike:
        # Digits alone are equal as text when they are the same code, and values of one length are written one way.
        wrong = {ORDERS} if digits == figures else {ORDERS, EQUATES} if lengths == 1 else {ORDERS, EQUATES, GROUPS}
        for use in sorted(uses & wrong)[-1:]:
            raise CannotCheck(
                f"The query {use} {name} as text, so 9 would come after 10 and 1.50 would differ from 1.5. In "
                f"'{table}' it holds numbers or dates, but not all in one plain form. Settle the form with "
                "'Options: decimal=' or 'date format=', convert the column with cast(), or check it with 'File:'."
            )
    if null_words and from_file and SEEKS_NULL in uses:
        space.stop_pass(null_word_in(name) + f" Or write nullif({name}, 'NULL') in the query.")
