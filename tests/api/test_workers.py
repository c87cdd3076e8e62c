import os
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress

import pytest
import trustme

from cadscout import CadscoutError, Catalog
from cadscout.config import Config
from cadscout.crawler.jobs import job_for
from tests.conftest import COMMAND
from tests.maker import Maker
from tests.services import Redis, free_port, need_module, on_both_databases
from tests.waiting import eventually


@on_both_databases
def test_local_processes_give_what_one_gives(serve, cli):
    urls = [Maker(serve(address=f"127.0.0.{number}")).url for number in (1, 2, 3)]
    spread = cli("crawl", *urls, "--jobs", 2, "--delay", 0)
    alone = cli("crawl", *urls, "--catalog", "alone.db", "--delay", 0)
    assert (spread.code, len(spread.rows)) == (0, 18)
    assert {row["id"]: row["cad_files"] for row in spread.rows} == {
        row["id"]: row["cad_files"] for row in alone.rows
    }
    assert {row["status"] for row in cli("crawl", *urls, "--jobs", 2, "--delay", 0).rows} == {"unchanged"}


@pytest.fixture
def start(redis_url, postgresql_url, tmp_path):
    """Starts a command in a process group of its own; its standard error goes to `log`."""
    need_module("celery")
    settings = {"BROKER": redis_url, "CATALOG": postgresql_url, "DELAY": "0", "VISIBILITY_TIMEOUT": "1"}
    env = os.environ | {f"CADSCOUT_{name}": value for name, value in settings.items()}
    processes = []

    def command(*arguments, program=COMMAND):
        log = tmp_path / f"{len(processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen([*program, *arguments], env=env, stderr=file, start_new_session=True)
        process.log = log.read_text
        processes.append(process)
        return process

    yield command
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert not any(text in process.log() for text in ("Traceback", "s3cret")), process.log()


def test_another_worker_finishes_a_killed_workers_site(serve, start, postgresql_url):
    maker, reached, killed = Maker(serve(), 20), threading.Event(), threading.Event()
    path = maker.path(maker.names[9])
    page = maker.routes[path]
    maker.routes[path] = lambda hit: (reached.set(), killed.wait(120), page)[-1]
    first = start("worker", "--jobs", "1")
    assert start("queue", maker.url.replace("//", "//user:s3cret@")).wait(120) == 0
    assert reached.wait(120)
    threading.Event().wait(1.5)
    # The task is past the visibility timeout, so the second worker gets it while the first still runs.
    second = start("worker", "--jobs", "1")
    eventually(lambda: "another process is working on this site" in second.log())
    assert maker.server.paths.count(path) == 1
    os.killpg(first.pid, signal.SIGKILL)
    killed.set()
    eventually(lambda: "20 products (20 new)" in second.log())
    repeated = Counter(maker.server.paths) - Counter(set(maker.server.paths))
    assert repeated == {"/robots.txt": 1, path: 1}
    with Catalog(postgresql_url) as catalog:
        assert sorted(product.name for product in catalog.products()) == maker.names
        assert len(list(catalog.changes())) == 20


def test_a_schedule_crawls_again(maker, start, postgresql_url):
    start("worker", "--jobs", "1")
    start("queue", maker.url, "--every", "2s")

    def statuses():
        with Catalog(postgresql_url) as catalog:
            return [product.status for product in catalog.products()]

    assert eventually(lambda: statuses() == ["unchanged"] * 6, CadscoutError)


@pytest.mark.parametrize("command", [["worker"], ["queue", "localhost"]])
def test_a_broker_that_is_down_or_refuses_is_one_line(cli, redis_url, command):
    need_module("celery")
    for broker in (re.sub(":[^:]*@", ":wr0ng@", redis_url), f"redis://:wr0ng@127.0.0.1:{free_port()}"):
        run = cli(*command, "--broker", broker)
        assert (run.code, run.err.count("\n"), "wr0ng" in run.err) == (1, 1, False), run.err
        assert "cannot use the broker at redis://" in run.err


def test_a_worker_whose_processes_are_spawned(maker, start):
    spawning = "import billiard, cadscout.cli; billiard.set_start_method('spawn'); cadscout.cli.main()"
    worker = start("worker", "--jobs", "1", program=[sys.executable, "-c", spawning])
    start("queue", maker.url)
    assert eventually(lambda: "6 products (6 new)" in worker.log())


def test_a_brokers_certificate_is_checked(tmp_path, monkeypatch):
    need_module("celery")
    from cadscout.api.workers import enqueue

    authority, port, pem = trustme.CA(), free_port(), str(tmp_path / "redis.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(tmp_path / "root.pem")

    class Secure(Redis):
        def set_up(self):
            files = ["--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
            return [*super().set_up(), "--tls-port", str(port), *files]

    def queue(host, query=""):
        broker = server.url.replace("redis:", "rediss:").replace(f"127.0.0.1:{server.port}", f"{host}:{port}")
        enqueue([job_for("localhost")], Config(broker=broker + query))

    tmp_path.chmod(0o755)
    with Secure() as server:
        with pytest.raises(CadscoutError, match="certificate verify failed"):
            queue("localhost")
        queue("localhost", f"?ssl_ca_certs={tmp_path / 'root.pem'}")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
        queue("localhost")
        with pytest.raises(CadscoutError, match="mismatch"):
            queue("127.0.0.1")
