from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup

from cadscout.database.records import Change
from cadscout.pipelines.items import Alternate, Variant
from cadscout.web.rendering import picture
from tests.catalogs import cad_file, product, showroom, store

MARKUP = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}"
SCRIPT = " java\tscript:alert(1)"


def soup(web, address, status=200):
    answer = web.get(address)
    assert answer.status_code == status
    return BeautifulSoup(answer.text, "html.parser")


def texts(page, selector):
    return [" ".join(node.get_text().split()) for node in page.select(selector)]


def test_search_shows_cards_counts_and_what_is_chosen(web, catalog):
    store(catalog, *showroom())
    page = soup(web, "/?q=chiar&format=dwg&language=")
    assert texts(page, ".card h3") == ["Borg Chair", "Alva Armchair"]
    assert texts(page, "#status > :not(.reading)") == ["2 products", "DWG ×"]
    assert texts(page, ".reading > *") == ["chair", "Included “chair” for “chiar”.", "Search as typed"]
    assert [box["value"] for box in page.select("input[checked]")] == ["dwg"]
    assert page.select_one(".chip")["href"] == "/?q=chiar&language="
    assert {"German 1", "French 1", "Has CAD files 3", "Süd Möbel 1"} < set(
        texts(soup(web, "/"), "#facets label")
    )


def test_paging_keeps_the_query(web, catalog):
    store(catalog, *(product(f"s{number}", f"Stool {number}") for number in range(50)))
    names, address = [], "/?q=stool&cad=no"
    while address:
        page = soup(web, address)
        names += texts(page, ".card h3")
        address = (following := page.select_one("[rel=next]")) and following["href"]
    assert sorted(names) == sorted(f"Stool {number}" for number in range(50))
    assert soup(web, "/?q=stool&page=9").select_one(".empty a")["href"] == "/?q=stool&page=3"


def test_empty_states_say_what_to_do(web, catalog):
    for address in ("/", "/sites", "/changes"):
        assert "cadscout crawl" in soup(web, address).select_one(".empty").text
    store(catalog, *showroom())
    assert "Try fewer words" in soup(web, "/?q=xylophone").text
    assert "None of the makers" in soup(web, "/?q=Badewanne").text
    assert soup(web, "/?q=alva&format=rfa").select_one(".empty a")["href"] == "/?q=alva"


def test_variants_are_listed_by_name_and_number(web, catalog):
    variants = [Variant("Tarn 120", "TA-120", {"Width": "120 cm", "Top": "Oak"}), Variant(None, "TA-200")]
    store(catalog, product("tarn", "Tarn desk", variants=variants))
    listed = texts(soup(web, "/products/tarn"), ".variants li")
    assert listed == ["Tarn 120 · TA-120 Width: 120 cm · Top: Oak", "TA-200"]


def test_a_product_page_joins_everything(web, catalog):
    alva = showroom()[0]
    alva.cad_files.append(cad_file(None, "https://nord.example/Alva.rfa", access="login"))
    alva.needs_review, alva.review_reasons = True, ["doubtful name"]
    fields = {"sku": {"old": "TW-1", "new": "TW-4100"}}
    change = Change("2027-01-02T03:04:05Z", alva.site, "alva", "changed", alva.name, alva.url, fields)
    store(catalog, alva, changes=[change])
    page = soup(web, "/products/alva")
    assert texts(page, ".files summary") == ["DWG 1 file", "RFA 1 file", "STEP 1 file"]
    assert len(page.select("li .download")) == 2
    shown = texts(page, "main")[0]
    for part in (
        *(alva.description, "Finish soaped", "French: Fauteuil Alva", "Needs a login", "in all.zip › chairs"),
        *("name in the file name 97%", "2 Jan 2027, 03:04 UTC", "TW-1 → TW-4100", "doubtful name"),
    ):
        assert part in shown
    store(catalog, replace(alva, status="removed"))
    assert "no longer offers" in soup(web, "/products/alva").text


def test_sites_and_changes_follow_crawls(web, maker, crawl):
    crawl(maker.url)
    maker.write("Alva Armchair", more=" It now stacks five high.")
    crawl(maker.url)
    assert texts(soup(web, "/sites"), ".figures dd") == ["1", "6", "6", "0"]
    assert len(soup(web, "/changes").select("tbody tr")) == 7
    (row,) = texts(soup(web, "/changes?status=changed&since=24h&site="), "tbody tr")
    assert row.startswith("Alva Armchair changed")
    assert "stacks five high" in row


def test_crawled_and_typed_text_stays_text(web, catalog):
    fields = dict.fromkeys(("brand", "designer", "sku", "description", "category", "language"), MARKUP)
    bad = product(
        "bad",
        MARKUP,
        url=SCRIPT,
        images=[SCRIPT, "data:text/html,x", f"https://nord.example/{MARKUP}"],
        attributes={MARKUP: MARKUP},
        cad_portals=[SCRIPT],
        cad_files=[
            cad_file(MARKUP, SCRIPT, format=MARKUP, evidence=MARKUP),
            cad_file(None, SCRIPT, access="dead"),
        ],
        alternates=[Alternate(SCRIPT, MARKUP, MARKUP, MARKUP)],
        needs_review=True,
        review_reasons=[MARKUP],
        **fields,
    )
    differing = {"name": {"old": MARKUP, "new": MARKUP}}
    store(
        catalog,
        bad,
        changes=[Change("2027-01-02T03:04:05Z", bad.site, "bad", "new", MARKUP, SCRIPT, differing)],
    )
    for address in (
        "/",
        "/products/bad",
        "/changes",
        f"/?q={MARKUP}&maker={MARKUP}",
        f"/changes?site={MARKUP}",
    ):
        page = BeautifulSoup(web.get(address).text, "html.parser")
        assert not page.select("body script, [onerror]")
        for node in page.select("[href], [src]"):
            assert urlsplit(node.get("href") or node["src"]).scheme in ("", "https")
    assert texts(soup(web, "/products/bad"), "h1") == [MARKUP]


@pytest.mark.parametrize(
    ("image", "page", "shown"),
    [
        ("https://cdn.example/a.jpg", "https://maker.example/", True),
        ("http://127.0.0.1:81/a.jpg", "http://localhost:80/", True),
        ("http://127.0.0.1/a.jpg", "https://maker.example/", False),
        ("http://2130706433/a.jpg", "https://maker.example/", False),
        ("http://[::1]/a.jpg", "https://maker.example/", False),
        ("http://printer/a.jpg", "https://maker.example/", False),
        ("http://10.0.0.1/a.jpg", "http://127.0.0.1/", False),
    ],
)
def test_a_makers_page_cannot_point_a_browser_into_its_own_network(image, page, shown):
    assert bool(picture(image, page)) == shown


def test_pages_load_nothing_from_outside(web, catalog):
    store(catalog, *showroom())
    for address in ("/", "/products/alva", "/changes", "/sites", "/docs"):
        for node in soup(web, address).select("link, script"):
            asset = node.get("href") or node["src"]
            assert asset.startswith("/static/")
            assert web.get(asset).status_code == 200


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/products/none", 404, "no product 'none'"),
        ("/missing", 404, "nothing is at /missing"),
        ("/static/%00", 404, "nothing is at"),
        ("/?page=0", 422, "page: "),
        ("/changes?since=soon", 400, "'soon' is not a time"),
    ],
)
def test_a_bad_address_gets_a_page_with_the_cause(web, address, status, cause):
    assert cause in soup(web, address, status).select_one(".empty").text
