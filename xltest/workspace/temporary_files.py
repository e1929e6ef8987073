"""Name temporary files after their process, so that a later run can remove what a killed one left."""

import os
import re
import shutil
import socket
import zlib
from contextlib import suppress
from pathlib import Path


def temporary_prefix(folder: Path) -> str:
    """How to start the name of a temporary file or folder in `folder`, which is tidied first."""
    # A shared folder is also written to from other machines and containers, whose process numbers mean nothing here.
    namespace = Path("/proc/self/ns/pid")
    machine = f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
    ours = f".xltest-{zlib.crc32(machine.encode()):08x}-"
    for path in folder.glob(f"{ours}*"):
        if owner := re.fullmatch(r"(\d{1,9})-.+", path.name.removeprefix(ours)):
            _remove_if_gone(path, int(owner[1]))
    return f"{ours}{os.getpid()}-"


def _remove_if_gone(path: Path, process: int) -> None:
    import psutil

    if not psutil.pid_exists(process):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()
