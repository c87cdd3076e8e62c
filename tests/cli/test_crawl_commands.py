import csv
import io
import json
import socket
from xml.etree import ElementTree

import pytest

from cadscout import Catalog
from tests.server import Resource
from tests.services import on_both_databases

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def test_crawl_then_export(maker, cli, tmp_path):
    run = cli("crawl", maker.url, "--delay", 0)
    assert (run.code, [row["name"] for row in run.rows]) == (0, maker.names)
    assert "9 pages, 1 file, 6 products (6 new), 6 with CAD files" in run.err
    assert cli("export").rows == run.rows
    assert "it is a database" in cli("export", "-o", "cadscout.db", "--format", "csv").err
    cli("export", "-o", "all.JSON", "--site", maker.url)
    assert json.loads((tmp_path / "all.JSON").read_text()) == run.rows
    table = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv").out.removeprefix("\ufeff"))))
    assert [json.loads(row["cad_files"]) for row in table] == [row["cad_files"] for row in run.rows]


@on_both_databases
def test_one_broken_site_among_several(maker, closed_port, cli, tmp_path):
    (tmp_path / "sites.csv").write_text(f"URL;Brand\n{closed_port};A\n{maker.url};Testwerk AG\n")
    run = cli("crawl", "--sites", "sites.csv", "--delay", 0, "--set", "retries=0")
    assert (run.code, {row["brand"] for row in run.rows}) == (1, {"Testwerk AG"})
    status = cli("status")
    assert status.code == 1
    assert {(row["state"], row["products"], row["cad_share"]) for row in status.rows} == {
        ("ok", 6, 1),
        ("problem", 0, 0),
    }


def test_an_unreachable_site_is_one_line_and_replaces_nothing(closed_port, cli, tmp_path):
    (tmp_path / "items.jsonl").write_text("old")
    run = cli("crawl", closed_port, "-o", "items.jsonl", env={"CADSCOUT_RETRIES": "0"})
    assert (run.code, run.err.count("\n"), (tmp_path / "items.jsonl").read_text()) == (1, 1, "old")
    assert "connection refused" in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["crawl"], "give a start URL"),
        (["crawl", "ftp://localhost"], "not an http(s) address"),
        (["crawl", "--sites", "none.csv"], "cannot read none.csv"),
        (["crawl", "localhost:9", "-o", "no/items.jsonl"], "cannot write no/items.jsonl"),
        (["crawl", "localhost:9", "-o", "cadscout.db"], "cannot write .db files"),
        (["crawl", "localhost:9", "--catalog", "no/c.db"], "cannot keep a catalogue"),
        (["crawl", "localhost:9", "--delay", "-1"], "delay"),
        (["crawl", "localhost:9", "--set", "dealy=1"], "did you mean CADSCOUT_DELAY"),
        (["crawl", "sites.csv"], "goes after --sites"),
        (["crawl", "--sites", "/dev/null"], "lists no site"),
        (["export"], "there is no catalogue"),
    ],
)
def test_wrong_usage_is_one_line(cli, arguments, cause):
    run = cli(*arguments)
    assert (run.code, run.err.count("\n"), run.out) == (2, 1, "")
    assert cause in run.err


@on_both_databases
def test_changes_in_every_form(maker, crawl, cli):
    crawl(maker.url)
    maker.write("Borg Table", more=" The top is now scratch-resistant &amp; &lt;lighter&gt; than before.")
    maker.routes[maker.path("Ciro Stool")] = Resource(status=410)
    crawl(maker.url)
    *_, changed, removed = cli("changes", "--since", "1h").rows
    assert (changed["name"], removed["name"], removed["status"]) == ("Borg Table", "Ciro Stool", "removed")
    old, new = changed["fields"]["description"].values()
    assert new == old + " The top is now scratch-resistant & <lighter> than before."
    assert cli("changes", "--since", "2999-01-01").rows == []
    feed = ElementTree.fromstring(cli("changes", "--format", "atom").out)
    assert [entry.findtext(f"{ATOM}title") for entry in feed.iter(f"{ATOM}entry")][:2] == [
        "Ciro Stool: removed",
        "Borg Table: changed",
    ]
    assert len({entry.text for entry in feed.iter(f"{ATOM}id")}) == 9
    assert "<lighter>" in cli("changes", "--format", "table", env={"COLUMNS": "400"}).out
    assert [len(cli("export", *flag).rows) for flag in ([], ["--removed"])] == [5, 6]


@on_both_databases
def test_settle_needs_no_network_and_changes_nothing(maker, crawl, cli):
    crawl(maker.url)
    before = cli("export").rows
    maker.server.hits.clear()
    assert cli("settle").code == 0
    assert (cli("export").rows, maker.server.hits) == (before, [])


def test_a_mistyped_variable_is_an_error_and_a_foreign_one_is_not(cli):
    assert "did you mean CADSCOUT_CATALOG?" in cli("status", env={"CADSCOUT_CATALOGUE": "a.db"}).err
    assert "no catalogue" in cli("status", env={"CADSCOUT_PORT": "1", "CADSCOUT_TOKEN": "t"}).err


@on_both_databases
def test_a_forgotten_site_is_gone_until_it_is_crawled_again(maker, closed_port, crawl, cli, location):
    crawl([maker.url, closed_port])
    assert [cli(*words).code for words in (["status"], ["forget", closed_port], ["status"])] == [1, 0, 0]
    with Catalog(location) as catalog:
        catalog.forget(maker.url)
        assert (catalog.status(), [*catalog.products(), *catalog.changes()]) == ([], [])
        assert catalog.search("armchair").total == 0
    assert crawl(maker.url).news == dict.fromkeys(maker.names, "new")
