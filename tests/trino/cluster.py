"""A throwaway Trino coordinator and worker on loopback, from conda-forge's trino-server."""

import json
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from tests import servers

JVM = ["-Xmx3G", "-XX:+ExitOnOutOfMemoryError", "-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"]
NODES = ("coordinator", "worker")


class Cluster:
    def __init__(self, port):
        self.port = port

    def url(self, user="qa"):
        return f"trino://{user}@127.0.0.1:{self.port}/memory/default"

    def execute(self, *statements):
        """Gives the last statement's rows."""
        from trino.dbapi import connect

        with closing(connect("127.0.0.1", self.port, "owner", catalog="memory", schema="default")) as connection:
            return [connection.cursor().execute(statement).fetchall() for statement in statements][-1]

    def rows_sent_to(self, user):
        """By Trino's own statistics."""
        queries = [query["queryId"] for query in self._get("query") if query["session"]["user"] == user]
        assert queries, f"Trino ran nothing for {user}"
        return sum(self._get(f"query/{query}")["queryStats"]["outputPositions"] for query in queries)

    def is_ready(self):
        try:
            if self._get("info")["starting"]:
                return False
        except OSError:
            return False
        return self.execute("select count(*) from system.runtime.nodes where state = 'active'") == [[len(NODES)]]

    def _get(self, path):
        request = Request(f"http://127.0.0.1:{self.port}/v1/{path}", headers={"X-Trino-User": "owner"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.load(response)


def jdbc_catalog(connector, url, database=""):
    parts = urlsplit(url)
    address = f"jdbc:{connector}://127.0.0.1:{parts.port}/{database}"
    return {"connector.name": connector, "connection-url": address, "connection-user": parts.username}


@contextmanager
def started(installation, folder, catalogs):
    """`catalogs` gives each catalog's properties by its name."""
    cluster = Cluster(servers.unused_port())
    with ExitStack() as stack:
        nodes = [stack.enter_context(_node(installation, folder / name, cluster.port, catalogs)) for name in NODES]
        give_up = time.monotonic() + 400
        while not cluster.is_ready():
            running = all(node.poll() is None for node in nodes)
            assert running and time.monotonic() < give_up, f"Trino did not start: see {folder}/*/server.log"
            time.sleep(0.5)
        yield cluster


@contextmanager
def _node(installation, home, port, catalogs):
    server, leads = installation / "opt/trino-server", home.name == "coordinator"
    (home / "etc/catalog").mkdir(parents=True)
    (home / "plugin").mkdir()
    for name, properties in catalogs.items():
        _write(home / f"etc/catalog/{name}.properties", properties)
    for connector in {properties["connector.name"] for properties in catalogs.values()}:
        (home / "plugin" / connector).symlink_to(server / "plugin" / connector)  # All of them would take minutes.
    config = {
        "coordinator": str(leads).lower(),
        "http-server.http.port": port if leads else servers.unused_port(),
        "discovery.uri": f"http://127.0.0.1:{port}",
        "node.environment": "test",
        "node.id": home.name,
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "plugin.dir": home / "plugin",
        "query.max-history": 1000,
    }
    _write(home / "etc/config.properties", config)
    command = [installation / "bin/java", "-cp", server / "lib/*", *JVM, "-Dconfig=etc/config.properties"]
    with (
        (home / "server.log").open("w") as log,
        subprocess.Popen([*command, "io.trino.server.TrinoServer"], cwd=home, stdout=log, stderr=log) as node,
    ):
        try:
            yield node
        finally:
            node.kill()


def _write(path, properties):
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
