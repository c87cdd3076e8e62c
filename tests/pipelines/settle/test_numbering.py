from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.extract.summary import SKU_THRESHOLD
from tests.pipelines.settle.readings import ASIDE, BODY, NAMES, page, products, surroundings


def numbered(name, *codes):
    """A page that took the first of its (text, probability, place) codes, if that is likely enough."""
    text, probability, _ = codes[0]
    candidates, own = [Candidate(*code) for code in codes], [text] * (probability >= SKU_THRESHOLD)
    return page(f"/p/{name}", name, codes=candidates, skus=own, sku_probability=probability)


def numbers(pages):
    return [(one.sku, one.variant_skus) for one in products(pages + surroundings()).values()]


def test_a_doubted_code_is_the_number_where_each_product_has_another_in_its_place():
    pages = [numbered(name, (f"N-{name}", 0.15, BODY)) for name in NAMES]
    assert numbers(pages) == [(f"N-{name}", []) for name in NAMES]


def test_a_code_that_all_products_show_gives_way_to_their_own():
    pages = [numbered(name, ("EN-581", 0.6, ASIDE), (f"N-{name}", 0.4, BODY)) for name in NAMES]
    assert numbers(pages) == [(f"N-{name}", []) for name in NAMES]


def test_a_product_keeps_its_number_though_teasers_show_it_too():
    pages = [numbered(name, (f"N-{name}", 0.6, BODY), ("N-Jetty", 0.2, ASIDE)) for name in NAMES[:2]]
    pages += [numbered(name, (f"N-{name}", 0.6, BODY)) for name in NAMES[2:]]
    assert numbers(pages) == [(f"N-{name}", []) for name in NAMES]


def test_a_product_without_a_number_does_not_take_that_of_a_teaser():
    pages = [numbered(name, (f"N-{name}", 0.9, BODY)) for name in NAMES[1:]]
    assert numbers([numbered(NAMES[0], ("N-Jetty", 0.4, ASIDE)), *pages])[0] == (None, [])
