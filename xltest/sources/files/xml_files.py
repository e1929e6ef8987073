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
from xltest.sources.files.documents import may_be_elsewhere
from xltest.sources.files.fields import Fields, rows_of_fields
from xltest.sources.files.text import BLOCK, decoded
from xltest.sources.files.xml_rows import Element, doubts_about, row_elements
from xltest.workspace import Workspace

_DEEPEST = 100
_MOST_KINDS = 100_000
_ABOUT_THE_SCHEMA = "http://www.w3.org/2001/XMLSchema-instance "


def read(path: Path, options: Options, space: Workspace) -> Table:
    document = _survey(path, options, space)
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
        wanted = row_elements(root, path.name)
        doubts = tuple(doubt for row in wanted for doubt in doubts_about(row, root, path.name, space))
    read = partial(_records, path, options, document, wanted, space)
    return replace(rows_of_fields(read, path.name, space), from_file=True, doubts=doubts)


def _survey(path: Path, options: Options, space: Workspace) -> Element:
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
            if attributes:
                for name, value in attributes.items():
                    if not name.startswith(_ABOUT_THE_SCHEMA):
                        record[column(_local(name))] = value or None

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
