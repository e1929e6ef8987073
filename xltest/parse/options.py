"""Read the lines that say how a row runs: Options, Map, Run and Timeout, and the Run column."""

import re
from enum import Enum
from typing import Any

from msgspec.structs import replace

from xltest.grammar.names import bare_name, column_names, split_outside_quotes
from xltest.grammar.operands import without_quotes
from xltest.model.cases import JobCall
from xltest.model.faults import Fault
from xltest.model.options import Options
from xltest.model.problems import did_you_mean
from xltest.values.times import read_clock, read_duration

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


class Run(Enum):
    """What the Run column can say, each with the words for it."""

    YES = "y yes true 1 on run enabled active auto automated ✓ ✔ ja j si sí sim oui да 是 はい"
    NO = "n no false 0 off skip skipped disabled inactive nein non não нет 否 いいえ"
    MANUAL = "manual"


def read_run_cell(text: str) -> Run:
    for run in Run:
        if text.strip().casefold() in run.value.split():
            return run
    raise Fault(f"'{text[:40]}' is neither yes nor no.", "Write Y, N or Manual.")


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


def read_job_call(text: str) -> JobCall:
    name, *rest = text.split(maxsplit=1)
    parameters: dict[str, str] = {}
    pattern = re.compile(
        r"""([\w$.-]+) *= *("(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”|(?:\$\{[^{}]*\}|[^\s"'“])\S*?),?(?:\s+|$)"""
    )
    arguments, at = "".join(rest), 0
    while at < len(arguments):
        if not (found := pattern.match(arguments, at)) or found[1] in parameters:
            hint = 'Write each one once, as name=value, or name="two words".'
            raise Fault("This is not a parameter of the job.", hint, arguments[at:])
        parameters[found[1]] = without_quotes(found[2])
        at = found.end()
    return JobCall(name, tuple(parameters.items()))


def split_load(text: str) -> tuple[str, str, str] | None:
    """`Sheet: Mock into stg` is ("sheet", "Mock", "stg")."""
    found = re.fullmatch(r"(?i)(?:(sheet|file) *: *)?(.*\S)\s+into\s+(?:table )?(\S.*)", text[:500])
    return ((found[1] or "").lower(), found[2], found[3]) if found and len(text) <= 500 else None


def read_timeout(text: str) -> float:
    if length := read_duration(text.removesuffix(".")) or read_clock(text):
        return length.total_seconds()
    raise Fault(f"'{text[:40]}' is not a length of time.", "Write it with its unit, such as 30 s or 5 min.")
