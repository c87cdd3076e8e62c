import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

import cadscout
from tests.maker import Maker
from tests.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.services", "tests.doubtful"]
COMMAND = [sys.executable, "-m", "cadscout"]
# A shell ignores Ctrl-C in its background jobs, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers():
    """Many tests wait for a server or a browser, so one more worker keeps all cores busy."""
    return os.cpu_count() + 1


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("CADSCOUT_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Starts a `Server`; it stops with the test."""
    servers = []

    def start(*args, **kwargs):
        servers.append(Server(*args, **kwargs))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def cli(tmp_path, location):
    """Runs the real command in `tmp_path`. No run may end in a traceback."""

    defaults = {"CADSCOUT_CATALOG": location} if "://" in location else {}

    def run(*args, stdin="", env=None):
        done = subprocess.run(
            [*COMMAND, *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | defaults | (env or {}),
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def maker(serve):
    return Maker(serve())


@dataclass
class Crawled:
    products: list
    reports: list

    @property
    def report(self):
        (only,) = self.reports
        return only

    @property
    def named(self):
        return {product.name: product for product in self.products}

    @property
    def news(self):
        return {product.name: product.status for product in self.products if product.status != "unchanged"}


@pytest.fixture
def crawl(location):
    """Crawls in this process into the catalogue at `location`, where `cli` finds it too."""

    def run(urls, **options):
        products = []
        defaults = {"catalog": location, "delay": 0, "retries": 0}
        return Crawled(products, cadscout.crawl(urls, products.append, **defaults | options))

    return run
