"""The `manufacturer` spider under a project's own settings and components, run in this process."""

import asyncio
import time
from typing import ClassVar

import pytest
from scrapy import signals
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

from cadscout.crawler.project import project_config, without_effect
from cadscout.crawler.spider import ManufacturerSpider
from tests.server import Resource, redirect


@pytest.fixture
def run(maker, tmp_path):
    def crawl(url=None, **settings):
        own = {"TWISTED_REACTOR_ENABLED": False, "CADSCOUT_CATALOG": tmp_path / "a.db", "CADSCOUT_DELAY": 0}
        crawler, products = Crawler(ManufacturerSpider, own | {"LOG_VERSIONS": []} | settings), {}

        def keep(item):
            products[item.name] = item

        crawler.signals.connect(keep, signals.item_scraped)
        asyncio.run(crawler.crawl_async(url=url or maker.url))
        return products

    return crawl


class Relay(AiohttpDownloadHandler):
    async def download_request(self, request):
        request.headers["Via"] = "relay"
        return await super().download_request(request)


class ChoosesRelay:
    def process_request(self, request):
        request.meta.setdefault("download_handler", "relay")


class Reads:
    seen: ClassVar = {}

    def process_response(self, request, response):
        self.seen[request.url] = (type(response), len(response.text), request.meta["download_latency"])
        assert "Authorization" not in response.request.headers
        return response


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOAD_HANDLERS": {"http": Relay}, "DOWNLOADER_MIDDLEWARES": {Reads: 500}},
        {"DOWNLOAD_HANDLERS_BY_NAME": {"relay": Relay}, "DOWNLOADER_MIDDLEWARES": {ChoosesRelay: 500}},
    ],
    ids=["by scheme", "by name"],
)
def test_the_projects_handler_gets_every_request_with_its_secrets(maker, run, settings):
    products = run(maker.url.replace("//", "//user:word@"), **settings)
    assert [len(product.cad_files) for product in products.values()] == [2] * 6
    sent = {(hit.headers["Via"], hit.headers["Authorization"]) for hit in maker.server.hits}
    assert sent == {("relay", "Basic dXNlcjp3b3Jk")}


def test_the_projects_handler_is_stopped_at_what_is_no_page(maker, run):
    maker.routes["/"] += '<a href="/film">Film</a>'
    maker.routes["/film"] = Resource(bytes(60 << 20), "video/mp4")
    assert len(run(DOWNLOAD_HANDLERS={"http": Relay})) == 6
    assert ("/film" in maker.server.paths, maker.server.bytes_sent < 30 << 20) == (True, True)


def test_middlewares_get_text_and_latency_and_set_headers(maker, run):
    headers = {"Accept-Language": "sv"}
    products = run(DOWNLOADER_MIDDLEWARES={Reads: 500}, DEFAULT_REQUEST_HEADERS=headers, USER_AGENT="mine")
    assert [len(product.cad_files) for product in products.values()] == [2] * 6
    kind, size, latency = Reads.seen[maker.server.url + maker.path("Alva Armchair")]
    assert (kind, size > 0, latency > 0) == (HtmlResponse, True, True)
    sent = {(hit.headers["Accept-Language"], hit.headers["User-Agent"]) for hit in maker.server.hits}
    assert sent == {("sv", "mine")}


def test_size_and_retry_settings_hold(maker, run):
    large, flaky, failing = maker.names[:3]
    maker.routes[maker.path(large)] += " " * 50_000
    answers = iter([Resource(status=418), maker.routes[maker.path(flaky)]])
    maker.routes[maker.path(flaky)] = lambda hit: next(answers)
    maker.routes[maker.path(failing)] = Resource(status=500)
    products = run(DOWNLOAD_MAXSIZE=40_000, RETRY_HTTP_CODES=[418], RETRY_TIMES=1)
    assert sorted(products) == [flaky, *maker.names[3:]]
    assert maker.server.paths.count(maker.path(failing)) == 1


def test_the_total_of_open_requests_holds(maker, run):
    busy, most = [], []

    def slow(hit):
        busy.append(hit)
        time.sleep(0.02)
        most.append(len(busy))
        busy.pop()
        return redirect("/")

    maker.routes |= dict.fromkeys(map(maker.path, maker.names), slow)
    run(CONCURRENT_REQUESTS=1, CONCURRENT_REQUESTS_PER_DOMAIN=8)
    assert most == [1] * 6


def test_a_depth_limit_holds_and_removes_nothing(maker, run):
    run()
    maker.routes["/"] = '<a href="/next">Products</a>'
    maker.routes["/next"] = f'<a href="{maker.path("Alva Armchair")}">Alva</a>'
    maker.server.hits.clear()
    assert {product.status for product in run(DEPTH_LIMIT=1).values()} == {"unchanged"}
    assert [path for path in maker.server.paths if "." not in path] == ["/", "/next"]


def spider_settings(**values):
    settings = Settings(values)
    ManufacturerSpider.update_settings(settings)
    return settings


def test_scrapys_settings_hold_where_ours_are_not_given(monkeypatch):
    monkeypatch.setenv("CADSCOUT_CONCURRENCY", "3")
    stated = {"DOWNLOAD_TIMEOUT": "7", "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "DOWNLOAD_DELAY": 0.1}
    config = project_config(spider_settings(**stated, RETRY_ENABLED=False))
    assert (config.timeout, config.concurrency, config.delay, config.retries) == (7, 3, 0, 0)
    monkeypatch.delenv("CADSCOUT_CONCURRENCY")
    config = project_config(spider_settings())
    assert (config.timeout, config.concurrency, config.delay, config.retries) == (60, 2, 0.5, 4)


def test_only_settings_without_effect_are_named(run, caplog):
    assert without_effect(spider_settings(ROBOTSTXT_OBEY=True, SPIDER_MIDDLEWARES={}, DEPTH_LIMIT=1)) == {}
    run(ROBOTSTXT_OBEY=False, URLLENGTH_LIMIT=99)
    named = [record.message.split()[0] for record in caplog.records if "no effect" in record.message]
    assert named == ["ROBOTSTXT_OBEY", "URLLENGTH_LIMIT"]


def test_a_warning_says_that_scrapy_does_not_inspect(caplog):
    project_config(spider_settings(CADSCOUT_INSPECT=True))
    assert "CADSCOUT_INSPECT has no effect" in caplog.text
