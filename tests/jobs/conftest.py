import sys
import threading
import time

import pytest

from xltest.jobs import run_job
from xltest.model.cases import JobCall
from xltest.model.problems import CannotCheck
from xltest.settings import load_settings


@pytest.fixture
def run(project, space):
    """run("load", day="1") runs a job of the project's settings. `sheet` stands for a workbook's variables."""

    def run(name, /, *, look_for=(), sheet=None, **parameters):
        settings = load_settings(project.folder)
        known = {**(sheet or {}), **settings.variables}

        def value_of(variable):
            if variable not in known:
                raise CannotCheck(f"There is no variable '{variable}'.")
            return known[variable]

        return run_job(JobCall(name, tuple(parameters.items())), settings, value_of, look_for, space)

    return run


@pytest.fixture
def stand_in(project):
    """Write a Python script that can be started as a program."""
    if sys.platform == "win32":
        pytest.skip("stand-in programs start with #!")

    def write(name, code):
        project.file(name, f"#!{sys.executable}\n{code}").chmod(0o755)

    return write


@pytest.fixture
def stop_when(project, space):
    """Stop the row, as its time-out would, once the job has made this file."""

    def watch(name, reason):
        give_up = time.monotonic() + 60
        while not (project.folder / name).exists() and time.monotonic() < give_up:
            time.sleep(0.01)
        space.stop(reason)

    def start(name, reason=None):
        threading.Thread(target=watch, args=(name, reason or CannotCheck("Timed out.")), daemon=True).start()

    return start
