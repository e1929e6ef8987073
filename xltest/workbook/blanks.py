"""Set aside long runs of rows that are formatted but blank, so that they are never parsed."""

import re

_BLOCK = 1 << 17
_SHEET_DATA = re.compile(rb"<(\w+:|)sheetData>")
_FOLD = re.compile(rb"<\?xltest-blank (\d+)\?>")


def fold(xml: bytes) -> tuple[bytes, list[memoryview]]:
    """The sheet's XML with a marker in place of each run, and the runs."""
    if len(xml) < 2 * _BLOCK or not (opening := _SHEET_DATA.search(xml)):
        return xml, []
    prefix = opening[1]
    row = b"<%srow r=" % prefix
    # Whatever a cell holds is in a child element, and the cell then has a closing tag.
    filled = b"</%sc>" % prefix
    end = xml.rfind(b"</%ssheetData>" % prefix)
    kept: list[bytes] = []
    runs: list[memoryview] = []
    done, at = 0, opening.end()
    while at < end:
        stop = xml.find(filled, at, end)
        stop = end if stop < 0 else stop
        if stop - at > _BLOCK:
            first, last = xml.find(row, at, stop), xml.rfind(row, at, stop)
            if first < last:
                kept += [xml[done:first], b"<?xltest-blank %d?>" % len(runs)]
                runs.append(memoryview(xml)[first:last])
                done = last
        at = stop + _BLOCK
    return b"".join([*kept, xml[done:]]), runs


def unfold(xml: bytes, runs: list[memoryview]) -> bytes:
    if not runs:
        return xml
    pieces = _FOLD.split(xml)
    return b"".join(runs[int(piece)] if index % 2 else piece for index, piece in enumerate(pieces))
