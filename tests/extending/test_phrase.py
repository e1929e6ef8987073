"""A phrase is added from outside the package, and is then as good as any other."""

import json
import subprocess
import sys

from tests.support import ROOT

# In a process of its own, since a phrase stays for good.
PROGRAM = """
import json, sys, xltest
before = xltest.check(sys.argv[1]).cases[0].meaning
import tests.extending.phrase
meanings = [each.meaning for each in xltest.check(sys.argv[1]).cases]
results = [(each.verdict, each.actual) for each in xltest.run(sys.argv[1]).results]
print(json.dumps([before, meanings, results]))
"""


def test_a_phrase_from_outside_is_described_and_judged(project, new_database):
    project.settings("[variables]\nwide = 3", db=new_database("sqlite", "create table bin (a, b, c)"))
    project.file("bins.csv", "a,b\n1,2\n")
    workbook = project.cases(
        ("Table: bin", "3 columns"),
        ("select a from bin", "Should have at least 2 columns"),
        ("File: bins.csv", "fewer than ${wide} columns\n1 row"),
        ("Source: bin\nTarget: bins.csv", "3 columns"),
    )
    done = subprocess.run([sys.executable, "-c", PROGRAM, workbook], cwd=ROOT, capture_output=True, check=True)
    before, meanings, results = json.loads(done.stdout)
    assert "Review" in before
    assert meanings[0] == "Reads the table bin on db. Passes if the number of columns is 3."
    assert results[:3] == [
        ["Pass", "Columns: 3"],
        ["Fail", "Columns: 1 (expected: Should have at least 2 columns)"],
        ["Pass", "Columns: 2\n1 row"],
    ]
    assert results[3][0] == "Review" and "needs a query, a table or a file" in results[3][1]
