import pytest
from sqlalchemy import make_url

from xltest.databases.connection_settings import ConnectionSettings

RESTS = ["db", "qa@db/crm", "q%20a:p%40s:/#?[w@Db-1.example.com:5433/crm%202", "qa@host:x@[::1]:1", "qa:pw@/crm#2"]


@pytest.mark.parametrize("query", ["", "?a=1&b=x%20y&a=2"])
@pytest.mark.parametrize("rest", RESTS)
def test_a_url_is_read_as_sqlalchemy_reads_it(rest, query):
    url = f"postgresql+psycopg://{rest}{query}"
    assert ConnectionSettings(url).sqlalchemy_url() == make_url(url)


@pytest.mark.parametrize("password", [None, "a@b%40"])
@pytest.mark.parametrize("rest", RESTS)
@pytest.mark.parametrize(("scheme", "database"), [("postgresql", "dbname"), ("mysql", "database")])
def test_a_driver_gets_the_same_arguments_with_and_without_sqlalchemy(scheme, database, rest, password):
    plain = ConnectionSettings(f"{scheme}://{rest}", password).driver_arguments(database)
    by_sqlalchemy = ConnectionSettings(f"{scheme}://{rest}?connect_timeout=1", password).driver_arguments(database)
    added = ("context", "client_flag", "connect_timeout")
    assert plain == {key: value for key, value in by_sqlalchemy.items() if key not in added}
