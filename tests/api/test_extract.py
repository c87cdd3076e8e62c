import json
from pathlib import Path

import pytest

import cadscout
from cadscout.api.extract import PageSource, extract_all
from tests.server import Resource

PAGE = (Path(__file__).parents[1] / "pipelines/extract/pages/tabs/input.html").read_text("utf-8")
URL = "https://norrby.example/products/tarn"
NAME = "Tarn lounge chair"


@pytest.fixture(autouse=True)
def saved(tmp_path):
    (tmp_path / "tarn.html").write_text(PAGE, "utf-8")


def test_a_file_with_its_address(cli):
    run = cli("extract", "tarn.html", "--url", URL)
    (row,) = run.rows
    assert (run.code, row["url"], row["name"]) == (0, URL, NAME)
    assert row["cad_links"][0]["url"] == "https://norrby.example/cad/tarn.dwg"


def test_a_list_has_a_line_for_every_page(cli, tmp_path):
    (tmp_path / "empty.html").touch()
    files = ["missing.html", "tarn.html", "empty.html"]
    (tmp_path / "list").write_text("".join(json.dumps({"url": URL, "file": file}) + "\n" for file in files))
    run = cli("extract", "--list", "list")
    assert run.code == 0
    assert [row["name"] for row in run.rows] == [None, NAME, None]
    assert "No such file" in run.rows[0]["error"]
    assert "empty" in run.rows[2]["error"]


@pytest.mark.parametrize("listing", ["tarn.html\n", "File\ntarn.html\n", f"URL;File\n{URL};tarn.html\n"])
def test_other_forms_of_list(cli, listing):
    assert [row["name"] for row in cli("extract", "--list", "-", stdin=listing).rows] == [NAME]


def test_addresses_are_fetched(cli, serve):
    server = serve({"/a": Resource(PAGE)})
    run = cli("extract", f"{server.url}/a", f"{server.url}/gone")
    assert run.code == 1
    assert run.rows[0]["name"] == NAME
    assert "404" in run.rows[1]["error"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((), "give a file"),
        (("missing.html",), "No such file"),
        (("ftp://maker.example/a",), "not an http(s) address"),
        (("tarn.html", "tarn.html", "--explain"), "one page"),
    ],
)
def test_wrong_usage(cli, args, cause):
    run = cli("extract", *args)
    assert run.code == 2
    assert cause in run.err
    assert run.err.count("\n") == 1


def test_the_explanation_marks_blocks_and_keeps_text_inert(cli, tmp_path):
    (tmp_path / "tarn.html").write_text(PAGE.replace("recycled", "&lt;script&gt;"), "utf-8")
    html = cli("extract", "tarn.html", "--explain").out
    rows = html.split("\n")
    assert "<script" not in html
    assert any('class="chosen"' in row and "&lt;script&gt; foam" in row for row in rows)
    assert not any('class="chosen"' in row and "courier" in row for row in rows)


def test_the_library_names_what_it_cannot_read():
    with pytest.raises(cadscout.CadscoutError, match="PDF"):
        cadscout.extract(b"%PDF-1.4", URL)


def test_pages_judged_together_give_what_each_gives_alone():
    files = sorted(Path(__file__).parents[1].glob("pipelines/extract/pages/*/input.html"))
    sources = [PageSource("https://norrby.example/products/tarn", file) for file in files] + [
        PageSource(None)
    ]
    assert list(extract_all(sources)) == [next(extract_all([source])) for source in sources]
