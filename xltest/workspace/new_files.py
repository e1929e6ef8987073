"""Write a file whole or not at all: first under a temporary name, in the folder that it is for."""

import errno
import os
import re
import shutil
import socket
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
        remove_file(path)


def remove_file(path: Path) -> None:
    # On Windows a file that is still open stays, until its folder goes or a later run finds it.
    with suppress(OSError):
        path.unlink()


def temporary_prefix(folder: Path) -> str:
    """How to start the name of a temporary file or folder in `folder`, which is tidied first.

    The name holds this process's number, so that a later run can remove what a killed one left.
    """
    # A shared folder is also written to from other machines and containers, whose process numbers mean nothing here.
    namespace = Path("/proc/self/ns/pid")
    machine = f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
    ours = f".xltest-{zlib.crc32(machine.encode()):08x}-"
    for path in folder.glob(f"{ours}*"):
        if owner := re.fullmatch(r"(\d{1,9})-.+", path.name.removeprefix(ours)):
            import psutil

            if not psutil.pid_exists(int(owner[1])):
                shutil.rmtree(path, ignore_errors=True)
                remove_file(path)
    return f"{ours}{os.getpid()}-"
