"""Real servers on loopback, each started once in a temporary folder when a test first asks for it.

A test whose server is not installed is skipped, or fails where CI is set. `.ci/servers` installs them all.
"""

import importlib.util
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote

import pytest

PASSWORD = "s3cret-p@ss/w%rd"
"""Of every server. No message may show it."""
ENGINES = Path(os.environ.get("TEST_SERVERS") or "/opt/cadscout-servers")
START_SECONDS = 240

on_both_databases = pytest.mark.parametrize("location", ["sqlite", "postgresql"], indirect=True)
"""Runs a test that uses `location`, `crawl` or `cli` once for each kind of catalogue."""


def missing(what):
    reason = f"{what} is not installed"
    pytest.fail(reason, pytrace=False) if os.environ.get("CI") else pytest.skip(reason)


def need_module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name}")


def need_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join(map(str, [ENGINES / "bin", *debian, os.environ["PATH"]]))
    return shutil.which(name, path=path) or missing(name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    """A server's process. A test that stops it uses `down`, which starts it again."""

    stop_signal = signal.SIGTERM
    needs_plain_user = False

    def __init__(self):
        self.port = free_port()
        self.as_user = {}
        self.environment = dict(os.environ)
        self.process = None

    def __enter__(self):
        # Not under pytest's own folder, which another user may not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="cadscout-test-"))
        if self.needs_plain_user and os.geteuid() == 0:
            self.as_user = {"user": "nobody", "group": 65534, "extra_groups": []}
            shutil.chown(self.folder, "nobody")
        try:
            self.command = self.set_up()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as file:
            self.process = subprocess.Popen(
                self.command, stdout=file, stderr=file, cwd=self.folder, env=self.environment, **self.as_user
            )
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.05)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgresql(Service):
    stop_signal = signal.SIGINT
    needs_plain_user = True

    def set_up(self):
        need_module("psycopg")
        initdb, data = need_program("initdb"), self.folder / "data"
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        # A language's collation, as most servers have: it does not sort as Python does.
        locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US-u-ka-shifted"]
        access = ["--username=scout", "--auth=scram-sha-256", f"--pwfile={self.folder / 'password'}"]
        subprocess.run(
            [initdb, "--no-sync", "--encoding=UTF8", *locale, *access, data],
            check=True,
            stdout=subprocess.DEVNULL,
            cwd=self.folder,
            **self.as_user,
        )
        settings = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        return [need_program("postgres"), "-D", data, "-p", str(self.port), *settings]

    def url(self, database="postgres", password=PASSWORD):
        return f"postgresql://scout:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    def run(self, sql, database="postgres"):
        import psycopg

        with closing(psycopg.connect(self.url(database), autocommit=True)) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self, options=""):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(4)}"
        self.run(f"CREATE DATABASE {name} {options}")
        yield self.url(name)
        self.run(f"DROP DATABASE {name} WITH (FORCE)")

    def is_ready(self):
        ask = [need_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(ask).returncode == 0


class Redis(Service):
    def set_up(self):
        need_module("redis")
        self.url = f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/0"
        settings = ["--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD]
        return [need_program("redis-server"), "--port", str(self.port), *settings]


class SearchEngine(Service):
    headers: ClassVar = {}

    def ask(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = self.headers | {"Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, data, headers)
            return json.load(connection.getresponse())


class OpenSearch(SearchEngine):
    """Without its security plugin, which conda-forge's build lacks."""

    needs_plain_user = True
    java_options = "-XX:TieredStopAtLevel=1"
    """Starts in half the time, and indexes more slowly."""

    def set_up(self):
        need_module("opensearchpy")
        program = Path(need_program("opensearch")).resolve()
        config = shutil.copytree(program.parents[1] / "config", self.folder / "config")
        # These would write into the installation.
        options = config / "jvm.options"
        options.write_text(re.sub(r".*(?:logs/|HeapDump).*", "", options.read_text()))
        for path in [config, *config.iterdir()] if self.as_user else ():
            shutil.chown(path, "nobody")
        self.environment |= {
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_JAVA_HOME": str(Path(need_program("java")).resolve().parents[1]),
            "OPENSEARCH_JAVA_OPTS": f"-Xms512m -Xmx512m {self.java_options}",
            "OPENSEARCH_TMPDIR": str(self.folder),
        }
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        return [program, *(f"-E{name}={value}" for name, value in settings.items())]

    def url(self, index):
        return f"http://127.0.0.1:{self.port}/{index}"

    def is_ready(self):
        return super().is_ready() and self.ask("GET", "/_cluster/health")["status"] in ("green", "yellow")


class Meilisearch(SearchEngine):
    headers: ClassVar = {"Authorization": f"Bearer {PASSWORD}"}

    def set_up(self):
        need_module("meilisearch")
        settings = ["--http-addr", f"127.0.0.1:{self.port}", "--master-key", PASSWORD, "--env", "production"]
        return [need_program("meilisearch"), "--no-analytics", *settings]

    def url(self, index):
        return f"http://:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{index}"

    def ask(self, method, path, body=None):
        """Waits for the task that a write becomes."""
        reply = super().ask(method, path, body)
        task = reply.get("taskUid")
        while task is not None and reply["status"] in ("enqueued", "processing"):
            time.sleep(0.02)
            reply = super().ask("GET", f"/tasks/{task}")
        return reply


@pytest.fixture(scope="session")
def postgresql():
    with Postgresql() as server:
        yield server


@pytest.fixture
def postgresql_url(postgresql):
    with postgresql.database() as url:
        yield url


@pytest.fixture
def location(request, tmp_path):
    """Where the test's catalogue goes: `cadscout.db` in `tmp_path`, or see `on_both_databases`.

    `TEST_DATABASE=postgresql` moves every test's there.
    """
    if getattr(request, "param", os.environ.get("TEST_DATABASE", "sqlite")) == "sqlite":
        return str(tmp_path / "cadscout.db")
    return request.getfixturevalue("postgresql_url")


@pytest.fixture
def redis_url():
    with Redis() as server:
        yield server.url
