"""Edits on a page that presents several products."""

import cadscout
from tests.maker import DWG, html

HOOKS = ["Withy Hook", "Sedge Rail", "Reed Shelf"]


def test_parts_are_edited_one_by_one_or_joined_into_one_product(maker, crawl, location):
    sections = (
        f"<section><h2>{name}</h2><p>The {name} is made of solid oak, and is fixed to the wall with"
        f' {number + 2} hidden screws.</p><a href="/{number}.dwg">Download DWG</a></section>'
        for number, name in enumerate(HOOKS)
    )
    maker.routes |= {f"/{number}.dwg": DWG + bytes([number]) for number in range(3)}
    maker.routes["/products/hooks"] = html("Hooks", "<h1>Hooks</h1>" + "".join(sections))
    maker.list([*maker.names, "Hooks"])
    before = crawl(maker.url).named
    with cadscout.Catalog(location) as catalog:
        cadscout.edit(catalog, HOOKS[0], name="Willow Hook")
        cadscout.edit(catalog, HOOKS[1], is_product=False)
        crawl(maker.url)
        after = crawl(maker.url).named
        assert set(after) - set(maker.names) == {"Willow Hook", HOOKS[2]}
        assert after["Willow Hook"].id == before[HOOKS[0]].id
        cadscout.edit(catalog, maker.url + "products/hooks", is_product=True, only=True)
        assert {product.name for product in catalog.products()} - set(maker.names) == {"Hooks"}
