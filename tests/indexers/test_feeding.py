import shutil
import subprocess
import sys
import threading
from dataclasses import astuple
from pathlib import Path

import pytest

from cadscout import update_index
from cadscout.errors import InputError
from cadscout.indexers import feeding
from cadscout.indexers.address import parse_address
from tests.doubtful import SLOGAN, DoubtfulSite
from tests.maker import Maker
from tests.manual import run_block
from tests.server import Resource

with_meilisearch = pytest.mark.parametrize("index", ["meilisearch"], indirect=True)


@pytest.mark.parametrize("index", ["opensearch"], indirect=True)
def test_the_manuals_commands(maker, index, tmp_path):
    stand_ins = {"https://maker.example": maker.url, "http://localhost:9200/products": index.url}
    done = run_block("indexing.md", 0, tmp_path, stand_ins)
    assert done.stderr.splitlines()[-2:] == [
        f"{index.url}: 6 products sent, 0 removed, 6 in the index.",
        f"{index.url} is up to date, with 6 products.",
    ]
    assert index.names() == maker.names


@with_meilisearch
def test_a_site_is_sent_while_others_are_crawled(maker, serve, crawl, index, monkeypatch):
    monkeypatch.setattr(feeding, "GATHER_SECONDS", 0.05)
    slow, written, waits, fed = Maker(serve(), 8), threading.Event(), [], []
    home = slow.routes["/"]
    slow.routes["/"] = lambda hit: waits.append(written.wait(50)) or home
    index.relay.interfere = lambda request: written.set() if request.is_write else None
    crawl([maker.url, slow.url], index=index.url, on_index=fed.append)
    assert (waits, fed[0].sent, len(index.documents())) == ([True], 14, 14)


@with_meilisearch
def test_a_crawl_outlives_the_engine_and_the_next_run_catches_up(maker, crawl, cli, index):
    crawl(maker.url, index=index.url)
    maker.routes[maker.path("Alva Armchair")] = Resource(status=410)
    with index.server.down():
        run = cli("crawl", maker.url, "--delay", 0, "--index", index.server.url(index.name))
    assert (run.code, len(run.rows), "s3cret" in run.err) == (1, 6, False)
    assert run.err.endswith("Connection refused. The next run sends what is missing.\n")
    wrong = cli("index", index.url.replace("s3cret", "s3cret-not"))
    assert (wrong.code, wrong.err.count("\n"), "s3cret" in wrong.err) == (1, 1, False)
    assert "the password or key is missing or wrong" in wrong.err
    assert cli("index", env={"CADSCOUT_INDEX": index.url}).code == 0
    assert index.names() == maker.names[1:]


@with_meilisearch
def test_under_scrapy_with_no_password_in_the_log(maker, index, postgresql_url, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "scrapy.cfg", tmp_path)
    settings = [f"CADSCOUT_INDEX={index.url}", f"CADSCOUT_CATALOG={postgresql_url}", "CADSCOUT_DELAY=0"]
    command = [
        sys.executable,
        "-m",
        "scrapy",
        "crawl",
        "manufacturer",
        "-a",
        f"url={maker.url}",
        "-L",
        "DEBUG",
    ]
    done = subprocess.run(
        [*command, *(f"--set={one}" for one in settings)], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, index.names()) == (0, maker.names)
    assert "'cadscout/index/sent': 6" in done.stderr
    assert "s3cret" not in done.stderr


def test_a_bad_url_is_refused_before_the_crawl(maker, crawl):
    with pytest.raises(InputError, match="an index's URL is"):
        crawl(maker.url, index="localhost:9200")
    assert maker.server.hits == []


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("http://localhost:7700/", (None, "http://localhost:7700", "cadscout", None, None)),
        (" OpenSearch+HTTPS://a%40b:p@/s@h/x/y/ ", ("opensearch", "https://h:443/x", "y", "a@b", "p@/s")),
        ("http://:k@[::1]:1/i", (None, "http://[::1]:1", "i", None, "k")),
    ],
)
def test_addresses(url, parts):
    assert astuple(parse_address(url)) == parts


@pytest.mark.parametrize(
    "url",
    [
        "ftp://h",
        "http://h/*",
        "http://h/_all",
        "http://h:99999",
        "http://s3cret@h",
        "http://h?key=s3cret",
        "http://:%0A@h",
    ],
)
def test_bad_addresses(url):
    with pytest.raises(InputError) as raised:
        parse_address(url)
    assert "s3cret" not in str(raised.value)


@with_meilisearch
def test_decisions_reach_the_index(catalog, index, monkeypatch):
    site = DoubtfulSite(catalog, monkeypatch).crawl()
    update_index(catalog, index.url)
    site.decide(SLOGAN, "correct", "Elin II")
    rejection = site.decide("Gift card", "reject").decision
    report = update_index(catalog, index.url)
    assert (report.sent, report.removed, index.names()) == (1, 1, sorted(site.products))
    assert "Elin II" in index.names()
    site.review.undo(rejection.id)
    update_index(catalog, index.url)
    assert "Gift card" in index.names()
