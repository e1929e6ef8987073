"""`run --evidence`: every offending row of a case, as a CSV file."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from xltest.model.problems import CannotRun
from xltest.model.table import Row
from xltest.values.numbers import read_number

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?!\w)", re.IGNORECASE)


def write(folder: Path, case_id: str, title: str, header: Sequence[str], rows: Iterable[Row]) -> Path:
    """Write the rows as they come, under a name that no file in the folder has."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path, file = _create(folder, _file_name(case_id, title))
        try:
            with file:
                file.writelines(",".join(map(_field, row)) + "\r\n" for row in itertools.chain([header], rows))
        except BaseException:
            path.unlink()  # Part of the evidence would be taken for all of it.
            raise
    except OSError as error:
        raise CannotRun(f"{folder}: the evidence cannot be saved ({error.strerror}). Choose another folder.") from error
    return path


def _file_name(case_id: str, title: str) -> str:
    parts = (re.sub(r"[^\w.-]+", "_", part).strip("._-") for part in (case_id, title))
    # Cut in bytes, as that is how most file systems count.
    name = "-".join(part.encode()[:80].decode(errors="ignore") for part in parts if part) or "evidence"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def _create(folder: Path, name: str) -> tuple[Path, TextIO]:
    path, number = folder / f"{name}.csv", 1
    while True:
        try:
            # Without the byte-order mark, Excel reads the file in the local code page.
            return path, path.open("x", encoding="utf-8-sig", errors="backslashreplace", newline="")
        except FileExistsError:
            number += 1
            path = folder / f"{name} ({number}).csv"


def _field(value: str | None) -> str:
    """NULL is the only field without quotes, which tells it from empty text. The csv module can do that from 3.12."""
    if value is None:
        return ""
    if value.lstrip()[:1] in _FORMULA_STARTS and read_number(value) is None:
        value = "'" + value
    return '"' + value.replace('"', '""') + '"'
