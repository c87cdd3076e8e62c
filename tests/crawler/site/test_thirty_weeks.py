"""Whatever a site does from week to week, `changes` tells exactly that, and ids and decisions hold."""

import os
from random import Random

import pytest

from cadscout import Catalog, Review, edit
from cadscout.catalog.identity.files import file_name
from tests.crawler.site.weeks import ODD_FILES, LivingSite

SEEDS = range(int(os.environ.get("WEEKS_SEEDS", 1)))


def told(catalog, skus):
    changes = list(catalog.changes(last_crawl=True))
    assert all(change.by == "crawl" and (change.reason or change.status != "removed") for change in changes)
    assert len({change.product for change in changes}) == len(changes)
    return {
        skus[change.product]: set(change.fields) - {"model", "cad_status"} or {change.status}
        for change in changes
    }


class Reviewer:
    """Decides something now and then, and remembers what must hold from then on."""

    def __init__(self, catalog, random):
        self._catalog, self._random, self._review = catalog, random, Review(catalog, reviewer="test")
        self._owners, self._names, self.rejected = {}, {}, set()

    def decide(self):
        product = self._random.choice(list(self._catalog.products()))
        kind = self._random.choice(["file", "file", "name", "name", "page"])
        if kind == "file":
            self._give_a_file(product)
        elif kind == "name":
            self._names[product.id] = f"Model {len(self._names)} of {product.sku}"
            edit(self._catalog, product.id, name=self._names[product.id], only=True)
        elif len(self.rejected) < 2:
            self.rejected.add(product.sku)
            edit(self._catalog, product.id, is_product=False, only=True)

    def expected(self, happened, skus):
        """A rejected product has no news, and a corrected name hides the maker's."""
        renamed = {skus[product] for product in self._names}
        return {
            sku: news - {"name"} if sku in renamed else news
            for sku, news in happened.items()
            if sku not in self.rejected
        }

    def _give_a_file(self, product):
        asked = {question.text.rpartition("/")[2]: question.id for question in self._review.questions()}
        if names := sorted(asked.keys() & set(ODD_FILES) - self._owners.keys()):
            self._review.decide(asked[names[0]], "correct", product.id)
            self._owners[names[0]] = product.id
            *_, change = self._catalog.changes()
            assert (change.product, change.by) == (product.id, "review")

    def check(self):
        products = {product.id: product for product in self._catalog.products()}
        assert all(products[one].name == name for one, name in self._names.items() if one in products)
        held = {file_name(file): one.id for one in products.values() for file in one.cad_files}
        wanted = {name: owner for name, owner in self._owners.items() if owner in products}
        assert {name: held[name] for name in ODD_FILES if name in held} == wanted


@pytest.mark.parametrize("seed", SEEDS)
def test_changes_tell_what_really_happened(serve, crawl, location, seed):
    random = Random(seed)
    site = LivingSite(serve(), serve(), random)
    skus = {product.id: product.sku for product in crawl(site.url).products}
    with Catalog(location) as catalog:
        reviewer = Reviewer(catalog, random)
        for week in range(1, 31):
            if random.random() < 0.3:
                reviewer.decide()
            happened = reviewer.expected(site.live_a_week(), skus)
            skus |= {product.id: product.sku for product in crawl(site.url).products}
            assert told(catalog, skus) == happened, f"in week {week}"
            assert len(set(skus.values())) == len(skus), f"an id changed in week {week}"
            live = {product.sku: product.url for product in catalog.products()}
            offered = {
                one.sku: site.url + one.path[1:] for one in site.articles if one.sku not in reviewer.rejected
            }
            assert live == offered, f"in week {week}"
            reviewer.check()
