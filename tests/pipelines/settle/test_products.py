"""Whole sites: random ones for what must always hold, and small real ones through the spider."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.records import Heading
from tests.pipelines.settle.readings import SITE, found, page

PATHS = st.sampled_from(
    ["/", "/a", "/a/", "/a?v=1", "/a?v=2", "/a/cad", "/de/a", "/b", "/b/cad", "/c", "/c/cad", "/news/a"]
)
TEXTS = st.sampled_from(
    ["…", "Chair", "Chair red", "椅子", "News", "A chair that is made of solid oak. It stacks."]
)
CANDIDATES = st.lists(st.tuples(TEXTS, st.sampled_from([0, 0.3, 0.9, 1]), st.integers(0, 2)), max_size=3)
PAGES = st.builds(
    page,
    PATHS,
    CANDIDATES,
    st.sampled_from([0, 0.5, 0.9, 1]),
    text=CANDIDATES,
    links=st.lists(st.tuples(PATHS, TEXTS), max_size=4, unique=True),
    files=st.lists(st.builds(FileLink, PATHS, block=st.integers(-1, 4)), max_size=3),
    headings=st.lists(
        st.builds(Heading, TEXTS, st.integers(1, 2), st.just(1), st.integers(0, 4)), max_size=3
    ),
    language=st.sampled_from([None, "en", "de"]),
    canonical=PATHS,
    translations=st.dictionaries(st.sampled_from(["en", "de", "x-default"]), PATHS),
    breadcrumb=st.lists(TEXTS, max_size=3),
    skus=st.lists(st.sampled_from(["1", "2"]), max_size=1),
)


@given(st.lists(PAGES, max_size=12, unique_by=lambda stored: stored.reading.url))
def test_any_site_settles_with_each_place_in_one_product_and_its_pages_untouched(pages):
    before = repr(pages)
    loop = {f"{SITE}/x": f"{SITE}/y", f"{SITE}/y": f"{SITE}/x", f"{SITE}/b": f"{SITE}/x"}
    products = found(pages, redirects=loop)
    places = [place for one in products for place in one.places]
    assert len(places) == len(set(places))
    assert all(one.product.url == one.places[0].url and 0 <= one.product.confidence <= 1 for one in products)
    assert repr(pages) == before


RANGE = {
    "VX-20": "A compact gate valve in cast bronze for drinking water. It fits into tight shafts.",
    "VX-35": "This ball valve has a full bore and a stainless steel lever. It seals against steam.",
    "TR-4": "The TR-4 is a spring-loaded check valve with a low opening pressure. It fits any position.",
    "TR-9": "A flanged strainer with a removable steel sieve that protects pumps and meters from dirt.",
    "HD-110": "Heavy butterfly valve with a rubber-lined body and a gear drive, for cooling circuits.",
    "HD-150": "Pressure reducer with a balanced seat and a built-in gauge. It is set without tools.",
}
PROMISE = "All our valves are made from carefully selected materials and are tested one by one."


def table_site():
    """One script, one title and one h1 for all pages; only lists and link texts tell them apart."""

    def sheet(heading, body):
        menu = '<a href="/">Home</a> <a href="/i.php?id=1">Valves</a> <a href="/i.php?id=2">News</a>'
        return (
            "<title>Varnell</title><table><tr><td colspan=2><h1>Varnell Works</h1><tr>"
            f"<td>{menu}<td><font size=4><b>{heading}</b></font><br>{body}</table>"
        )

    routes = {"/": sheet("Welcome", "<p>Since 1921.</p>")}
    for number, (name, text) in enumerate(RANGE.items(), 10):
        facts = f"<table><tr><td>Weight<td>{number} kg<tr><td>Length<td>{number}0 mm</table>"
        routes[f"/i.php?id={number}"] = sheet(
            name, f'<img src="/{name}.jpg"><p>{text}</p><p>{PROMISE}</p>{facts}'
        )
        routes[f"/i.php?id={number + 10}"] = sheet(
            f"{name} wins a prize", f"<p>3 May 2021</p><p>The jury chose our {name}.</p>"
        )
    for number, (title, ending) in enumerate([("Valves", ""), ("News", " wins a prize")], 1):
        links = (
            f'<a href="/i.php?id={at}">{name}{ending}</a><br>' for at, name in enumerate(RANGE, 10 * number)
        )
        routes[f"/i.php?id={number}"] = sheet(title, "".join(links))
    return routes


def shop_site():
    """Each product under two collections and with variants; every canonical link is dead."""

    def sheet(title, body, head=""):
        menu = '<a href="/collections/all">All</a> <a href="/collections/sale">Sale</a>'
        return f"<title>{title} | Varnell</title>{head}<nav>{menu}</nav><main><h1>{title}</h1>{body}</main>"

    routes = {"/": sheet("Welcome", "")}
    for folder in ("/collections/all", "/collections/sale"):
        tiles = (
            f'<h3><a href="{folder}/products/{name}">{name}</a></h3><p>{text[:50]}…</p>'
            for name, text in RANGE.items()
        )
        routes[folder] = sheet(folder[13:].title(), "".join(tiles))
        for name, text in RANGE.items():
            body = f'<img src="/{name}.jpg"><p class="description">{text}</p><a href="?variant=1">Large</a>'
            routes[f"{folder}/products/{name}"] = sheet(
                name, body, f'<link rel="canonical" href="/products/{name}">'
            )
    return routes


@pytest.mark.parametrize("site", [table_site, shop_site])
def test_a_crawl_gives_each_product_once_with_its_own_name_and_text(site, serve, cli):
    run = cli("crawl", serve(site()).url, "--delay", "0")
    assert sorted((row["name"], row["description"]) for row in run.rows) == sorted(RANGE.items())
