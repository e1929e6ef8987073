"""Against stand-ins that print what PowerCenter is reported to print."""

import json
import re

import pytest

from xltest.jobs import informatica

STAND_IN = """
import json, os, pathlib, sys, time
arguments = sys.argv[1:]
after = lambda *flags: next((arguments[arguments.index(flag) + 1] for flag in flags if flag in arguments), "")
call = {
    "line": " ".join(arguments),
    "password": os.environ.get(after("-pv", "-X")),
    "state": os.environ.get("INFA_REPCNX_INFO"),
    "file": after("-lpf") and pathlib.Path(after("-lpf")).read_text(),
}
with open("calls", "a") as calls:
    print(json.dumps(call), file=calls)
script = json.loads(pathlib.Path("answers").read_text())
code, text = script[arguments[0]].pop(0)
pathlib.Path("answers").write_text(json.dumps(script))
print("Informatica(r) PMCMD, version [10.4.1]\\n\\n" + text, flush=True)
if code is None:
    pathlib.Path("waiting").touch()
    time.sleep(100)
sys.exit(code)
"""
SETTINGS = """
[jobs.wf_orders]
kind = "informatica"
domain = "Dom"
service = "IS"
repository = "Rep"
folder = "Sales"
user = "qa"
password = "Zm9v+encrypted=="
"""
RUN_ID = "Workflow wf_orders with run instance name [] and run id [89737] started successfully."
SUCCEEDED = (
    0,
    f"Waiting for workflow [wf_orders] to complete\nINFO: Workflow [wf_orders]: Execution succeeded.\n{RUN_ID}",
)
FAILED = (3, f"ERROR: Workflow [wf_orders]: Execution failed.\n{RUN_ID}")
CONNECTED = (0, "connect completed successfully.")
INVALID = "Objects that are still invalid after the validation: "
LOGIN = "-sv IS -d Dom -u qa -pv XLTEST_INFA_PASSWORD -f Sales"


def session(status="Succeeded", source=5, target=3, rejected=2):
    return 0, (
        f"Task run status: [{status}]\nSource success rows: [{source}]\nSource failed rows: [0]\n"
        f"Target success rows: [{target}]\nTarget failed rows: [{rejected}]\nNumber of transformation errors: [0]\n"
        "First error code [0]\nFirst error message: []"
    )


def details(status, end="Wed May 05 05:28:44 2021"):
    times = f"Start time: [Wed May 05 05:26:29 2021]\nEnd time: [{end}]"
    return 0, f"Workflow run status: [{status}]\nWorkflow run error code: [0]\nWorkflow run id [41].\n{times}"


@pytest.fixture
def server(project, stand_in, monkeypatch):
    """server(settings, command=[(exit code, output), …]) gives a function that lists the calls so far."""
    monkeypatch.setenv("PATH", str(project.folder / "bin"))
    stand_in("bin/pmcmd", STAND_IN)
    stand_in("bin/pmrep", STAND_IN)
    calls = project.file("calls", "")

    def prepare(more="", **answers):
        project.settings(SETTINGS + more)
        project.file("answers", json.dumps(answers))
        return lambda key="line": [json.loads(line)[key] for line in calls.read_text().splitlines()]

    return prepare


def test_a_workflow_is_started_and_waited_for_and_its_sessions_read(server, run):
    calls = server(
        'sessions = ["s_Load", "s_fact"]',
        startworkflow=[SUCCEEDED],
        getsessionstatistics=[session(), session(rejected=1)],
    )
    totals = "run_id = 89737\nsource_rows = 10\ntarget_rows = 6\nrejected = 3\nerrors = 0"
    own = ["status = Succeeded", "source_rows = 5", "target_rows = 3", "rejected = 2", "errors = 0"]
    lines = ['status = "Succeeded"', "Output contains Execution succeeded", totals, *(f"s_load.{line}" for line in own)]
    done = run("wf_orders", "\n".join(lines))
    assert done.verdict == "Pass", done.actual
    assert calls()[:2] == [
        f"startworkflow {LOGIN} -wait wf_orders",
        f"getsessionstatistics {LOGIN} -w wf_orders -wfrunid 89737 s_Load",
    ]


def test_the_password_is_never_on_a_command_line(server, run):
    calls = server(startworkflow=[SUCCEEDED], connect=[CONNECTED], validate=[(0, INVALID + "0")])
    run("wf_orders")
    run("wf_orders", action="validate")
    assert calls("password")[:2] == ["Zm9v+encrypted=="] * 2
    assert "Zm9v" not in "".join(calls())


def test_a_failed_session_fails_a_workflow_that_claims_success(server, run):
    server('sessions = ["s_load"]', startworkflow=[SUCCEEDED], getsessionstatistics=[session("Failed")])
    done = run("wf_orders")
    assert (done.verdict, done.actual) == ("Fail", "Job wf_orders failed: the session s_load has the status Failed")


def test_a_failed_workflow_has_no_totals_if_a_session_never_ran(server, run):
    server('sessions = ["a", "b"]', startworkflow=[FAILED] * 2, getsessionstatistics=[session("Failed"), (23, "")] * 2)
    done = run("wf_orders", "Fails\nExit code 3\na.rejected = 2")
    assert done.verdict == "Pass", done.actual
    assert "failed with exit code 3: the workflow failed" in done.actual
    assert run("wf_orders", "Fails\nrejected = 2").verdict == "Error"


@pytest.mark.parametrize(
    ("start", "statistics", "message"),
    [
        ((0, "Something new"), None, "not recognised: pmcmd did not say that the workflow succeeded"),
        ((0, RUN_ID), None, "did not say that the workflow succeeded"),
        ((0, FAILED[1]), None, "did not say that the workflow succeeded"),
        ((0, "INFO: Workflow [wf_orders]: Execution succeeded."), None, "gave no run id"),
        ((7, ""), None, "exit code 7: the user name or password is wrong"),
        ((3, "It is already running"), None, "(?s)could not start.*It is already running"),
        (SUCCEEDED, (2, ""), "read the session 's_load'.*no such folder, workflow or session"),
        (SUCCEEDED, (0, "Task run status: [Succeeded]"), "no status and row counts for 's_load'"),
    ],
)
def test_what_is_not_recognised_or_never_ran_is_an_error(server, error, start, statistics, message):
    server('sessions = ["s_load"]', startworkflow=[start], getsessionstatistics=[statistics])
    assert re.search(message, error("wf_orders"))


def test_parameters_go_into_a_parameter_file(server, run, error):
    calls = server('parameters = {DAY = "${day}", "$DBConnection_T" = "dwh"}', startworkflow=[SUCCEEDED])
    assert re.search("one line of the parameter file", error("wf_orders", day="1\n$DBConnection_T=prod"))
    run("wf_orders", day="a = b ")
    assert calls("file") == ["[Global]\n$$DAY=a = b \n$DBConnection_T=dwh\n"]


@pytest.mark.parametrize(
    ("setting", "option"),
    [('parameter_file = "/srv/p.par"', "-paramfile /srv/p.par"), ('local_parameter_file = "p.par"', "-lpf {}/p.par")],
)
def test_an_existing_parameter_file(server, run, project, setting, option):
    project.file("p.par", "[Global]")
    calls = server(setting, startworkflow=[SUCCEEDED])
    run("wf_orders")
    assert calls() == [f"startworkflow {LOGIN} {option.format(project.folder)} -wait wf_orders"]


@pytest.mark.parametrize(
    ("ctrl_c", "code", "message"),
    [
        (False, 0, "wf_orders was aborted. Timed out"),
        (False, 8, "could not be aborted and may still run"),
        (True, 0, "wf_orders was aborted"),
    ],
)
def test_a_stop_aborts_the_workflow(server, run, stop_when, ctrl_c, code, message):
    calls = server(startworkflow=[(None, "Waiting")], abortworkflow=[(code, "")])
    done = run("wf_orders", progress=stop_when("waiting", ctrl_c=ctrl_c))
    assert done.verdict == ("Blocked" if ctrl_c else "Error")
    assert message in done.actual
    assert calls()[1:] == [f"abortworkflow {LOGIN} -nowait wf_orders"]


@pytest.mark.parametrize(("status", "succeeded"), [("Succeeded", True), ("Failed", False), ("Aborted", False)])
def test_the_status_and_run_time_of_a_scheduled_run(server, run, monkeypatch, status, succeeded):
    monkeypatch.setattr(informatica, "POLL_SECONDS", 0)
    calls = server(getworkflowdetails=[details("Running", end=""), details(status)])
    times = "started = 2021-05-05 05:26:29\nended = 2021-05-05 05:28:44\nunder 136 s\nover 134 s"
    lines = f"{'Succeeds' if succeeded else 'Exit code 3'}\nstatus = '{status}'\nrun_id = 41\n{times}"
    done = run("wf_orders", lines, action="status")
    assert done.verdict == "Pass", done.actual
    assert calls() == [f"getworkflowdetails {LOGIN} wf_orders", f"getworkflowdetails {LOGIN} -wfrunid 41 wf_orders"]


@pytest.mark.parametrize("answer", [details("Scheduled"), details("Succeeded", end="05.05.2021"), (0, "")])
def test_a_status_that_is_not_recognised_is_an_error(server, error, answer):
    server('action = "status"', getworkflowdetails=[answer])
    assert re.search("not recognised", error("wf_orders"))


def test_a_stop_never_aborts_the_schedulers_run(server, error, stop_when):
    calls = server(getworkflowdetails=[(None, "")])
    assert re.search("Timed out", error("wf_orders", action="status", progress=stop_when("waiting")))
    assert len(calls()) == 1


@pytest.mark.parametrize(
    ("setting", "count", "what", "status"),
    [
        ("", "0", "wf_orders -o workflow", "succeeded"),
        ('mapping = "m_orders"', "10", "m_orders -o mapping", "failed: the mapping m_orders is not valid"),
    ],
)
def test_validation_neither_saves_nor_trusts_the_exit_code(server, run, setting, count, what, status):
    calls = server(setting, connect=[CONNECTED], validate=[(0, INVALID + count)])
    outcome = "Succeeds" if count == "0" else 'Fails\nOutput contains "still invalid"'
    done = run("wf_orders", f"{outcome}\ninvalid = {count}", action="Validate")
    assert (done.verdict, done.actual.splitlines()[0]) == ("Pass", f"Job wf_orders {status}")
    assert calls() == ["connect -r Rep -d Dom -n qa -X XLTEST_INFA_PASSWORD", f"validate -n {what} -f Sales"]
    assert calls("state")[0] == calls("state")[1] is not None


@pytest.mark.parametrize(
    ("connect", "validate", "message"),
    [
        ((0, "Repository connection failed."), None, "could not connect to the repository 'Rep'"),
        (CONNECTED, (0, "validate completed successfully."), "did not say whether"),
        (CONNECTED, (1, INVALID + "0"), "did not say whether"),
        (CONNECTED, (0, INVALID + "0\nSkipped objects: 1"), "did not say whether"),
    ],
)
def test_a_validation_that_proves_nothing_is_an_error(server, error, connect, validate, message):
    server(connect=[connect], validate=[validate])
    assert re.search(message, error("wf_orders", action="validate"))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"action": "start"}, "a row may not start it"),
        ({"action": "validat"}, "Did you mean 'validate'"),
        ({"action": "${x}"}, "has no action"),
        ({"day": "1"}, "takes no parameter 'day'"),
    ],
)
def test_a_row_cannot_do_more_than_the_settings_allow(server, error, parameters, message):
    calls = server('action = "status"\nparameters = {DAY = "${day}"}')
    assert re.search(message, error("wf_orders", **parameters))
    assert calls() == []
