"""Write new files, and never replace one."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from xltest.model.problems import CannotRun
from xltest.workspace.new_files import create_file


class Written(Struct, frozen=True):
    paths: tuple[Path, ...]  # The workbook comes first.
    summary: str
    notices: tuple[str, ...] = ()


def refuse_existing(paths: Iterable[Path], remedy: str) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise CannotRun(f"{path} already exists, and xltest never overwrites a file. {remedy}")


def write_new(files: Mapping[Path, bytes], remedy: str) -> None:
    """All of them or none."""
    refuse_existing(files, remedy)
    made: list[Path] = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            made.append(create_file(path.parent, [path.name], [content]))
    except BaseException as error:
        for each in made:
            with suppress(OSError):
                each.unlink()
        if isinstance(error, OSError):
            raise CannotRun(f"{path} cannot be written ({error.strerror}). {remedy}") from error
        raise
