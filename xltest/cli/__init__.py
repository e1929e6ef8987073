"""The command line: it parses flags, calls the API and prints."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn


def main() -> NoReturn:
    # Loading libraries and cells makes many objects and next to no garbage. Looking for it costs a short run a fifth.
    gc.set_threshold(500_000, 50, 50)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot take every character.
    from xltest.cli.commands import app

    code = 0
    try:
        app(prog_name="xltest")
    except SystemExit as ending:
        code = int(ending.code or 0)
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    # Every file and connection is closed by now. Unloading the libraries one by one would only keep the tester waiting.
    os._exit(code)
