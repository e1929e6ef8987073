"""Decode, trim and search text."""

import re
from functools import cache
from io import TextIOWrapper
from typing import Any, BinaryIO

from xltest.model.problems import CannotCheck
from xltest.values.literals import fits, text_sql

PADDING = " \t\r\n\u00a0"
# The commas of 1,2,3 part a list. One that may be a decimal mark or a thousands separator belongs to its number.
_DIGITS = r"\d+(?:[.,]\d+)*"
_NO_LIST = r"\d+(?:\.\d{3})*,\d+|.*,\d{3}(?:[.,].*)?"
_BREAK = "\uffff"  # Put after each comma of a list. Unicode keeps it for such uses.


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def tester_pattern(pattern: str) -> Any:
    """The pattern of a `matches` line, by the engine that DuckDB uses too. It never backtracks."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise CannotCheck(f"The pattern {pattern} cannot be used: {cause}.") from None


def natural_order(text: str) -> list[str | tuple[int, str]]:
    """A key for sorting, by which T2 comes before T10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else part for at, part in enumerate(parts)]


def lowered(text: str) -> str:
    """As DuckDB does it: each letter alone, into one letter."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def lowered_sql(text: str) -> str:
    return f"replace(lower({text}), 'ς', 'σ')"


def trim_sql(text: str) -> str:
    return f"trim({text}, {text_sql(PADDING)})"


def contains(whole: str, part: str) -> bool:
    """Whether `part` is in `whole` without splitting a number: "0 errors" is not in "10 errors", nor "1" in "1.5"."""
    if part not in whole:
        return False
    before = r"(?<![0-9])(?<![0-9][.,])(?<!(?<![0-9A-Za-z])[-.])" if re.match(r"[0-9]", part) else ""
    after = r"(?![0-9])(?![.,][0-9])" if re.search(r"[0-9]\Z", part) else ""

    def parted(run: re.Match[str]) -> str:
        return run[0] if compiled(_NO_LIST).fullmatch(run[0]) else run[0].replace(",", "," + _BREAK)

    pattern = before + re.escape(part).replace(",", f",{_BREAK}?") + after
    return re.search(pattern, compiled(_DIGITS).sub(parted, whole)) is not None


def contains_sql(whole: str, part: str) -> str:
    # RE2 has no lookarounds.
    before = r"(?:^|[^0-9.,-]|(?:^|[^0-9]),|[A-Za-z]\.|[0-9A-Za-z]-)" if re.match(r"[0-9]", part) else ""
    after = r"(?:$|[^0-9.,]|[.,](?:$|[^0-9]))" if re.search(r"[0-9]\Z", part) else ""
    runs = f"regexp_extract_all({whole}, {text_sql(_DIGITS + '|[^0-9]+')})"
    parted = f"if({fits('run', f'{_NO_LIST}|[^0-9]+')}, run, replace(run, ',', ',{_BREAK}'))"
    marked = f"array_to_string(list_transform({runs}, lambda run: {parted}), '')"
    pattern = before + _escaped(part).replace(_escaped(","), f",{_BREAK}?") + after
    return f"regexp_matches(if(regexp_matches({whole}, '[0-9],[0-9]'), {marked}, {whole}), {text_sql(pattern)})"


def says(whole: str, part: str) -> bool:
    """As `contains`, for a message: "successful" is not in "unsuccessful", though "Error" is in "ValueError"."""
    starts_a_word = re.match(r"[A-Z][a-z]|[^A-Za-z]", part)
    return contains(whole, part) and bool(starts_a_word or re.search(r"(?<![A-Za-z])" + re.escape(part), whole))


def may_contain(whole: str, part: str) -> bool:
    """What `does not contain` rules out: `part` anywhere, even inside a number, or as whole words in another case."""
    if part in whole:
        return True
    whole, part = lowered(whole), lowered(part)
    pattern = r"(?<!\w)" * part[0].isalpha() + re.escape(part) + r"(?!\w)" * part[-1].isalpha()
    return part in whole and re.search(pattern, whole) is not None


def may_contain_sql(whole: str, part: str) -> str:
    word = lowered(part)
    pattern = r"(?:^|[^\pL\pN_])" * word[:1].isalpha() + _escaped(word) + r"(?:$|[^\pL\pN_])" * word[-1:].isalpha()
    return f"(contains({whole}, {text_sql(part)}) or regexp_matches({lowered_sql(whole)}, {text_sql(pattern)}))"


def _escaped(text: str) -> str:
    return "".join(rf"\x{{{ord(letter):x}}}" for letter in text)


# In this order, since a mark of UTF-32 begins with one of UTF-16.
_UNICODE = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def open_text(file: BinaryIO, encoding: str, errors: str = "strict", newline: str | None = None) -> TextIOWrapper:
    """In the encoding that its byte-order mark names, or else in the one given. Nothing is guessed."""
    start = file.read(4)
    marked = next((name for name in _UNICODE if start.startswith("\ufeff".encode(name))), None)
    file.seek(len("\ufeff".encode(marked)) if marked else 0)
    return TextIOWrapper(file, marked or encoding, errors, newline)
