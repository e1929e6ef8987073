"""The other tools, each in a virtual environment of its own, and the limit that no tool can beat."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from tests import servers
from tests.benchmarks import data
from tests.benchmarks.timing import ENVIRONMENT, Command

SCRIPTS = Path(__file__).parent / "scripts"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xltest-benchmarks"
PACKAGES = {
    "pytest": "pytest sqlalchemy psycopg[binary]",
    "robot": "robotframework robotframework-databaselibrary robotframework-datadriver[XLS] psycopg[binary]",
    "datacompy": "datacompy polars connectorx pyarrow",
    "reladiff": "reladiff psycopg2-binary",
}
LIMIT = "the limit"
used = set()


def program(peer, name):
    home, packages = CACHE / peer, PACKAGES[peer]
    installed = home / "installed"
    if not installed.exists() or installed.read_text().strip() != packages:
        print(f"Installing {packages} in {home}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *packages.split()], check=True, env=ENVIRONMENT)
        installed.write_text(packages)
    used.add(peer)
    return home / "bin" / name


def versions():
    """Of the peers that were used."""
    for peer in sorted(used):
        names = [package.partition("[")[0] for package in PACKAGES[peer].split()]
        script = f"from importlib.metadata import version; print(*(f'{{n}} {{version(n)}}' for n in {names}), sep=', ')"
        yield subprocess.check_output([program(peer, "python"), "-c", script], text=True).strip()


def _junit(folder):
    def totals(_):
        cases = list(ElementTree.parse(folder / "out/junit.xml").iter("testcase"))
        return len(cases), sum(case.find("failure") is not None or case.find("error") is not None for case in cases)

    return totals


def pytest(folder, url, checks, wrong):
    shutil.copy(SCRIPTS / "pytest_checks.py", folder)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "checks.json").write_text(json.dumps({"url": url, "checks": checks}))
    flags = ["-q", "--tb=line", "-p", "no:cacheprovider", "--junitxml=out/junit.xml", "pytest_checks.py"]
    return Command("pytest", folder, [program("pytest", "pytest"), *flags], _junit(folder), (len(checks), wrong), 1)


def robot(folder, url, checks, wrong):
    shutil.copy(SCRIPTS / "checks.robot", folder)
    rows = [["*** Test Cases ***", "${query}", "${expected}"], *([f"T{n}", *check] for n, check in enumerate(checks))]
    data.write_workbook(folder / "checks.xlsx", {"Checks": rows})
    flags = ["--variable", f"URL:{url}", "--outputdir", "out", "--xunit", "junit.xml", "--log", "NONE"]
    arguments = [program("robot", "robot"), *flags, "--report", "NONE", "--dotted", "checks.robot"]
    return Command("Robot Framework", folder, arguments, _junit(folder), (len(checks), wrong), min(wrong, 250))


def datacompy(folder, sides, planted, amounts):
    """Each side is a URL or a CSV file, and a table's name."""
    arguments = [program("datacompy", "python"), SCRIPTS / "datacompy_compare.py", amounts, *sides[0], *sides[1]]
    return Command(f"datacompy, {amounts}", folder, arguments, _numbers, planted)


def reladiff(folder, url, source, target):
    script = [program("reladiff", "python"), SCRIPTS / "reladiff_compare.py"]
    return Command(
        "reladiff", folder, [*script, url, source.name, target.name, *source.columns], _numbers, target.planted
    )


def psql_script(folder, url, checks, wrong):
    def mismatches(output):
        return sum(found != expected for found, (_, expected) in zip(output.split(), checks, strict=True))

    (folder / "checks.sql").write_text("".join(f"{query};\n" for query, _ in checks))
    return Command(LIMIT, folder, [*data.psql(url), "-f", "checks.sql"], mismatches, wrong)


def dump(folder, sides, rows):
    """Each server's own client reads its table, both at once. A file is only read."""

    def lines(place, table):
        if place.startswith("postgresql:"):
            return [*data.psql(place), "-c", f"copy {table} to stdout"]
        if place.startswith("mysql:"):
            client = [servers.program("mariadb", "mariadb-client"), "--no-defaults", "-h127.0.0.1", "-uroot", "-qNBr"]
            return [*client, f"-P{urlsplit(place).port}", "-e", f"select * from {table}", "test"]
        return ["tail", "-n", "+2", place]

    script = "".join(f"{shlex.join(lines(*side))} | wc -l & " for side in sides) + "wait"
    return Command(LIMIT, folder, ["sh", "-c", script], lambda output: sum(_numbers(output)), rows)


def _numbers(output):
    return tuple(map(int, output.split()))
