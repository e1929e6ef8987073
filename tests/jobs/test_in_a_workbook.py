"""Jobs and their figures, as a tester types them."""

import json

from tests.jobs import test_informatica as infa
from tests.jobs import test_kettle as pdi


def test_a_command_job(project, monkeypatch):
    monkeypatch.setenv("XLTEST_TOKEN", "tok-81c4e7")
    project.file("etl.py", "import sys, time\nprint('Rejected: 1,234', *sys.argv[1:])\ntime.sleep(float(sys.argv[1]))")
    project.settings(
        '[jobs.load]\ncommand = ["python", "etl.py", "${wait}", "${env:XLTEST_TOKEN}"]\n'
        "figures = { rejected = 'Rejected: (\\d+)', lost = 'Lost: (\\d+)' }"
    )
    results = project.run(
        ("Run: load wait=0", "Rejected = 1234\nunder 5 min"),
        ("Run: load wait=0", "rejected < 5"),
        ("Run: load wait=0", "lost = 0"),
        ("Run: load wait=never", "Fails\nOutput contains could not convert"),
        ("Run: load wait=100\nTimeout: 1 s", "Succeeds"),
        ("Run: load wiat=0", "Succeeds"),
    )
    assert [result.verdict for result in results] == ["Pass", "Fail", "Error", "Pass", "Error", "Error"]
    assert results[1].output == "Rejected: 1,234 0 ***"
    assert "Did you mean 'wait'?" in results[5].actual
    assert "81c4e7" not in repr([(result.actual, result.output) for result in results])


def test_informatica(project, stand_in):
    stand_in("pmcmd", infa.STAND_IN)
    stand_in("pmrep", infa.STAND_IN)
    project.settings(infa.SETTINGS + 'sessions = ["s_load"]\npmcmd = "./pmcmd"\npmrep = "./pmrep"')
    answers = {
        "connect": [infa.CONNECTED],
        "validate": [(0, infa.INVALID + "1")],
        "startworkflow": [infa.SUCCEEDED] * 3,
        "getsessionstatistics": [infa.session(), infa.session(), infa.session("Failed"), *[infa.session()] * 2],
        "getworkflowdetails": [infa.details("Succeeded")] * 2,
    }
    project.file("answers", json.dumps(answers))
    results = project.run(
        ("Run: wf_orders action=validate", "Succeeds"),
        ("Run: wf_orders", "s_load.target_rows = 3\ns_load.status = Succeeded"),
        ("Run: wf_orders", "rejected = 0"),
        ("Run: wf_orders", "Exit code 0"),
        ("Run: wf_orders action=status", "started >= 2021-05-05\nunder 20 min"),
        ("Runtime of: T5", "2 minutes 30 seconds", "10%"),
        ("Run: wf_orders action=status", "started >= ${today}"),
    )
    assert [result.verdict for result in results] == ["Fail", "Pass", "Fail", "Fail", "Pass", "Pass", "Fail"]


def test_kettle(project, stand_in):
    stand_in("pdi/pan.sh", pdi.STAND_IN)
    project.file("load.ktr", f"<transformation>{pdi.STEPS}</transformation>")
    project.file("answer", json.dumps([0, pdi.LOG]))
    project.settings('[jobs.load]\nkind = "kettle"\nhome = "pdi"\nfile = "load.ktr"')
    lines = ["table_output.output = 2\nbad_rows.read = 0", "errors = 0", "table_ouput.read = 3"]
    results = project.run(*(("Run: load", line) for line in lines))
    assert [result.verdict for result in results] == ["Pass", "Fail", "Error"]
    assert "table_output.read" in results[2].actual
