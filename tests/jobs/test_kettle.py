"""Against stand-ins that print what Kettle's source says it prints."""

import json
import re

import pytest

STAND_IN = """
import json, os, pathlib, sys
if "-listparam" in sys.argv:
    print("Parameter: DAY=, default=today : The day to load")
    sys.exit(7)
call = [pathlib.Path(sys.argv[0]).name, *sys.argv[1:]], os.environ.get("KETTLE_PASSWORD")
pathlib.Path("call").write_text(json.dumps(call))
code, text = json.loads(pathlib.Path("answer").read_text())
print(text)
sys.exit(code)
"""
DECLARED = "<parameters><parameter><name>DAY</name></parameter></parameters>"
STEPS = "<step><name>Table output</name></step><step><name>Bad rows</name></step>"
LOG = """\
2021/10/24 18:01:41 - Pan - Start of run.
2021/10/24 18:01:42 - CSV (v1.2).0 - Finished processing (I=4, O=0, R=0, W=3, U=0, E=0)
2021/10/24 18:01:42 - Table output.0 - Finished processing (I=0, O=2, R=2, W=2, U=0, E=0)
2021/10/24 18:01:42 - Table output.1 - Verarbeitung beendet (I=0, O=0, R=1, W=0, U=0, E=1)
"""
REPOSITORY = 'repository = "Rep"\ndirectory = "/etl"\njob = "nightly"\nuser = "qa"\npassword = "pw-5521"\n'


@pytest.fixture
def kettle(project, stand_in):
    stand_in("pdi/kitchen.sh", STAND_IN)
    stand_in("pdi/pan.sh", STAND_IN)
    project.file("load.kjb", f"<job>{DECLARED}</job>")
    project.file("load.ktr", f"<transformation><info>{DECLARED}</info>{STEPS}</transformation>")

    def prepare(more, code=0, text=LOG):
        project.settings(f'[jobs.load]\nkind = "kettle"\nhome = "pdi"\n{more}')
        project.file("answer", json.dumps([code, text]))
        return lambda: json.loads((project.folder / "call").read_text())

    return prepare


@pytest.mark.parametrize(("file", "script"), [("load.kjb", "kitchen.sh"), ("load.ktr", "pan.sh")])
def test_a_job_goes_to_kitchen_and_a_transformation_to_pan(kettle, run, project, file, script):
    call = kettle(f'file = "{file}"\nparameters = {{DAY = "${{day}}"}}')
    assert run("load", day="a b; -c").verdict == "Pass"
    assert call()[0] == [script, f"-file={project.folder / file}", "-level=Basic", "-param:DAY=a b; -c"]


def test_the_repository_password_is_not_on_the_command_line(kettle, run):
    call = kettle(REPOSITORY + 'parameters = {DAY = "1"}')
    assert run("load").verdict == "Pass"
    assert call() == [
        ["kitchen.sh", "-rep=Rep", "-dir=/etl", "-job=nightly", "-level=Basic", "-param:DAY=1"],
        "pw-5521",
    ]


def test_each_step_has_figures_summed_over_its_copies(kettle, run):
    kettle('file = "load.ktr"')
    figures = {"csv_v1.2.input": 4, "table_output.read": 3, "table_output.output": 2, "table_output.errors": 1}
    figures |= {"errors": 1, "bad_rows.written": 0}
    done = run("load", "\n".join(f"{name} = {value}" for name, value in figures.items()))
    assert done.verdict == "Pass", done.actual


def test_no_figure_is_zero_merely_because_no_step_line_was_understood(kettle, run):
    kettle('file = "load.ktr"', text="2021/10/24 18:01:42 - Table output.0 - Fin (E=0, S=2, L=2, E=2, U=0, E=1)")
    assert [run("load", f"{name} = 0").verdict for name in ("errors", "bad_rows.read")] == ["Error"] * 2


@pytest.mark.parametrize("where", ['file = "load.kjb"\n', 'file = "load.ktr"\n', REPOSITORY])
def test_a_parameter_that_kettle_would_drop_is_an_error(kettle, error, project, where):
    kettle(where + 'parameters = {day = "1"}')
    assert re.search(r"declares no parameter 'day'.*Did you mean 'DAY'", error("load"))
    assert not (project.folder / "call").exists()


@pytest.mark.parametrize(
    ("code", "status"),
    [
        (1, "failed with exit code 1: there were errors during processing"),
        (7, "failed with exit code 7: it could not be loaded from its file or the repository"),
        (42, "failed with exit code 42"),
    ],
)
def test_exit_codes_are_put_in_words(kettle, run, code, status):
    kettle('file = "load.kjb"', code)
    done = run("load")
    assert (done.verdict, done.actual) == ("Fail", f"Job load {status}")


@pytest.mark.parametrize(
    ("file", "message"),
    [("load.kjb", "(?s)not recognised.*java: not found"), ("lost.kjb", "cannot read lost.kjb: No such file")],
)
def test_a_run_that_shows_no_sign_of_kettle_is_an_error(kettle, error, file, message):
    kettle(f'file = "{file}"', text="java: not found")
    assert re.search(message, error("load"))
