"""`run --evidence`: every offending row of a case, as a CSV file."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

from xltest.model.problems import CannotRun
from xltest.model.table import Row
from xltest.values.numbers import read_number
from xltest.workspace.new_files import create_file

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?!\w)", re.IGNORECASE)


def write(folder: Path, case_id: str, title: str, header: Sequence[str], rows: Iterable[Row]) -> Path:
    """Write the rows as they come, under a name that no file in the folder has."""
    name = _file_name(case_id, title)
    names = (f"{name}{f' ({number})' * (number > 1)}.csv" for number in count(1))
    lines = ((",".join(map(_field, row)) + "\r\n").encode(errors="backslashreplace") for row in chain([header], rows))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Without the byte-order mark, Excel reads the file in the local code page.
        return create_file(folder, names, chain([BOM_UTF8], lines))
    except OSError as error:
        raise CannotRun(f"{folder}: the evidence cannot be saved ({error.strerror}). Choose another folder.") from error


def _file_name(case_id: str, title: str) -> str:
    parts = (re.sub(r"[^\w.-]+", "_", part).strip("._-") for part in (case_id, title))
    # Cut in bytes, as that is how most file systems count.
    name = "-".join(part.encode()[:80].decode(errors="ignore") for part in parts if part) or "evidence"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def _field(value: str | None) -> str:
    """NULL is the only field without quotes, which tells it from empty text. The csv module can do that from 3.12."""
    if value is None:
        return ""
    if value.lstrip()[:1] in _FORMULA_STARTS and read_number(value) is None:
        value = "'" + value
    return '"' + value.replace('"', '""') + '"'
