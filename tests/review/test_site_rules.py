import csv

import pytest

import cadscout
from cadscout.crawler.jobs import read_sites
from cadscout.errors import InputError
from tests.maker import DWG

RULES = {
    "Product pages": "/products/*",
    "Name selector": ".trade-name",
    "Description selector": ".story p",
    "SKU selector": "[data-code]::attr(data-code)",
    "Files selector": ".planning",
}


def jobs(folder, url, rules):
    with (folder / "sites.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["URL", *rules], [url, *rules.values()]])
    return read_sites(folder / "sites.csv")


def publish(maker, name_class="trade-name"):
    for number, name in enumerate(maker.names):
        maker.routes[f"/get/{number}"] = DWG + bytes([number])
        extra = (
            f'<span class="{name_class}" data-code="C{number}">Series <b>{number}</b></span>'
            f'<div class="story"><p>First.</p><p>Second<br>and third.</p></div>'
            f'<div class="planning"><a href="/get/{number}">Here</a></div>'
        )
        maker.write(name, extra=extra)


def test_rules_give_the_values_are_kept_and_yield_to_edits(maker, crawl, tmp_path, location):
    publish(maker)
    ids = {product.id for product in crawl(maker.url).named.values()}
    ruled = crawl(jobs(tmp_path, maker.url, RULES))
    product = ruled.named["Series 2"]
    assert (product.sku, product.description) == ("C2", "First.\nSecond\nand third.")
    assert f"{maker.url}get/2" in [file.url for file in product.cad_files]
    assert ({one.id for one in ruled.named.values()}, ruled.report.problem) == (ids, None)
    with cadscout.Catalog(location) as catalog:
        cadscout.edit(catalog, product.id, name="Mine", only=True)
    assert {"Mine", "Series 3"} <= set(crawl(maker.url).named)
    assert crawl(jobs(tmp_path, maker.url, {})).named["Dano Sofa"].id in ids


def test_a_pattern_decides_which_pages_are_products(maker, crawl, tmp_path):
    rules = {"product_pages": "/products/a* /downloads$"}
    assert set(crawl(jobs(tmp_path, maker.url, rules)).named) == {"Alva Armchair", "Downloads"}


def test_a_rule_that_stops_matching_needs_a_look_and_costs_no_product(maker, crawl, tmp_path):
    publish(maker)
    crawl(jobs(tmp_path, maker.url, {"name_selector": ".trade-name"}))
    publish(maker, "renamed")
    again = crawl(jobs(tmp_path, maker.url, {"name_selector": ".trade-name", "product_pages": "/shop/"}))
    assert again.report.problem == (
        "the rule product_pages “/shop/” matches no page; "
        "the rule name_selector “.trade-name” matches no page, down from 6"
    )
    assert set(maker.names) <= set(again.named)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"name_selector": "h1["}, "line 2: name_selector 'h1\\[' is not a valid CSS selector"),
        ({"sku_selector": "//span[@id='sku']"}, "XPath is not supported"),
        ({"product_pages": r"/p/\d+"}, "write \\* for anything"),
        ({"name_selecter": "h1"}, "did you mean 'name_selector'"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(tmp_path, rules, cause):
    with pytest.raises(InputError, match=cause):
        jobs(tmp_path, "https://nord.example", rules)
