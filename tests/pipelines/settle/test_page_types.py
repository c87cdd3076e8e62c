import random
from dataclasses import replace

import pytest

from cadscout.pipelines.extract.choice import choose
from tests.pipelines.settle.readings import NAMES, SITE, found, others, page, products, surroundings


def paths(pages):
    return {stored.reading.url.removeprefix(SITE) for stored in pages}


def test_an_empty_site_has_no_products():
    assert found([]) == []


@pytest.mark.parametrize("path", ["/", "/news/chair", "/products/chair"])
def test_a_site_of_one_page_is_left_as_it_is(path):
    alone = page(path, [("Chair", 0.4, 1), ("Maker", 0.3, 2)], 0.55)
    settled, chosen = products([alone])[path], choose(alone.reading)
    assert settled == replace(chosen, category="chairs", type=settled.type)
    assert products([page(path, "Chair", 0.45)]) == {}


def test_pages_without_candidates_are_no_products():
    assert products([page(f"/{n}", [], 0.9, text="") for n in range(5)]) == {}


def test_a_doubtful_page_follows_the_pages_of_its_template_and_folder():
    doubtful = page("/p/stool", "Stool", 0.15, layout="product")
    posts = [page(f"/{n}-post", f"Post {n}", 0.05, layout="post") for n in range(6)]
    stray = page("/new-chair", "Our new chair", 0.8, layout="post")
    assert set(products([*others(), doubtful, *posts, stray])) == paths([*others()[:6], doubtful])


def test_a_site_on_which_every_page_is_doubted_still_gives_its_products():
    chance = random.Random(0)
    range_ = [page(f"/x/{name}", name, chance.uniform(0.1, 0.45), layout="sheet") for name in NAMES]
    assert set(products(range_ + surroundings())) == paths(range_)


def test_a_site_without_products_gives_none():
    assert products([page(f"/post/{name}", name, 0.03) for name in NAMES]) == {}


def test_a_lone_page_is_not_swept_up_by_a_site_full_of_products():
    range_ = [page(f"/item-{number}", f"Item {number}") for number in range(300)]
    assert set(products([*range_, page("/who", "Who we are", 0.2)])) == paths(range_)


@pytest.mark.parametrize("tie", ["folder", "breadcrumb", "links"])
def test_an_overview_in_the_products_template_is_no_product(tie):
    folder = "/chairs/" if tie == "folder" else "/"
    crumbs = ["Home", "Chairs"] if tie == "breadcrumb" else []
    range_ = [page(folder + name, name, breadcrumb=[*crumbs, name]) for name in NAMES]
    links = [(folder + name, name) for name in NAMES] if tie == "links" else []
    overview = page("/chairs/", "Chairs", 0.6, layout="product", links=links)
    assert set(products([*range_, overview, *surroundings()])) == paths(range_)


def test_related_products_make_no_overview():
    range_ = [
        page(f"/p/{name}", name, links=[(f"/p/{to}", to) for to in NAMES[:at][-4:]])
        for at, name in enumerate(NAMES)
    ]
    assert set(products(range_ + surroundings())) == paths(range_)


def test_references_that_look_like_products_are_told_by_their_folder():
    references = [page(f"/referenzen/{name}", f"Hotel {name}", 0.75, layout="story") for name in NAMES]
    brakes = [page(f"/press-brakes/{name}", f"Brake {name}", 0.75, layout="machine") for name in NAMES]
    assert set(products(others() + references + brakes)) == paths(others()[:6] + brakes)


def test_review_sees_rejected_pages_and_has_the_last_word():
    def review(reading, place):
        assert place.url == reading.url
        return replace(reading, product_probability=float(reading.url.endswith("/about")))

    assert set(products(others(), review=review)) == {"/about"}


@pytest.mark.parametrize("tie", ["breadcrumb", "list"])
def test_news_on_a_site_without_folders_is_told_by_where_it_is_filed(tie):
    crumbs = ["Home", "News"] if tie == "breadcrumb" else []
    posts = [
        page(f"/?p={n}", f"Launch {n}", 0.75, layout="post", breadcrumb=[*crumbs, "x"]) for n in range(6)
    ]
    news = page("/?p=99", "News", 0.02, links=[(f"/?p={n}", "More") for n in range(6 * (tie == "list"))])
    assert set(products([*others(), *posts, news])) == paths(others()[:6])


@pytest.mark.parametrize("folder", ["/products/training", "/filters", "/contactors", "/produkte/archive"])
def test_a_category_may_be_called_like_a_section(folder):
    range_ = [page(f"{folder}/{name}", f"Type {name}", 0.7, layout="sheet") for name in NAMES]
    assert set(products(range_ + others())) == paths(range_ + others()[:6])


def test_a_site_map_makes_no_news_of_what_it_lists():
    range_ = [page(f"/{name}", name, 0.6) for name in NAMES]
    everything = page("/sitemap", "Sitemap", 0.02, links=[(f"/{name}", name) for name in NAMES])
    assert set(products([*range_, everything, page("/", "Home", 0.02)])) == paths(range_)


def test_a_product_may_have_the_name_of_its_series():
    names = ["Fenn", "Fenn Stool", "Fenn Table", "Fenn Bench", "Fenn Desk"]
    series = [page(f"/{n}", name, 0.8, breadcrumb=["Home", "Fenn", name]) for n, name in enumerate(names)]
    assert set(products(series + surroundings())) == paths(series)
