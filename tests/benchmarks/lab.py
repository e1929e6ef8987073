"""The folder in which the benchmarks run: its servers, its data and a tester's folder for each command."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tests import servers
from tests.benchmarks import data
from tests.benchmarks.timing import Command

XLTEST = [sys.executable, "-m", "xltest"]
RUN = ["run", "cases.xlsx", "-o", "out/results.xlsx"]
HEADER = ["ID", "Purpose", "Input", "Expected", "Tolerance"]


class Lab(ExitStack):
    """Whatever is asked for is made once, and is found again in a folder that was kept."""

    def __init__(self, folder, rows):
        super().__init__()
        self.folder, self.rows = folder.resolve(), rows
        self.data = self.folder / "data"
        self.data.mkdir(parents=True, exist_ok=True)
        self._urls = {kind: f"{kind}:///{self.data}/tables.{kind}" for kind in ("sqlite", "duckdb")}

    def scaled(self, size):
        """Sizes are stated for a million rows."""
        return max(size * self.rows // 1_000_000, min(size, 7))

    def url(self, kind):
        if kind not in self._urls:
            home = self.folder / kind
            home.mkdir(exist_ok=True)
            self._urls[kind] = self.enter_context(_shared(home, {"postgres": _postgres, "mariadb": _mariadb}[kind]))
        return self._urls[kind]

    def once(self, name, make):
        made = self.data / f"{name}.made"
        if not made.exists():
            print(f"Making {name}", file=sys.stderr)
            make()
            made.touch()

    def file(self, table, suffix="csv"):
        path = self.data / f"{table.name}.{suffix}"
        self.once(path.name, lambda: data.write_file(table, path))
        return path

    def table(self, table, kind):
        self.once(f"{table.name}.{kind}", lambda: data.load(table, kind, self.url(kind), self.file(table)))
        return table.name

    def project(self, name, cases, connections=None, *, sheets=None, settings="", writable=False, formatted_to=0):
        """A tester's folder. Cases are (Input, Expected[, Tolerance]); connections give each name a kind or a URL."""
        folder = self.folder / "runs" / name
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "out").mkdir(parents=True)
        settings = f"folders = [{json.dumps(str(self.data))}]\n{settings}\n"
        for connection, kind in (connections or {"target": "postgres"}).items():
            url = kind if "://" in kind else self.url(kind)
            settings += f"[connections.{connection}]\nurl = {json.dumps(url)}\nwritable = {json.dumps(writable)}\n"
        (folder / "xltest.toml").write_text(settings, encoding="utf-8")
        rows = [HEADER, *([f"T{number}", f"Case {number}", *case] for number, case in enumerate(cases, 1))]
        data.write_workbook(folder / "cases.xlsx", {"Cases": rows, **(sheets or {})}, formatted_to)
        return folder

    def small_checks(self, count):
        """Queries with their expected values, and how many of those are wrong: one in a hundred."""
        table = self.table(data.Table("source", 1000), "postgres")
        checks = []
        for number in range(count):
            first, rows = 1 + number % 900, 1 + number // 900 % 100
            query = f"select count(*) from {table} where id between {first} and {first + rows - 1}"
            checks.append((query, str(rows + (number % 100 == 3))))
        return checks, len(range(3, count, 100))

    def comparison(self, name, source, target, pair, more="", planted=None):
        """`pair` is the kinds of the two sides. The source's may be a file's suffix."""
        connections = {"target": pair[1]}
        if pair[0] in ("postgres", "mariadb", "sqlite", "duckdb"):
            side = self.table(source, pair[0])
            connections |= {} if pair[0] == pair[1] else {"source": pair[0]}
        else:
            side = self.file(source, pair[0])
        other = self.table(target, pair[1])
        if planted:  # As queries, since a table's primary key would pair the rows.
            side, other = f"select * from {side}", f"select * from {other}"
        folder = self.project(name, [(f"Source: {side}\nTarget: {other}\n{more}", "Match")], connections)
        return compared(folder, [planted or target.planted])


def verdicts(output):
    """The totals that `xltest run` prints."""
    found = re.findall(r"(\d[\d,]*) (Pass|Fail|Error|Review|Blocked)\b", output)
    return {verdict: total for number, verdict in found if (total := int(number.replace(",", "")))}


def run(folder, *flags, name="xltest", **totals):
    totals = {verdict: total for verdict, total in totals.items() if total}
    exit_code = 1 if "Fail" in totals else 3 * ("Review" in totals)
    return Command(name, folder, [*XLTEST, *RUN, *flags], verdicts, totals, exit_code)


def compared(folder, planted):
    def counts(_):
        cases = json.loads((folder / "out/run.json").read_bytes())["cases"]
        return [tuple((case["comparison"] or {}).get(n) for n in ("missing", "extra", "different")) for case in cases]

    return Command("xltest", folder, [*XLTEST, *RUN, "--json", "out/run.json"], counts, planted, 1)


@contextmanager
def _shared(home, start):
    """A second command on a kept folder uses the server that the first one is running."""
    running = home / "url"
    if running.exists() and servers._answers(running.read_text()):
        yield running.read_text()
        return
    with start(home, servers.unused_port()) as url:
        running.write_text(url)
        try:
            yield url
        finally:
            running.unlink()


def _postgres(home, port):
    how = {"cwd": home}
    if servers.AS_ROOT:
        shutil.chown(home, how.setdefault("user", "postgres"))
    if not (home / "data").exists():
        initdb = [servers.program("initdb", "postgresql"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-sync"], check=True, **servers.SILENT, **how)
    command = [servers.program("postgres", "postgresql"), "-D", "data", "-h", "127.0.0.1", "-k", "", "-F", f"-p{port}"]
    command += ["--max_wal_size=4GB"]
    return servers._until_done(command, f"postgresql://postgres@127.0.0.1:{port}/postgres", **how)


def _mariadb(home, port):
    options = ["--no-defaults", f"--datadir={home}/data", *["--user=root"] * servers.AS_ROOT]
    if not (home / "data").exists():
        install = servers.program("mariadb-install-db", "mariadb-server")
        subprocess.run([install, *options, "--auth-root-authentication-method=normal"], check=True, **servers.SILENT)
    options += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={home}/socket"]
    # It does not read through the system's cache as PostgreSQL does, so it needs room for the tables itself.
    options += ["--character-set-server=utf8mb4", "--innodb-buffer-pool-size=2G", "--innodb-log-file-size=512M"]
    command = [servers.program("mariadbd", "mariadb-server"), *options]
    return servers._until_done(command, f"mysql://root@127.0.0.1:{port}/test")
