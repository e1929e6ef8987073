import pytest

import xltest


@pytest.fixture
def understood(project):
    """understood("oracle", rows) is what `check` makes of each row, on a database that it never reaches."""

    def check(kind, rows, writable=False, **sheets):
        url = f"{kind}:///data" if kind in ("sqlite", "duckdb") else f"{kind}://tester@127.0.0.1:1/data"
        project.settings(writable=writable, db=url)
        project.file("data", "")
        cases = xltest.check(project.cases(*rows, **sheets)).cases
        assert len(cases) == len(rows)
        return cases

    return check
