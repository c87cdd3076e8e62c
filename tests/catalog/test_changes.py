from dataclasses import replace

import pytest

from cadscout.catalog.changes import Author, Proof, compare, differences
from cadscout.catalog.wording import describe, in_full
from cadscout.database.records import Change, StoredProduct, from_json, to_json
from cadscout.pipelines.items import Alternate, CadFile, Document, Geometry, Product, Size, Variant
from cadscout.pipelines.settle.records import Found, Place

A = "https://a.example"
GEIR = CadFile(f"{A}/geir.dxf", None, "dxf", "2d", 900, "0a0a0a0a", "open", 0.9, "")
MEMBER = CadFile(f"{A}/all.zip", "2026/geir.step", "step", "3d", 50, "0b0b0b0b", "open", 0.9, "")
TEXT = "A light chair of oak with a woven seat. " * 3 + "It is 45 cm high. " + "It stacks well. " * 4
OLD = Product(
    id="geir",
    url=f"{A}/geir",
    name="Geir",
    description=TEXT,
    images=[f"{A}/1.jpg?v=1"],
    attributes={"Height": "45 cm", "Colour": "red"},
    alternates=[Alternate(f"{A}/de/geir", "de", "Geir Stuhl", None)],
    cad_files=[GEIR, MEMBER],
    status="unchanged",
)


def lines(**changed):
    change = Change("", "", "", "changed", "", "", differences(OLD, replace(OLD, **changed)))
    assert describe(from_json(to_json(change), Change)) == describe(change)
    return describe(change)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([replace(GEIR, access="dead"), MEMBER], "geir.dxf: open → dead link"),
        ([GEIR, replace(MEMBER, access="login")], "geir.step: open → needs a login"),
        ([replace(GEIR, version="1", size=1200), MEMBER], "geir.dxf: new content (900 → 1,200 bytes)"),
        ([GEIR, replace(MEMBER, member="2027/geir.step", version="1")], "geir.step: new content"),
        ([replace(GEIR, url=f"{A}/geir-2d.dxf"), MEMBER], "geir-2d.dxf: renamed from geir.dxf"),
        ([GEIR], "geir.step: removed"),
        ([GEIR, MEMBER, replace(GEIR, url=f"{A}/top.dxf")], "top.dxf: added"),
    ],
)
def test_a_file_has_one_line(files, expected):
    assert lines(cad_files=files) == [expected]


def test_each_other_thing_has_one_line():
    assert lines(
        url=f"{A}/chairs/geir",
        alternates=[Alternate(f"{A}/de/geir", "de", "Geir Sessel", None)],
        sku="G-1",
        description=TEXT.replace("45", "46"),
        images=[f"{A}/1.jpg?v=2", f"{A}/2.jpg"],
        attributes={"Height": "46 cm", "Colour": "red", "Weight": "4 kg"},
        size_mm=Size(height=460.0),
        variants=[Variant("Red", "G-1R")],
        documents=[Document(f"{A}/geir.pdf", "datasheet")],
    ) == [
        "address: /geir → /chairs/geir",
        "translation de, name: Geir Stuhl → Geir Sessel",
        "article number: none → G-1",
        "description: …seat. It is 45 cm high. It… → …seat. It is 46 cm high. It…",
        "picture 2.jpg: added",
        "Height: 45 cm → 46 cm",
        "Weight: none → 4 kg",
        "height: none → 460 mm",
        "variant G-1R: added",
        "datasheet geir.pdf: added",
    ]


def test_what_we_add_to_a_file_and_where_it_lies_are_no_changes():
    inspected = replace(GEIR, url=f"{A}/cdn/geir.dxf?sig=1", label="Plan", geometry=Geometry(triangles=9))
    assert lines(cad_files=[replace(MEMBER, url=f"{A}/2.zip", member="2027/geir.step"), inspected]) == []


def test_new_fields_are_filled_silently_until_every_page_was_read_again():
    stored, told = StoredProduct(OLD, [OLD.url], "delivered", outdated=True), []
    for kind, unread in [("chair", {OLD.url}), ("armchair", set()), ("stool", set())]:
        found = [Found(replace(OLD, type=kind), [Place(OLD.url)])]
        outcome = compare(found, {"geir": stored}, Proof(outdated=unread), "now", Author("crawl"))
        (stored,) = outcome.writes
        assert stored.product.type == kind
        told += map(in_full, outcome.changes)
    assert told == ["type: armchair → stool\nby: crawl"]


@pytest.mark.parametrize(("unedited", "told"), [({OLD.url}, ["cad_files"]), (set(), ["sku", "cad_files"])])
def test_a_better_reading_of_the_same_bytes_is_no_news_after_an_upgrade(unedited, told):
    known = {"geir": StoredProduct(OLD, [OLD.url], "delivered", outdated=True)}
    found = [Found(replace(OLD, sku="G-1", cad_files=[GEIR]), [Place(OLD.url)])]
    (change,) = compare(
        found, known, Proof(outdated=set(), unedited=unedited), "now", Author("crawl")
    ).changes
    assert list(change.fields) == told


def test_a_removal_by_decision_is_the_reviewers_even_in_a_crawl():
    known, proof = {"geir": StoredProduct(OLD, [OLD.url], "delivered")}, Proof(decided={"geir": "merged"})
    assert compare([], known, Proof(), "now", Author("crawl")).held == 1
    (change,) = compare([], known, proof, "now", Author("crawl", crawl=2)).changes
    assert (change.status, change.reason, change.by, change.crawl) == ("removed", "merged", "review", None)
