import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.pipelines.page.markup import plain_lines, read_markup
from cadscout.pipelines.page.reader import read_page


def markup(html):
    return read_markup(read_page(f"<title>Tarn stool</title>{html}", "https://maker.example/"))


def json_ld(text):
    return markup(f'<script type="application/ld+json">{text}</script>')


def test_a_product_group_in_a_graph():
    group = {
        "@type": ["ProductGroup"],
        "name": "Tarn &amp; Fell",
        "brand": {"name": "Norrby"},
        "image": [{"url": "/a.jpg"}, "/b.jpg"],
        "hasVariant": [{"@type": "Product", "name": "Tarn, oak", "sku": 41}, {"sku": "42"}],
        "additionalProperty": [{"name": "Height", "value": 45}],
    }
    crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"name": "Seating"}, {"item": {"name": "Tarn"}}]}
    found = json_ld(json.dumps({"@graph": [crumbs, group]}))
    (claim,) = found.claims
    assert (claim.name, claim.brand, claim.images) == ("Tarn & Fell", "Norrby", ["/a.jpg", "/b.jpg"])
    assert (claim.variant_skus, claim.attributes) == (["41", "42"], {"Height": "45"})
    assert found.breadcrumb == ["Seating", "Tarn"]


@pytest.mark.parametrize(
    "text",
    [
        '{"@type": "Product", "name": "Tarn", "sku": "T-1",}',
        '//<![CDATA[\n{"@type": "http://schema.org/Product", "name": "Tarn", "sku": "T-1"};\n//]]>',
        '{"@type": "Product", "name": "Tarn", "description": "Two\nlines, it\\\'s", "sku": "T-1"}',
        '{"@type": "WebSite"} {"@type": "Product", "name": "Tarn", "sku": "T-1"}',
        '{"@type": "Product", "name": "Tarn", "description": "18" high", "sku": "T-1", "price": }',
    ],
)
def test_broken_json(text):
    (claim,) = json_ld(text).claims
    assert (claim.name, claim.identifiers) == ("Tarn", ["T-1"])


def test_microdata_keeps_inner_items_apart():
    (claim,) = markup(
        """<div itemscope itemtype="https://schema.org/Product">
        <p itemprop="brand" itemscope itemtype="https://schema.org/Brand">By <b itemprop="name">Norrby</b></p>
        <h1 itemprop="name">Tarn</h1><meta itemprop="sku" content="T-1"><img itemprop="image" src="a.jpg">"""
    ).claims
    assert (claim.name, claim.brand, claim.identifiers, claim.images) == (
        "Tarn",
        "Norrby",
        ["T-1"],
        ["a.jpg"],
    )


@pytest.mark.parametrize(
    "script", ['<script type="application/json">%s</script>', "<script>window.__STATE__ = %s; go()</script>"]
)
def test_embedded_state(script):
    state = {
        "props": {"next": {"name": "Fell bench", "sku": "F-2"}, "item": {"name": "Tarn stool", "sku": "T-1"}}
    }
    (claim,) = markup(script % json.dumps(state)).claims
    assert claim.identifiers == ["T-1"]


@pytest.mark.parametrize("text", ["<p>Oak</p><p>Oiled</p>", "&lt;p&gt;Oak&lt;/p&gt;Oiled", "Oak\nOiled"])
def test_html_within_strings(text):
    assert plain_lines(text) == ["Oak", "Oiled"]


KEYS = st.sampled_from(
    ["name", "sku", "brand", "image", "offers", "description", "additionalProperty", "@type"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES))
def test_values_of_any_type_come_out_as_text(fields):
    claim = json_ld(json.dumps(fields | {"@type": "Product"})).claims[0]
    values = [
        claim.name,
        claim.brand,
        claim.description,
        *claim.identifiers,
        *claim.images,
        *claim.variant_skus,
    ]
    assert all(isinstance(value, str) for value in values)
