import json
import os
import re
import sys

import psutil
import pytest

import xltest
from xltest.jobs import arguments, run_job
from xltest.model.cases import JobCall
from xltest.model.problems import CannotCheck, CannotRun, Interrupted
from xltest.settings import load_settings

ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell or signals")


@pytest.fixture
def job(project):
    project.file("echo.py", ECHO)
    return lambda *command, more="": project.settings(f"[jobs.load]\ncommand = {json.dumps(command)}\n{more}")


def test_a_job_runs_in_the_settings_folder_with_nothing_to_read(job, run, project):
    job("python", "-c", "import os, sys; print(os.getcwd(), repr(sys.stdin.read())); print('oh', file=sys.stderr)")
    done = run("load")
    assert (done.verdict, done.actual) == ("Pass", "Job load succeeded")
    assert done.output == f"{project.folder} ''\noh"
    assert done.seconds > 0


@pytest.mark.parametrize(
    ("code", "exit_code", "status"),
    [
        ("raise SystemExit(7)", 7, "failed with exit code 7"),
        pytest.param("import os; os.kill(os.getpid(), 9)", -9, "was ended by signal 9", marks=posix),
    ],
)
def test_a_failure_is_put_in_words(job, run, code, exit_code, status):
    job("python", "-c", code)
    done = run("load")
    assert (done.verdict, done.actual) == ("Fail", f"Job load {status}")
    assert run("load", f"Exit code {exit_code}").verdict == "Pass"


@pytest.mark.parametrize("command", [("python", "echo.py", "hi"), ("echo.py", "hi")])
def test_python_is_found_with_nothing_on_the_path(job, run, monkeypatch, command):
    monkeypatch.setenv("PATH", "")
    job(*command)
    assert run("load").output == '["hi"]'


@pytest.mark.parametrize(
    "value",
    [
        "x; touch made.txt",
        "a b",
        'say "hi"',
        "$(id) `id` $HOME %PATH%",
        "*",
        "",
        "Peña 日本",
        "a\nb",
        "${day}",
        "c:\\ d\\",
        "-1",
    ],
)
def test_a_parameter_stays_one_argument(job, run, project, value):
    job("python", "echo.py", "${day}", "--day=${DAY}")
    assert json.loads(run("load", day=value).output) == [value, f"--day={value}"]
    assert not (project.folder / "made.txt").exists()


def test_parameters_come_before_variables(job, project):
    job("python", "echo.py", "${a}", "${b}", "${c}", "${d}", more='[variables]\na = "file"\nb = "file"')
    rows = ("SQL (local): select null\nSave as: d", "1 row"), ("Run: load a=row", "Succeeds")
    _, done = project.run(*rows, sheets={"Variables": [["Name", "Value"], ["c", "sheet"]]})
    assert done.verdict == "Pass", done.actual
    assert json.loads(done.output) == ["row", "file", "sheet", ""]


@pytest.mark.parametrize(
    ("command", "value", "message"),
    [
        (["${x}", "echo.py"], "python", "chooses the program"),
        (["bin/${x}"], "load", "chooses the program"),
        (["python", "${x}"], "echo.py", "chooses the program"),
        (["python", "-u", "${x}"], "echo.py", "chooses the program"),
        (["python", "-X", "utf8", "${x}"], "echo.py", "chooses the program"),
        (["python", "-m", "${x}"], "this", "chooses the program"),
        (["python", "-c", "${x}"], "print(1)", "chooses the program"),
        (["python", "steps/${x}.py"], "../echo", "chooses the program"),
        (["python", "-c", "print('${x}')"], "'); print('", "line of code"),
        pytest.param(["sh", "-ec", "echo ${x}"], "a; touch made.txt", "line of code", marks=posix),
        pytest.param(["env", "A=1", "sh", "-c", "echo ${x}"], "a b", "line of code", marks=posix),
        pytest.param(["bash", "-o", "pipefail", "-c", "echo ${x}"], "$(id)", "line of code", marks=posix),
        (["python", "echo.py", "${x}"], "--drop-all", "take it for an option"),
        (["python", "echo.py", "${blank}${x}.csv"], "-rf", "take it for an option"),
        (["python", "echo.py", "${x}"], "@arguments.txt", "take it for an option"),
        (["python", "echo.py", "${x}"], "a_x0000_b", "no program can be given that"),
    ],
)
@pytest.mark.parametrize("source", ["row", "sheet"])
def test_a_workbook_cannot_choose_the_program_an_option_or_code(job, error, command, value, message, source):
    job(*command, more='[variables]\nblank = ""')
    assert message in (error("load", x=value) if source == "row" else error("load", sheet={"x": value}))


@pytest.mark.parametrize(
    ("command", "parameters", "printed"),
    [
        (["${program}", "${script}", "${option}"], {}, '["--full"]'),
        (["python", "echo.py", "--", "${x}"], {"x": "-rf"}, '["--", "-rf"]'),
        (["python", "echo.py", "-c", "${x}"], {"x": "a b"}, '["-c", "a b"]'),
        (["python", "-c", ECHO, "${x}"], {"x": "a; b"}, '["a; b"]'),
        (["python", "-c", "print('${x}')"], {"x": "2026-03-01"}, "2026-03-01"),
        (["python", "./${x}.py"], {"x": "echo"}, "[]"),
    ],
)
def test_what_the_settings_allow_still_runs(job, run, command, parameters, printed):
    job(*command, more='[variables]\nprogram = "python"\nscript = "echo.py"\noption = "--full"')
    assert run("load", **parameters).output == printed


@pytest.mark.parametrize("value", ["a&calc", "a|b", 'a"b', "%PATH%", "!x!", "a^b", "a>b", "(a)", "a\nb"])
def test_a_batch_file_is_refused_what_cmd_would_act_on(monkeypatch, value):
    monkeypatch.setattr(arguments, "WINDOWS", True)
    parameters = arguments.Parameters(JobCall("load", (("x", value),)), ["${x}"], {}, {}.get)
    with pytest.raises(CannotCheck, match=r"\.bat or \.cmd"):
        parameters.fill_arguments([r"C:\etl\LOAD.CMD"], ["${x}"])


def test_each_argument_of_a_batch_file_is_quoted_for_cmd(monkeypatch):
    monkeypatch.setattr(arguments, "WINDOWS", True)
    monkeypatch.setenv("SYSTEMROOT", r"C:\Windows")
    line = arguments.command_line([r"C:\R&D (x86)\load.bat", "2026-03-01", "a b", "a,b", "k=v", "", "C:\\a b\\"])
    assert line == (
        r'"C:\Windows\System32\cmd.exe" /d /v:off /s /c '
        r'""C:\R&D (x86)\load.bat" 2026-03-01 "a b" "a,b" "k=v" "" "C:\a b\\""'
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("laod", "There is no job 'laod'. Did you mean 'load'?"),
        ("LOAD dya=1", "The job 'load' has no parameter 'dya'. Did you mean 'day'?"),
        ("load day=1 DAY=2", "The parameter 'DAY' is given twice. Keep one."),
    ],
)
def test_check_names_the_nearest_job_or_parameter(job, project, line, message):
    job("python", "echo.py", "${day}")
    (problem,) = xltest.check(project.cases((f"Run: {line}", "Succeeds"))).problems
    assert message in problem.brief()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["no-such-program"], "there is no program 'no-such-program'. Give its full path"),
        (["python echo.py"], "Give each argument its own quotes"),
        pytest.param(["xltest.toml"], "not marked as a program", marks=posix),
        (["python", "echo.py", "${day}"], "no variable 'day'"),
        (["python", "echo.py", "${env:XLTEST_NOT_SET}"], "jobs.load.command needs the environment variable XLTEST_NOT"),
    ],
)
def test_a_job_that_cannot_start_says_why(job, error, command, message):
    job(*command)
    assert re.search(message, error("load"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("command = []", "starts with its program"),
        ("command = ['a']\nfigures = {n = '(\\d+'}", "the figure 'n' is not a regular expression"),
        ("command = ['a']\nfigures = {n = '\\d+'}", "the figure 'n' needs one pair of brackets"),
        ("command = ['a']\nencoding = 'ansi2'", "unknown encoding 'ansi2'"),
        ("kind = 'kettel'", "Did you mean 'kettle'"),
        ("kind = 'kettle'", "needs either file, or repository"),
        ("kind = 'kettle'\nfile = 'a.xml'", r"ends in \.kjb or \.ktr"),
        ("kind = 'informatica'", "needs the key 'domain'"),
    ],
)
def test_a_bad_definition_stops_the_run(project, table, message):
    project.settings(f"[jobs.load]\n{table}")
    with pytest.raises(CannotRun, match=message):
        project.run(("Run: load", "Succeeds"))


FAMILY = """
import os, pathlib, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
role = sys.argv[1]
def start(role, **how):
    return subprocess.Popen([sys.executable, __file__, role], **how)
if role == "job":
    print("loading", flush=True)
    start("child", start_new_session=True, env={})
    start("parent that leaves").wait()
    while len(list(pathlib.Path().glob("*.pid"))) < 3:
        time.sleep(0.01)
if role == "parent that leaves":
    start("detached", start_new_session=True)
    start("orphan", env={})
    sys.exit()
pathlib.Path(f"{os.getpid()}.pid").touch()
if role == "job":
    pathlib.Path("ready").touch()
time.sleep(100)
"""


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@posix
def test_a_stop_ends_the_whole_tree_and_quotes_the_output(job, error, project, stop_when):
    project.file("family.py", FAMILY)
    job("python", "family.py", "job")
    said = error("load", progress=stop_when("ready"))
    assert re.fullmatch("Timed out .* Its output ended:\nloading", said)
    assert [running(int(path.stem)) for path in project.folder.glob("*.pid")] == [False] * 4


@posix
def test_a_stopped_job_may_tidy_up_first(job, run, project, stop_when):
    job("sh", "-c", "trap 'touch tidied; exit' TERM; touch ready; sleep 100 & wait")
    assert run("load", progress=stop_when("ready", ctrl_c=True)).verdict == "Blocked"
    assert (project.folder / "tidied").exists()


def test_a_stopped_row_starts_nothing(job, project, space):
    job("python", "-c", "open('made.txt', 'w')")
    space.stop(Interrupted())
    with pytest.raises(Interrupted):
        run_job(JobCall("load", ()), load_settings(project.folder), {}.get, (), space)
    assert not (project.folder / "made.txt").exists()


@posix
def test_a_background_child_neither_holds_up_the_row_nor_is_killed(job, run):
    job("sh", "-c", "sleep 100 & echo $!")
    pid = int(run("load").output)
    assert running(pid)
    os.kill(pid, 9)


@posix
def test_writing_to_dev_stderr_loses_no_earlier_output(job, run):
    job("sh", "-c", "echo first; echo second > /dev/stderr")
    assert run("load").output == "first\nsecond"
