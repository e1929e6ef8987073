"""Nothing of the tester's is lost, whatever becomes of the run or its destination."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import psutil
import pytest

import xltest
from tests.servers import execute
from xltest.workspace import new_files

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
NAP = "import os, time; open('pid.tmp', 'w').write(str(os.getpid())); os.rename('pid.tmp', 'pid'); time.sleep(600)"
JOBS = f"""
[jobs.nap]
command = ["PYTHON", "-c", "{NAP}"]
[jobs.mark]
command = ["PYTHON", "-c", "open('ran', 'w')"]
[jobs.edit]
command = ["PYTHON", "-c", "open('out.xlsx', 'w').write('my notes')"]
"""


@pytest.fixture(autouse=True)
def url(project, new_database):
    url = new_database("sqlite", "create table item (id integer)")
    project.settings(JOBS, writable=True, target=url)
    return url


def until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def start(project):
    (project.folder / "tmp").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "xltest", "run", "cases.xlsx", "-o", "out.xlsx"]
    return subprocess.Popen(
        command,
        cwd=project.folder,
        env=os.environ | {"TMPDIR": str(project.folder / "tmp")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background test run inherits "ignore".
    )


def verdicts(path):
    return [row[6] for row in list(openpyxl.load_workbook(path)["Cases"].values)[1:]]


@pytest.mark.parametrize(
    "flags",
    [
        ["-o", "cases.xlsx"],
        ["-o", "other.xlsx"],
        ["-o", "out.csv"],
        ["-o", "feed.json/out.xlsx"],
        ["--json", "cases.xlsx"],
        ["--json", "feed.json"],
        ["--junit", "xltest.toml"],
        ["--html", "data0.sqlite"],
        ["--json", "same", "--html", "same"],
        ["--evidence", "feed.json"],
    ],
)
def test_a_bad_destination_is_refused_before_anything_runs(project, flags):
    project.file("feed.json", '[{"id": 1}]')
    project.file("other.xlsx", project.cases(("Run: mark", ""), ("File: feed.json", "1 row")).read_bytes())
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    done = project.command("run", "cases.xlsx", *flags)
    assert done.returncode == 2, done.stdout
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_only_an_unedited_copy_is_replaced(project):
    out = project.folder / "out.xlsx"
    project.cases(("select 1", 1))
    assert [xltest.run(project.workbook, output=out).copy for _ in range(2)] == [out, out]
    with pytest.raises(xltest.CannotRun, match="input"):
        xltest.run(out, output=out)
    book = openpyxl.load_workbook(out)
    book["Cases"]["K2"] = "my note"
    book.save(out)
    with pytest.raises(xltest.CannotRun, match="unedited"):
        xltest.run(project.workbook, output=out)


def test_a_destination_taken_during_the_run_costs_neither_file(project):
    report = xltest.run(project.cases(("Run: edit", "")), output=project.folder / "out.xlsx")
    assert (project.folder / "out.xlsx").read_text() == "my notes"
    assert (verdicts(report.copy), report.exit_code) == (["Pass"], 2)
    assert str(report.copy) in report.faults[0]


def test_a_disk_that_fills_during_the_run_does_not_cost_the_results(project, monkeypatch):
    write = new_files.draft

    def full(folder, content):
        if folder.name == "share" and (project.folder / "ran").exists():
            raise OSError(28, "No space left on device")
        return write(folder, content)

    monkeypatch.setattr(new_files, "draft", full)
    report = xltest.run(project.cases(("Run: mark", "")), output=project.folder / "share" / "out.xlsx")
    assert (report.copy.parent, verdicts(report.copy)) == (project.folder, ["Pass"])
    assert "No space left" in report.faults[0]


def test_runs_at_once_do_not_collide(project):
    project.cases(("select 1", 1))
    with ThreadPoolExecutor(6) as pool:
        copies = set(pool.map(lambda _: xltest.run(project.workbook).copy, range(6)))
    assert [verdicts(copy) for copy in copies] == [["Pass"]] * 6
    assert not list(project.folder.glob(".*"))


@POSIX
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_job_runs_teardown_and_writes_the_copy(project, url, number):
    fixtures = "Setup: insert into item values (1)\nTeardown: delete from item"
    project.cases(("select 1", 1), (f"{fixtures}\nRun: nap", "Succeeds"), ("select 1", 1))
    with start(project) as process:
        until((project.folder / "pid").exists)
        process.send_signal(number)
    assert process.returncode == 130
    assert verdicts(project.folder / "out.xlsx") == ["Pass", "Blocked", "Blocked"]
    assert execute(url, "select * from item") == []
    assert not psutil.pid_exists(int((project.folder / "pid").read_text()))
    assert not list((project.folder / "tmp").iterdir())


@POSIX
@pytest.mark.parametrize(
    ("kind", "query", "running"),
    [
        (
            "postgres",
            "select pg_sleep(600)",
            "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()",
        ),
        (
            "mariadb",
            "select sleep(600)",
            "select 1 from information_schema.processlist where state = 'User sleep' and db = database()",
        ),
    ],
)
def test_an_interrupt_cancels_queries_on_the_server(project, new_database, kind, query, running):
    url = new_database(kind)
    project.settings(target=url)
    project.cases((query, "not null"), (query, "not null"))
    with start(project) as process:
        until(lambda: len(execute(url, running)) == 2)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, verdicts(project.folder / "out.xlsx")) == (130, ["Blocked"] * 2)
    assert execute(url, running) == []


@POSIX
def test_a_kill_while_saving_leaves_the_earlier_copy_whole_and_the_next_run_tidies_up(project):
    project.cases(("Run: mark", ""))
    before = xltest.run(project.workbook, output=project.folder / "out.xlsx").copy.read_bytes()
    (project.folder / "ran").unlink()
    dying = """if True:
        import os, xltest
        os.fsync = lambda _: os.path.exists("ran") and os.kill(os.getpid(), 9)
        xltest.run("cases.xlsx", output="out.xlsx")
    """
    assert subprocess.run([sys.executable, "-c", dying], cwd=project.folder).returncode == -9
    assert (project.folder / "out.xlsx").read_bytes() == before
    assert list(project.folder.glob(".xltest-*"))
    xltest.run(project.workbook)
    assert not list(project.folder.glob(".xltest-*"))


@POSIX
def test_the_next_run_removes_the_temporary_files_of_a_killed_one(project):
    project.cases(("Run: nap", ""))
    with start(project) as process:
        until((project.folder / "pid").exists)
        process.kill()
    os.kill(int((project.folder / "pid").read_text()), signal.SIGKILL)
    assert list((project.folder / "tmp").iterdir())
    project.cases(("Run: mark", ""))
    assert start(project).wait() == 0
    assert not list((project.folder / "tmp").iterdir())
