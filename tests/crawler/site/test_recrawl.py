from itertools import count

import pytest

from cadscout import Catalog
from cadscout.crawler.jobs import job_for
from tests.maker import DWG, html
from tests.server import Resource, redirect
from tests.services import on_both_databases

pytestmark = on_both_databases


@pytest.fixture
def first(maker, crawl):
    crawled = crawl(maker.url)
    assert crawled.news == dict.fromkeys(maker.names, "new")
    maker.server.hits.clear()
    maker.server.bytes_sent = 0
    return crawled


def test_an_unchanged_site_sends_no_bodies(maker, crawl, first):
    again = crawl(maker.url)
    assert (again.news, again.report.outcomes) == ({}, {"unchanged": 9})
    assert {hit.status for hit in maker.server.hits} == {304, 404}
    for product in first.products:
        product.status = "unchanged"
    assert again.products == first.products


def test_without_validators_the_same_bytes_are_not_parsed_again(maker, crawl, first):
    maker.server.validators = False
    assert crawl(maker.url).report.outcomes == {"unchanged": 9}


def test_other_models_read_everything_again(maker, crawl, first):
    assert crawl(
        maker.url, page_pipelines={"tests.pipelines.test_stages.Shout": 900}
    ).report.outcomes.keys() == {"read", "failed"}


def test_a_changed_member_marks_its_product_alone(maker, crawl, first, location):
    maker.members["Borg_Table_3D.dwg"] = DWG + b"more"
    assert crawl(maker.url).news == {"Borg Table": "changed"}
    with Catalog(location) as catalog:
        *_, change = catalog.changes()
    (old,), (new,) = change.fields["cad_files"].values()
    assert (list(change.fields), old["member"], new["member"]) == (["cad_files"], *["Borg_Table_3D.dwg"] * 2)
    assert old["version"] != new["version"]
    assert crawl(maker.url).news == {}


def test_teasers_and_tokens_are_no_changes(maker, crawl):
    def rotate(turn):
        for number, name in enumerate(maker.names):
            other = maker.names[(number + turn) % 6]
            teaser = f'<h2>You may also like</h2><div><a href="{maker.path(other)}">{other}</a></div>'
            maker.write(
                name, extra=f'{teaser}<form><input type="hidden" name="csrf" value="{turn}x{number}"></form>'
            )
            maker.routes[maker.path(name)] = maker.routes[maker.path(name)].replace(".jpg", f".jpg?v={turn}")
        maker.routes["/downloads"] = html("Downloads", f'<a href="/all.zip?token=t{turn}">All CAD data</a>')

    rotate(1)
    crawl(maker.url)
    rotate(2)
    again = crawl(maker.url)
    assert again.news == {}
    assert {file.url for product in again.products for file in product.cad_files} == {
        maker.url + "all.zip?token=t2"
    }


@pytest.mark.parametrize("proof", ["404", "410", "unlinked", "sent home"])
def test_a_removed_product_is_emitted_once_and_may_return(maker, crawl, first, proof):
    if proof == "unlinked":
        maker.list(maker.names[1:])
        assert crawl(maker.url).news == {}
        del maker.routes[maker.path("Alva Armchair")]
    else:
        maker.routes[maker.path("Alva Armchair")] = (
            Resource(status=int(proof)) if proof.isdigit() else redirect("/")
        )
    assert crawl(maker.url).news == {"Alva Armchair": "removed"}
    assert sorted(crawl(maker.url).named) == maker.names[1:]
    maker.list(maker.names)
    maker.write("Alva Armchair")
    back = crawl(maker.url)
    assert back.news == {"Alva Armchair": "new"}
    assert back.named["Alva Armchair"].id == first.named["Alva Armchair"].id


NOTICE = (
    "<meta name=robots content=noindex,nofollow><h1>Down for maintenance</h1><p>We will be back soon.</p>"
)
SIGN_IN = html("Sign in", '<h1>Sign in</h1><form><input type="password"></form>')
WALLS = {
    **{str(status): Resource(status=status) for status in (500, 403, 429)},
    "notice": NOTICE,
    "notice with menu": html("Maintenance", "<h1>We’ll be back soon</h1>"),
    "empty": "",
    "login": redirect("/login"),
}


@pytest.mark.parametrize("wall", WALLS.values(), ids=WALLS)
@pytest.mark.parametrize("path", ["/", "/products", "/products/alva-armchair"])
def test_an_outage_or_a_block_removes_nothing(maker, crawl, first, path, wall):
    maker.routes |= {path: wall, "/login": SIGN_IN}
    again = crawl(maker.url)
    assert (sorted(again.named), again.news) == (maker.names, {})
    assert bool(again.report.problem) == (path == "/")


@pytest.mark.parametrize(
    "routes",
    [
        {"/all.zip": Resource(status=503)},
        {"/": Resource(status=404), "/products": Resource(status=404)},
        {"/robots.txt": Resource("User-agent: *\nDisallow: /products")},
    ],
)
def test_other_trouble_changes_nothing(maker, crawl, first, routes):
    maker.routes |= routes
    again = crawl(maker.url)
    assert (len(again.products), again.news) == (6, {})


def test_a_budget_or_a_narrower_job_removes_nothing(maker, crawl):
    maker.write("Ciro Stool", extra='<a href="/7.dwg">DWG</a>')
    maker.routes["/7.dwg"] = Resource(DWG, "application/octet-stream")
    crawl(maker.url)
    assert crawl(maker.url, budget=2).news == {}
    for _ in range(2):
        assert crawl([job_for(maker.url, exclude=["stool"])]).news == {}


def test_a_404_is_proof_even_in_a_troubled_crawl(maker, crawl, first):
    maker.list(maker.names[2:])
    maker.routes["/downloads"] = Resource(status=500)
    del maker.routes[maker.path("Alva Armchair")]
    assert crawl(maker.url).news == {"Alva Armchair": "removed"}


def test_a_site_that_loses_everything_is_believed_the_second_time(maker, crawl, first):
    maker.routes |= {maker.path(name): redirect("/") for name in maker.names}
    doubted = crawl(maker.url)
    assert (doubted.news, doubted.report.held) == ({}, 6)
    assert "6 of 6 products are missing" in doubted.report.problem
    assert crawl(maker.url).news == dict.fromkeys(maker.names, "removed")


def test_a_much_smaller_site_is_reported(maker, crawl, first):
    for name in maker.names[2:]:
        del maker.routes[maker.path(name)]
    assert crawl(maker.url).report.problem.startswith("2 products, down from 6: 4 of 9 pages no longer exist")


def test_a_product_keeps_its_id_when_it_moves(maker, crawl, first):
    old = maker.path("Ciro Stool")
    maker.routes |= {"/products/stool-ciro": maker.routes[old], old: redirect("/products/stool-ciro", 301)}
    again = crawl(maker.url)
    assert again.news == {"Ciro Stool": "changed"}
    assert again.named["Ciro Stool"].id == first.named["Ciro Stool"].id
    assert crawl(maker.url).news == {}


@pytest.mark.parametrize(
    ("now", "access"),
    [(Resource(status=403), "login"), (Resource(status=404), "dead"), (NOTICE, "open")],
    ids=["403", "404", "notice"],
)
def test_a_closed_archive_keeps_its_members(maker, crawl, first, now, access):
    archive, maker.routes["/all.zip"] = maker.routes["/all.zip"], now
    assert [file.access for file in crawl(maker.url).named["Borg Table"].cad_files] == [access] * 2
    maker.routes["/all.zip"] = archive
    assert crawl(maker.url).named["Borg Table"].cad_files == first.named["Borg Table"].cad_files


def test_a_page_that_says_not_found_is_no_product(maker, crawl, first):
    maker.routes[maker.path("Alva Armchair")] = html("Page not found", "<h1>Page not found</h1>")
    assert crawl(maker.url).news == {"Alva Armchair": "removed"}


def test_a_page_that_was_always_closed_leaves_the_crawl_complete(maker, crawl):
    maker.routes["/"] += '<a href="/dealers">Dealers</a>'
    maker.routes["/dealers"] = Resource(status=403)
    assert [crawl(maker.url).report.complete for _ in range(2)] == [True, True]


def test_a_fresh_signature_in_every_address_is_neither_a_trap_nor_a_change(maker, crawl):
    turns = count()

    def signed(page):
        return lambda hit: page.replace("TOKEN", f"{next(turns):020x}")

    for number, name in enumerate(maker.names):
        other = maker.path(maker.names[number - 1])
        maker.write(
            name, extra=f'<p><a href="/dl?id={number}&k=TOKEN">DWG</a><p><a href="{other}?r=TOKEN">Next</a>'
        )
        maker.routes[maker.path(name)] = signed(maker.routes[maker.path(name)])
    maker.routes["/dl"] = Resource(DWG, "application/octet-stream")
    crawled = crawl(maker.url, budget=400)
    assert not crawled.report.budget_spent
    assert [len(product.cad_files) for product in crawled.products] == [3] * 6
    assert crawl(maker.url, budget=400).news == {}


def test_without_validators_a_change_at_the_end_of_a_file_shows(maker, crawl):
    maker.server.validators = False
    maker.write("Borg Table", extra='<a href="/7.dwg">DWG</a>')
    for end in (b"old", b"new"):
        maker.routes["/7.dwg"] = Resource(DWG + bytes(100_000) + end, "application/octet-stream")
        news = crawl(maker.url).news
    assert news == {"Borg Table": "changed"}
