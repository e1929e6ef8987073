"""No line of a job's output is passed over."""

import sys

import pytest


@pytest.fixture
def judged(project):
    def run(printed, expected, pattern=r"Bad: (\d+)"):
        project.file("said.txt", printed)
        project.file("load.py", "print(open('said.txt', encoding='utf-8').read())")
        project.settings(f"[jobs.load]\ncommand = ['load.py']\nfigures = {{ bad = '{pattern}' }}")
        return project.run(("Run: load", expected))[0]

    return run


@pytest.mark.parametrize(
    ("printed", "expected", "verdict"),
    [
        ("north Bad: 4\nsouth Bad: 0", "bad = 0", "Review"),
        ("Bad: 4\nBad: 1\nBad: 6", "bad < 7", "Review"),
        ("Bad: 4\nBad: 1", "bad = 0", "Fail"),
        ("Bad: 4\nBad: 1", "Succeeds", "Pass"),
        ("Bad: 0\nBad: 9\nBad: 10\nBad: 10", "bad = 10", "Pass"),
        ("Bad: 2 500", "bad < 5", "Review"),
        ("Bad: 2'500", "bad < 5", "Review"),
        ("Bad: 2,50,000", "bad < 5", "Review"),
        ("Bad: 2k", "bad < 5", "Review"),
        ("Bad: 0 100 good", "bad = 0", "Pass"),
        ("Bad: 0\nBad:    31", "bad = 0", "Review"),
        ("Bad: none yet\nBad: 0", "bad = 0", "Pass"),
        ("transfer incomplete", "Output contains complete", "Fail"),
        ("transfer completed", "Output contains complete", "Pass"),
        ("KeyError", "Output contains Error", "Pass"),
        ("WARNING: late", 'Output does not contain "warning"', "Fail"),
        ("SQL30081N", 'Output does not contain "SQL300"', "Fail"),
        ("all is well", 'Output does not contain "warning"', "Pass"),
    ],
)
def test_a_line_about_the_output(judged, printed, expected, verdict):
    assert judged(printed, expected).verdict == verdict


@pytest.mark.parametrize(
    ("printed", "pattern", "expected", "verdict"),
    [
        ("3,000 bad", r"(\d+) bad", "bad = 0", "Fail"),
        ("3,000 bad", r"(\d+) bad", "bad = 3000", "Pass"),
        ("3 000 bad", r"(\d+) bad", "bad = 0", "Review"),
        ("-1 bad", r"(\d+) bad", "bad = 1", "Fail"),
        ("10:15:20 300 bad", r"(\d+) bad", "bad = 300", "Pass"),
        ("a is BROKEN\nb is FINE", r"is (\w+)", "bad = FINE", "Review"),
    ],
)
def test_a_figure_with_another_pattern(judged, printed, pattern, expected, verdict):
    assert judged(printed, expected, pattern).verdict == verdict


def test_an_approval_covers_the_start_of_a_long_output_but_not_its_clock(judged):
    starts = ["9:00:01 all well", "10:30:00 all well", "9:00:01 a file was lost"]
    first, later, other = (judged(start + "\nrow copied" * 900, "As designed").digest for start in starts)
    assert first == later != other


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_output_that_is_still_coming_proves_no_absence(project):
    project.settings("[jobs.load]\ncommand = ['sh', '-c', '(sleep 20; echo broken) & echo started']")
    [result] = project.run(("Run: load", 'Output does not contain "broken"'))
    assert result.verdict == "Review"
    assert "Make the job wait" in result.actual
