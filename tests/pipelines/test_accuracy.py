"""The accuracy gate: retrained models must still read the sites of `made_sites.py` well.

The bounds leave room for a page or two to fall the other way, so that only a real loss fails.
"""

import random
from statistics import fmean

import pytest

from cadscout.pipelines.extract.choice import choose, is_product
from cadscout.pipelines.page.links import find_links
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.settle.products import find_products
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.stages import DescriptionPipeline, NamePipeline, PageItem, ReadingPipeline
from tests.pipelines.made_sites import DESIGNS, ORIGIN, made_site


def read(pages, batch=1000):
    items = [PageItem(read_page(page.html, page.url)) for page in pages]
    for pipeline in (DescriptionPipeline(), NamePipeline(), ReadingPipeline()):
        for first in range(0, len(items), batch):
            pipeline.process_pages(items[first : first + batch])
    return [StoredPage(item.reading, links=find_links(item.page, ORIGIN.__add__)) for item in items]


@pytest.fixture(scope="module")
def sites():
    made = {name: sorted(made_site(design), key=lambda page: page.url) for name, design in DESIGNS.items()}
    return {name: (pages, read(pages)) for name, pages in made.items()}


def figures(pages, products):
    right, found = {page.url: page for page in pages if page.name}, {one.url: one for one in products}
    pairs = [(page, found[url]) for url, page in right.items() if url in found]
    return {
        "products": 2 * len(pairs) / (len(right) + len(products)),
        "names": sum(page.name == one.name for page, one in pairs) / len(right),
        "descriptions": fmean([page.description == one.description for page, one in pairs] or [0]),
        "article numbers": fmean([page.sku == one.sku for page, one in pairs] or [0]),
    }


def too_low(found, bounds):
    return {name: round(found[name], 2) for name, bound in bounds.items() if found[name] < bound}


@pytest.mark.parametrize("design", DESIGNS)
def test_a_whole_site_gives_its_products(sites, design):
    pages, stored = sites[design]
    found = figures(pages, [one.product for one in find_products(lambda: iter(stored))])
    assert too_low(found, dict.fromkeys(found, 0.85)) == {}


def test_single_pages_give_their_products(sites):
    each = [
        figures(pages, [choose(one.reading) for one in stored if is_product(one.reading)])
        for pages, stored in sites.values()
    ]
    found = {name: fmean(own[name] for own in each) for name in each[0]}
    assert (
        too_low(found, {"products": 0.85, "names": 0.8, "descriptions": 0.9, "article numbers": 0.85}) == {}
    )


def test_pages_are_read_alike_in_any_order_and_in_batches_of_any_size(sites):
    pages, stored = sites["shop"]
    shuffled = random.Random(0).sample(pages, len(pages))
    again = sorted(read(shuffled, batch=1), key=lambda one: one.reading.url)
    assert [choose(one.reading).description for one in again] == [
        choose(o.reading).description for o in stored
    ]
    assert [one.reading.product_probability for one in again] == pytest.approx(
        [one.reading.product_probability for one in stored], abs=1e-3
    )


def test_plain_pages_are_read_briefly_but_keep_a_name_and_their_text(sites):
    brief = [
        (page, one.reading)
        for pages, stored in sites.values()
        for page, one in zip(pages, stored, strict=True)
    ]
    brief = [(page, reading) for page, reading in brief if reading.is_brief]
    assert len(brief) > 10
    assert all(reading.names and not page.name for page, reading in brief)
    assert any("same family" in snippet.text for _, reading in brief for snippet in reading.snippets)
