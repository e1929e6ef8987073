import os
from pathlib import Path

import pytest

from tests import servers
from tests.trino.cluster import jdbc_catalog, started


@pytest.fixture(scope="session")
def installation():
    """Unlike the other servers' tests, these skip in CI too: Trino is a download of 1 GB."""
    if not (folder := os.environ.get("XLTEST_TRINO")):
        pytest.skip("Trino's tests are opt-in: run tests/trino/run, or set XLTEST_TRINO to its conda environment")
    if not (Path(folder) / "opt/trino-server").is_dir():
        pytest.fail(f"XLTEST_TRINO names {folder}, where conda-forge's trino-server is not installed")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def behind_trino(installation, request):
    """The URLs of the databases that Trino's connectors reach."""
    return {kind: servers.new_database(request.getfixturevalue(f"{kind}_server")) for kind in ("postgres", "mariadb")}


@pytest.fixture(scope="session")
def cluster(installation, behind_trino, tmp_path_factory):
    postgres, mariadb = behind_trino["postgres"], behind_trino["mariadb"]
    catalogs = {
        "tpch": {"connector.name": "tpch", "tpch.double-type-mapping": "DECIMAL"},
        "memory": {"connector.name": "memory", "memory.max-data-per-node": "1GB"},
        "postgres": jdbc_catalog("postgresql", postgres, postgres.rpartition("/")[2]),
        "mariadb": jdbc_catalog("mariadb", mariadb),
    }
    with started(installation, tmp_path_factory.mktemp("trino"), catalogs) as running:
        yield running
