import json
import random
import resource
import signal
import subprocess
import threading
import time
from collections import Counter

import pytest

from tests.conftest import COMMAND
from tests.maker import Maker

IN_FLIGHT = 4


def steady(rows):
    return sorted(
        ({**row, "first_seen": None, "last_changed": None} for row in rows), key=lambda row: row["id"]
    )


class Trigger(list):
    """A server's list of hits that calls `act` when the given number more have come."""

    left, act = -1, None

    def append(self, hit):
        super().append(hit)
        self.left -= 1
        if self.left == 0:
            self.act()


@pytest.fixture
def big(serve):
    maker = Maker(serve(), 20)
    maker.server.hits = Trigger()
    return maker


def start(maker, folder, **options):
    command = [*COMMAND, "crawl", maker.url, "--delay", "0", "-o", "items.jsonl"]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    _, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors, errors
    return process.returncode, errors


def items(folder):
    return steady(map(json.loads, (folder / "items.jsonl").read_text().splitlines()))


@pytest.fixture
def unbroken(big, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert finish(start(big, folder))[0] == 0
    assert len(items(folder)) == 20
    big.requests = len(big.server.hits)
    big.server.hits.clear()
    return items(folder)


def test_kills_at_twenty_seeded_points_lose_and_double_nothing(big, unbroken, tmp_path_factory):
    chance, hits, killed = random.Random(6), big.server.hits, 0
    while killed < 20:
        folder, codes = tmp_path_factory.mktemp("killed"), []
        hits.clear()
        while not (folder / "items.jsonl").exists():
            process = start(big, folder)
            hits.act = threading.Timer(chance.random() / 100, process.kill).start
            hits.left = chance.randint(1, big.requests // 2)
            codes.append(finish(process)[0])
        assert set(codes) <= {0, -signal.SIGKILL}
        killed += (kills := codes.count(-signal.SIGKILL))
        repeated = Counter(path for path in big.server.paths if path != "/robots.txt")
        assert repeated.total() - len(repeated) <= IN_FLIGHT * kills
        assert [file.name for file in folder.glob("*items*")] == ["items.jsonl"]
        assert items(folder) == unbroken


def test_ctrl_c_keeps_the_old_output_and_the_crawl_goes_on(big, unbroken, tmp_path, cli):
    (tmp_path / "items.jsonl").write_text("old")
    big.server.hits.left = 12
    big.server.hits.act = lambda: (process.send_signal(signal.SIGINT), time.sleep(1))
    process = start(big, tmp_path)
    assert finish(process) == (130, "Stopped. The same command goes on from here.\n")
    assert (tmp_path / "items.jsonl").read_text() == "old"
    assert cli("status").rows[0]["state"] == "interrupted"
    assert finish(start(big, tmp_path))[0] == 0
    assert items(tmp_path) == unbroken


def test_a_full_disk_is_named_and_the_crawl_goes_on(big, unbroken, tmp_path):
    hits = big.server.hits
    hits.left, hits.act = 8, lambda: resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
    process = start(big, tmp_path)
    code, errors = finish(process)
    assert code == 1
    assert errors.startswith("cadscout: cannot write the catalogue")
    assert 3 < len(big.server.hits) < big.requests
    assert finish(start(big, tmp_path))[0] == 0
    assert items(tmp_path) == unbroken


def test_products_that_were_not_written_are_given_again_without_a_new_crawl(maker, cli):
    failed = cli("crawl", maker.url, "--delay", 0, "-o", "/dev/full")
    assert (failed.code, failed.err.splitlines()[-1]) == (
        1,
        "cadscout: cannot write /dev/full: No space left on device",
    )
    maker.server.hits.clear()
    assert [row["status"] for row in cli("crawl", maker.url, "--delay", 0).rows] == ["new"] * 6
    assert maker.server.hits == []


def test_a_second_crawl_stays_out_and_readers_do_not(big, unbroken, tmp_path, cli):
    reached, released = threading.Event(), threading.Event()
    big.server.hits.left = 12
    big.server.hits.act = lambda: (reached.set(), released.wait(50))
    process = start(big, tmp_path)
    assert reached.wait(120)
    second, status, export = cli("crawl", big.url), cli("status"), cli("export")
    released.set()
    assert (second.code, "another process is working on this site" in second.err) == (1, True)
    assert (status.rows[0]["state"], export.code) == ("crawling", 0)
    assert finish(process)[0] == 0
    assert items(tmp_path) == unbroken


def test_scrapy_gives_what_it_has_at_an_early_close_and_goes_on(big, unbroken, tmp_path, scrapy):
    arguments = ["-a", f"url={big.url}", "-O", "items.jsonl"]
    scrapy(*arguments, "-s", "CLOSESPIDER_PAGECOUNT=14")
    assert 0 < len(items(tmp_path)) < 20
    done = scrapy(*arguments)
    assert (done.returncode, "'cadscout/products': 20" in done.stderr) == (0, True)
    assert [(row["id"], row["name"]) for row in items(tmp_path)] == [
        (row["id"], row["name"]) for row in unbroken
    ]
    assert len(big.server.hits) <= big.requests + IN_FLIGHT + 1
    assert "listening on" not in done.stderr.lower()
