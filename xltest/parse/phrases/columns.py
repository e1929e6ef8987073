"""Phrases about offending rows, and rules on a column."""

import re

from xltest.grammar.conditions import NOT_BLANK
from xltest.grammar.operands import is_bare_text, is_duration, operands_of
from xltest.model import expected as x
from xltest.model.predicates import Compare, Contains, IsNull, Predicate, Sign
from xltest.parse.meanings import Named, Offenders
from xltest.parse.phrases.table import Built, row, topic
from xltest.sources.db_table import TableName

_NOT_NULL = IsNull(negated=True)


def _column_rule(column: str, predicate: Predicate) -> Named | None:
    operands = operands_of(predicate)
    words = [operand.text for operand in operands if is_bare_text(operand)]
    if any(map(is_duration, operands)) or column.lower() in ("rc", "exitcode"):
        return None
    match predicate:
        case Contains() if words and (" " in words[0] or column.lower() in ("log", "error", "stdout", "stderr")):
            return None
        case Compare(sign=Sign.UNEQUAL) if words:
            # `a <> b` would always hold if b is a column. Only another letter case shows that it is a value.
            return (
                Named(column, predicate)
                if (column.islower() or len(words[0]) == 1 < len(column)) and not words[0].islower()
                else None
            )
    return Named(column, predicate)


def _offenders(offenders: tuple[str, ...] = ("such",), columns: tuple[str, ...] = ()) -> Offenders:
    return Offenders(_on_data(offenders, columns), columns, offenders[0].lower())


def _on_data(offenders: tuple[str, ...], columns: tuple[str, ...]) -> x.Expectation | None:
    fault, *things = offenders
    if things and things[-1].lower() in ("rows", "row", "records", "record", "entries", "values", "value", "data"):
        whole_rows = things.pop().lower() not in ("values", "value")
    else:
        whole_rows = not things
    if len(things) == 1 and not columns and ("_" in things[0] or not things[0].endswith("s")):
        columns = (things.pop(),)
    if things:
        return None
    if re.match(r"(?i)dup|repeated", fault) and (columns or whole_rows):
        return x.Unique(columns)
    if fault.lower() in ("null", "nulls") and len(columns) < 2:
        return x.EveryValue(columns[0] if columns else None, _NOT_NULL)
    return None


def _each(columns: tuple[str, ...], predicate: Predicate) -> Built:
    return tuple(Named(column, predicate) for column in columns)


def _filled(columns: tuple[str, ...]) -> Built | None:
    return None if columns[0].lower() in ("result", "target") else _each(columns, NOT_BLANK)


def _exists_in(column: str, reference: tuple[str, str]) -> Built:
    return x.ExistsIn(column, TableName(reference[0], ""), reference[1])


OFFENDERS = topic(
    "Offenders",
    row(
        "([{returns}|{should} be] (no|zero|0)|without"
        "|([{result}] {not} (return|have|contain|show)|there {isnt}) [any]) {offenders}"
        " [{found}|[{is}] allowed] [{here}|(in|on|for) [the] [columns?] {columns} [columns?|fields?]] [{found}]",
        _offenders, "A query finds no rows. In a table or a file, no row repeats or no value is NULL",
        "No duplicates · No nulls · No orphan records · No invalid emails · No duplicate Employee IDs"
        " · There should be no NULL values in the email column",
        "No duplicates were removed · No invalid emails except test accounts · No valid emails · No complaints",
    ),
    row(
        "[[there] {is}] none [{found}]|{offenders} ({not} exist|{isnt} (found|present|returned)) [{here}]",
        _offenders, "The same", "None · Duplicates should not exist", "None of the totals differ · Duplicates exist",
    ),
)  # fmt: skip

COLUMNS = topic(
    "A column",
    row(
        "{every} {column} {field} {predicate}", _column_rule, "Every value of the column meets the condition",
        "email is not null · price >= 0 · qty between 1 and 99 · status in (A, B) · code matches ^[A-Z]{3}$"
        " · All values in the country column should be 'FR'",
        "Some price >= 0 · price >= 0 for active items · end_date > start_date · email is not truncated"
        " · status in (A, B) or null",
    ),
    row(
        "{every} {columns} [columns|fields] ({isnt} null|[{is}] mandatory)|{every} {columns} {field} "
        "({has} no|{not} (have|contain) [any]) (nulls?|null values)",
        lambda columns: _each(columns, _NOT_NULL), "None of the columns holds a NULL",
        "id, name are not null · email has no nulls", "id or name is not null",
    ),
    row(
        "{every} {columns} {field} ({isnt} [null or] (blank|empty) [or null]|{is} (populated|filled [in]))"
        " [(in|for|against) (every|each|all) {rows}]",
        _filled, "No value is NULL, empty or only spaces", "name is not blank · email should be populated",
        "email should be populated from the source",
    ),
    row(
        "{every} [combination of] {columns} [columns?|fields?|values|combination] ([{is}] (unique|distinct) [together]"
        "|{has} (no duplicates? [values]|[only] (unique|distinct) values)"
        "|{not} (have|contain) [any] duplicates? [values]"
        "|{isnt} (duplicated|repeated)) [{here}]|unique (on|by|:) {columns}",
        lambda columns: x.Unique(columns), "No value, or combination of values, occurs twice",
        "id is unique · a, b are unique · id should not have duplicates",
        "id is not unique · id is unique per country · No id is unique",
    ),
    row(
        "{every} {column} {field} [{is}] (unique (and|&|,) [{is}] not null|not null (and|&|,) [{is}] unique)",
        lambda column: (x.Unique((column,)), Named(column, _NOT_NULL)), "Both, as of a primary key",
        "id is unique and not null", "id is unique or not null · id is not unique and not null",
    ),
    row(
        "(all|every|each) [the] (rows?|records?) {is} (unique|distinct)|(rows|records) {is} (unique|distinct)",
        lambda: x.Unique(()), "No whole row occurs twice", "All rows are unique", "Most rows are unique",
    ),
    row(
        "{every} {column} {field} ([{should}] exists? in|{is} [present|found] in|[{should}] references?) {reference}",
        _exists_in, "Every value but NULL is in that column of that table", "customer_id exists in customers.id",
        "customer_id does not exist in customers.id · customer_id exists in customers",
    ),
    row(
        "[the] (latest|newest|most recent|max|maximum|last) {column} {field} ([{is}] (within|in) [the] [last|past]"
        "|([{is}] no|{isnt}) older than) {age} [of (now|today)]",
        lambda column, age: x.Latest(column, age), "The newest value is no older than that",
        "latest loaded_at within 1 day",
        "latest loaded_at not within 1 day · latest loaded_at within 1 day of the order",
    ),
    row(
        "[{column} [{has}]] [all] [the] values [{should} (be|run|range)|are|run|range] from {low:number} (to|through)"
        " {high:number} [[{is}] (populated|present)] [(against|for|in) (every|each) (row|record)]"
        " [(in|of|for) [the] [column] {column} [column|field]]|{column} [values] [{should}] runs? from {low:number}"
        " to {high:number}",
        lambda low, high, column="": x.ValuesFrom(column, low, high),
        "Each of those whole numbers occurs once, and nothing else does",
        "Values from 1001 to 1003 in the id column"
        " · Values from 1001 to 1003 populated against every row in the Prod_ID column",
        "Values from 1001 to 1003 in the id column, with gaps · No values from 1001 to 1003 in the id column",
    ),
    row(
        "[{result}] ({has}|[{should}] includes?) [the] [following] (columns?|fields?) [:] {columns}"
        "|[the] columns? {columns} ([{should}] exists?|{is} present)",
        lambda columns: x.HasColumns(columns), "It has those columns, and perhaps more",
        "has columns id, name · Column email should exist", "has columns id, name only · has no column ssn",
    ),
)  # fmt: skip
