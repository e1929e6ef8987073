"""XML, read a record at a time. No entity is expanded and nothing that the file points to is fetched."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from pyexpat import ErrorString, ExpatError, ParserCreate
from typing import NoReturn

from msgspec.structs import replace

from xltest.model.options import Options
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import Doubt, Table
from xltest.sources.files.documents import (
    Fields,
    is_a_collection,
    is_a_complaint,
    is_a_key,
    is_about_the_rows,
    may_be_elsewhere,
    rows_of_fields,
)
from xltest.sources.files.text_files import BLOCK, decoded
from xltest.workspace import Workspace

_DEEPEST = 100
_MOST_KINDS = 100_000
_ABOUT_THE_SCHEMA = "http://www.w3.org/2001/XMLSchema-instance "


class Element:
    """All the elements that have one path from the root."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.count = 0
        self.has_fields = False  # Attributes, or elements of its own.
        self.attributes: set[str] = set()  # Those of the first.
        self.children: dict[str, Element] = {}

    def is_a_list(self) -> bool:
        """Whether it stands once, and holds records or nothing."""
        records = all(each.has_fields for each in self.children.values())
        return self.count == 1 and records and is_a_collection(self.name) and not self.has_a_key()

    def has_a_key(self) -> bool:
        plain = [each.name for each in self.children.values() if not each.has_fields]
        return any(map(is_a_key, [*self.attributes, *plain]))

    def descendants(self) -> Iterator["Element"]:
        for child in self.children.values():
            yield child
            yield from child.descendants()


def read(path: Path, options: Options, space: Workspace) -> Table:
    document = _outline(path, options, space)
    root = next(document.descendants())
    doubts: tuple[tuple[Doubt, str], ...] = ()
    if options.record:
        wanted = {each for each in document.descendants() if each.name.casefold() == options.record.casefold()}
        if not wanted and root.children:
            known = [each.name for each in document.descendants() if each.has_fields]
            raise CannotCheck(f"{path.name} has no element '{options.record}'. {did_you_mean(options.record, known)}")
        if any(each.is_a_list() for each in wanted):
            doubts = ((Doubt.NAMES, may_be_elsewhere(path.name, f"the list <{options.record}> was taken for one row")),)
    else:
        wanted = _row_elements(root, path.name)
        doubts = tuple(doubt for row in wanted for doubt in _doubts_about(row, root, path.name, space))
    read = partial(_records, path, options, document, wanted, space)
    return replace(rows_of_fields(read, path.name, space), from_file=True, doubts=doubts)


def _outline(path: Path, options: Options, space: Workspace) -> Element:
    trail, kinds = [Element("")], 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal kinds
        element = trail[-1].children.get(tag)
        if element is None:
            element = trail[-1].children[tag] = Element(_local(tag))
            trail[-1].has_fields = True
            element.attributes = set(map(_local, attributes))
            kinds += 1
            if len(trail) > _DEEPEST or kinds > _MOST_KINDS:
                raise CannotCheck(f"{path.name} is nested too deeply, or too irregular, to be a table.")
        element.count += 1
        if attributes and not all(name.startswith(_ABOUT_THE_SCHEMA) for name in attributes):
            element.has_fields = True
        trail.append(element)

    for _ in _parse(path, options, start, lambda _: trail.pop(), None):
        space.check()
    return trail[0]


def _records(
    path: Path, options: Options, document: Element, wanted: set[Element], space: Workspace
) -> Iterator[Fields]:
    """An inner element or attribute is a column such as address.city, and a second phone is phone.2."""
    trail, ready = [document], list[Fields]()
    record: Fields = {}
    seen: dict[str, int] = {}
    texts: list[str] = []  # Of the open elements, and between records.
    opened: list[tuple[str, int]] = []  # For each open element of a record: its column, and where its texts start.

    def column(name: str) -> str:
        if outer := opened[-1][0]:
            name = f"{outer}.{name}"
        times = seen[name] = seen.get(name, 0) + 1
        return name if times == 1 else f"{name}.{times}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = trail[-1].children.get(tag)
        if element is None:
            raise CannotCheck(f"{path.name} changed while it was being read.")
        trail.append(element)
        if opened or element in wanted:
            opened.append((column(element.name) if opened else "", len(texts)))
            for name in attributes:
                if not name.startswith(_ABOUT_THE_SCHEMA):
                    record[column(_local(name))] = attributes[name] or None

    def end(_: str) -> None:
        nonlocal record
        element = trail.pop()
        if not opened:
            return
        name, first = opened[-1]
        text = "".join(texts[first:])
        del texts[first:]
        if not element.has_fields or text.strip():
            record[name or column(element.name)] = text or None
        opened.pop()
        if not opened:
            ready.append(record)
            record = {}
            seen.clear()
            texts.clear()

    for _ in _parse(path, options, start, end, texts.append):
        space.check()
        if not opened:
            texts.clear()
        yield from ready
        ready.clear()


def _local(tag: str) -> str:
    return tag.rpartition(" ")[2]


def _parse(
    path: Path,
    options: Options,
    start: Callable[[str, dict[str, str]], None],
    end: Callable[[str], object],
    text: Callable[[str], None] | None,
) -> Iterator[None]:
    """Calls the handlers, and pauses after each piece of the file."""
    parser = ParserCreate(namespace_separator=" ")

    def refuse(*_: object) -> NoReturn:
        raise CannotCheck(
            f"{path.name}, line {parser.CurrentLineNumber:,}: XML entities are not read. Write the text out."
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        with path.open("rb") as file:
            # Without the option, the file's own declaration names the encoding.
            for piece in decoded(path, options.encoding) if options.encoding else iter(lambda: file.read(BLOCK), b""):
                parser.Parse(piece)
                yield
        parser.Parse(b"", True)
        yield
    except ExpatError as error:
        hint = " If it is not UTF-8, add 'Options: encoding='." if "invalid token" in str(error) else ""
        raise CannotCheck(
            f"{path.name}, line {error.lineno:,}: this is not XML: {ErrorString(error.code)}.{hint}"
        ) from None
    except (ValueError, LookupError):
        raise CannotCheck(f"{path.name}, line 1: name its encoding, as in 'Options: encoding=shift_jis'.") from None


def _row_elements(parent: Element, file: str) -> set[Element]:
    """The outermost element that repeats, or in a file of one record the outermost that has plain fields."""
    children = list(parent.children.values())
    nested = [child for child in children if child.has_fields]
    repeated = [child for child in nested or children if child.count > 1]
    if not nested:
        return set(children) if len(children) == len(repeated) == 1 or not children else {parent}
    holders = [child for child in nested if any(each.count > 1 and each.has_fields for each in child.descendants())]
    choices = repeated or holders or nested
    if len(choices) > 1:
        names = " or ".join(f"'Options: record={each.name}'" for each in choices[:3])
        raise CannotCheck(f"{file} has several kinds of record. Say which element is a row, as in {names}.")
    [choice] = choices
    is_record = repeated or not choice.children or any(not each.has_fields for each in choice.children.values())
    return {choice} if is_record else _row_elements(choice, file)


def _doubts_about(row: Element, root: Element, file: str, space: Workspace) -> Iterator[tuple[Doubt, str]]:
    """For a row element that the tester did not name."""
    path = [each for each in (root, *root.descendants()) if each is row or row in each.descendants()]
    beside = [child for each in path[:-1] for child in each.children.values() if child not in path]
    beside = [each for each in beside if not (is_about_the_rows(each.name) or is_a_complaint(each.name))]
    outside = [inner for each in beside for inner in (each, *each.descendants())]
    why, listed = may_be_elsewhere(file, "the whole document was taken for one row"), False
    if row is not root:
        parent = path[-2].name
        why = may_be_elsewhere(file, f"<{row.name}> in <{parent}> was taken for a row")
        listed = parent.lower().startswith(row.name.lower()[:-1]) and is_a_collection(parent)
    # Records under another parent are left out whichever columns the tester names.
    if any(each.name == row.name or (each.has_fields and each.count > 1) for each in outside):
        space.stop_pass(why)
    keyed = row.has_a_key() and not is_a_collection(row.name)
    holds_records = any(each.count > row.count and (each.has_fields or row.count == 1) for each in row.descendants())
    wraps = row.count == 1 and any(
        is_a_collection(each.name) or is_a_complaint(each.name) for each in (row, *row.descendants())
    )
    if (
        any(is_about_the_rows(each.name) or (beside and is_a_complaint(each.name)) for each in path[1:])
        or any(each.has_a_key() and not is_a_collection(each.name) for each in path[:-1])
        or any(is_a_collection(each.name) and not each.name.lower().endswith("count") for each in beside)
        or ((holds_records or wraps) and not listed and not (keyed and (row.count > 1 or not holds_records)))
    ):
        yield Doubt.NAMES, why
