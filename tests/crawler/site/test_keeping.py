"""What a page may be replaced by, and what health says of it."""

import re
import sys
from datetime import timedelta

import pytest

from cadscout import Catalog
from cadscout.catalog.unread import unread_addresses
from cadscout.catalog.wording import describe
from cadscout.crawler.jobs import job_for
from cadscout.crawler.site import keeping
from tests.maker import DWG, MODELS, html
from tests.server import Resource, redirect

ALVA, BORG = "Alva Armchair", "Borg Table"
MENU = "<ul>" + "".join(f"<li>Entry {number} of a very long menu</li>" for number in range(80)) + "</ul>"
UNKNOWN = html("Hetkinen", "<h1>Hetkinen</h1><p>Palaamme pian.</p>")


@pytest.fixture
def first(maker, crawl):
    return crawl(maker.url)


def last_changes(location):
    with Catalog(location) as catalog:
        return {change.name: describe(change) for change in catalog.changes(last_crawl=True)}


def test_what_stands_in_for_a_product_replaces_nothing(maker, crawl, first):
    picture = '<meta property="og:image" content="/img/3.jpg">'
    stand_ins = [
        UNKNOWN,
        html("Site maintenance", f"<h1>Site maintenance</h1>{MENU}"),
        Resource('{"error": 1}', "application/json"),
        html("Dano Sofa", "<h1>Dano Sofa</h1><p>Tietoja ei voitu ladata.</p>", picture),
        redirect("/sorry"),
        re.sub("<p>The Faro.*?</p>", "<p>Could not load.</p>", maker.routes[maker.path("Faro Armchair")]),
    ]
    maker.routes |= dict(zip(map(maker.path, maker.names), stand_ins, strict=False)) | {"/sorry": UNKNOWN}
    for _ in range(2):
        again = crawl(maker.url)
        assert (again.news, [one.description for one in again.products]) == (
            {},
            [one.description for one in first.products],
        )
        assert again.report.problem.endswith("6 product pages kept as before")


def test_a_real_edit_is_not_held_back(maker, crawl, first):
    edits = [
        lambda page: page.replace("Alva", "Nova"),
        lambda page: re.sub("<table>.*</table>|<img.*?>", "", page).replace("Borg", "Vega"),
        lambda page: re.sub("<p>The Ciro.*?</p>", "", page),
        lambda page: page.replace("has a frame", "needs no maintenance, and has a frame"),
        lambda page: page.replace("/img/4", "/img/44").replace("TW-4104", "TW-5000"),
    ]
    for name, edit in zip(maker.names, edits, strict=False):
        maker.routes[maker.path(name)] = edit(maker.routes[maker.path(name)])
    again = crawl(maker.url)
    assert again.report.outcomes == {"read": 5, "unchanged": 4}
    assert {product.id for product in again.products} == {product.id for product in first.products}


def test_an_unknown_stand_in_is_believed_in_the_end(maker, crawl, first, monkeypatch):
    maker.routes[maker.path(ALVA)] = Resource("Gone", "text/plain")
    assert crawl(maker.url).news == {}
    monkeypatch.setattr(keeping, "BELIEVED_AFTER", timedelta(minutes=-1))
    assert crawl(maker.url).news == {ALVA: "removed"}


def test_a_broken_panel_of_downloads_takes_no_files_away(maker, crawl):
    path = maker.path(ALVA)
    page, maker.routes["/own.dwg"] = maker.routes[path], Resource(DWG, "application/octet-stream")
    maker.routes[path] = page.replace("</table>", '</table><p><a href="/own.dwg">DWG</a></p>')
    crawl(maker.url)
    maker.routes[path] = page.replace("</table>", "</table><p>Downloads could not be loaded.</p>")
    assert crawl(maker.url).news == {}


def test_a_broken_page_of_downloads_takes_no_files_away(maker, crawl, first):
    for message in ("<p>Jotain meni pieleen.</p>", ""):
        maker.routes["/downloads"] = html("Downloads", f"<h1>Downloads</h1>{message}")
        assert crawl(maker.url).news == {}
    del maker.routes["/all.zip"]
    emptied = crawl(maker.url)
    assert emptied.news == dict.fromkeys(maker.names, "changed")
    lost = "0 products with open CAD files, down from 6: the site no longer offers the files"
    assert [emptied.report.problem, crawl(maker.url).report.problem] == [lost, lost]


def test_each_removal_says_why(maker, crawl, first, location):
    maker.names.append("Gala Table")
    maker.write("Gala Table")
    maker.routes |= {
        maker.path(ALVA): Resource(status=404),
        maker.path(BORG): html(BORG, f"<h1>{BORG}</h1><p>This product is no longer available.</p>"),
        maker.path("Ciro Stool"): redirect(maker.path("Faro Armchair"), 301),
        maker.path("Dano Sofa"): maker.routes.pop(maker.path("Gala Table")),
    }
    crawled = crawl(maker.url)
    assert last_changes(location) == {
        ALVA: ["its page no longer exists"],
        BORG: ["its page says that it is gone"],
        "Ciro Stool": [f"its page now leads to {maker.url}products/faro-armchair"],
        "Dano Sofa": ["its page now shows another product, Gala Table"],
        "Gala Table": [],
    }
    assert crawled.named["Faro Armchair"].id == first.named["Faro Armchair"].id
    assert crawl(maker.url).news == {}


def test_an_archive_signed_anew_keeps_its_members(maker, crawl):
    archive, problems = maker.routes["/all.zip"], []
    for turn, answer in enumerate([archive, Resource(status=502), Resource(status=403)]):
        maker.routes["/downloads"] = html(
            "Downloads", f'<a href="/{turn:020}/all.zip?sig={turn}">All CAD</a>'
        )
        maker.routes[f"/{turn:020}/all.zip"] = answer
        crawled = crawl(maker.url)
        assert len(crawled.named[BORG].cad_files) == 2
        problems.append(crawled.report.problem)
    assert problems[0] is None
    assert re.fullmatch("1 of 1 file failed .*502.; the files of 6 products are kept as before", problems[1])
    assert problems[2] == "0 products with open CAD files, down from 6: behind a login (6)"


def test_products_behind_a_login_need_a_look(maker, crawl, first):
    maker.routes |= {maker.path(name): Resource(status=401) for name in maker.names}
    assert crawl(maker.url).report.problem.startswith("a login guards 6 of 9 pages")


def test_a_refused_page_is_named(maker, crawl, location):
    maker.routes[maker.path(BORG)] = Resource(b"%PDF-1.7 \0\0")
    assert f"1 page refused ({maker.url}products/borg-table: " in crawl(maker.url).report.summary()
    with Catalog(location) as catalog:
        assert [(one.url, one.outcome) for one in unread_addresses(catalog)] == [
            (f"{maker.url}products/borg-table", "refused")
        ]


def test_everything_can_be_read_again(maker, crawl, first):
    maker.server.hits.clear()
    again = crawl(maker.url, reread=True)
    assert (again.news, again.report.outcomes) == ({}, {"read": 9})
    assert 304 not in {hit.status for hit in maker.server.hits}


def test_editing_what_a_page_pipeline_imports_takes_effect(maker, crawl, tmp_path, monkeypatch):
    source = "from own_words import WORDS\nclass Own:\n    def process_item(self, item):\n        return item"
    (tmp_path / "own_pipeline.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    outcomes = []
    for words in ("[]", "[]", "['new']"):
        (tmp_path / "own_words.py").write_text(f"WORDS = {words}")
        outcomes += crawl(maker.url, page_pipelines={"own_pipeline.Own": 500}).report.outcomes
    del sys.modules["own_pipeline"], sys.modules["own_words"]
    assert outcomes == ["read", "unchanged", "read"]


def test_a_busy_site_stays_in_the_output(maker, crawl, first, location, monkeypatch):
    monkeypatch.setattr("cadscout.crawler.site.pool.BUSY_SECONDS", 0)
    with Catalog(location) as catalog, catalog.database.site_lock(catalog.site(maker.url).id):
        busy = crawl(maker.url)
    assert (busy.products, busy.report.was_crawled) == (first.products, False)


def test_brands_on_one_host_share_out_its_products(maker, crawl):
    for folder, names in {"/indoor/": maker.names[:2], "/outdoor/": maker.names[2:5]}.items():
        links = "".join(f'<a href="{maker.path(name)}">{name}</a> ' for name in names)
        maker.routes[folder] = html("Range", f'<h1>Range</h1>{links}<a href="/indoor/">Indoor</a>')
    crawled = crawl(
        [job_for(maker.url + "indoor/", brand="In"), job_for(maker.url + "outdoor/", brand="Out")]
    )
    assert [crawled.named[name].brand for name in maker.names[:5]] == ["In", "In", "Out", "Out", "Out"]
    assert crawled.named[maker.names[5]].brand not in ("In", "Out")


def test_a_redeploy_changes_no_file(maker, crawl):
    maker.write(BORG, extra='<a href="/7.dwg">DWG</a>')
    news = []
    for turn, middle in enumerate([b"a", b"a", b"b"]):
        body = DWG + bytes(200_000) + middle + bytes(200_000)
        maker.routes["/7.dwg"] = Resource(body, "application/octet-stream", headers={"ETag": f'"{turn}"'})
        news.append(crawl(maker.url).news)
    assert news[1:] == [{}, {BORG: "changed"}]


def test_a_new_copy_of_a_page_does_not_take_its_place(maker, crawl, first):
    maker.routes["/alva"] = maker.routes[maker.path(ALVA)]
    maker.routes["/"] = maker.routes["/"].replace("</h1>", '</h1><a href="/alva">Alva</a>')
    assert crawl(maker.url).news == {}


def test_a_page_that_forwards_by_a_refresh_has_moved(maker, crawl, first):
    forward = '<meta http-equiv="refresh" content="0; url={}"><p>One moment.</p>'.format
    maker.routes |= {"/range/alva-armchair": maker.routes[maker.path(ALVA)], "/sorry": UNKNOWN}
    maker.routes |= {maker.path(ALVA): forward("/range/alva-armchair"), maker.path(BORG): forward("/sorry")}
    moved = crawl(maker.url)
    assert (moved.news, moved.report.kept) == ({ALVA: "changed"}, {"blocked": 1})
    assert moved.named[ALVA].id == first.named[ALVA].id
    assert crawl(maker.url).news == {}


def test_other_products_at_nearly_all_addresses_remove_nothing_at_once(maker, crawl, first):
    for old, name in zip(maker.names[:5], [f"{model} Lamp" for model in MODELS.split()[6:]], strict=False):
        maker.names.append(name)
        maker.write(name)
        maker.routes[maker.path(old)] = maker.routes.pop(maker.path(name))
    assert [set(crawl(maker.url).news.values()) for _ in range(2)] == [{"new"}, {"removed"}]


def test_a_long_notice_is_told_from_another_page_of_the_site(maker, crawl, first):
    known = "".join(f'<a href="{maker.path(name)}">{name}</a> ' for name in maker.names)
    shown = [
        html("Tietosuoja", f"<h1>Tietosuoja</h1>{'<p>Me ja kumppanimme käytämme evästeitä.</p>' * 20}"),
        html("Avbrott", f"<h1>Avbrott</h1>{known}"),
        html("NullReferenceException", f"<h1>NullReferenceException</h1><p>{'at Shop.Render() ' * 50}</p>"),
        maker.routes["/products"],
        html("Benches", f"<h1>Benches</h1>{known.replace('/products/', '/benches/')}"),
    ]
    maker.routes |= dict(zip(map(maker.path, maker.names), shown, strict=False))
    assert crawl(maker.url).news == {"Dano Sofa": "removed", "Elin Bench": "removed"}


def test_a_notice_at_a_new_address_is_no_product(maker, crawl):
    text = '<div class="description"><p>We are moving our range of furniture to a new system.</p></div>'
    picture = '<img src="/works.jpg" width="900">'
    apology = picture + text.replace("</p>", " Please try again later.</p>")
    notices = {"Site maintenance": picture + text, "Maintenance": text, "Technical issue": apology}
    for name, (notice, body) in zip(maker.names, notices.items(), strict=False):
        markup = f'<script type="application/ld+json">{{"@type": "Product", "name": "{notice}"}}</script>'
        maker.routes[maker.path(name)] = html(notice, f"<h1>{notice}</h1>{body}{MENU}", markup)
    path = maker.path("Dano Sofa")
    maker.routes[path] = re.sub("<table>.*</table>", "", maker.routes[path]).replace("Dano", "Oops")
    assert sorted(crawl(maker.url).named) == [*maker.names[4:], "Oops Sofa"]
