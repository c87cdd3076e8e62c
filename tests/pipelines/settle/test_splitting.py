"""Pages are read as a crawl reads them, and then given the verdict that a test needs."""

import pytest

from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.downloads import DownloadsPipeline
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.items import Size
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.page_item import PageItem
from cadscout.pipelines.reading import ReadingPipeline
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.settle.splitting import Splitter
from tests.pipelines.settle.readings import SITE, about, page
from tests.pipelines.tables import table

THINGS = ["Senso stool", "Plano bench", "Ovo bathtub"]


def split(name, body, product=0.1, others=()):
    text = f"<title>{name}</title><main><h1>{name}</h1>{body}</main><footer>{about('The footer')}"
    item = PageItem(read_page(text, f"{SITE}/range"))
    steps.score([item.draft], load_detector())
    item.draft.product_probability = product
    ReadingPipeline().process_item(item)
    DownloadsPipeline().process_item(item)
    item.reading.product_probability, item.reading.names = product, [Candidate(name, 0.9, 1)]
    splitter = Splitter()
    for stored in (StoredPage(item.reading, item.downloads), *others):
        splitter.note(stored)
    return splitter.split(item.reading, item.downloads.files, lambda _: True)


def dwg(number):
    return f'<a href="/{number}.dwg">DWG</a>'


def each(template, names=THINGS):
    return "".join(
        template.format(name=name, n=n, file=dwg(n), text=about(name)) for n, name in enumerate(names)
    )


def files(parts):
    return {part.reading.title: sorted(url.removeprefix(SITE) for url in part.files) for part in parts}


LAYOUTS = {
    "rows": "<table><tr><th>Product<th>Item no.<th>CAD" + each("<tr><td>{name}<td>51{n}1<td>{file}"),
    "codes and kinds": "<table><tr><th>Model<th>Description<th>CAD"
    + each("<tr><td>VL{n}0<td>{name}<td>{file}"),
    "rows without a head": "<table>" + each("<tr><td>{name}<td>AB-1{n}<td>2 MB<td>{file}"),
    "cards": each('<div class="card"><img src="/{n}.jpg"><h3>{name}</h3><span>HP-1{n}0</span>{file}</div>'),
    "cards without headings": each(
        '<div><img src="/{n}.jpg"><b>{name}</b><p>Art. no. 1{n}00</p>{file}</div>'
    ),
    "list": "<ul>" + each("<li>{name} – AB-1{n} – {file}"),
    "sections": each("<section><h2>{name}</h2><p>{text}</p><h3>Downloads</h3><p>{file}</p></section>"),
    "bare headings": each("<h2>{name}</h2><p>{text}</p><p>{file}</p>"),
    "under a group": "<h2>Bath</h2><p>Things for the bathroom, in fine white ceramic.</p>"
    + each("<h3>{name}</h3><p>{text}</p><p>{file}</p>"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("name", "product"), [("Downloads", 0.1), ("Linea series", 0.9), ("Linea", 0.9)])
def test_different_things_become_products_with_their_own_files(layout, name, product):
    parts = split(name, LAYOUTS[layout], product)
    assert files(parts) == {thing: [f"/{n}.dwg"] for n, thing in enumerate(THINGS)}
    assert not any("footer" in snippet.text for part in parts for snippet in part.reading.snippets)


def test_a_row_has_its_own_number_text_picture_and_size():
    rows = [
        [f'<img src="/{n}.jpg">', name, f"51{n}1", about(name), f"{n + 4}00 x 300", dwg(n) * (n < 2)]
        for n, name in enumerate(THINGS)
    ]
    parts = split("CAD", table(["", "Product", "Item no.", "Description", "W x D (mm)", "CAD"], *rows))
    last = parts[2].reading
    assert (last.skus, last.snippets[0].text, last.images) == (["5121"], about(THINGS[2]), [f"{SITE}/2.jpg"])
    assert (last.attributes, last.size) == ({"W x D (mm)": "600 x 300"}, Size(600, 300))


def test_a_section_or_a_spanning_cell_keeps_its_variants():
    def sizes(n):
        return table(
            ["Item no.", "Width", "CAD"], *([f"A{n}{w}", f"{w} cm", dwg(f"{n}{w}")] for w in (40, 60))
        )

    sections = "".join(f"<h2>{name}</h2><p>{about(name)}</p>{sizes(n)}" for n, name in enumerate(THINGS))
    rows = each("<tr><td rowspan=2>{name}<td>A{n}40<td>{file}<tr><td>A{n}60<td>")
    for body in (sections, f"<table><tr><th>Name<th>Item no.<th>CAD{rows}</table>"):
        variants = {
            part.reading.title: [v.sku for v in part.reading.variants] for part in split("Range", body)
        }
        assert variants == {name: [f"A{n}40", f"A{n}60"] for n, name in enumerate(THINGS)}


def test_rows_of_things_that_have_pages_are_no_products():
    others = [page("/p/senso", "Senso"), page("/p/p", "Bank Plano 2", skus=["5111"])]
    assert list(files(split("Downloads", LAYOUTS["rows"], others=others))) == ["Ovo bathtub"]


@pytest.mark.parametrize(
    ("name", "body", "product"),
    [
        ("Alva chair", LAYOUTS["rows"], 0.9),
        (
            "Borg",
            "<table><tr><th>Model<th>Item no.<th>CAD" + each("<tr><td>Borg 1{n}0<td>TV-{n}<td>{file}"),
            0.9,
        ),
        ("Downloads", "<table>" + each("<tr><td>{name}<td>2 MB<td>{file}"), 0.1),
        ("Downloads", each('<div><h3>{name}</h3><p>{text}</p><a href="/p/{n}">More</a> {file}</div>'), 0.1),
        ("Downloads", each("<h2>{name}</h2><p>{text}</p>{file}", ["Symbol library", "Plan template"]), 0.1),
        ("Support", each('<h2>{name}</h2><p>{text}</p><a href="/{n}.zip">Firmware</a>'), 0.1),
    ],
    ids=["parts of one product", "variants", "names alone", "teasers", "planning aids", "software"],
)
def test_other_lists_give_no_products(name, body, product):
    assert split(name, body, product) == []


def test_one_page_may_hold_2000_products():
    names = [f"Model {chr(65 + n % 26)}{n} stool" for n in range(2000)]
    parts = split("Catalogue", each("<section><h2>{name}</h2><p>{text}</p>{file}</section>", names))
    assert [(part.reading.title, part.reading.snippets[0].text) for part in parts] == [
        (n, about(n)) for n in names
    ]
