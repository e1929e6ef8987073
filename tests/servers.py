"""Throwaway PostgreSQL and MariaDB servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class NotInstalled(Exception):
    pass


def program(name, package):
    """Debian keeps server programs off the PATH."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))
    if not found:
        raise NotInstalled(f"{name} is not installed (Debian: apt-get install {package})")
    return found


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def execute(url, *statements):
    """Run statements as the database's owner, and return the last one's rows."""
    if url.startswith("duckdb:"):
        import duckdb

        with duckdb.connect(url.removeprefix("duckdb:///")) as connection:
            return [connection.execute(statement).fetchall() for statement in statements][-1]
    url = url.replace("postgresql:", "postgresql+psycopg:", 1).replace("mysql:", "mysql+pymysql:", 1)
    with sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        return [tuple(row) for row in result] if result.returns_rows else []


def new_database(server_url):
    name = f"d{uuid.uuid4().hex[:16]}"
    execute(server_url, f"create database {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


@contextmanager
def _until_done(command, url, **how):
    with subprocess.Popen(command, **SILENT, **how) as server:
        try:
            give_up = time.monotonic() + 120
            while not _answers(url):
                assert server.poll() is None and time.monotonic() < give_up, f"{command[0]} did not start"
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _answers(url):
    try:
        return execute(url, "select 1")
    except sa.exc.OperationalError:
        return False


@contextmanager
def postgres():
    initdb, server = program("initdb", "postgresql"), program("postgres", "postgresql")
    with tempfile.TemporaryDirectory() as folder:
        how = {"cwd": folder} | ({"user": "postgres"} if AS_ROOT else {})  # It will not run as root.
        if AS_ROOT:
            shutil.chown(folder, "postgres")
        arguments = ["--pgdata=data", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run([initdb, *arguments], check=True, **SILENT, **how)
        port = unused_port()
        command = [server, "-D", "data", "-p", str(port), "-h", "127.0.0.1", "-k", "", "-F"]
        with _until_done(command, f"postgresql://postgres@127.0.0.1:{port}/postgres", **how) as url:
            try:
                yield url
            finally:
                # SIGTERM alone would wait for every client to leave.
                execute(url, "select pg_terminate_backend(pid) from pg_stat_activity where pid <> pg_backend_pid()")


@contextmanager
def mariadb():
    install, server = program("mariadb-install-db", "mariadb-server"), program("mariadbd", "mariadb-server")
    with tempfile.TemporaryDirectory() as folder:
        shared = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", *(["--user=root"] * AS_ROOT)]
        subprocess.run([install, *shared, "--auth-root-authentication-method=normal"], check=True, **SILENT)
        port = unused_port()
        command = [server, *shared, f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        command += ["--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0"]
        with _until_done(command, f"mysql://root@127.0.0.1:{port}/mysql") as url:
            yield url
