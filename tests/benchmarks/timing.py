"""Time whole processes, in turns, and refuse a time whose answer is wrong."""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts at its parent's, so a bare interpreter of about 10 MB starts the command.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""
RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT |= {"DO_NOT_TRACK": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


class Wrong(Exception):
    pass


@dataclass(frozen=True)
class Command:
    name: str
    folder: Path  # It runs here, and writes into `out`.
    arguments: list
    answer: Callable[[str], object]  # What it found, from its standard output or its files.
    expected: object
    exit_code: int = 0

    def __str__(self):
        return f"cd {shlex.quote(str(self.folder))} && {shlex.join(map(str, self.arguments))}"


@dataclass(frozen=True)
class Figures:
    seconds: float
    megabytes: float


def once(command):
    shutil.rmtree(command.folder / "out", ignore_errors=True)
    (command.folder / "out").mkdir()
    arguments = [sys.executable, "-I", "-S", "-c", STOPWATCH, *map(str, command.arguments)]
    done = subprocess.run(arguments, cwd=command.folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8")
    said = f"{command}\n{done.stdout[-1500:]}\n{done.stderr[-1500:]}"
    if done.returncode:
        raise Wrong(f"it did not start\n{said}")
    seconds, peak, exit_code = done.stderr.split()[-3:]
    if int(exit_code) != command.exit_code:
        raise Wrong(f"exit code {exit_code}, not {command.exit_code}\n{said}")
    try:
        found = command.answer(done.stdout)
    except (OSError, ValueError) as error:
        raise Wrong(f"no answer: {error}\n{said}") from error
    if found != command.expected:
        raise Wrong(f"found {found!s:.200}, not {command.expected!s:.200}\n{said}")
    return Figures(float(seconds), int(peak) / RSS_PER_MB)


def in_turns(commands, turns):
    """Each command's median time and highest peak, by name. None for one that went wrong."""
    samples = {command.name: [] for command in commands}
    for _ in range(turns):
        for command in commands:
            if samples[command.name] is not None:
                try:
                    samples[command.name].append(once(command))
                except Wrong as wrong:
                    print(f"WRONG {command.name}: {wrong}", file=sys.stderr)
                    samples[command.name] = None
    return {
        name: taken and Figures(statistics.median(t.seconds for t in taken), max(t.megabytes for t in taken))
        for name, taken in samples.items()
    }
