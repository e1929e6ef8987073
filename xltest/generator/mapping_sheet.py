"""Read a source-to-target mapping workbook, however its author laid it out."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from msgspec import Struct

from xltest.model.problems import CannotRun, Cell
from xltest.model.sheets import Entry, Sheet, Stored


class Part(Enum):
    SOURCE_SCHEMA = auto()
    SOURCE_TABLE = auto()
    SOURCE_COLUMN = auto()
    TARGET_SCHEMA = auto()
    TARGET_TABLE = auto()
    TARGET_COLUMN = auto()
    SQL = auto()
    RULE = auto()
    RULE_TYPE = auto()  # Direct or Derived.
    KEY = auto()
    FILTER = auto()


_SOURCE, _TARGET = "(?:source|src|from|legacy)", "(?:target|tgt|trg|destination|dest|to)"
_TABLE, _COLUMN = "(?:table|tbl|entity|object|view|file|tablefile|filetable)s?", "(?:column|col|field|attribute)s?"
_RULE = "(?:transformations?|transform|mapping|business|derivation|conversion|etl|rules?|logic)"
# Against a header in lower case, with only its letters and any #.
_HEADERS = {
    Part.SOURCE_SCHEMA: f"{_SOURCE}schema(?:name)?",
    Part.SOURCE_TABLE: f"{_SOURCE}{_TABLE}(?:names?)?",
    Part.SOURCE_COLUMN: f"{_SOURCE}(?:{_COLUMN}){{1,2}}(?:names?)?",
    Part.TARGET_SCHEMA: f"{_TARGET}schema(?:name)?",
    Part.TARGET_TABLE: f"{_TARGET}{_TABLE}(?:names?)?",
    Part.TARGET_COLUMN: f"{_TARGET}(?:{_COLUMN}){{1,2}}(?:names?)?",
    Part.SQL: f"{_RULE}*(?:sql|expression|query|formula){_RULE}*(?:expression|query)?",
    Part.RULE: f"{_RULE}+(?:details?|descriptions?|notes?|applied)?",
    Part.RULE_TYPE: f"{_RULE}+type",
    Part.KEY: f"{_TARGET}?(?:is)?(?:primarykey|businesskey|naturalkey|key|pk|pkfk|keytype)(?:yn|flag)?",
    Part.FILTER: f"{_SOURCE}?(?:filters?|where)(?:conditions?|clause|criteria)?",
}
_RULES = (Part.SQL, Part.RULE, Part.RULE_TYPE)  # Of a row's cells for these, the first that is filled counts.
_CARRIED_DOWN = (Part.SOURCE_SCHEMA, Part.SOURCE_TABLE, Part.TARGET_SCHEMA, Part.TARGET_TABLE)
_NOTHING = frozenset({"-", "--", "–", "—", "n/a", "na", "none", "null", "not applicable", "tbd", "?"})
_IS_KEY = re.compile(r"y|yes|x|true|1|✓|key|(?:pk|bk|nk|primary|business|natural)\b.*", re.IGNORECASE)


class MappingRow(Struct, frozen=True):
    """One row of the mapping: how a target column is filled."""

    at: Cell
    source_table: str
    source_column: str
    target_table: str
    target_column: str
    rule: str
    is_key: bool
    filter: str


def read_moves(sheet: Sheet, notices: list[str]) -> Iterator[MappingRow]:
    """Nothing, if the sheet has no mapping on it."""
    header: dict[int, Part] = {}
    context: dict[Part, str] = {}  # From labels above the header, and from merged or blank cells' rows above.
    moved = False  # Since the last label. If so, another label starts another table.
    for number, row in sheet.rows.items():
        if found := _header(row, sheet.rows.get(number - 1, {})):
            header = found
            if set(_RULES).isdisjoint(header.values()):
                notices.append(
                    f"The sheet '{sheet.name}' has no Transformation column, so every move is taken as direct."
                )
            continue
        if labels := dict(_labels(row, anywhere=not header)):
            context = labels if moved and Part.FILTER not in labels else context | labels
            moved = False
            continue
        cells = {part: row[column] for column, part in reversed(header.items()) if column in row}
        if rules := [cells[part] for part in _RULES if part in cells]:
            cells[Part.RULE] = next((each for each in rules if _named(each.text.strip())), rules[0])
        if unread := [each for each in cells.values() if each.stored in (Stored.UNSAVED, Stored.ERROR)]:
            raise CannotRun(f"{unread[0].at} of the mapping has no value ({unread[0].text}). Mend it and save again.")
        texts = {part: entry.text.strip() for part, entry in cells.items()}
        if texts.get(Part.TARGET_TABLE, context.get(Part.TARGET_TABLE)) != context.get(Part.TARGET_TABLE):
            context = {part: text for part, text in context.items() if part not in header.values()}
        context |= {part: texts[part] for part in _CARRIED_DOWN if _named(texts.get(part, ""))}
        if len(row) > 1 and _named(texts.get(Part.TARGET_COLUMN, "")):
            moved = True
            yield _move(cells.get(Part.RULE, cells[Part.TARGET_COLUMN]).at, context | texts, sheet.name)
        elif len(row) > 1 and (Part.SOURCE_COLUMN in texts or Part.RULE in texts):
            notices.append(f"Row {number} of the sheet '{sheet.name}' names no target column, so it has no case.")


def _named(text: str) -> str:
    return "" if text.casefold() in _NOTHING else text


def _part(text: str) -> Part | None:
    letters = re.sub(r"\(.*\)|[^a-z#]", "", text.casefold())
    return next((part for part, pattern in _HEADERS.items() if re.fullmatch(pattern, letters)), None)


def _header(row: Mapping[int, Entry], above: Mapping[int, Entry]) -> dict[int, Part]:
    """The parts by column, if this row is a header. `Source` and `Target` may be merged above `Table` and `Column`."""
    parts: dict[int, Part] = {}
    group = ""
    for column in sorted({*row, *above}):
        over = above[column].text if column in above else ""
        if over:
            side = re.match(rf"\s*({_SOURCE}|{_TARGET})\b", over, re.IGNORECASE)
            group = side[1] if side else ""
        text = row[column].text if column in row else ""
        if part := (_part(text) or _part(group + text) if text else _part(over)):
            parts[column] = part
    for word, part in ((_SOURCE, Part.SOURCE_COLUMN), (_TARGET, Part.TARGET_COLUMN)):
        if part not in parts.values():  # The bare word, above cells such as `orders.amount`.
            parts |= {column: part for column in row if re.fullmatch(word, row[column].text.strip(), re.IGNORECASE)}
    found = set(parts.values())
    own = any(parts.get(column) is Part.TARGET_COLUMN for column in row)
    return parts if own and found & {Part.SOURCE_COLUMN, *_RULES} else {}


def _labels(row: Mapping[int, Entry], *, anywhere: bool) -> Iterator[tuple[Part, str]]:
    """`Target Table: orders` in one cell, or in two side by side. Below a header, only if it starts the row."""
    texts = [entry.text.strip() for entry in row.values()]
    for index, (text, following) in enumerate(zip(texts, [*texts[1:], ""], strict=True)):
        label, _, value = text.partition(":")
        part = _part(label)
        value = value.strip() or ("" if _part(following.partition(":")[0]) else following)
        if part in (*_CARRIED_DOWN, Part.FILTER) and value and (" " in label.strip() or ":" in text):
            yield part, value
        elif index == 0 and not anywhere:
            return


def _move(at: Cell, texts: Mapping[Part, str], sheet: str) -> MappingRow:
    def place(schema: Part, table: Part, column: Part) -> tuple[str, str]:
        within, name, field = (_named(texts.get(part, "")) for part in (schema, table, column))
        if qualified := re.fullmatch(r"([\w.]+)\.(\w+)", field):
            name, field = name or qualified[1], qualified[2]
        return f"{within}.{name}" if within and name and "." not in name else name, field

    source = place(Part.SOURCE_SCHEMA, Part.SOURCE_TABLE, Part.SOURCE_COLUMN)
    target_table, target_column = place(Part.TARGET_SCHEMA, Part.TARGET_TABLE, Part.TARGET_COLUMN)
    rule, is_key = texts.get(Part.RULE, ""), bool(_IS_KEY.fullmatch(texts.get(Part.KEY, "")))
    where = _named(texts.get(Part.FILTER, ""))
    return MappingRow(at, *source, target_table or sheet, target_column, rule, is_key, where)
