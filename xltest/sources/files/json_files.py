"""JSON and JSON Lines, read a record at a time. Numbers keep every digit."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from types import NoneType
from typing import Any, NoReturn

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import Doubt, Kind, Table
from xltest.sources.files.documents import (
    MOST_COLUMNS,
    Fields,
    is_a_collection,
    is_a_complaint,
    is_a_key,
    is_about_the_rows,
    may_be_elsewhere,
    rows_of_fields,
)
from xltest.sources.files.text_files import LONGEST_RECORD, blocks, decoded, lines_of
from xltest.workspace import Workspace

_NOT_A_SPACE = re.compile(r"[^ \t\r\n]")


class _Unreadable(Exception):
    pass


def read(path: Path, options: Options, space: Workspace) -> Table:
    doubts: dict[str, Doubt] = {}
    try:
        rows = rows_of_fields(lambda: map(_fields, _records(path, options, doubts, space)), path.name, space)
        if rows.count == 1 and all(column.kind is Kind.JSON for column in rows.columns):
            doubts[may_be_elsewhere(path.name, "an object of nothing but lists was taken for one row")] = Doubt.NAMES
        return replace(rows, doubts=tuple((doubt, why) for why, doubt in doubts.items()))
    except _Unreadable as fault:
        raise CannotCheck(f"{path.name}: {fault}") from None
    except RecursionError:
        raise CannotCheck(f"{path.name} is nested too deeply to be a table.") from None
    except UnicodeError:
        raise CannotCheck(f"{path.name} has a \\u escape that is only half of a character.") from None


def _records(path: Path, options: Options, doubts: dict[str, Doubt], space: Workspace) -> Iterator[object]:
    left: list[str] = []

    def opened() -> "_Stream":
        pieces = blocks(path, options, left) if options.skip_trailer else decoded(path, options.encoding)
        return _Stream(path.name, pieces, options, space)

    stream = opened()
    if stream.peek() == "{" and (options.record or (path.suffix.lower() == ".json" and not stream.has_two_values())):
        lists: dict[str, bool] = {}
        others: dict[str, type] = {}
        while stream.peek():
            yield from _lists_in(stream, "", options.record.casefold(), lists, others)
            if stream.peek() and not options.record:
                raise _Unreadable("it has more than one document. If it has one on each line, call it .jsonl.")
        wanted = [name for name in lists if _is_wanted(name, options.record.casefold())]
        chosen = [name for name in wanted if lists[name]]
        if options.record and not wanted:
            raise _Unreadable(f"it has no list '{options.record}'. {did_you_mean(options.record, lists)}")
        if len(chosen) > 1:
            raise _Unreadable(f"it has several lists. Say which holds the rows, as in 'Options: record={chosen[0]}'.")
        if not options.record and (taken := _in_doubt(lists, others)):
            why = may_be_elsewhere(path.name, taken)
            # A list further on may well have the same columns, so naming one of them settles nothing.
            if chosen and chosen[0] != next((name for name in lists if not _is_aside(name)), None):
                space.stop_pass(why)
            doubts[why] = Doubt.NAMES
        if wanted:
            return
        stream = opened()
    keys: set[str] = set()
    while sign := stream.peek():
        if sign == "[":
            yield from stream.items()
        else:
            yield (record := stream.value())
            if (options.skip_header or options.skip_trailer) and isinstance(record, dict) and len(keys) < MOST_COLUMNS:
                keys.update(record)
    for line in (*stream.skipped, *left):
        with suppress(ValueError):
            if isinstance(record := json.loads(line), dict) and record and record.keys() <= keys:
                space.stop_pass(
                    f"{path.name}: a line that 'skip header=' or 'skip trailer=' leaves out has a record's keys. "
                    "If the file has no such line, lower that number or remove the option."
                )


def _in_doubt(lists: dict[str, bool], others: dict[str, type]) -> str:
    """What was taken for the rows, if the document has another part that could be. `others` are its other members."""
    is_a_record = any(is_a_key(name) for name in others if "." not in name)
    nested = [name for name, kind in others.items() if kind in (list, dict, NoneType) and not _is_aside(name)]
    if not lists:
        has_more = nested or any(map(_is_aside, others)) or any(map(is_a_collection, others))
        return "the whole document was taken for one row" if has_more and not is_a_record else ""
    name = max(lists, key=lambda each: (lists[each], not _is_aside(each)))
    rivals = [each for each in lists if each != name and not _is_aside(each)]
    # Beside a list that has rows and is not called `errors`, other members only describe it.
    if not lists[name] or _is_aside(name):
        rivals += [each for each in nested if not name.startswith(each + ".")]
    else:
        nulls = [each for each in nested if others[each] is NoneType]
        rivals += [each for each in nulls if is_a_collection(each) and "count" not in each.lower()]
    doubtful = (rivals and (any(lists.values()) or set(rivals) - set(lists))) or is_a_record or is_about_the_rows(name)
    return f"its list '{name}' was taken for the rows" if doubtful else ""


def _is_aside(name: str) -> bool:
    return any(is_about_the_rows(part) or is_a_complaint(part) for part in name.split("."))


def _is_wanted(name: str, record: str) -> bool:
    return not record or record in (name.casefold(), name.casefold().rpartition(".")[2])


def _lists_in(
    stream: "_Stream", prefix: str, record: str, lists: dict[str, bool], others: dict[str, type]
) -> Iterator[object]:
    """The records of the wanted lists in an object. `lists` learns of each list of records, and if it has any."""
    for _ in stream.members("{}"):
        name = prefix + str(stream.value())
        stream.take(":")
        if stream.peek() == "[":
            items = stream.items()
            first = list(islice(items, 1))
            if record or all(isinstance(item, dict) for item in first):
                lists[name] = lists.get(name) or bool(first)
                if _is_wanted(name, record):
                    yield from chain(first, items)
            else:
                others[name] = list
            deque(items, maxlen=0)
            continue
        kind = dict if stream.peek() == "{" else type(stream.value())
        if len(others) < MOST_COLUMNS:
            others[name] = kind
        if kind is dict:
            yield from _lists_in(stream, name + ".", record, lists, others)


def _fields(record: object) -> Fields:
    """An object inside a record gives columns such as address.city."""
    if not isinstance(record, dict):
        if isinstance(record, list):
            raise _Unreadable('its rows are lists. They must be objects, as in [{"id": 1}, {"id": 2}].')
        return {"value": record}
    if dict not in map(type, record.values()):
        return record
    pairs: list[tuple[str, object]] = []
    for name, value in record.items():
        if isinstance(value, dict):
            pairs += [(f"{name}.{inner}", each) for inner, each in _fields(value).items()] or [(name, None)]
        else:
            pairs.append((name, value))
    return _object(pairs)


def _object(pairs: list[tuple[str, Any]]) -> Fields:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _Unreadable("a record has the same key twice, so one of its values would be lost.")
    return fields


def _number(text: str) -> Decimal:
    if ("e" in text or "E" in text) and len(text.lower().partition("e")[2].lstrip("+-0")) > 3:
        raise _Unreadable("a number's exponent is over 999.")
    return Decimal(text)


_decode = json.JSONDecoder(parse_float=_number, parse_constant=Decimal, object_pairs_hook=_object).raw_decode


class _Stream:
    def __init__(self, file: str, pieces: Iterator[str], options: Options, space: Workspace) -> None:
        self._file, self._pieces, self._space = file, pieces, space
        self._text, self._at, self._lines_passed = "", 0, 0
        self._more()
        for _ in range(options.skip_header or 0):
            self._at = self._text.find("\n", self._at) + 1 or len(self._text)
        self.skipped = lines_of(self._text[: self._at])

    def _more(self) -> bool:
        """Read on, at least doubling what is held, so that a long record is not parsed over and over."""
        self._space.check()
        self._lines_passed += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :], 0
        held = len(self._text)
        while len(self._text) <= 2 * held and (piece := next(self._pieces, "")):
            self._text += piece
        return len(self._text) > held

    def peek(self) -> str:
        while not (sign := _NOT_A_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._more():
                return ""
        self._at = sign.start()
        return sign[0]

    def take(self, signs: str) -> str:
        sign = self.peek()
        if not sign or sign not in signs:
            self._fail(f"this is not JSON: {' or '.join(map(repr, signs))} is missing", self._at)
        self._at += 1
        return sign

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                offset = error.pos - self._at
                too_long = len(self._text) - self._at > LONGEST_RECORD
                if too_long or not self._more():
                    why = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                    other = f", or a record is over {LONGEST_RECORD:,} characters long" if too_long else ""
                    self._fail(f"this is not JSON ({why}){other}", self._at + offset)
                continue
            except (_Unreadable, ValueError) as fault:
                self._fail(str(fault).partition(";")[0].rstrip("."), self._at)
            # A number that ends with the piece may go on in the next.
            size = end - self._at
            if end + 2 < len(self._text) or not self._more():
                self._at += size
                return value

    def members(self, brackets: str) -> Iterator[None]:
        """Stops before each member of a list or object, for the caller to read it."""
        self.take(brackets[0])
        if self.peek() == brackets[1]:
            self.take(brackets[1])
            return
        yield
        while self.take("," + brackets[1]) == ",":
            yield

    def items(self) -> Iterator[object]:
        return (self.value() for _ in self.members("[]"))

    def has_two_values(self) -> bool:
        """Which makes it JSON Lines, whatever the file is called."""
        try:
            return bool(self._text[_decode(self._text, self._at)[1] :].strip())
        except (_Unreadable, ValueError):
            return False

    def _fail(self, fault: str, at: int) -> NoReturn:
        line = self._lines_passed + self._text.count("\n", 0, at) + 1
        raise CannotCheck(f"{self._file}, line {line:,}: {fault}.") from None
