import subprocess
import sys
from dataclasses import asdict, replace
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cadscout.database.records import Change
from cadscout.web.gate import MAX_BODY_BYTES
from tests.catalogs import showroom, store
from tests.services import on_both_databases

JSON = {"Content-Type": "application/json"}


def walk(web, address):
    items = []
    while address:
        part = web.get(address).json()
        items += part["items"]
        address = part["next"]
    assert len(items) == part["total"]
    return items


@on_both_databases
def test_lists_are_walked_by_next(web, catalog):
    products = showroom()
    products[1] = replace(products[1], status="removed")
    changes = [
        Change(f"2027-01-0{day}T00:00:00Z", one.site, one.id, one.status, one.name, one.url)
        for day, one in enumerate(products, 1)
    ]
    store(catalog, *products, changes=changes)
    assert walk(web, "/api/products?limit=3") == [
        asdict(one) for one in sorted(catalog.products(), key=lambda one: one.id)
    ]
    assert len(walk(web, "/api/products?limit=3&removed=true&site=https://nord.example/")) == 4
    assert [one["id"] for one in walk(web, "/api/search?q=nord&limit=1&format=dwg,rfa")] == [
        "ciro",
        "alva",
    ]
    assert walk(web, "/api/changes?limit=3") == [asdict(change) for change in reversed(changes)]
    assert [one["product"] for one in walk(web, "/api/changes?status=removed")] == ["borg"]
    assert [one["product"] for one in walk(web, "/api/changes?since=2027-01-07T00:00Z")] == ["stul", "thai"]
    assert web.get("/api/products/borg").json()["status"] == "removed"


def test_a_walk_skips_nothing_when_a_product_goes(web, catalog):
    store(catalog, *showroom())
    first = web.get("/api/products?limit=2").json()
    store(catalog, replace(showroom()[0], status="removed"))
    assert [one["id"] for one in web.get(first["next"]).json()["items"]] == ["ciro", "dreh"]


def test_search_gives_facets_and_corrections(web, catalog):
    store(catalog, *showroom())
    answer = web.get("/api/search", params={"q": "armchiar"}).json()
    assert answer["corrections"] == {"armchiar": "armchair"}
    assert {"value": "Nord", "count": 1, "chosen": False} in answer["facets"]["maker"]
    assert answer["reading"] == [{"role": "type", "label": "armchair", "is_met": True}]


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/api/search?limit=0", 422, "limit: "),
        ("/api/search?offset=99999999999999999999", 422, "offset: "),
        ("/api/search?site=nowhere.example", 400, "no site 'nowhere.example'"),
        ("/api/search?cad=maybe", 422, "'yes' or 'no'"),
        ("/api/search?q=" + "a" * 301, 400, "limit of 300 characters"),
        ("/api/search?fromat=dwg", 400, "no parameter 'fromat'; did you mean format?"),
        ("/api/products?site=none.example", 400, "no site 'none.example'"),
        ("/api/products/%00%ff", 404, "no product"),
        ("/api/changes?since=0001-01-01", 400, "not a time"),
        ("/api/changes?status=gone", 422, "status: "),
        ("/api/extract", 405, "takes no GET"),
    ],
)
def test_a_bad_query_names_the_cause(web, address, status, cause):
    answer = web.get(address)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.text(max_size=12)
    | st.sampled_from(["9" * 30, "-1", "9999-12-31T23:59-23:00", "[", "http://[", "a:b@"])
)
def test_no_parameter_makes_a_server_error(web, text):
    for address in (
        "/?q=",
        "/?maker=",
        "/?page=",
        "/changes?since=",
        "/changes?site=",
        "/changes?product=",
        "/products/",
    ):
        assert web.get(address + quote(text, safe="")).status_code < 500


def test_classify_agrees_with_the_command(web, cli):
    texts = ["The Alva armchair has a frame of solid oak and a soft seat.", "We use cookies. Accept all."]
    answers = web.post("/api/classify/description", json={"texts": texts}).json()
    assert [answer["label"] for answer in answers] == ["description", "other"]
    assert answers == cli("classify", "description", stdin="\n".join(texts)).rows
    for task in ("split", "names"):
        answer = web.post(f"/api/classify/{task}", json={"text": " ".join(texts)}).json()
        assert [answer] == cli("classify", task, "--text", " ".join(texts)).rows


def test_extract_reads_what_it_is_sent_and_fetches_nothing(web, maker):
    path = maker.path("Alva Armchair")
    answer = web.post(
        "/api/extract", json={"html": maker.routes[path], "url": maker.server.url + path}
    ).json()
    assert (answer["is_product"], answer["name"]) == (True, "Alva Armchair")
    assert web.post("/api/extract", json={"url": maker.url}).json() == {"detail": "html: Field required"}
    assert not maker.server.hits


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("classify/names", "{", 422, "not valid JSON"),
        ("classify/names", "{}", 422, "either `text` or `texts`"),
        ("classify/names", '{"texts": ["a", 1]}', 422, "texts.1: "),
        ("classify/names", '{"text": " "}', 400, "the text is empty"),
        ("classify/names", "[" * 100_000, 400, "body"),
        ("classify/names", b'{"text": "\xff"}', 400, "body"),
        ("extract", '{"html": "<p>", "url": "file:///a"}', 400, "not an http(s) address"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_names_the_cause(web, path, body, status, cause):
    answer = web.post(f"/api/{path}", content=body, headers=JSON)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


def test_a_form_or_a_huge_body_is_refused(web):
    assert web.post("/api/classify/names", data={"text": "a"}).status_code == 415
    assert web.post("/api/extract", content=b" " * (MAX_BODY_BYTES + 1), headers=JSON).status_code == 413


@pytest.mark.parametrize("path", ["classify/description", "classify/split", "classify/names", "extract"])
def test_half_a_character_is_no_server_error(web, path):
    body = r'{"text": "Oak \ud83d chair", "html": "<title>A \ud83d</title><h1>Oak \ud83d chair</h1>"}'
    assert web.post(f"/api/{path}", content=body, headers=JSON).status_code < 500


def test_the_description_lists_every_operation(web):
    paths = web.get("/api/openapi.json").json()["paths"]
    assert {
        "/api/search",
        "/api/products",
        "/api/changes",
        "/api/classify/split",
        "/api/extract",
    } < paths.keys()
    assert all(path.startswith("/api/") for path in paths)
    names = [operation["operationId"] for path in paths.values() for operation in path.values()]
    assert len(set(names)) == len(names)


def test_a_crawl_loads_neither_the_web_app_nor_the_searcher(maker, tmp_path):
    script = (
        "import sys, cadscout, cadscout.cli.app; cadscout.crawl(sys.argv[1], id, delay=0);"
        "print({'fastapi', 'jinja2', 'cadscout.web', 'cadscout.search.searcher'}"
        " & sys.modules.keys())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, maker.url], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "set()\n", done.stderr
