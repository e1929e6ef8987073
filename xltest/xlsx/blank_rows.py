"""Keep stretches of a sheet's XML out of its tree, as bytes behind a marker.

Rows that are formatted but blank are then never parsed, and new cells never become elements.
"""

import re

from lxml import etree

from xltest.xlsx.markup import Element

Folds = list[bytes | memoryview]

_BLOCK = 1 << 17
_SHEET_DATA = re.compile(rb"<(\w+:|)sheetData>")
_MARKER = re.compile(rb"<\?xltest-fold (\d+)\?>")


def fold_blank_rows(xml: bytes) -> tuple[bytes, Folds]:
    """The sheet's XML with a marker in place of each long run of blank rows, and the runs."""
    if len(xml) < 2 * _BLOCK or not (opening := _SHEET_DATA.search(xml)):
        return xml, []
    prefix = opening[1]
    row = b"<%srow r=" % prefix
    # Whatever a cell holds is in a child element, and the cell then has a closing tag.
    filled = b"</%sc>" % prefix
    end = xml.rfind(b"</%ssheetData>" % prefix)
    kept: list[bytes] = []
    folds: Folds = []
    done, at = 0, opening.end()
    while at < end:
        stop = xml.find(filled, at, end)
        stop = end if stop < 0 else stop
        if stop - at > _BLOCK:
            # The first few stay in the tree, where a form may add rows of its own.
            first, last = xml.find(row, at + _BLOCK // 2, stop), xml.rfind(row, at, stop)
            if 0 < first < last:
                kept += [xml[done:first], b"<?xltest-fold %d?>" % len(folds)]
                folds.append(memoryview(xml)[first:last])
                done = last
        at = stop + _BLOCK
    return b"".join([*kept, xml[done:]]), folds


def marker(folds: Folds, xml: str) -> Element:
    """What stands for this XML until `unfold`."""
    folds.append(xml.encode())
    return etree.ProcessingInstruction("xltest-fold", str(len(folds) - 1))


def unfold(xml: bytes, folds: Folds) -> bytes:
    pieces = _MARKER.split(xml)
    pieces[1::2] = [folds[int(index)] for index in pieces[1::2]]
    return b"".join(pieces)
