import signal
import sys
import time

import pytest


@pytest.fixture
def run(project):
    """run("load", day="1") gives the result of a row that runs this job. `sheet` holds the workbook's variables."""

    def run(name, expected="Succeeds", /, *, sheet=None, progress=None, **parameters):
        # Through a variable, since a Run: line cannot spell every value.
        variables, line = dict(sheet or {}), f"Run: {name}"
        for key, value in parameters.items():
            line += f" {key}=${{given_{key}}}" if value else f' {key}=""'
            variables |= {f"given_{key}": value} if value else {}
        sheets = {"Variables": [["Name", "Value"], *variables.items()]} if variables else {}
        return project.run((line, expected), sheets=sheets, progress=progress)[0]

    return run


@pytest.fixture
def error(run):
    """What Actual Results says of such a row, which must be an Error."""

    def error(*arguments, **parameters):
        result = run(*arguments, **parameters)
        assert result.verdict == "Error", result.actual
        return result.actual

    return error


@pytest.fixture
def stand_in(project):
    """Write a Python script that can be started as a program."""
    if sys.platform == "win32":
        pytest.skip("stand-in programs start with #!")

    def write(name, code):
        project.file(name, f"#!{sys.executable}\n{code}").chmod(0o755)

    return write


@pytest.fixture
def stop_when(project, monkeypatch):
    """A `progress` that uses up the row's time, or presses Ctrl-C, once the job has made this file."""

    def watching(name, *, ctrl_c=False):
        clock, waiting = time.perf_counter, True

        def progress(_):
            nonlocal waiting
            if waiting and (project.folder / name).exists():
                waiting = False
                if ctrl_c:
                    signal.raise_signal(signal.SIGINT)
                else:
                    monkeypatch.setattr(time, "perf_counter", lambda: clock() + 3600)

        return progress

    return watching
