import json

import pytest

from xltest.settings import load_settings
from xltest.table.collect import every_row


@pytest.fixture
def pool(tmp_path):
    """pool(url, writable=True, …) gives the pool of a settings file whose connection is called db."""
    made = []

    def make(url, more="", **keys):
        lines = [f"{key} = {json.dumps(value)}" for key, value in {"url": url, **keys}.items()]
        (tmp_path / "xltest.toml").write_text("\n".join(["[connections.db]", *lines, more]), encoding="utf-8")
        made.append(load_settings(tmp_path).new_pool())
        return made[-1]

    yield make
    for databases in made:
        databases.close()


@pytest.fixture
def connect(pool):
    return lambda url, **keys: pool(url, **keys).borrow("db")


@pytest.fixture
def values(space):
    """values(session, sql) gives every row."""
    return lambda session, sql: list(every_row(session.run(sql, space, whole=True), space))
