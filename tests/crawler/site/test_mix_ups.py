"""An address that shows another product: by a fault of a cache, or for good."""

from datetime import timedelta

from cadscout.crawler.site import keeping
from tests.server import redirect

ALVA, BORG, CIRO = "Alva Armchair", "Borg Table", "Ciro Stool"


def test_one_page_at_every_address_replaces_nothing(maker, crawl):
    crawl(maker.url)
    paths = ["/products", "/downloads", *map(maker.path, maker.names)]
    maker.routes |= dict.fromkeys(paths, maker.routes[maker.path(CIRO)])
    again = crawl(maker.url)
    assert again.news == {}
    assert again.report.problem.endswith("“Ciro Stool | Testwerk”); 5 product pages kept as before")
    maker.routes["/"] = maker.routes[maker.path(CIRO)]
    assert crawl(maker.url).news == {}


def test_a_new_product_at_several_addresses_replaces_nothing(maker, crawl):
    crawl(maker.url)
    maker.names.append("Gala Table")
    maker.write("Gala Table")
    maker.routes |= dict.fromkeys(map(maker.path, [ALVA, BORG]), maker.routes[maker.path("Gala Table")])
    assert crawl(maker.url).news == {}


def test_a_lasting_copy_of_another_product_is_believed(maker, crawl, monkeypatch):
    crawl(maker.url)
    maker.routes[maker.path(ALVA)] = maker.routes[maker.path(BORG)]
    assert crawl(maker.url).news == {}
    monkeypatch.setattr(keeping, "BELIEVED_AFTER", timedelta(minutes=-1))
    assert crawl(maker.url).news == {ALVA: "removed"}


def test_a_product_that_has_left_its_address_may_take_another(maker, crawl):
    first = crawl(maker.url)
    alva, borg, ciro, dano, elin, faro = map(maker.path, maker.names)
    routes = maker.routes
    routes |= {alva: routes[borg], borg: routes[alva], ciro: routes[dano], dano: redirect(ciro, 301)}
    routes[elin] = routes.pop(faro)
    maker.list(maker.names[:5])
    again = crawl(maker.url)
    moved = dict.fromkeys([ALVA, BORG, "Dano Sofa", "Faro Armchair"], "changed")
    assert again.news == moved | {CIRO: "removed", "Elin Bench": "removed"}
    assert all(again.named[name].id == first.named[name].id for name in moved)
