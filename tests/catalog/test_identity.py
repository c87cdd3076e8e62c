import pytest

from cadscout.catalog.identity import FileIndex, Moves, assign_ids
from cadscout.catalog.identity.marks import Mark
from cadscout.catalog.identity.pages import Departure, trace
from cadscout.catalog.identity.twins import Twins
from cadscout.database.records import StoredProduct
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.settle.records import Found, Place
from cadscout.pipelines.signatures import steady

A = "https://a.example"
CHAIR = "A light chair of oak with a woven seat, made for long dinners."
LAMP = "This lamp casts warm light through opal glass."


def file(url, member=None, version="1"):
    return CadFile(A + url, member, "dwg", "2d", 9, version, "open", 1.0, "")


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("/a.zip?Expires=1&Signature=x", "/a.zip?k=2", True),
        ("/get?id=1&X-Amz-Date=1&t=1799000000", "/get?id=1", True),
        ("/index.php?eID=dumpFile&t=f&f=1&token=a", "/index.php?eID=dumpFile&t=f&f=1&token=b", True),
        ("/sdl/eyJa.b1.c/a.dwg", "/sdl/eyJa.b2.d/a.dwg", True),
        ("/index.php?f=1&token=a", "/index.php?f=2&token=a", False),
        ("/download.do?t=1", "/download.do?t=2", False),
        ("/model.dwg?id=1", "/model.dwg?id=2", False),
        ("/get#file=1&csrf=a", "/get#file=2&csrf=a", False),
    ],
)
def test_a_signature_is_no_part_of_an_address(one, other, is_same):
    assert (steady(A + one) == steady("http://www.a.example" + other)) == is_same


def test_a_code_that_may_be_the_id_of_a_file_makes_no_twin():
    twins = Twins([(f"{A}/dl/{1:020}", 1), (f"{A}/a.zip?sig=1", 2), (f"{A}/a.zip?sig=2", 1)])
    assert (twins.of(f"{A}/dl/{2:020}"), twins.of(f"{A}/a.zip?sig=3")) == ([], [f"{A}/a.zip?sig=1"])


def test_a_file_is_found_after_its_archive_is_packed_anew():
    now = [file("/new.zip", f"2027/{folder}/plan.dwg") for folder in ("chair", "table")]
    index = FileIndex(now)
    assert index.find(file("/old.zip", "2026/table/plan.dwg")) is now[1]
    assert index.find(file("/old.zip", "2026/lamp/plan.dwg")) is None
    revised = file("/old.zip", "2026/chair/plan.dwg", "2")
    assert (index.find(revised), index.find(revised, edited=True)) == (None, now[0])


def test_moves_are_followed_to_their_end():
    moves = Moves({"a": "b", "b": "c", "x": "y", "y": "x"})
    assert [moves.present(url) for url in ("a#Alva", "c", "x")] == ["c#Alva", "c", "x"]
    assert moves.former("c") == ["a", "b"]


@pytest.mark.parametrize(
    ("there", "redirects", "is_taken", "has_moved"),
    [
        (Mark("alva", ("1",), CHAIR), False, True, True),
        (Mark("nova", ("1",), "new words"), False, False, True),
        (Mark("nova", (), CHAIR), True, False, True),
        (Mark("nova", ("1",), "new words"), False, True, False),
        (Mark("nova", (), CHAIR), True, True, False),
        (Mark("nova", ("2",), LAMP), True, False, False),
        (Mark("chairs", is_product=False), True, False, False),
    ],
    ids=["copy", "number", "renamed", "sibling", "successor", "other product", "category"],
)
def test_where_a_page_went(there, redirects, is_taken, has_moved):
    left, steps = {"old": Departure(Mark("alva", ("1",), CHAIR))}, {"old": "new"} if redirects else {}
    traced = trace(left, steps, [("new", there)], {"new"} if is_taken else set())
    assert traced["old"].target == ("new" if has_moved else None)


@pytest.mark.parametrize(
    ("path", "name", "sku", "text", "keeps_id"),
    [
        ("/a", "Nova", "1", LAMP, True),
        ("/a", "Alva", "2", LAMP, True),
        ("/a", "Nova", None, CHAIR, True),
        ("/a", "Nova", "2", CHAIR.replace("light", "Novalight"), True),
        ("/b", "Nova", "1", LAMP, True),
        ("/b", "Alva", None, LAMP, True),
        ("/a", "Nova", "2", LAMP, False),
        ("/a", "Nova", None, LAMP, False),
        ("/b", "Alva", "2", LAMP, False),
    ],
)
def test_which_product_keeps_an_id(path, name, sku, text, keeps_id):
    old = Product(id="old", url=f"{A}/a", name="Alva", sku="1", description=CHAIR)
    new = Product(url=A + path, name=name, sku=sku, description=text)
    assign_ids("a.example", [Found(new, [Place(new.url)])], {"old": StoredProduct(old, [old.url])})
    assert (new.id == "old") == keeps_id


@pytest.mark.parametrize(
    ("path", "sku", "text", "picture", "keeps_id"),
    [
        ("/a", "2", LAMP, "/1.jpg?v=2", True),
        ("/b", None, LAMP, "/1.jpg", True),
        ("/b", None, f"Nova. {CHAIR}", "/2.jpg", True),
        ("/b", "2", LAMP, "/1.jpg", False),
    ],
)
def test_a_renamed_product_is_known_by_its_picture_or_its_text(path, sku, text, picture, keeps_id):
    old = Product(id="old", url=f"{A}/a", name="Alva", sku=sku and "1", description=f"Alva. {CHAIR}")
    new = Product(url=A + path, name="Nova", sku=sku, description=text, images=[A + picture])
    old.images = [f"{A}/1.jpg"]
    assign_ids("a.example", [Found(new, [Place(new.url)])], {"old": StoredProduct(old, [old.url])})
    assert (new.id == "old") == keeps_id
