import pytest

from xltest.databases.urls import keywords_of
from xltest.settings.schema import Connection


@pytest.mark.parametrize("password", [None, "a@b%40"])
@pytest.mark.parametrize("rest", ["db", "qa@db/crm", "q%20a:p%40s:/#?w@db-1.example.com:5433/crm_2", "qa@127.0.0.1:1"])
@pytest.mark.parametrize(
    ("scheme", "driver", "database"), [("postgresql", "psycopg", "dbname"), ("mysql", "pymysql", "database")]
)
def test_a_plain_url_is_read_as_sqlalchemy_reads_it(scheme, driver, database, rest, password):
    plain = keywords_of(Connection(f"{scheme}://{rest}", password), database)
    by_sqlalchemy = keywords_of(Connection(f"{scheme}+{driver}://{rest}", password), database)
    assert plain == {key: value for key, value in by_sqlalchemy.items() if key not in ("context", "client_flag")}
