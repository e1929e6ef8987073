"""The phrase table. It feeds the parser, the tests, the manual and the template's Help sheet."""

import re
from collections.abc import Callable
from datetime import timedelta

from msgspec.structs import replace

from xltest.language.grammar import Phrase
from xltest.language.meanings import Affected, Count, MayBeEmpty, Meaning, Named, NoDifference, Offenders
from xltest.language.operands import is_about, is_bare_text, is_duration, operands_of
from xltest.language.predicates import NONE, SOME, ZERO
from xltest.model import expected as x
from xltest.model.sides import FileName, SheetName, TableName

Built = Meaning | tuple[Meaning, ...]

NOT_BLANK = x.Matches(r"(?s)^.*\S.*$")
_NOT_NULL = x.IsNull(negated=True)
_FILE = r"\S.*\.\w{1,8}"


def _row(template: str, build: Callable[..., Built | None], meaning: str, examples: str, misses: str) -> Phrase[Built]:
    return Phrase(template, build, meaning, tuple(examples.split(" · ")), tuple(misses.split(" · ")))


def _topic(topic: str, *phrases: Phrase[Built]) -> tuple[Phrase[Built], ...]:
    return tuple(replace(phrase, topic=topic) for phrase in phrases)


def _value(predicate: x.Predicate) -> Built:
    return x.Takes(predicate) if is_about(predicate, is_duration) else x.Value(predicate)


def _column_rule(column: str, predicate: x.Predicate) -> Named | None:
    operands = operands_of(predicate)
    words = [operand.text for operand in operands if is_bare_text(operand)]
    if any(map(is_duration, operands)) or column.lower() in ("rc", "exitcode"):
        return None
    match predicate:
        case x.Contains() if words and (" " in words[0] or column.lower() in ("log", "error", "stdout", "stderr")):
            return None
        case x.Compare(sign=x.Sign.UNEQUAL) if words and len(words[0]) > 1:
            # `a <> b` would always hold if b is a column. Only another letter case shows that it is a value.
            return Named(column, predicate) if column.islower() and not words[0].islower() else None
    return Named(column, predicate)


def _offenders(offenders: tuple[str, ...] = ("such",), columns: tuple[str, ...] = ()) -> Offenders:
    fault, *things = offenders
    if things and things[-1].lower() in ("rows", "row", "records", "record", "entries", "values", "value", "data"):
        whole_rows = things.pop().lower() not in ("values", "value")
    else:
        whole_rows = not things
    if len(things) == 1 and not columns and ("_" in things[0] or not things[0].endswith("s")):
        columns = (things.pop(),)
    if things:
        return Offenders()
    if re.match(r"(?i)dup|repeated", fault) and (columns or whole_rows):
        return Offenders(x.Unique(columns))
    if fault.lower() in ("null", "nulls") and len(columns) < 2:
        return Offenders(x.EveryValue(columns[0] if columns else None, _NOT_NULL))
    return Offenders()


def _each(columns: tuple[str, ...], predicate: x.Predicate) -> Built:
    return tuple(Named(column, predicate) for column in columns)


def _filled(columns: tuple[str, ...]) -> Built | None:
    return None if columns[0].lower() in ("result", "target") else _each(columns, NOT_BLANK)


def _exists_in(column: str, reference: tuple[str, str]) -> Built:
    return x.ExistsIn(column, TableName(reference[0], ""), reference[1])


def _latest(column: str, age: timedelta) -> Built:
    return x.Latest(column, age)


def _within(time: x.Predicate) -> Built | None:
    equal = isinstance(time, x.Compare) and time.sign is x.Sign.EQUAL
    return x.Takes(x.Compare(x.Sign.AT_MOST, operands_of(time)[0])) if equal else None


def _fails(amount: x.Predicate | None = None, said: x.Operand | None = None) -> Built:
    if said:
        return x.Says(x.Contains(said), error=True)
    return (x.Fails(), x.ExitsWith(amount)) if amount else x.Fails()


def _sides(agreement: x.Agreement) -> Callable[[], Built]:
    return lambda: x.SidesMatch(agreement)


_VALUES = _topic(
    "One value",
    _row(
        "{predicate}", _value, "The one value meets the condition",
        '> 0 · at least 3 · between 1 and 5 · NULL · not null · Should be 107 · one of (A, B) · contains x'
        " · matches ^[A-Z]{3}$ · = ${loaded} + ${rejected}",
        "about 107 · at least 3 per day · between 5 and 1 · not correct · does not contain spaces · matches the design",
    ),
    _row(
        "({returns}|[the] (output|query result|returned value|single value) [:]) {comparison}",
        lambda comparison: x.Value(comparison) if not isinstance(comparison, x.Contains) else None,
        "The same, said of the query", "Query should return 0 · Returns NULL · Output is 12.50",
        "Query should not return 0 · Returns 0 or an error",
    ),
)  # fmt: skip

_ROWS = _topic(
    "How many rows",
    _row(
        "[{returns}] [a total of|total] {amount} [matching|data] {rows} [{found}] [{here}] [in total|only]",
        lambda amount: x.RowCount(amount), "That many rows, or that COUNT",
        "3 rows selected · at least 1 row · 0 records · Query should return exactly 3 records · between 1 and 5 rows",
        "3 rows per customer · about 3 rows · 3 rows are missing · 3 rows and all of them discounted",
    ),
    _row(
        "[{returns}] no [matching] ({rows}|data|output) [{found}] [{here}]|[{returns}] nothing [{found}]"
        "|[{result}] {not} (return|have|contain|fetch|show|give) ([any] ({rows}|data)|anything)"
        "|there {isnt} any {rows} [{here}]|{rows} ({not} exist|{isnt} (found|returned|present)) [{here}]",
        lambda: x.RowCount(NONE), "No rows, or a COUNT of 0",
        "No rows selected · No records should be returned · Query should not return any rows · No data found",
        "No rows are missing from the report · No rows except test data · No rows should be changed",
    ),
    _row(
        "[{result}] [{is}] empty|[{returns}] [an] empty (set|results? [set]|resultset|table|file|output) [{found}]",
        lambda: x.RowCount(NONE), "The same", "Empty · Set is empty · Empty result set",
        "Empty string · Almost empty",
    ),
    _row(
        "[{result}] ({isnt}|[{is}] non [-]) empty [results? [set]]|{returns} [some] ({rows}|data)"
        "|[some] ({rows}|data) {found} [{here}]",
        lambda: x.RowCount(SOME), "At least one row, or a COUNT above 0",
        "not empty · Table should not be empty · Returns rows · Records exist",
        "not empty on weekdays · Returns rows in order",
    ),
    _row(
        "[the] [total] ((row|record|rows|records) count|rowcount|(number|no.|no|count) of {rows}|rows|records)"
        " [returned|selected] [{here}] [:] {amount}",
        lambda amount: x.RowCount(amount), "That many rows, or that COUNT",
        "Row count = 3 · Number of records should be at least 1 · Rows: 3",
        "Row count = 3 per file · Row count is correct",
    ),
    _row(
        "([{returns}] [the|a] [total] count [of] [:]|{count_call}) {amount}",
        lambda amount, count_call=None: Count(amount), "The same, unless the query counts by group",
        "Count should be 0 · count > 0", "Count should be 0 or null · Count is high",
    ),
)  # fmt: skip

_OFFENDERS = _topic(
    "Offenders",
    _row(
        "([{returns}] (no|zero|0)|([{result}] {not} (return|have|contain|show)|there {isnt}) [any]) {offenders}"
        " [{found}|[{is}] allowed] [{here}|(in|on|for) [the] [columns?] {columns} [columns?|fields?]] [{found}]",
        _offenders, "A query finds no rows. In a table or a file, no row repeats or no value is NULL",
        "No duplicates · No nulls · No orphan records · No invalid emails · No duplicate Employee IDs"
        " · There should be no NULL values in the email column",
        "No duplicates were removed · No invalid emails except test accounts · No valid emails · No complaints",
    ),
    _row(
        "none [{found}]|{offenders} ({not} exist|{isnt} (found|present|returned)) [{here}]",
        _offenders, "The same", "None · Duplicates should not exist", "None of the totals differ · Duplicates exist",
    ),
)  # fmt: skip

_COLUMNS = _topic(
    "A column",
    _row(
        "{every} {column} {field} {predicate}", _column_rule, "Every value of the column meets the condition",
        "email is not null · price >= 0 · qty between 1 and 99 · status in (A, B) · code matches ^[A-Z]{3}$"
        " · All values in the country column should be 'FR'",
        "Some price >= 0 · price >= 0 for active items · end_date > start_date · email is not truncated"
        " · status in (A, B) or null",
    ),
    _row(
        "{every} {columns} [columns|fields] ({isnt} null|[{is}] mandatory)|{every} {columns} {field} "
        "({has} no|{not} (have|contain) [any]) (nulls?|null values)",
        lambda columns: _each(columns, _NOT_NULL), "None of the columns holds a NULL",
        "id, name are not null · email has no nulls", "id or name is not null",
    ),
    _row(
        "{every} {columns} {field} ({isnt} [null or] (blank|empty) [or null]|{is} (populated|filled [in]))"
        " [(in|for|against) (every|each|all) {rows}]",
        _filled, "No value is NULL, empty or only spaces", "name is not blank · email should be populated",
        "email should be populated from the source",
    ),
    _row(
        "{every} [combination of] {columns} [columns?|fields?|values|combination] ([{is}] (unique|distinct) [together]"
        "|{has} (no duplicates?|[only] (unique|distinct)) [values]|{not} (have|contain) [any] duplicates? [values]"
        "|{isnt} (duplicated|repeated)) [{here}]|unique (on|by|:) {columns}",
        lambda columns: x.Unique(columns), "No value, or combination of values, occurs twice",
        "id is unique · a, b are unique · id should not have duplicates",
        "id is not unique · id is unique per country · No id is unique",
    ),
    _row(
        "(all|every|each) [the] (rows?|records?) {is} (unique|distinct)|(rows|records) {is} (unique|distinct)",
        lambda: x.Unique(()), "No whole row occurs twice", "All rows are unique", "Most rows are unique",
    ),
    _row(
        "{every} {column} {field} ([{should}] exists? in|{is} [present|found] in|[{should}] references?) {reference}",
        _exists_in, "Every value but NULL is in that column of that table", "customer_id exists in customers.id",
        "customer_id does not exist in customers.id · customer_id exists in customers",
    ),
    _row(
        "[the] (latest|newest|most recent|max|maximum|last) {column} {field} ([{is}] (within|in) [the] [last|past]"
        "|([{is}] no|{isnt}) older than) {age} [of (now|today)]",
        _latest, "The newest value is no older than that", "latest loaded_at within 1 day",
        "latest loaded_at not within 1 day · latest loaded_at within 1 day of the order",
    ),
    _row(
        "[{column} {has}] [all] [the] values [{should} (be|run|range)|are|run|range] from {low:number} (to|through)"
        " {high:number} [[{is}] (populated|present)] [(against|for|in) (every|each) (row|record)]"
        " [(in|of|for) [the] [column] {column} [column|field]]|{column} [values] [{should}] runs? from {low:number}"
        " to {high:number}",
        lambda low, high, column="": x.ValuesFrom(column, low, high),
        "Each of those whole numbers occurs once, and nothing else does",
        "Values from 1001 to 1003 in the id column"
        " · Values from 1001 to 1003 populated against every row in the Prod_ID column",
        "Values from 1001 to 1003 in the id column, with gaps · No values from 1001 to 1003 in the id column",
    ),
    _row(
        "[{result}] ({has}|[{should}] includes?) [the] [following] (columns?|fields?) [:] {columns}"
        "|[the] columns? {columns} ([{should}] exists?|{is} present)",
        lambda columns: x.HasColumns(columns), "It has those columns, and perhaps more",
        "has columns id, name · Column email should exist", "has columns id, name only · has no column ssn",
    ),
)  # fmt: skip

_SAME_AS = "[[{result}|{data}] {agrees_with} [the]]"
_EXACT = _topic(
    "Exact rows",
    _row(
        f"{_SAME_AS} sheet : {{name}}", lambda name: x.ExactRows(SheetName(name)),
        "The rows are those of that sheet, in any order", "Sheet: Golden", "Not Sheet: Golden",
    ),
    _row(
        f"{_SAME_AS} file : {{name}}", lambda name: x.ExactRows(FileName(name)) if re.fullmatch(_FILE, name) else None,
        "The rows are those of that file, in any order", "File: golden/orders.csv", "File: is created",
    ),
)  # fmt: skip

_SIDES = _topic(
    "Two sides",
    _row(
        "[{sides} [{data}]|[all] [the] {data} [{across}]] {agree} [exactly] [{across}]|exact match|setsmatch"
        "|[{side} [table] [{data}]|[the] {data} [(in|of|from) {side} [table]]] {agrees_with}"
        " [[the] {data} (in|of|from)] {side} [table] [{data}] [exactly]"
        "|{sides} [{should}] (have|contain|return|give) [the] (same|identical) {data}",
        _sides(x.Agreement.ROWS), "Every row and every field is the same on both sides",
        "Match · Source and target should match · Target data should be the same as source · Source = Target",
        "Source and target should not match · Source and target mostly match · Match except for dates",
    ),
    _row(
        "[{sides}|both|the] {count} [{across}] {agree} [{across}]|[the] (same|equal|matching) {count} [{across}]"
        "|[{side} [table] [{count}]|[the] {count} [(in|of|from) {side} [table]]] {agrees_with}"
        " ({side} [table] {count}|[the] {count} (in|of|from) {side} [table])"
        "|({side} [table] {count}|[the] {count} [(in|of|from) {side} [table]]) {agrees_with} [(that|those) (in|of)] {side} [table]"
        "|{side} {count} and {side} {count} {agree}|{sides} [{should}] (have|return) [the] (same|equal) {count}",
        _sides(x.Agreement.COUNTS), "Both sides have as many rows, or the same figures for each group",
        "Counts match · Should match target count · Source count = Target count · Same number of rows",
        "Counts do not match · Counts match roughly · Source count > Target count",
    ),
    _row(
        "(all|every|each) [the] ((source|src) ({rows}|data)|({rows}|data) (in|from|of) [the] source [table])"
        " ({is} [present|found|available|loaded]|[{should}] (exists?|appears?)) (in|into|to) [the] target [table]"
        "|[the] target [table] {has} (all|every) [the] source ({rows}|data)|source {is} a subset of [the] target",
        _sides(x.Agreement.SOURCE_IN_TARGET), "Every source row is in the target, which may have more",
        "All source rows are in target · Every source record should exist in the target",
        "All target rows are in source · Not all source rows are in target",
    ),
    _row(
        "[{sides}|the] {structure} [{across}] {agree} [{across}]|[the] same {structure} [{across}]"
        "|[{side}|the] {structure} {agrees_with} {side} [{structure}]|{sides} [{should}] have [the] same {structure}",
        _sides(x.Agreement.COLUMNS), "The columns have the same names, types and lengths",
        "Columns match · Table structure should be the same", "Columns match the mapping document",
    ),
    _row(
        "[there {is}] (no|zero|0) (data loss|loss of data|(missing|lost) ({rows}|data)|({rows}|data) [{is}] (missing|lost))"
        " [{found}] [(in|from) [the] target [table]]|nothing [{is}] (missing|lost)",
        lambda: NoDifference(x.Agreement.SOURCE_IN_TARGET),
        "Every source row is in the target, or a MINUS or EXCEPT query finds no rows",
        "No data loss · No missing records", "No data loss in the archive · Some missing records",
    ),
    _row(
        "[there {is}] (no|zero|0) [data] (mismatch|mismatches|differences?|discrepancy|discrepancies"
        "|(mismatched|mismatching|different) ({rows}|data|values)) [{found}] [{across}]",
        lambda: NoDifference(x.Agreement.ROWS), "The same as Match", "No mismatches · No differences found",
        "No major differences",
    ),
    _row(
        "[{result}|{sides}] (may|can) be empty|empty (is|results? is) (allowed|ok|fine)|allow empty", MayBeEmpty,
        "Lets a column rule or a comparison pass with no data", "may be empty", "may not be empty",
    ),
)  # fmt: skip

_CHANGES = _topic(
    "Before and after a job",
    _row(
        "[{measure}] ([{is}|[{should}] (remains?|stays?)] unchanged|[{should}] (remains?|stays?) [the] same"
        "|{not} change|{isnt} changed|[{is}] [the] same as before)|no changes? [(in|to) {measure}]",
        lambda: x.Changes(None), "The result is the same after the job as before it",
        "Unchanged · Count should remain the same", "Unchanged except for load_ts · Not unchanged",
    ),
    _row(
        "[{measure}] [{should}|{is}] (increases?|increased|grows?|(goes|go) up|rises?) [by {amount} [{rows}]]",
        lambda amount=x.Compare(x.Sign.MORE, ZERO): x.Changes(amount), "The value, or the number of rows, goes up",
        "Increases · Increases by 25 · Count should increase by at least 1", "Increases by 25% · Never increases",
    ),
    _row(
        "[{measure}] [{should}|{is}] (decreases?|decreased|shrinks?|(goes|go) down|drops?) [by {amount} [{rows}]]",
        lambda amount=x.Compare(x.Sign.MORE, ZERO): x.Changes(amount, decrease=True), "It goes down",
        "Decreases · Decreases by 2", "Decreases slightly",
    ),
)  # fmt: skip

_JOBS = _topic(
    "A job, or a statement that writes",
    _row(
        "[{job}] ([{should}|has] (succeeds?|succeeded)|[{is}] successful|[status ({is}|:|=)] (success|succeeded)"
        "|[{should}|{is}|has] (runs?|ran|completes?|completed|finish|finishes|finished|executes?|executed|ends?)"
        " {cleanly} [{cleanly}]|[{is}] successfully (completed|executed|run|finished)|{not} fail)"
        "|successful (run|execution|completion)|completed|ok",
        x.Succeeds, "It ends without an error", "Succeeds · Success · Job should complete successfully",
        "Succeeds with warnings · Does not succeed · Job completes successfully and sends a mail",
    ),
    _row(
        "[{job}] ([{should}] fails?|failed|failure|[{is}] (rejected|refused)|{not} succeed"
        "|[{should}] (throws?|raises?|gives?|returns?) [an] error) [with an error|with {exit_code} {amount}]"
        "|[an] error [[{is}] (thrown|raised|expected|returned)|[{should}] occurs?]|constraint (violation|error)",
        _fails, "SQL is refused over a constraint or its data. A job also needs an exit code or some output",
        "Fails · Insert should be rejected · Fails with exit code 2", "Never fails · Fails sometimes",
    ),
    _row(
        "({exit_code} [:]|[{job}] [{should}] (exits?|ends?) with [exit|return] [code|status]) {amount}",
        lambda amount: x.ExitsWith(amount), "The job ends with that exit code", "Exit code 2 · Return code should be 0",
        "Exit code 2 on Sundays",
    ),
    _row(
        "[the] [job] (output|log|stdout|console) {says} [the (text|message|line)] [:] {said}",
        lambda said: x.Says(x.Contains(said)), "The job printed that text", 'Output contains Load complete',
        "Output contains no errors",
    ),
    _row(
        "[the] [job] (output|log|stdout|console) {not} (contain|include|show|mention) {unwanted}",
        lambda unwanted: x.Says(x.Contains(unwanted, negated=True)), "It did not print that text",
        'Output does not contain "ORA-"', "Output does not contain anything odd",
    ),
    _row(
        "([the] error [message|text] {says}|[{job}] [{should}] fails? with [an|the] (error|message) (containing|:)) [:] {said}",
        _fails, "It fails, and the error has that text", "Error contains UNIQUE", "Error contains no password",
    ),
    _row(
        "({amount}|no) {rows} [{is}] (affected|inserted|updated|deleted|changed) [successfully]",
        lambda amount=NONE: Affected(amount), "The statement changed that many rows", "1 row inserted · 3 rows affected",
        "3 rows updated twice",
    ),
)  # fmt: skip

_IT = "[[the] [target] (table|file|view|it)]"
_OTHERS = (
    *_topic(
        "A file or a table",
        _row(
            f"{_IT} ([{{should}}] exists?|[{{is}}] (present|available)|{{is}} (created|there))", x.Exists,
            "It is there", "Exists · File should exist", "Exists in the archive",
        ),
        _row(
            f"{_IT} ({{not}} exist|not exists?|{{isnt}} (present|there)|[{{is}}] absent|no longer exists)",
            lambda: x.Exists(negated=True), "It is not there", "Does not exist", "Does not exist yet in production",
        ),
    ),
    *_topic(
        "Time",
        _row(
            "([{job}] [{should}] (takes?|took|lasts?|(runs?|completes?|finish|finishes) (in|for))"
            "|[the] [job|total] (runtime|(run|execution|elapsed|load|response) time|duration|time [taken]) [:]) {time}",
            lambda time: x.Takes(time), "How long the job or the query took",
            "Takes less than 90 s · Run time should be 2 minutes 30 seconds", "Takes about 5 min · Takes 2:30",
        ),
        _row(
            "[[{job}] [{should}] (runs?|completes?|finish|finishes)|{is}] within {time}", _within,
            "It took no longer than that", "within 5 min · Job should finish within 1 hour", "within 5 min of midnight",
        ),
    ),
    *_topic(
        "A trace",
        _row(
            "[[the] (record|row|it)] [{should}] (reach|reaches|arrives? (at|in)) [the] [stage] {name} [stage]",
            lambda name: x.Reaches(name), "The record is in that stage", "Reaches Target", "Never reaches Target",
        ),
        _row(
            "[[the] (record|row|it)] [{is}|gets] (dropped|filtered [out]|rejected) (at|by|in) [the] [stage] {name} [stage]",
            lambda name: x.DroppedAt(name), "That stage is the first without the record", "Dropped at Router",
            "Not dropped at Router",
        ),
    ),
)  # fmt: skip

PHRASES = (*_VALUES, *_ROWS, *_OFFENDERS, *_COLUMNS, *_EXACT, *_SIDES, *_CHANGES, *_JOBS, *_OTHERS)
