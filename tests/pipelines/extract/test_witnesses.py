"""What tables, markup and running text say of a product."""

import json

import pytest

import cadscout

URL = "https://norrby.example/products/corso-lounge-chair"
NAME = "Corso Lounge Chair"
TEXT = (
    "The Corso lounge chair pairs a moulded plywood shell with a deep cushion of cold-cured foam. "
    "It swivels on a cast aluminium base and returns to its starting position by itself."
)
STATE = {"props": {"product": {"title": NAME, "descriptionHtml": f"<p>{TEXT}</p>"}}}


def extract(body, head=""):
    return cadscout.extract(f"<title>{NAME} | Norrby</title>{head}<h1>{NAME}</h1><p>{TEXT}</p>{body}", URL)


def table(*rows, head=False):
    tags = ["th" if head and not number else "td" for number in range(len(rows))]
    cells = ("".join(f"<{tag}>{cell}" for cell in row) for tag, row in zip(tags, rows, strict=True))
    return f"<table><tr>{'<tr>'.join(cells)}</table>"


def test_a_table_of_variants_gives_their_numbers_and_what_they_share():
    rows = [("Finish", "Article no.", "Width"), ("Oak", "CO-2210", "78 cm"), ("Ash", "CO-2211", "78 cm")]
    found = extract(table(*rows, head=True))
    assert (found.sku, found.variant_skus, found.attributes) == ("CO-2210", ["CO-2211"], {"Width": "78 cm"})


def test_a_table_of_related_products_gives_no_variants():
    rows = [("Name", "Article no.", "Width"), ("Otto", "OT-1000", "60 cm"), ("Pia", "PI-2000", "60 cm")]
    found = extract(f"<p>Article no. CO-2210</p><h2>Related products</h2>{table(*rows, head=True)}")
    assert (found.sku, found.variant_skus, "Width" in found.attributes) == ("CO-2210", [], False)


def test_the_options_of_a_menu_give_variants():
    menu = '<select><option data-sku="CO-2210">Oak<option data-sku="CO-2211">Ash</select>'
    found = extract(f"<p>SKU: CO-2210</p>{menu}")
    assert (found.sku, found.variant_skus) == ("CO-2210", ["CO-2211"])


@pytest.mark.parametrize(
    "html",
    [
        table(("Width", "78", "cm"), ("Weight", "14", "kg")),
        table(("Width", "cm", "78"), ("Weight", "kg", "14")),
        table(("Property", "Value", "Unit"), ("Width", "78", "cm"), ("Weight", "14", "kg"), head=True),
        table(("Width", "Weight", ""), ("78 cm", "14 kg", "-"), head=True),
    ],
)
def test_wide_tables_give_attributes(html):
    assert extract(html).attributes == {"Width": "78 cm", "Weight": "14 kg"}


@pytest.mark.parametrize("date", ["04/12/2020", "2020-12-04", "4.12.2020"])
def test_a_date_is_no_article_number(date):
    assert extract(f"<p>{date}</p>").sku is None


@pytest.mark.parametrize(
    ("html", "brand"),
    [
        ("<p>Brand: 365 Living</p>", "365 Living"),
        ("<div><span>Hersteller</span></div><div>R.K.</div>", "R.K."),
        ("<p>Brand colour: Red</p>", None),
        ('<meta property="og:brand" content="${brand}">', None),
    ],
)
def test_the_brand(html, brand):
    assert extract(html).brand == brand


def test_references_in_a_graph_are_followed():
    graph = [
        {"@type": "Product", "name": NAME, "brand": {"@id": "#maker"}, "image": [{"@id": "#photo"}]},
        {"@type": "Organization", "@id": "#maker", "name": "Norrby"},
        {"@type": "ImageObject", "@id": "#photo", "url": "/corso.jpg"},
    ]
    found = extract("", f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>')
    assert (found.brand, found.images) == ("Norrby", ["https://norrby.example/corso.jpg"])


@pytest.mark.parametrize(
    "witness",
    [
        f'<script type="application/json">{json.dumps(STATE)}</script>',
        f'<meta property="og:type" content="product"><meta property="og:title" content="{NAME}">'
        f'<meta property="og:description" content="{TEXT}"><script src="/app.js"></script>',
    ],
)
def test_an_empty_shell_is_believed(witness):
    found = cadscout.extract(f'<title>Norrby</title>{witness}<div id="app"></div>', URL)
    assert (found.is_product, found.name, found.description) == (True, NAME, TEXT)


def test_a_name_that_stands_only_in_running_text():
    html = f'<title>Norrby</title><a href="/">Home</a><p>{TEXT.replace("Corso", "CORSO")}</p>'
    assert cadscout.extract(html, "https://norrby.example/products/17").name == "CORSO"


def test_a_page_that_calls_itself_utf8_is_read_despite_a_stray_byte():
    text = "Der Sessel hat ein Gestell aus Eiche und eine weiche Rückenlehne für große und kleine Büros."
    html = f'<meta charset="utf-8"><h1>Sessel Größe</h1><p>{text}</p>'.encode()
    found = cadscout.extract(html + b"<p>Mehr \xe4", URL)
    assert (found.name, found.description) == ("Sessel Größe", text)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("Outline Chair", "Outline"),
        ("Sessel Alva", "Alva"),
        ("Tarn", "Tarn"),
        ("BYHOLMA Armchair", "BYHOLMA"),
    ],
)
def test_the_model_is_the_name_less_the_kind_of_product(name, model):
    assert cadscout.extract(f"<title>{name}</title><h1>{name}</h1>", URL).model == model


def claim(**fields):
    return json.dumps({"@type": "Product", "name": NAME, **fields})


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize("quote", ["&quot;", "&#34;", "&#x22;", "&amp;quot;"])
def test_json_ld_whose_quotation_marks_are_entities_is_read(quote):
    assert extract("", json_ld(claim(sku="CO-2210").replace('"', quote))).sku == "CO-2210"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"value": 45, "unitText": "cm"}, "45 cm"),
        ({"value": 45.0, "unitCode": "CMT"}, "45 cm"),
        ({"value": "45 cm", "unitText": "cm"}, "45 cm"),
        ({"value": {"@type": "QuantitativeValue", "value": 45.5, "unitText": "cm"}}, "45.5 cm"),
        ({"minValue": 40, "maxValue": 52, "unitCode": "CMT"}, "40–52 cm"),
        ({"value": [40, 45], "unitText": "cm"}, "40, 45 cm"),
        ({"value": 0}, "0"),
    ],
)
def test_a_property_keeps_its_unit(value, expected):
    properties = [{"@type": "PropertyValue", "name": "Seat height", **value}]
    assert extract("", json_ld(claim(additionalProperty=properties))).attributes == {"Seat height": expected}


def test_standard_measures_are_attributes_in_json_ld_and_in_microdata():
    width = {"@type": "QuantitativeValue", "value": 78, "unitCode": "CMT"}
    assert extract("", json_ld(claim(width=width))).attributes == {"Width": "78 cm"}
    microdata = (
        f'<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" content="{NAME}">'
        '<span itemprop="width" itemscope itemtype="https://schema.org/QuantitativeValue">'
        '<meta itemprop="value" content="78"><meta itemprop="unitCode" content="CMT"></span></div>'
    )
    assert extract(microdata).attributes == {"Width": "78 cm"}


VIEWS = [{"thumb": f"/small/{view}.jpg", "full": f"/media/{view}.jpg"} for view in ("front", "back")]


@pytest.mark.parametrize(
    "gallery",
    [
        f'<script type="text/x-magento-init">{json.dumps({"mage/gallery": {"data": VIEWS}})}</script>',
        "<script>var productImages = ['/media/front.jpg', '/media/back.jpg'];</script>",
        f"<div data-gallery='{json.dumps(VIEWS)}'></div>".replace("/media", "\\/media"),
    ],
)
def test_a_gallery_that_a_script_builds_gives_its_largest_pictures(gallery):
    assert extract(gallery).images == [f"https://norrby.example/media/{v}.jpg" for v in ("front", "back")]


def test_text_that_a_platform_hides_for_good_is_not_read():
    hidden = '<p class="w-condition-invisible">It is also made in oiled teak, for terraces and gardens.'
    assert extract(hidden).description == TEXT


@pytest.mark.parametrize(
    ("html", "sku"),
    [
        (table(("Item no.", "Width", "Load"), ("CO-75", "780", "120")), "CO-75"),
        ("<p>Артикул: ВБ-500-10</p>", "ВБ-500-10"),
        ("<p>Ref. TP-240 P</p>", "TP-240 P"),
        ("<p>Item no.: CO-OAK</p>", "CO-OAK"),
        ("<p>Colour: RAL 9010</p><p>Protection: IP67</p>", None),
    ],
)
def test_an_article_number_is_read_under_its_label_and_in_any_capitals(html, sku):
    assert extract(html).sku == sku
