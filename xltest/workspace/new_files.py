"""Write a file whole or not at all: first under a temporary name, in the folder that it is for."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xltest.workspace.temporary_files import temporary_prefix


def create_file(folder: Path, names: Iterable[str], content: Iterable[bytes]) -> Path:
    """Under the first name that is free, even if another run wants it in the same instant. No file is replaced."""
    with draft(folder, content) as written:
        for path in map(folder.joinpath, names):
            try:
                path.hardlink_to(written)
                return path
            except OSError:
                # Either the name is taken, or the disk has no hard links, as on many network shares.
                if not os.path.lexists(path):
                    return written.rename(path)
    raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))


def replace_file(path: Path, content: bytes) -> None:
    with draft(path.parent, [content]) as written:
        written.replace(path)


@contextmanager
def draft(folder: Path, content: Iterable[bytes]) -> Iterator[Path]:
    path = folder / f"{temporary_prefix(folder)}{os.urandom(6).hex()}.tmp"
    try:
        with path.open("xb") as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        with suppress(OSError):
            path.unlink()
