"""xltest beside the other tools. Each benchmark gives its title, its commands with xltest's first, and its targets."""

from dataclasses import dataclass, field, replace
from functools import partial

from tests.benchmarks import peers
from tests.benchmarks.data import Table
from tests.benchmarks.lab import run

PAIRS = {"csv": "CSV against PostgreSQL", "mariadb": "MariaDB against PostgreSQL", "postgres": "within one PostgreSQL"}


@dataclass(frozen=True)
class Race:
    title: str
    commands: list
    # By a command's name: the least that its time may be, divided by xltest's.
    targets: dict = field(default_factory=dict)
    megabytes: int | None = None


def checks(lab, name, count, targets):
    cases, wrong = lab.small_checks(lab.scaled(count))
    folder = lab.project(name, cases)
    others = [
        peer(folder, lab.url("postgres"), cases, wrong) for peer in (peers.pytest, peers.robot, peers.psql_script)
    ]
    ours = run(folder, Pass=len(cases) - wrong, Fail=wrong)
    return Race(f"{len(cases):,} small checks", [ours, *others], targets)


def _comparison(lab, name, kind, rows):
    """xltest's command, the limit's, and where the sides are."""
    source, target = Table("source", rows), Table("target", rows)
    ours = lab.comparison(name, source, target, (kind, "postgres"), "Key: id")
    sides = [
        (str(lab.file(source)) if kind == "csv" else lab.url(kind), source.name),
        (lab.url("postgres"), target.name),
    ]
    missing, extra, _ = target.planted
    return ours, peers.dump(ours.folder, sides, 2 * rows - missing + extra), sides


def comparison(lab, name, kind):
    ours, limit, sides = _comparison(lab, name, kind, lab.rows)
    source, target = Table("source", lab.rows), Table("target", lab.rows)
    others = [peers.datacompy(ours.folder, sides, target.planted, amounts) for amounts in ("decimals", "floats")]
    targets = {"datacompy, decimals": 2, "datacompy, floats": 1}
    if kind == "postgres":
        others.append(peers.reladiff(ours.folder, lab.url(kind), source, target))
        targets = {"reladiff": 2}
    return Race(f"{lab.rows:,} rows, {PAIRS[kind]}", [ours, *others, limit], targets)


def tenfold(lab, name, kind):
    ours, limit, _ = _comparison(lab, name, kind, 10 * lab.rows)
    usual = replace(_comparison(lab, f"{name}-tenth", kind, lab.rows)[0], name="xltest on a tenth")
    return Race(f"{10 * lab.rows:,} rows, {PAIRS[kind]}", [ours, usual, limit], {usual.name: 1 / 12}, megabytes=1000)


def waiting(lab, name):
    """Each check counts those that are running, so a run that exceeds its -j fails."""
    count = lab.scaled(40)
    query = "select count(*) from pg_sleep(1), pg_stat_activity where state = 'active' and query like '%pg_sleep%'"

    def capped(title, most, *flags):
        folder = lab.project(f"{name}-{most}", [(query, f"between 1 and {most}")] * count)
        return run(folder, *flags, name=title, Pass=count)

    commands = [capped("xltest", count), capped("xltest -j 1", 1, "-j", 1), capped("xltest -j 2", 2, "-j", 2)]
    return Race(f"{count} checks that each wait 1 s", commands, {"xltest -j 1": 3.5})


BENCHMARKS = {
    "checks-1000": partial(checks, count=1000, targets={"pytest": 2}),
    "checks-7": partial(checks, count=7, targets={"Robot Framework": 1.5}),
    **{kind: partial(comparison, kind=kind) for kind in PAIRS},
    **{f"{kind}-10x": partial(tenfold, kind=kind) for kind in PAIRS},
    "waiting": waiting,
}
