import html
import json

import pytest

import cadscout
from cadscout.pipelines.items import Size, Variant
from tests.pipelines.tables import table

TEXT = "<p>A dining table in solid oak with a slim top and tapered legs, made for long evenings.</p>"


def extract(body, markup=None):
    head = f'<script type="application/ld+json">{json.dumps(markup)}</script>' if markup else ""
    return cadscout.extract(
        f'<html lang="en"><head><title>Borg table | Maker</title>{head}</head><body><main><h1>Borg table</h1>'
        f'<img src="/borg.jpg" width="800">{TEXT}{body}</main></body></html>',
        "https://maker.example/products/borg",
    )


@pytest.mark.parametrize(
    "body",
    [
        table([], ["Width", "160 cm"], ["Depth", "80 cm"], ["Table height", "74 cm"], ["Leg width", "5 cm"]),
        table([], ["Width", "1600", "mm"], ["Depth", "800", "mm"], ["Height", "740", "mm"]),
        table(["W (mm)", "D (mm)", "H (mm)"], [1600, 800, 740]),
        "<table><tr><th colspan=3>Dimensions (cm)<tr><th>W<th>D<th>H<tr><td>160<td>80<td>74</table>",
        "<dl><dt>Size, W x D x H<dd>160 x 80 x 74 cm</dl>",
        "<ul><li>Width 160 cm<li>Depth 80 cm<li>Height 74 cm<li>Clearance height 68 cm</ul>",
        "<h2>Dimensions</h2><p>H 74 × W 160 × D 80 cm</p><h2>Packaging</h2><h3>Top</h3><p>Width: 170 cm</p>",
        "<p>W 160 x D 80 x H 74 cm</p><p><b>Carton</b></p><p>Height: 20 cm</p><p>Width: 170 cm</p>",
        "<p>W 160 x D 80 x H 74 cm</p><h2>You may also like</h2><p>W 45 x D 50 x H 80 cm</p>",
    ],
)
def test_the_size_is_the_products_own(body):
    assert extract(body).size_mm == Size(1600, 800, 740)


def test_a_row_with_a_length_for_each_model_gives_none_of_them():
    rows = [["Width", "120 cm", "160 cm"], ["Height", "74 cm", "74 cm"], ["Depth", "80 cm", "31.5 in"]]
    assert extract(table(["", "Small", "Large"], *rows)).size_mm == Size(None, 800, 740)


def test_a_column_of_versions_holds_variants_whatever_they_are_called():
    rows = [["with drawer", "TV-11"], ["Swivel base", "TV-20"]]
    assert [one.sku for one in extract(table(["Version", "Item no."], *rows)).variants] == ["TV-11", "TV-20"]


def test_markup_gives_the_size_if_the_page_does_not():
    width = {"@type": "QuantitativeValue", "value": 160, "unitCode": "CMT"}
    markup = {"@type": "Product", "name": "Borg table", "width": width, "height": "0.74 m"}
    assert extract("", markup).size_mm == Size(1600, None, 740)


def test_variants_give_the_lengths_that_they_share():
    rows = [[f"Borg {width}", f"TV-{width}", f"{width} x 800 x 740", "€ 900"] for width in (1600, 2000)]
    found = extract(table(["Model", "Item no.", "W x D x H (mm)", "Price"], *rows))
    assert found.variants[1] == Variant("Borg 2000", "TV-2000", {"W x D x H (mm)": "2000 x 800 x 740"})
    assert (found.size_mm, found.variant_skus[-1]) == (Size(None, 800, 740), "TV-2000")


SHOP_FORM = html.escape(
    json.dumps([{"sku": f"TV-{n}", "attributes": {"attribute_pa_length": f"l{n}"}} for n in (16, 20)])
)


@pytest.mark.parametrize(
    "body",
    [
        table(["Art.-Nr.", "Length"], ["TV-16", "160 cm"], ["TV-20", "200 cm"]),
        table(
            [], ["Item no.", "Length", "Weight"], ["TV-16", "160 cm", "30 kg"], ["TV-20", "200 cm", "35 kg"]
        ),
        table(["", "Borg 160", "Borg 200"], ["Item no.", "TV-16", "TV-20"], ["Length", "160 cm", "200 cm"]),
        "<table><tr><th>Name<th>Code<th>Length"
        "<tr><td rowspan=2>Borg<td>TV-16<td>160 cm<tr><td>TV-20<td>200 cm",
        "".join(
            f"<div><h3>Borg {n}0</h3><p>Item no. TV-{n}</p><p>Length: {n}0 cm</p></div>" for n in (16, 20)
        ),
        f'<form data-product_variations="{SHOP_FORM}"><label for="l">Length</label>'
        '<select id="l" name="attribute_pa_length"><option value="l16">160 cm'
        '<option value="l20">200 cm</select>',
    ],
    ids=["two columns", "plain head", "columns", "rowspan", "cards", "shop form"],
)
def test_each_variant_has_its_number_and_attributes(body):
    variants = extract(body).variants
    assert [(one.sku, one.attributes["Length"]) for one in variants] == [
        ("TV-16", "160 cm"),
        ("TV-20", "200 cm"),
    ]


def test_variants_in_markup():
    variants = [
        {"@type": "Product", "name": f"Borg {c}", "sku": f"TV-{c}", "color": c} for c in ("oak", "ash")
    ]
    found = extract("", {"@type": "ProductGroup", "name": "Borg table", "hasVariant": variants})
    assert found.variants == [Variant(f"Borg {c}", f"TV-{c}", {"Color": c}) for c in ("oak", "ash")]


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Accessories</h2>" + table(["Item no.", "Length"], ["AC-16", "16 cm"], ["AC-20", "20 cm"]),
        table(["Name", "Item no."], ["Cable tray", "AC-16"], ["Felt glides", "AC-20"]),
        table(["Model", "Item no."], *([f'<a href="/p/{n}">Borg {n}</a>', f"TV-{n}"] for n in (16, 20))),
        table([], ["Item no.", "TV-16"], ["Colour code", "RAL9010"], ["Standard", "EN1730"]),
    ],
    ids=["accessories", "parts", "products with pages", "labels and values"],
)
def test_other_tables_give_no_variants(body):
    assert extract(body).variants == []
