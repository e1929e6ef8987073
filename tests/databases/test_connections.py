import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests import servers
from xltest.model.problems import CannotCheck, NotFound
from xltest.workspace import Workspace

ENDLESS = {
    "postgres": "select pg_sleep(600)",
    "mariadb": "select sleep(600)",
    "duckdb": "select count(*) from range(1000000000000) where hash(range) = 1",
    "sqlite": "with recursive r(n) as (select 1 union all select n + 1 from r) select count(*) from r",
}
MANY_ROWS = {
    "postgres": "select generate_series(1, 2000000000), 'x'",
    "mariadb": "select seq, 'x' from seq_1_to_2000000000",
}
RUNNING = {
    "postgres": "select pid from pg_stat_activity where datname = '{}' and pid <> pg_backend_pid()",
    "mariadb": "select id from information_schema.processlist where db = '{}' and id <> connection_id()",
}
BUSY = {"postgres": " and state = 'active'", "mariadb": " and command = 'Query'"}


def end_connections(kind, url):
    for (number,) in servers.execute(url, RUNNING[kind].format(url.rpartition("/")[2])):
        servers.execute(url, f"select pg_terminate_backend({number}, 5000)" if kind == "postgres" else f"kill {number}")


@contextmanager
def timing_out(scratch):
    """A workspace that is stopped again and again, as the runner does it."""
    done = threading.Event()

    def stop():
        while not done.wait(0.3):
            space.stop(TimeoutError())

    with Workspace(scratch) as space, ThreadPoolExecutor() as threads:
        threads.submit(stop)
        try:
            with pytest.raises(TimeoutError):
                yield space
        finally:
            done.set()


@pytest.mark.parametrize("whole", [True, False])
def test_a_time_out_cancels_on_the_server(database_kind, whole, new_database, connect, space, values):
    url = new_database(database_kind)
    session = connect(url, writable=True)
    session.run("create temporary table mine (a int)", space, whole=False)
    with timing_out(space.scratch) as stopped:
        session.run(ENDLESS[database_kind], stopped, whole=whole)
    if database_kind in RUNNING:
        assert servers.execute(url, RUNNING[database_kind].format(url.rpartition("/")[2]) + BUSY[database_kind]) == []
    assert values(session, "select count(*) from mine") == [("0",)]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("kind", MANY_ROWS)
def test_a_time_out_in_the_middle_of_a_result(kind, whole, new_database, connect, space, values):
    session = connect(new_database(kind))
    session.connect(space)
    with timing_out(space.scratch) as stopped:
        session.run(MANY_ROWS[kind], stopped, whole=whole)
    assert values(session, "select 1") == [("1",)]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("kind", MANY_ROWS)
def test_a_server_that_dies_mid_result_is_an_error_and_later_rows_reconnect(kind, whole, new_database, connect, space):
    url = new_database(kind)
    session, ending = connect(url), threading.Thread(target=end_connections, args=(kind, url))
    with Workspace(space.scratch, lambda count: ending.ident or ending.start()) as dying, pytest.raises(CannotCheck):
        session.run(MANY_ROWS[kind], dying, whole=whole)
    ending.join()
    assert session.run("select 1", space, whole=whole).head == (("1",),)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("postgres", "select 1 / (50000 - n) from generate_series(1, 60000) n"),
        ("mariadb", "select if(seq < 50000, 1, (select seq from seq_1_to_2 where seq < s.seq)) from seq_1_to_60000 s"),
        ("duckdb", "select if(range < 500000, 1, error('late')) from range(600000)"),
        ("duckdb", "select if(range < 500000, 'a', error('late')) from range(600000)"),
    ],
)
def test_an_error_in_a_late_row_is_not_a_short_result(kind, sql, whole, new_database, connect, space, values):
    session = connect(new_database(kind))
    with pytest.raises(CannotCheck, match=r"by zero|more than 1 row|late"):
        session.run(sql, space, whole=whole)
    assert values(session, "select 1") == [("1",)]


@contextmanager
def relay(url):
    """A way to the server that can be cut, or go silent, with no goodbye."""
    port, state = int(url.rpartition(":")[2].partition("/")[0]), {"bytes": float("inf"), "silent": False}

    def carry(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and state["bytes"] > 0:
                state["bytes"] -= len(data)
                if not state["silent"]:
                    target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)
        source.close()

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield url.replace(f":{port}/", f":{listener.getsockname()[1]}/"), state


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("kind", MANY_ROWS)
def test_a_connection_that_is_cut_mid_result_is_an_error(kind, whole, new_database, connect, space):
    with relay(new_database(kind)) as (url, state):
        session = connect(url)
        state["bytes"] = 500_000
        with pytest.raises(CannotCheck, match=r"(?i)connection"):
            session.run(MANY_ROWS[kind], space, whole=whole)


@pytest.mark.parametrize("kind", MANY_ROWS)
def test_a_time_out_ends_the_wait_for_a_server_that_has_gone_silent(kind, new_database, connect, space, monkeypatch):
    for module in ("postgres_connection", "mysql_connection"):
        monkeypatch.setattr(f"xltest.databases.{module}.CANCEL_SECONDS", 0.3)
    with relay(new_database(kind)) as (url, state):
        session = connect(url)
        session.connect(space)
        state["silent"] = True
        with timing_out(space.scratch) as stopped:
            session.run("select 1", stopped, whole=False)


@pytest.mark.parametrize("kind", RUNNING)
def test_a_connection_that_died_while_idle_is_replaced(kind, new_database, connect, values):
    session = connect(url := new_database(kind))
    values(session, "select 1")
    end_connections(kind, url)
    assert values(session, "select 2") == [("2",)]


@pytest.mark.parametrize("kind", RUNNING)
def test_a_connection_that_died_under_rollback_is_not_replaced(kind, new_database, connect, space, values):
    session = connect(url := new_database(kind, "create table t (a int)"), writable=True)
    session.hold()
    session.run("insert into t values (1)", space, whole=False)
    end_connections(kind, url)
    for _ in range(2):
        with pytest.raises(CannotCheck):
            values(session, "select count(*) from t")
    session.roll_back()
    assert values(session, "select count(*) from t") == [("0",)]


@pytest.mark.parametrize("writable", [False, True])
@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mariadb"])
def test_a_read_leaves_no_snapshot_or_lock(kind, writable, new_database, connect, space, values):
    session = connect(url := new_database(kind, "create table t (a int)"), writable=writable)
    assert values(session, "select count(*) from t") == [("0",)]
    session.schema("t", space)
    servers.execute(url, "alter table t add column b int", "insert into t values (1, 1)")
    assert values(session, "select count(*) from t") == [("1",)]


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_server_that_never_answers_is_waited_for_once(scheme, pool, space, monkeypatch):
    monkeypatch.setattr("xltest.databases.pool._SLOW_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        databases = pool(f"{scheme}://qa@127.0.0.1:{listener.getsockname()[1]}/x?connect_timeout=1")
        for _ in range(5):
            with pytest.raises(CannotCheck, match="Cannot connect to 'db'") as refused:
                databases.borrow("db").table("t", space, whole=False)
            assert not isinstance(refused.value, NotFound)
        listener.setblocking(False)
        listener.accept()[0].close()
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_time_out_ends_the_wait_for_a_connection(connect, space):
    with socket.create_server(("127.0.0.1", 0)) as listener, timing_out(space.scratch) as stopped:
        connect(f"postgresql://qa@127.0.0.1:{listener.getsockname()[1]}/x?connect_timeout=600").connect(stopped)


def test_a_password_is_sent_and_a_wrong_one_only_once(new_database, pool, space, values):
    url = new_database("mariadb")
    user, denied = url.rpartition("/")[2], "show global status like 'Access_denied_errors'"
    servers.execute(url, f"grant select on * to {user}@localhost identified by 'p@ss/w:rd'")
    assert values(pool(url.replace("root", user), password="p@ss/w:rd").borrow("db"), "select 1") == [("1",)]
    databases, [(_, before)] = pool(url.replace("root", user), password="wrong"), servers.execute(url, denied)
    with ThreadPoolExecutor() as threads:
        tries = [threads.submit(databases.borrow("db").connect, space) for _ in range(6)]
    assert all("Access denied" in str(each.exception()) for each in tries)
    assert servers.execute(url, denied)[0][1] == str(int(before) + 1)


@pytest.mark.parametrize(
    ("kind", "scheme"),
    [
        ("postgres", "postgres"),
        ("postgres", "postgresql+psycopg2"),
        ("mariadb", "mariadb"),
        ("mariadb", "mysql+mysqldb"),
    ],
)
def test_urls_work_as_typed(kind, scheme, new_database, project):
    project.settings(db=f"{scheme}:{new_database(kind).partition(':')[2]}")
    assert project.run(("select 1 + 1", "2"))[0].verdict == "Pass"


@pytest.mark.parametrize(
    ("url", "hidden", "message"),
    [
        ("postgresql://127.0.0.1:1/x", "psycopg", r'pip install "\.\[postgres\]"'),
        ("mariadb://127.0.0.1:1/x", "pymysql", r'pip install "\.\[mysql\]"'),
        ("mssql://127.0.0.1:1/x", "mssql_python", r'pip install "\.\[mssql\]"'),
        ("oracle://127.0.0.1:1/x", "oracledb", r'pip install "\.\[oracle\]"'),
        ("trino://127.0.0.1:1/x", "trino", r'pip install "\.\[trino\]"'),
        ("postgress://127.0.0.1:1/x", "", "Check the spelling of 'postgress'"),
        ("postgresql://qa:p@ss@127.0.0.1:1/x", "", "%40"),
        ("postgresql://127.0.0.1:port/x", "", "its URL cannot be read"),
        ("postgresql://qa:${env:XLTEST_NOT_SET}@127.0.0.1:1/x", "", "environment variable XLTEST_NOT_SET"),
        ("sqlite://data.db", "", "three slashes"),
        ("sqlite:///xltest.toml", "", "not a database"),
    ],
)
def test_a_connection_that_cannot_be_made_says_what_to_do(url, hidden, message, connect, space, monkeypatch):
    monkeypatch.setitem(sys.modules, hidden, None)
    with pytest.raises(CannotCheck, match=message):
        connect(url).connect(space)


def test_settings_reach_the_connection(new_database, pool, space):
    more = "[connections.db.connect_args]\napplication_name = 'nightly'"
    databases = pool(
        new_database("postgres"), more, timezone="Asia/Tokyo", init_sql="set work_mem = '7MB'; set a.b = 1"
    )
    sql = "select current_setting('application_name'), current_setting('work_mem'), current_setting('a.b')"
    rows = databases.borrow("db").run(sql, space, whole=False)
    assert (rows.head, rows.timezone) == ((("nightly", "7MB", "1"),), "Asia/Tokyo")


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
@pytest.mark.parametrize("name", ["my data #1 100%.db", ":memory:"])
def test_file_and_memory_databases_are_shared_by_their_sessions(kind, name, pool, space, tmp_path, values):
    databases = pool(f"{kind}:///{name}", writable=True)
    first = databases.borrow("db")
    first.run("create table t as select 1 as a", space, whole=False)
    first.close()
    assert values(databases.borrow("db"), "select a from t") == [("1",)]
    assert (tmp_path / name).exists() is (name != ":memory:")


@pytest.mark.parametrize(("kind", "module"), [("sqlite", "sqlite3"), ("duckdb", "duckdb")])
def test_a_job_can_replace_a_file_that_was_open(kind, module, new_database, pool, values):
    url = new_database(kind, "create table t as select 1 as a")
    databases = pool(url)
    busy, idle = databases.borrow("db"), databases.borrow("db")
    assert values(busy, "select a from t") == values(idle, "select a from t") == [("1",)]
    databases.give_back(idle)
    busy.close_file()
    databases.close_files()
    job = f"import sys, os, {module} as db; db.connect(sys.argv[1]).close(); os.remove(sys.argv[1])"
    job += "; c = db.connect(sys.argv[1]); c.execute('create table t as select 2 as a'); c.close()"
    subprocess.run([sys.executable, "-c", job, url.partition(":///")[2]], check=True)
    assert values(busy, "select a from t") == values(databases.borrow("db"), "select a from t") == [("2",)]


def test_importing_costs_no_driver():
    code = (
        "import sys, xltest.sources; print({'duckdb', 'sqlalchemy', 'psycopg', 'pymysql', 'sqlglot'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
