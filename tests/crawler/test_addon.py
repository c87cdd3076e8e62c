import json
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.maker import DWG
from tests.server import Resource, redirect, zipped
from tests.services import free_port, need_module
from tests.waiting import eventually


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("project"), tmp_path / "project"))


def split(feed):
    rows = [json.loads(line) for line in feed.read_text().splitlines()]
    return [row for row in rows if "id" not in row], {row["name"]: row for row in rows if "id" in row}


@pytest.fixture
def run(project, maker):
    def spider(name, *settings):
        arguments = ["crawl", name, "-a", f"url={maker.url}", "-O", "items.jsonl"]
        arguments += [part for setting in settings for part in ("-s", setting)]
        command = [sys.executable, "-m", "scrapy", *arguments]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr, done.stderr
        return *split(project / "items.jsonl"), done

    return spider


def test_a_spider_keeps_its_items_and_requests_and_gains_products(maker, run, project):
    own, products, done = run("titles")
    requests = sorted((hit.path, hit.headers["User-Agent"]) for hit in maker.server.hits)
    assert sorted(products) == maker.names
    assert [len(product["cad_files"]) for product in products.values()] == [2] * 6
    assert (done.returncode, "'counted/Product': 6" in done.stderr) == (0, True)

    maker.server.hits.clear()
    settings = project / "crawler" / "settings.py"
    settings.write_text(settings.read_text().partition("ADDONS")[0])
    plain, none, _ = run("titles")
    assert (sorted(map(str, plain)), none) == (sorted(map(str, own)), {})
    added = [(path, maker.server.hits[0].headers["User-Agent"]) for path in ("/all.zip", "/robots.txt")]
    assert sorted([(hit.path, hit.headers["User-Agent"]) for hit in maker.server.hits] + added) == requests


def test_a_spider_that_only_follows_links_and_runs_again(maker, run):
    own, products, _ = run("follower")
    assert (own, {product["status"] for product in products.values()}) == ([], {"new"})
    maker.routes[maker.path("Alva Armchair")] = Resource(status=410)
    maker.list(maker.names[:-1])
    statuses = [product["status"] for _, product in sorted(run("follower")[1].items())]
    assert statuses == ["removed"] + ["unchanged"] * 5


def test_an_early_close_gives_what_was_seen(run):
    _, products, done = run("titles", "CLOSESPIDER_ITEMCOUNT=6", "CONCURRENT_REQUESTS=1")
    assert "closespider_itemcount" in done.stderr
    assert 0 < len(products) < 6


def test_pages_from_the_http_cache_count(maker, run):
    run("titles", "HTTPCACHE_ENABLED=1", "CADSCOUT_CATALOG=a.db")
    maker.server.hits.clear()
    _, products, _ = run("titles", "HTTPCACHE_ENABLED=1", "CADSCOUT_CATALOG=b.db")
    assert [len(product["cad_files"]) for product in products.values()] == [2] * 6
    assert maker.server.paths == ["/all.zip"]


def test_a_mistyped_setting_is_an_error_with_a_suggestion(maker, run):
    *_, done = run("titles", "CADSCOUT_CATALOGUE=a.db")
    assert (done.returncode, maker.server.hits) == (1, [])
    assert "unknown setting CADSCOUT_CATALOGUE; did you mean CADSCOUT_CATALOG?" in done.stderr


def test_it_runs_under_scrapyd(maker, project, tmp_path):
    need_module("scrapyd")
    egg, port = tmp_path / "crawler.egg", free_port()
    with zipfile.ZipFile(egg, "w") as archive:
        for source in project.glob("crawler/*.py"):
            archive.write(source, source.relative_to(project))
        archive.writestr("EGG-INFO/PKG-INFO", "Metadata-Version: 1.0\nName: project\nVersion: 1\n")
        archive.writestr("EGG-INFO/entry_points.txt", "[scrapy]\nsettings = crawler.settings\n")
    (tmp_path / "scrapyd.conf").write_text(
        f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nitems_dir = items"
    )
    command = [sys.executable, "-c", "from scrapyd.__main__ import main; main()"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as daemon,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as api,
    ):
        try:
            eventually(lambda: api.get("/daemonstatus.json"), httpx.TransportError)
            added = api.post(
                "/addversion.json", data={"project": "p", "version": "1"}, files={"egg": egg.read_bytes()}
            )
            assert added.json()["status"] == "ok", added.text
            job = api.post("/schedule.json", data={"project": "p", "spider": "titles", "url": maker.url})
            assert job.json()["status"] == "ok", job.text
            eventually(lambda: api.get("/listjobs.json", params={"project": "p"}).json()["finished"])
        finally:
            daemon.terminate()
    (feed,) = tmp_path.glob("items/p/titles/*.jl")
    assert sorted(split(feed)[1]) == maker.names


def test_another_reactor_is_refused_in_one_line(run):
    _, products, done = run("titles", "TWISTED_REACTOR=twisted.internet.selectreactor.SelectReactor")
    assert (products, done.returncode, "needs Scrapy's default asyncio" in done.stderr) == ({}, 1, True)


def test_files_come_from_the_json_and_the_archives_that_the_spider_fetches(maker, run, serve):
    store = serve({"/7": zipped({"7.dwg": DWG}), "/a1.dwg": Resource(DWG, "image/vnd.dwg")}, "127.0.0.2")
    listed = json.dumps({"files": [{"title": "2D drawing", "url": f"{store.url}/a1.dwg"}]})
    maker.routes |= {"/api/files": Resource(listed, "application/json"), "/get/7": redirect(store.url + "/7")}
    del maker.routes["/downloads"]
    for _ in range(2):
        products = run("fetches")[1]
        files = {
            name: [file["member"] or file["url"] for file in row["cad_files"]]
            for name, row in products.items()
        }
        assert (files["Alva Armchair"], files["Borg Table"]) == ([f"{store.url}/a1.dwg"], ["7.dwg"])
        maker.routes["/api/files"] = Resource(status=404)
    assert {product["status"] for product in products.values()} == {"unchanged"}
    assert store.paths.count("/7") == 2


def test_a_product_that_moved_keeps_its_id(maker, run):
    before, old = run("follower")[1]["Alva Armchair"], maker.path("Alva Armchair")
    maker.routes["/range/alva"] = maker.routes[old].replace("to clean", "to wipe")
    maker.routes[old] = redirect("/range/alva", 301)
    maker.routes["/products"] = maker.routes["/products"].replace(old, "/range/alva")
    after = run("follower")[1]["Alva Armchair"]
    assert (after["id"], after["url"], "wipe" in after["description"]) == (
        before["id"],
        maker.url + "range/alva",
        True,
    )


def test_ctrl_c_does_not_wait_for_a_file(maker, project):
    asked, released = threading.Event(), threading.Event()
    maker.routes["/downloads"] = maker.routes["/downloads"].replace("/all.zip", "/slow.zip")
    maker.routes["/slow.zip"] = lambda hit: (asked.set(), released.wait(120), "")[-1]
    command = [
        sys.executable,
        "-m",
        "scrapy",
        "crawl",
        "titles",
        "-a",
        f"url={maker.url}",
        "-s",
        "CADSCOUT_TIMEOUT=600",
    ]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert asked.wait(120)
            process.send_signal(signal.SIGINT)
            logged = process.communicate(timeout=40)[1]
        finally:
            released.set()
            process.kill()
    assert ("Traceback" in logged, "'cadscout/sites': 1" in logged) == (False, True), logged
