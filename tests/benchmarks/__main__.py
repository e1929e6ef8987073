"""Time xltest beside other tools (the group `headline`), and each of its features at two sizes (the group `wide`).

Prints Markdown. The exit code is 1 if any tool gave a wrong answer; a missed target does not change it.
"""

import argparse
import os
import platform
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil
from tabulate import tabulate

import xltest
from tests.benchmarks import headline, peers, wide
from tests.benchmarks.lab import Lab
from tests.benchmarks.timing import Wrong, in_turns

GROUPS = {"headline": list(headline.BENCHMARKS), "wide": list(wide.ENTRIES)}
WRONG = "WRONG"


def arguments():
    names = "; ".join(f"{group}: {', '.join(members)}" for group, members in GROUPS.items())
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__, epilog=names)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", default=["headline"], help="benchmarks or groups (default: headline)")
    add("--rows", type=int, default=1_000_000, metavar="N", help="rows to compare; other sizes follow in proportion")
    add("--turns", type=int, default=3, metavar="N", help="runs of each command (default: 3)")
    add("--keep", type=Path, metavar="DIR", help="keep the data, servers' folders and workbooks here, and reuse them")
    add("--serve", action="store_true", help="time nothing: print the commands, and run the servers until Ctrl-C")
    given = parser.parse_args()
    given.names = [member for name in given.names for member in GROUPS.get(name, [name])]
    if unknown := set(given.names).difference(*GROUPS.values()):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}: --help lists them")
    if given.turns < 1 or given.rows < 1:
        parser.error("--turns and --rows must be at least 1")
    return given


def race_of(lab, name):
    if name in headline.BENCHMARKS:
        return headline.BENCHMARKS[name](lab, name)
    usual, unit, make = wide.ENTRIES[name]
    sizes = lab.scaled(usual), 10 * lab.scaled(usual)
    return headline.Race(name, [replace(make(lab, f"{name}-{n}", n), name=f"{n:,} {unit}") for n in sizes])


def shown(figures):
    return [f"{figures.seconds:.2f}", f"{figures.megabytes:,.0f}"] if figures else [WRONG, ""]


def headline_rows(race, figures):
    ours = figures["xltest"]
    for name, theirs in figures.items():
        ratio = target = ""
        if ours and theirs and name != "xltest":
            speed, least = theirs.seconds / ours.seconds, race.targets.get(name)
            ratio = f"{speed:.2f}x as fast" if speed >= 1 else f"{1 / speed:.2f}x the time"
            if least:
                target = f"{least:g}x as fast" if least >= 1 else f"at most {1 / least:g}x the time"
                target += ": met" if speed >= least else ": SHORT"
        elif ours and name == "xltest" and race.megabytes:
            target = f"under {race.megabytes:,} MB: {'met' if ours.megabytes < race.megabytes else 'SHORT'}"
        yield [race.title if name == "xltest" else "", name, *shown(theirs), ratio, target]


def wide_row(race, figures):
    (size, usual), (_, large) = figures.items()
    growth = f"{large.seconds / usual.seconds:.1f}x" if usual and large else ""
    return [race.title, size, *shown(usual), *shown(large), growth]


def measure(lab, names, turns):
    """Print the tables, and say whether every answer was right."""
    beside, alone = [], []
    for name in names:
        try:
            race = race_of(lab, name)
        except Wrong as wrong:  # From a run that prepares another's input.
            print(f"{WRONG} {name}: {wrong}", file=sys.stderr)
            alone.append([name, "", WRONG])
            continue
        figures = in_turns(race.commands, turns)
        print(name, *(f"{each}: {shown(found)[0]}" for each, found in figures.items()), sep=" | ", file=sys.stderr)
        if name in headline.BENCHMARKS:
            beside += headline_rows(race, figures)
        else:
            alone.append(wide_row(race, figures))
    for rows, header in (
        (beside, ["Work", "Tool", "Seconds", "Peak MB", "xltest beside it", "Target"]),
        (alone, ["Work", "Usual size", "Seconds", "Peak MB", "Seconds at 10x", "Peak MB at 10x", "Growth"]),
    ):
        if rows:
            print(tabulate(rows, header, "github", disable_numparse=True), end="\n\n")
    machine = f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}"
    print(f"Whole processes, median of {turns} in turns. {machine}, Python {platform.python_version()}.")
    print("; ".join([f"xltest {xltest.__version__}", *peers.versions()]) + ".")
    return not any(WRONG in row for row in beside + alone)


def serve(lab, names):
    for name in names:
        for command in race_of(lab, name).commands:
            print(f"# {name}: {command.name}\n{command}")
    print("# The servers run until Ctrl-C.", flush=True)
    with suppress(KeyboardInterrupt):
        signal.pause()


def main():
    given = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` stops the servers too.
    with ExitStack() as stack:
        folder = given.keep
        if not folder:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            folder.chmod(0o755)  # Under root, PostgreSQL runs as its own user.
        lab = stack.enter_context(Lab(folder, given.rows))
        if given.serve:
            serve(lab, given.names)
        elif not measure(lab, given.names, given.turns):
            sys.exit(1)


if __name__ == "__main__":
    main()
