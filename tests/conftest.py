import pytest
from hypothesis import HealthCheck, settings

from tests import servers
from tests.support import Project, needed
from xltest.workspace import Scratch, Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres_server():
    with needed(), servers.postgres() as url:
        yield url


@pytest.fixture(scope="session")
def mariadb_server():
    with needed(), servers.mariadb() as url:
        yield url


@pytest.fixture
def new_database(request, tmp_path):
    """new_database("postgres", "create table …", …) gives the URL of a fresh database."""

    def make(kind, *statements):
        if kind in ("sqlite", "duckdb"):
            url = f"{kind}:///{tmp_path / f'data{len(list(tmp_path.iterdir()))}.{kind}'}"
        else:
            url = servers.new_database(request.getfixturevalue(f"{kind}_server"))
        servers.execute(url, *statements or ["select 1"])
        return url

    return make


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def database_kind(request):
    return request.param


@pytest.fixture
def space():
    with Scratch() as scratch, Workspace(scratch) as workspace:
        yield workspace


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
