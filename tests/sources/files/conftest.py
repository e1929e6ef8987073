import re

import pytest

from xltest.model.options import Options
from xltest.sources.files import read_files
from xltest.table.collect import every_row


@pytest.fixture
def shown():
    """The column names and first rows that a result puts up for Review, or else its message."""
    return lambda result: [result.tables[0].header, *result.tables[0].rows] if result.tables else result.actual


@pytest.fixture
def run_files(project):
    """One run, with a row for each (file's name, content, Options). Unless told what to expect, it is for Review."""

    def run(files, expected="Look at it"):
        rows = []
        for number, (name, content, options, *_) in enumerate(files):
            project.file(f"{number}/{name}", content)
            rows.append((f"File: {number}/{name}" + (options and f"\nOptions: {options}"), expected))
        return project.run(*rows)

    return run


@pytest.fixture
def assert_refused(project, run_files):
    """Each (name, content, Options, pattern) is an Error with that message, which under a mask quotes no "hush"."""

    def check(files):
        for (*_, pattern), result in zip(files, run_files(files), strict=True):
            assert result.verdict == "Error", pattern
            assert re.search(pattern, result.actual, re.DOTALL)
        project.settings('mask = ["*"]')
        assert not [result.actual for result in run_files(files) if "hush" in result.actual]

    return check


@pytest.fixture
def read(tmp_path, space):
    """read("a.csv", content, …) gives the names and every row of those files, which is more than a run shows."""

    def table(*files, **options):
        paths = [tmp_path / name for name in files[::2]]
        for path, content in zip(paths, files[1::2], strict=True):
            path.write_bytes(content.encode())
        rows = read_files(paths, Options(**options), space)
        every = list(every_row(rows, space))
        assert (rows.count, list(rows.head)) == (len(every), every[:100])
        return [tuple(rows.names), *every]

    return table
