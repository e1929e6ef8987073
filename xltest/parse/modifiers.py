"""Read the lines and cells that say how a row runs: job, fixtures, pairing, options, limits and Tolerance."""

import re
import unicodedata
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from xltest.grammar.names import bare_name, column_names, split_outside_quotes
from xltest.grammar.operands import without_quotes
from xltest.model.cases import Allowance, Case, JobCall, Load, Tolerance, Unit
from xltest.model.faults import Fault, is_blank
from xltest.model.options import Options
from xltest.model.problems import did_you_mean
from xltest.model.sheets import Stored
from xltest.model.variables import VARIABLE, only_variable, variable_key
from xltest.parse.cell_lines import Line
from xltest.parse.input_lines import OWN_CONNECTION, Instructions, split_load
from xltest.parse.labels import SUBJECTS, Label
from xltest.settings import Settings
from xltest.sources.db_table import TableName
from xltest.sources.files import FileName
from xltest.sources.query import Query
from xltest.sources.sheet import SheetName
from xltest.values.numbers import read_number
from xltest.values.times import read_clock, read_duration

_REPEATED = {Label.IGNORE, Label.MAP, Label.OPTIONS, Label.SETUP, Label.TEARDOWN, Label.LOAD, Label.DEPENDS_ON}
_CONNECTS = {label: side for side, label in OWN_CONNECTION.items()}
_SWITCHES = {
    **dict.fromkeys(["ignore case", "case insensitive"], "ignore_case"),
    **dict.fromkeys(["trim", "trim spaces"], "trim"),
    **dict.fromkeys(["empty is null", "blank is null"], "empty_is_null"),
    **dict.fromkeys(["rollback", "roll back"], "rollback"),
    **dict.fromkeys(["skip empty rows", "skip blank rows"], "skip_empty_rows"),
}
_NUMBERS = ("skip header", "skip trailer", "widths")
_SETTINGS = ("date format", "decimal", "encoding", "delimiter", *_NUMBERS, "columns", "record")
_CHARACTERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_CHARACTERS |= {"point": ".", "dot": "."}
_VALUE = rf""""(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”|(?:{VARIABLE.pattern}|[^\s"'“])\S*?"""
_PARAMETER = rf"([\w$.-]+) *= *({_VALUE}),?(?:\s+|$)"
_EXACT = ("exact", "exactly", "exact match", "none", "nil", "zero", "no tolerance", "zero tolerance")
_FORMS = "Write it like 0.01, 10%, ±10%, 5 s, 10% above, amount: 0.01; tax: 1%, or 5 rows."
_ALLOWANCE = (
    r"(?:(?:within|up to|at most|max|<=|≤) ?)?(?P<both>(?:±|\+ ?/ ?[-–−]|\+-|-/\+|\+ or -|plus or minus) ?)?"
    r"(?P<amount>[0-9.].*?)(?P<percent> ?(?:%|percent|per cent|pct))?"
    r"(?: (?:(?P<above>above|over|more|higher|later)|(?P<below>below|under|less|lower|earlier)"
    r"|(?P<rows>(?:of (?:the |all )?)?(?:rows?|records?))|variance|difference|tolerance|either way))?(?: allowed)?"
)


def with_modifiers(case: Case, given: Instructions) -> Case:
    for label, lines in given.lines.items():
        if label in SUBJECTS:
            continue
        for line in lines if label in _REPEATED else filter(None, [given.one(label)]):
            with given.reading(line):
                case = _modified(case, line, given)
    if case.save_as and case.subject and not case.has_one_result:
        message = "Save as: keeps the one value of one query, run once."
        given.report(given.all(Label.SAVE_AS)[0], message, "Give that query a row of its own.")
    return case


def _modified(case: Case, line: Line, given: Instructions) -> Case:
    text, pairing, places = line.text, case.pairing, given.places
    match line.label:
        case Label.RUN:
            return replace(case, job=_job(text, places.settings))
        case Label.KEY:
            return replace(case, pairing=replace(pairing, key=column_names(text)))
        case Label.IGNORE:
            return replace(case, pairing=replace(pairing, ignore=pairing.ignore + column_names(text)))
        case Label.MAP:
            return replace(case, pairing=replace(pairing, map=pairing.map + read_map(text)))
        case Label.OPTIONS:
            return replace(case, options=read_options(places.variables.fill(text), case.options))
        case Label.SETUP:
            return replace(case, setup=case.setup + _fixture(line, given), writes=True)
        case Label.TEARDOWN:
            return replace(case, teardown=case.teardown + _fixture(line, given), writes=True)
        case Label.LOAD:
            return replace(case, loads=(*case.loads, _load(line, given)), writes=True)
        case Label.FOR_EACH:
            name = places.variables.fill(re.sub(r"(?i)^sheet *: *", "", text))
            return replace(case, for_each=SheetName.named(name, places.suite).name)
        case Label.SAVE_AS:
            if not re.fullmatch(r"\w+", name := only_variable(text) or text) or name.lower() == "today":
                raise Fault(f"'{text[:40]}' cannot be a variable's name.", "Use letters, digits and underscores.")
            return replace(case, save_as=variable_key(name))
        case Label.DEPENDS_ON:
            return replace(case, depends_on=(*case.depends_on, *places.earlier.listed(text, case.row)))
        case Label.TIMEOUT:
            return replace(case, timeout=_read_timeout(places.variables.fill(text)))
    # A connection is looked up even if nothing comes to use it.
    given.connection(_CONNECTS.get(line.label, Label.SQL))
    return case


def _job(text: str, settings: Settings) -> JobCall:
    name, *rest = text.split(maxsplit=1)
    for known in sorted(settings.jobs, key=lambda each: each != name):
        if known.casefold() in (name.casefold(), name.casefold().removesuffix(".")):
            return JobCall(known, _job_parameters("".join(rest)))
    hint = did_you_mean(name[:60], settings.jobs) or f"A job is defined in {settings.path.name}, under [jobs.NAME]."
    raise Fault(f"There is no job '{name[:60]}'.", hint, name)


def _fixture(line: Line, given: Instructions) -> tuple[Query, ...]:
    queries = given.places.queries(line.text, given.connection_of(line))
    for query in queries:
        given.places.require_allowed(query)
    return queries


def _load(line: Line, given: Instructions) -> Load:
    if not (parts := split_load(line.text)):
        raise Fault("Load: needs a file or a sheet, and a table.", "Write it like Load: mock.csv into stg_orders.")
    kind, name, into = parts
    places = given.places
    table = TableName.named(into, given.connection_of(line))
    places.require_writable(table.connection, "Load: writes")
    return Load(SheetName.named(name, places.suite) if kind == "sheet" else FileName(without_quotes(name)), table)


def read_options(text: str, options: Options) -> Options:
    """These options on top of those."""
    known = "|".join(name.replace(" ", "[ _-]?") for name in (*_SWITCHES, *_SETTINGS, "sheet"))
    # A value may hold commas, as in `widths=3,10` or `delimiter=,`, so an option ends only where another starts.
    next_one = rf" *[,;] *(?:(?:{known}) *(?:[,;]|$)|[\w -]{{1,30}}=)"
    item = re.compile(rf"""(?i)[\s,;]*([^=,;]+)(?:= *("[^"]*"|'[^']*'|.+?(?={next_one}|$)))?""")
    at = 0
    while text[at:].strip(" ,;"):
        if not (found := item.match(text, at)):
            raise Fault("An option has no name or no value.", "Write it like: ignore case, delimiter=;", text[at:])
        options = replace(options, **_read_option(found[1].strip(), found[2]))
        at = found.end()
    return options


def _read_option(typed: str, value: str | None) -> dict[str, Any]:
    names = {name.replace(" ", ""): name for name in (*_SWITCHES, *_SETTINGS)} | {"sheet": "record"}
    name = names.get(re.sub(r"[\s_-]|\.$", "", typed.lower()))
    if name is None:
        raise Fault(f"There is no option '{typed[:40]}'.", did_you_mean(typed[:40], [*_SWITCHES, *_SETTINGS]), typed)
    if name in _SWITCHES:
        if value is not None:
            raise Fault(f"The option '{name}' takes no value.", f"Write only: {name}", value)
        return {_SWITCHES[name]: True}
    if value is None:
        raise Fault(f"The option '{name}' needs a value.", f"Write {name}=…", typed)
    return {name.replace(" ", "_"): _read_setting(name, value.strip())}


def _read_setting(name: str, value: str) -> object:
    text = without_quotes(value)
    if name == "columns":
        return column_names(text.replace("|", ",")) if "," in text or "|" in text else tuple(text.split())
    if name in _NUMBERS:
        numbers = re.split(r"[\s,;|]+", text.strip("()[] "))
        if not all(re.fullmatch("[0-9]{1,6}", each) for each in numbers) or (name != "widths" and len(numbers) > 1):
            hint = "Write it like widths=4,20 or skip header=1."
            raise Fault(f"The option '{name}' takes whole numbers.", hint, value)
        return tuple(map(int, numbers)) if name == "widths" else int(numbers[0])
    if name in ("delimiter", "decimal"):
        text = _CHARACTERS.get(text.lower(), text)
        if name == "decimal" and text not in (",", "."):
            raise Fault(f"'{value[:40]}' is not a decimal mark.", "Write decimal=comma or decimal=point.", value)
        if not 0 < len(text) <= 4:
            raise Fault(f"'{value[:40]}' is not a delimiter.", "Write it like delimiter=; or delimiter=tab.", value)
    elif name in ("date format", "encoding") and re.search(r"[,;] *[a-z]{4}(?<!yyyy)", text):
        raise Fault(f"'{value[:60]}' is not one {name}.", "Check the spelling of the option after it.", value)
    return text


def read_map(text: str) -> tuple[tuple[str, str], ...]:
    pairs = []
    for part in split_outside_quotes(text, ",;\n"):
        names = split_outside_quotes(re.sub(r"->|=>|→", "=", part), "=")
        if len(names) != 2:
            raise Fault("Map pairs a source column with a target column.", "Write it like cust_no = customer_id.", part)
        pairs.append((bare_name(names[0]), bare_name(names[1])))
    return tuple(pairs)


def _job_parameters(arguments: str) -> tuple[tuple[str, str], ...]:
    parameters: dict[str, str] = {}
    at = 0
    while at < len(arguments):
        if not (found := re.compile(_PARAMETER).match(arguments, at)) or found[1] in parameters:
            hint = 'Write each one once, as name=value, or name="two words".'
            raise Fault("This is not a parameter of the job.", hint, arguments[at:])
        parameters[found[1]] = without_quotes(found[2])
        at = found.end()
    return tuple(parameters.items())


def _read_timeout(text: str) -> float:
    if length := read_duration(text.removesuffix(".")) or read_clock(text):
        return length.total_seconds()
    raise Fault(f"'{text[:40]}' is not a length of time.", "Write it with its unit, such as 30 s or 5 min.")


@lru_cache(1024)
def read_tolerance(text: str, stored: Stored = Stored.TEXT) -> Tolerance:
    if stored is Stored.DATE or (stored is Stored.TIME and text.endswith(":00")):
        raise Fault(f"Excel stored this tolerance as {text}.", "Write it with its unit, such as 2 min 30 s.")
    plain: dict[bool, Allowance] = {}
    columns: dict[str, tuple[str, Allowance]] = {}
    rows = None
    # A comma parts two tolerances only after an amount: `a, b: 1%` is one.
    for part in split_outside_quotes(re.sub(r"(: *[0-9±+.][^,:;]{0,40}|%), ", r"\1;", text), ";\n"):
        if is_blank(part) or part.lower() in _EXACT:
            continue
        named = re.fullmatch(r"""(?![0-9<])((?:"[^"]*"|\[[^][]*\]|[^"[:=±])+)(?:[:=]|(?=±))(.+)""", part)
        names = column_names(named[1]) if named and not re.match(_ALLOWANCE, part.lower()) else ()
        allowance, of_rows = _read_allowance(named[2].strip() if named and names else part)
        timed = allowance.unit is Unit.SECONDS
        if of_rows and names:
            raise Fault("A number of rows cannot be allowed for one column.", _FORMS, part)
        if rows if of_rows else any(name.casefold() in columns for name in names) if names else timed in plain:
            raise Fault("Two tolerances are given for the same thing.", "Keep one, or name each one's column.", part)
        if of_rows:
            rows = allowance
        elif names:
            columns |= {name.casefold(): (name, allowance) for name in names}
        else:
            plain[timed] = allowance
    return Tolerance(tuple(each for each in plain.values() if each.amount), tuple(columns.values()), rows)


def _read_allowance(text: str) -> tuple[Allowance, bool]:
    """The allowance, and whether it is of rows."""
    if text.lower() in _EXACT:
        return Allowance(text, Decimal(0)), False
    unreadable = Fault(f"The tolerance '{text[:60]}' cannot be read.", _FORMS, text)
    found = re.fullmatch(_ALLOWANCE, " ".join(unicodedata.normalize("NFKC", text).lower().split()).removesuffix("."))
    if not found or (found["both"] and (found["above"] or found["below"])):
        raise unreadable
    typed = found["amount"]
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", typed):
        hint = f"Write {typed.replace(',', '')} or {typed.replace(',', '.')}."
        raise Fault(f"The comma in the tolerance '{typed}' can be read in two ways.", hint, typed)
    # No thousands separator looks like these: 0,01 and 2,5.
    typed = re.sub(r"^(0|[0-9]+(?=,[0-9]{1,2}\b)),(?=[0-9]+(?:$| ?[a-z]))", r"\1.", typed)
    amount, unit = read_number(typed), Unit.PERCENT if found["percent"] else Unit.AMOUNT
    if amount is None:
        length = read_clock(typed) if ":" in typed else read_duration(typed)
        if length is None or found["percent"] or found["rows"]:
            raise unreadable
        amount, unit = Decimal(length // timedelta(microseconds=1)) / 10**6, Unit.SECONDS
    if found["rows"] and (amount >= 100 if found["percent"] else amount != amount.to_integral_value()):
        raise Fault(f"'{text}' is not a number of rows that may offend.", "Write it like 5 rows or 0.1% of rows.", text)
    return Allowance(text, amount, unit, above=not found["below"], below=not found["above"]), bool(found["rows"])
