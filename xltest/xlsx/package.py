"""A workbook as a zip of parts, the relationships between them, and their content types."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import IO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from lxml import etree
from msgspec import Struct

from xltest.model import limits
from xltest.model.problems import CannotRun
from xltest.xlsx.markup import MAIN, Element, parse

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATION_ID = f"{{{_RELATIONS}}}id"
_TYPES = "[Content_Types].xml"
_TYPES_NS = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_RELATIONS_NS = "{http://schemas.openxmlformats.org/package/2006/relationships}"
_SAVE_AS = "Open it in Excel or LibreOffice and save it as Excel Workbook (.xlsx)."
_SEAL = b"xltest "
_SEAL_LENGTH = len(_SEAL) + 64


class Relation(Struct, frozen=True):
    id: str
    kind: str  # The end of its type: worksheet, styles, table.
    part: str
    element: Element


class Package:
    """Parts are read from the original file. Changes are kept apart until `save`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = ZipFile(file)
        self._stored = {_key(info.filename): info for info in self._zip.infolist() if not info.is_dir()}
        self._changed: dict[str, tuple[str, bytes | Element]] = {}
        self.unpacked_bytes = sum(info.file_size for info in self._stored.values())

    @cached_property
    def main(self) -> str:
        """The part that lists the sheets."""
        return self.related("", "officeDocument") or ""

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._stored or _key(part) in self._changed

    def read(self, part: str) -> bytes:
        if changed := self._changed.get(_key(part)):
            return changed[1] if isinstance(changed[1], bytes) else serialise(changed[1])
        with self.open(part) as packed:
            # Never more than it declares, which is what the limit was checked against.
            return packed.read(self._stored[_key(part)].file_size + 1)

    def open(self, part: str) -> IO[bytes]:
        """The part as the original has it, to be read a piece at a time."""
        if not (info := self._stored.get(_key(part))):
            raise ValueError(f"its part {part} is missing")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or info.flag_bits & 1:
            raise ValueError(f"its part {part} is packed in a way that Excel cannot read")
        return self._zip.open(info)

    def mentions(self, part: str, *words: bytes) -> bool:
        """Whether the part has any of these short words, which are in capitals, in any letter case."""
        with self.open(part) as packed:
            text = b""
            while piece := packed.read(2**20):
                text = text[-8:] + piece.upper()
                if any(word in text for word in words):
                    return True
        return False

    def xml(self, part: str) -> Element:
        changed = self._changed.get(_key(part))
        return changed[1] if changed and not isinstance(changed[1], bytes) else parse(self.read(part))

    def edit(self, part: str) -> Element:
        """The part's XML, which is saved with whatever is done to it."""
        root = self.xml(part)
        self.write(part, root)
        return root

    def write(self, part: str, content: bytes | Element) -> None:
        self._changed[_key(part)] = (part, content)

    def add(self, other: "Package", like: str, content: bytes) -> str:
        """Add a part that has the type of another package's, under a free name that is like its name."""
        stem, extension = posixpath.splitext(like)
        numbered = (f"{stem.rstrip('0123456789')}{n}{extension}" for n in count(1))
        part = next(name for name in chain([like], numbered) if name not in self)
        self.write(part, content)
        self._forget_type(part)
        types = {each.get("PartName", each.get("Extension")): each.get("ContentType", "") for each in other.xml(_TYPES)}
        its_type = types.get("/" + like) or types[extension[1:]]
        etree.SubElement(self.edit(_TYPES), _TYPES_NS + "Override", PartName="/" + part, ContentType=its_type)
        return part

    def _forget_type(self, part: str) -> None:
        types = self.edit(_TYPES)
        types[:] = [each for each in types if _key(each.get("PartName", "")) != _key(part)]

    def relations(self, part: str, kind: str = "") -> list[Relation]:
        """What a part refers to inside the package. The package itself is the part ""."""
        found = []
        for each in self.xml(relations_part(part)) if relations_part(part) in self else ():
            target = each.get("Target", "").replace("\\", "/")
            its_kind = each.get("Type", "").rpartition("/")[2]
            if target and each.get("TargetMode") != "External" and kind in ("", its_kind):
                target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")
                found.append(Relation(each.get("Id", ""), its_kind, target, each))
        return found

    def related(self, part: str, kind: str) -> str | None:
        return next((each.part for each in self.relations(part, kind) if each.part in self), None)

    def relate(self, part: str, kind: str, target: str) -> str:
        root = self.edit(relations_part(part))
        taken = {each.get("Id") for each in root}
        name = next(name for n in count(1) if (name := f"rId{n}") not in taken)
        attributes = {"Id": name, "Type": f"{_RELATIONS}/{kind}", "Target": relative(part, target)}
        etree.SubElement(root, _RELATIONS_NS + "Relationship", attributes)
        return name

    def drop(self, part: str, relation_ids: set[str]) -> None:
        """Remove these relationships of a part, and every part that only they led to."""
        if not relation_ids:
            return
        before = self._reachable()
        root = self.edit(relations_part(part))
        root[:] = [each for each in root if each.get("Id") not in relation_ids]
        for lost in before - self._reachable():
            self._forget_type(lost)
            for key in (lost, relations_part(lost)):
                self._stored.pop(key, None)
                self._changed.pop(key, None)

    def _reachable(self) -> set[str]:
        seen, waiting = set(), [""]
        while waiting:
            if (part := _key(waiting.pop())) not in seen:
                seen.add(part)
                waiting += [each.part for each in self.relations(part)]
        return seen

    def save(self) -> bytes:
        # WPS can part folders with backslashes, which the standard does not allow.
        names = {key: info.filename.replace("\\", "/") for key, info in self._stored.items()}
        names |= {key: name for key, (name, _) in self._changed.items() if key not in names}
        packed = BytesIO()
        with ZipFile(packed, "w") as archive:
            for name in names.values():
                archive.writestr(ZipInfo(name), self.read(name), ZIP_DEFLATED, compresslevel=2)
        return packed.getvalue()


def serialise(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


def relative(part: str, target: str) -> str:
    return posixpath.relpath("/" + target, "/" + posixpath.dirname(part))


def open_package(path: Path, file: IO[bytes]) -> Package:
    """The package, once it is known to be a workbook that can be read."""
    start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        if "EncryptedPackage".encode("utf-16-le") in file.read(limits.UNPACKED_BYTES):
            raise CannotRun(
                f"{path} is encrypted. Save a copy with no password or sensitivity label "
                "(in Excel: File > Info > Protect Workbook > Encrypt with Password), and use that."
            )
        raise CannotRun(f"{path} is an old .xls workbook, or another old Office file. {_SAVE_AS}")
    if not start.startswith(b"PK"):
        raise CannotRun(f"{path} is {'not an Excel workbook' if start else 'empty'}. {_SAVE_AS}")
    package = Package(file)
    if package.unpacked_bytes > limits.UNPACKED_BYTES:
        raise CannotRun(
            f"{path} unpacks to {package.unpacked_bytes // 2**20:,} MB, and the limit is "
            f"{limits.UNPACKED_BYTES // 2**20:,} MB. Move its data into files, or split it."
        )
    if "mimetype" in package and "content.xml" in package:
        raise CannotRun(f"{path} is an OpenDocument (.ods) file. {_SAVE_AS}")
    if package.main.endswith(".bin"):
        raise CannotRun(f"{path} is a binary (.xlsb) workbook. {_SAVE_AS}")
    tag = str(package.xml(package.main).tag) if package.main else ""
    if tag == "{http://purl.oclc.org/ooxml/spreadsheetml/main}workbook":
        raise CannotRun(f"{path} is a Strict Open XML workbook. {_SAVE_AS}")
    if tag != MAIN + "workbook":
        raise CannotRun(f"{path} is not an Excel workbook. {_SAVE_AS}")
    package.xml(_TYPES)  # Needed only for the copy, but by then the cases have run.
    return package


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, etree.XMLSyntaxError, ValueError) as error:
        raise CannotRun(f"{path} is damaged ({str(error)[:200]}). {_SAVE_AS}") from error


def sealed(package: bytes) -> bytes:
    """The zip file with its own SHA-256 as its comment, which no later save can leave valid."""
    body = package[:-2] + _SEAL_LENGTH.to_bytes(2, "little")
    return body + _SEAL + sha256(body).hexdigest().encode()


def is_sealed(package: bytes) -> bool:
    return sealed(package[:-_SEAL_LENGTH]) == package
