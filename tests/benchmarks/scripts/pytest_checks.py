"""The small checks, as a pytest user would write them."""

import json
from pathlib import Path

import pytest
import sqlalchemy

GIVEN = json.loads(Path("checks.json").read_bytes())


@pytest.fixture(scope="session")
def database():
    url = GIVEN["url"].replace("postgresql:", "postgresql+psycopg:")
    with sqlalchemy.create_engine(url).connect() as connection:
        yield connection


@pytest.mark.parametrize(("query", "expected"), GIVEN["checks"], ids=range(len(GIVEN["checks"])))
def test_check(database, query, expected):
    assert database.exec_driver_sql(query).scalar_one() == int(expected)
