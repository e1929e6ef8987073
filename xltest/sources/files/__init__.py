"""Rows from files, sheets and typed tables. Nothing is typed by guesswork, rounded or passed over in silence."""

from collections.abc import Sequence
from pathlib import Path

from xltest.model.problems import CannotCheck
from xltest.model.sides import Options
from xltest.model.table import Table
from xltest.sources.files.columns import stack, table_of
from xltest.sources.files.delimited import read_delimited
from xltest.sources.files.fixed_width import read_fixed_width
from xltest.sources.files.json_files import read_json
from xltest.sources.files.parquet import read_parquet
from xltest.sources.files.xlsx import read_xlsx
from xltest.sources.files.xml_files import read_xml
from xltest.sources.sheet import read_sheet, read_typed
from xltest.table.row_file import exact_path
from xltest.workspace import Workspace

__all__ = ["exact_path", "read_files", "read_sheet", "read_typed", "table_of"]

_READERS = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    **dict.fromkeys([".parquet", ".parq", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm"], read_xlsx),
    ".xml": read_xml,
}
_REMEDIES = {
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "Save it as .xlsx or .csv."),
    **dict.fromkeys([".zip", ".gz", ".bz2", ".7z", ".zst"], "Unpack it first."),
}


def read_files(paths: Sequence[Path], options: Options, space: Workspace) -> Table:
    """Every row of these files, as they are now: a job that rewrites one later does not change the result."""
    before = [_stamp(path) for path in paths]
    rows = stack([(path.name, _read(path, options, space)) for path in paths], space)
    for path, stamp in zip(paths, before, strict=True):
        if _stamp(path) != stamp:
            space.stop_pass(f"{path.name} changed while it was read. Run this row again once it is complete.")
    return rows


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(path: Path, options: Options, space: Workspace) -> Table:
    suffix = path.suffix.lower()
    if suffix in _REMEDIES:
        raise CannotCheck(f"{path.name} cannot be read, as it is a {suffix} file. {_REMEDIES[suffix]}")
    reader = _READERS.get(suffix, read_fixed_width if options.widths else read_delimited)
    try:
        return reader(path, options, space)
    except PermissionError:
        raise CannotCheck(f"{path.name} cannot be opened. Close it in other programs, or ask for access.") from None
    except OSError as error:
        raise CannotCheck(f"{path.name} cannot be read: {error.strerror or error}.") from None
