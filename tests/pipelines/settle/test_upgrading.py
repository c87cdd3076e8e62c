"""Pages as version 1 stored them: with headings and snippets, and without listings."""

import pytest

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.records import Heading
from tests.pipelines.settle.readings import NAMES, SITE, about, found, others, page


def several(headings, path="/range", product=0.1, text=0.3, file="{}.dwg", neighbour=None, **fields):
    starts = range(10, 10 + 5 * len(headings), 5)
    shown = list(zip(headings, starts, strict=True))
    return page(
        path,
        "Our range",
        product,
        headings=[Heading("Our range", 1, 1, 5), *(Heading(name, 2, 7, at) for name, at in shown)],
        text=[(about(name), text, 8, at + 1) for name, at in shown] + [(about("The footer"), 0.3, 9, 90)],
        files=[
            FileLink(f"{SITE}/{file.format(name)}", block=at + 3, neighbour=neighbour) for name, at in shown
        ],
        **fields,
    )


def on_page(*pages):
    return [one for one in found([*pages, *others()]) if "/p/" not in one.product.url]


def test_each_heading_with_its_own_text_and_download_is_a_product():
    parts = on_page(several(NAMES[:3]))
    assert [(one.product.name, one.product.description) for one in parts] == [
        (n, about(n)) for n in NAMES[:3]
    ]
    assert [one.places[0].blocks for one in parts] == [(10, 15), (15, 20), (20, 24)]


def test_the_parts_of_a_translated_page_are_merged_in_order():
    parts = on_page(
        several(["Hook", "Rail"], "/en/range"), several(["Haken", "Stange"], "/de/range", language="de")
    )
    assert [(one.product.name, one.product.alternates[0].name) for one in parts] == [
        ("Hook", "Haken"),
        ("Rail", "Stange"),
    ]


@pytest.mark.parametrize(
    "stored",
    [
        several(NAMES[:3], file="all.zip"),
        several(NAMES[:3], neighbour=f"{SITE}/p/x"),
        several(NAMES[:3], text=0.01),
        several(NAMES[:3], path="/news/2027"),
        several(NAMES[-3:]),
        several(["Revit families", "DWG drawings"]),
    ],
    ids=["one file for all", "tiles", "no text", "news", "products with pages", "formats"],
)
def test_other_pages_with_headings_and_files_are_not_split(stored):
    assert on_page(stored) == []


def test_the_sections_of_a_product_template_are_not_products():
    pages = [several(["Indoor", "Outdoor"], f"/r/{name}", 0.95, file=name + "{}.dwg") for name in NAMES[:3]]
    for stored, name in zip(pages, NAMES, strict=False):
        stored.reading.names[0].text = name
    assert [one.product.name for one in on_page(*pages)] == NAMES[:3]
