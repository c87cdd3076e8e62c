import csv
import json

from tests.server import Resource


def test_feeds_get_products_only(maker, scrapy, tmp_path):
    maker.routes["/products/alva-armchair"] = maker.routes["/products/alva-armchair"].replace(
        "<p>The", "<p>=The"
    )
    assert scrapy("-a", f"url={maker.url}", "-O", "items.jsonl", "-O", "items.csv").returncode == 0
    rows = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    with (tmp_path / "items.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [row["name"] for row in table] == maker.names
    assert table[0]["description"].startswith("'=The")
    assert json.loads(table[0]["cad_files"]) == rows[0]["cad_files"]


def test_a_failed_site_shows_in_stats_and_exit_code(maker, scrapy):
    maker.routes["/"] = Resource(status=403)
    done = scrapy("-a", f"url={maker.url}")
    assert done.returncode == 1
    assert "'cadscout/sites_failed': 1" in done.stderr
    assert "/problem': 'the site blocks us" in done.stderr


def test_wrong_usage_is_named(scrapy, maker):
    assert "give a start URL with -a url=URL" in scrapy().stderr
    done = scrapy("-a", f"url={maker.url}", "-s", "CADSCOUT_BUDGT=5")
    assert (done.returncode, "did you mean CADSCOUT_BUDGET?" in done.stderr) == (1, True)


def test_the_http_cache_serves_pages_and_keeps_no_secret(maker, scrapy, tmp_path):
    arguments = ["-a", f"url={maker.url.replace('//', '//user:s3cret@')}", "-s", "HTTPCACHE_ENABLED=1"]
    logged = scrapy(*arguments, "-s", "CADSCOUT_CATALOG=a.db", "-L", "DEBUG").stderr
    maker.server.hits.clear()
    assert "'cadscout/with_cad': 6" in scrapy(*arguments, "-s", "CADSCOUT_CATALOG=b.db").stderr
    assert maker.server.paths == ["/all.zip"]
    kept = logged.encode() + b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"s3cret" not in kept
    assert b"dXNlcjpzM2NyZXQ" not in kept
