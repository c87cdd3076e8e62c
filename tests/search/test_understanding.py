import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from cadscout import Catalog
from cadscout.database.schema import indexed, search_state
from cadscout.errors import InputError
from cadscout.pipelines.facets.labelling import give_types
from cadscout.pipelines.items import Geometry, Size, Variant
from cadscout.search.size_queries import parse_range, take_sizes
from cadscout.search.sizes import sizes_of
from tests.catalogs import cad_file, product, store
from tests.services import on_both_databases


def stock():
    desk_sizes = [Variant(f"Tarn {cm}", f"TA-{cm}X", {"Width": f"{cm} cm"}) for cm in (120, 200)]
    measured = cad_file("a.step", geometry=Geometry(Size(400, 400, 1800)))
    products = [
        product("sofa", "Orvo 2-seat sofa", description="Covered in grey velvet."),
        product("divano", "Divano Lumo a 3 posti", language="it"),
        product("cover", "Cover for Orvo sofa"),
        product("sofabed", "Nyx sofa bed"),
        product("bed", "Sova bed frame, oak", size_mm=Size(1600, 2000, 400)),
        product(
            "oak", "Alva armchair", attributes={"Frame": "Oak"}, cad_files=[cad_file("a.rfa", kind="bim")]
        ),
        product("steel", "Ferrum steel armchair", cad_files=[cad_file("a.dwg", kind="2d")]),
        product("plain", "Kivo armchair", cad_files=[cad_file("a.dwg", access="dead")]),
        product("stuhl", "Gartenstuhl Elin, stapelbar", language="de"),
        product("desk120", "Pell desk", size_mm=Size(1200, 600, 740)),
        product("desk160", "Schreibtisch Brix", language="de", size_mm=Size(800, 1600, 740)),
        product("tarn", "Tarn desk", size_mm=Size(None, 700, 740), variants=desk_sizes),
        product("wall", "Tavi wall lamp", description="It has a touch dimmer."),
        product("floor", "Tavi floor lamp", cad_files=[measured]),
        product("cushion", "Weva cushion in woven textile", variants=[Variant("Weva Midnight", "W-77")]),
        product("mesa", "Mesa pouf"),
        product("table", "Runo round dining table"),
    ]
    give_types(products)
    return products


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Catalog(tmp_path_factory.mktemp("shop") / "shop.db", create=True) as opened:
        store(opened, *stock())
        yield opened


def found(catalog, query="", **options):
    return " ".join(one.id for one in catalog.search(query, **options))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("couch", {"sofa", "divano"}),
        ("沙发", {"sofa", "divano"}),
        ("диваны", {"sofa", "divano"}),
        ("canapé 3 places", {"divano"}),
        ("cuoch", {"sofa", "divano"}),
        ("sofa cover", {"cover"}),
        ("bed", {"bed"}),
        ("Schlafcouch", {"sofabed"}),
        ("wooden armchair", {"oak"}),
        ("Holzsessel", {"oak"}),
        ("revit armchair", {"oak"}),
        ("armchair 2D", {"steel"}),
        ("armchair cad", {"oak", "steel", "plain"}),
        ("I am looking for a stackable outdoor chair", {"stuhl"}),
        ("cad block for floor lamp", {"floor"}),
        ("tall lamp", {"floor"}),
        ("lamp for the wall", {"wall"}),
        ("أريكة", {"sofa", "divano"}),
        ("flor lamp", {"floor"}),
        ("wal lamp", {"wall"}),
        ("Stuehle", {"stuhl"}),
        ("sfa bed", {"sofabed"}),
        ("sofsa", {"sofa", "divano"}),
        ("armchiars", {"oak", "steel", "plain"}),
        ("dsk", {"desk120", "tarn", "desk160"}),
        ("divano a tre posti", {"divano"}),
        ("wall-mounted light", {"wall"}),
        ("lamp over 1.5 m high", {"floor"}),
        ("desk under 140 cm", {"desk120", "tarn"}),
        ("Schreibtisch ab 180 cm Breite", {"tarn"}),
        ("desk width 120", {"desk120", "tarn"}),
        ("机 幅130cm以下", {"desk120", "tarn", "desk160"}),
        ("160x80", {"desk160"}),
        ("bed 1600 x 2000 mm", {"bed"}),
        ("desk between 150 and 170 cm", {"desk160"}),
        ("sofa or bed", {"sofa", "divano", "bed"}),
        ("mesa", {"table"}),
        ("mesa pouf", {"mesa"}),
        ("TA-200X", {"tarn"}),
        ("midnight", {"cushion"}),
        ("kivo xylophone", {"plain"}),
        ("sumptuous pouf", {"mesa"}),
    ],
)
def test_what_comes_first(shop, query, first):
    assert set(found(shop, query).split()[: len(first)]) == first


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("bed", "bed sofabed"),
        ("wooden armchair", "oak plain"),
        ("desk under 140 cm", "desk120 tarn"),
        ("tile", ""),
        ("white bathtub", ""),
        ("pouch", ""),
        ("art", ""),
        ("lamb", ""),
        ("wooden xylophone", ""),
    ],
)
def test_all_that_is_found(shop, query, expected):
    assert found(shop, query) == expected


@pytest.mark.parametrize(
    ("name", "attributes", "expected"),
    [
        ("Pell desk, 120x60 cm", {}, [Size(1200, 600)]),
        ("Pell 2", {"Dimensions": "160 x 80 x 74 cm"}, [Size(1600, 800, 740)]),
        ("Pell", {"Package dimensions": "160 x 80 x 14 cm"}, []),
        ("Pell 2x4", {}, []),
        ("Pell 120x60 cm or 140x70 cm", {}, []),
    ],
)
def test_lengths_without_directions_are_taken_in_the_usual_order(name, attributes, expected):
    assert sizes_of(product("pell", name, attributes=attributes)) == expected


def test_the_answer_says_how_the_query_was_read(shop):
    assert shop.search("Eichenbett unter 210 cm").note().startswith("Read as: bed, oak, length up to 210 cm.")
    assert shop.search("Badewanne").note() == "Read as: bathtub. The catalogue has no bathtub."
    assert shop.search("sumptuous pouf").caveat() == "No result has “sumptuous”."
    assert shop.search("kivo").note() == ""


def test_a_query_can_be_taken_as_typed(shop):
    assert found(shop, "couch", as_typed=True) == found(shop, "kvio", as_typed=True) == ""
    assert found(shop, "orvo sofa", as_typed=True) == "sofa cover"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"type": "lamp"}, {"wall", "floor"}),
        ({"type": "Schlafsofa,bed"}, {"sofabed", "bed"}),
        ({"type": "seating", "material": "Holz"}, {"oak"}),
        ({"kind": "BIM"}, {"oak"}),
        ({"format": "dwg"}, {"steel"}),
        ({"format": "dwg, .stp"}, {"steel", "floor"}),
        ({"format": ["bim", "dwg"]}, {"oak", "steel"}),
        ({"cad": True}, {"oak", "steel", "floor"}),
        ({"width": "1.9m..", "depth": "..70cm"}, {"tarn"}),
        ({"height": "70-72in"}, {"floor"}),
        ({"width": 1600, "site": "https://nord.example/a"}, {"bed"}),
    ],
)
def test_filters(shop, filters, expected):
    assert set(found(shop, **filters).split()) == shop.matching_ids(**filters) == expected


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("format", "dwg,docx", "no CAD format 'docx'"),
        ("site", "nowhere.example", "no site 'nowhere.example'"),
        ("type", "gizmo", "no type 'gizmo'"),
        ("material", "chair", "no material 'chair'"),
        ("kind", "4d", "there are 2d, 3d, bim"),
        ("width", "wide", "cannot read the width 'wide'"),
        ("height", "2m-1m", "ends below its start"),
        ("depth", [1, 2], "takes text"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_named(shop, name, value, message):
    with pytest.raises(InputError, match=message):
        shop.search(**{name: value})


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("80-120cm", 800, 1200),
        ("80 cm – 1,2 m", 800, 1200),
        ("800..1200", 800, 1200),
        ("..140cm", 0, 1400),
        ("-140 CM", 0, 1400),
        ("<= 1.4m", 0, 1400),
        ("max 140 cm", 0, 1400),
        ("2m..", 2000, math.inf),
        ("2m+", 2000, math.inf),
        ('>30"', 762, math.inf),
        ("100cm", 980, 1020),
    ],
)
def test_ranges_in_any_unit(text, low, high):
    found = parse_range("width", text)
    assert (found.low, found.high) == pytest.approx((low, high))


@pytest.mark.parametrize(
    "query", ["TW-410M", "M8x20", "Alva 2 in oak", "3D sofa", "sofa 3 seater", "120-160", "Max 2"]
)
def test_numbers_that_are_no_sizes(query):
    assert take_sizes(query) == (query, [])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "desk",
                "under",
                "140",
                "0",
                "cm",
                "x",
                "-",
                "for",
                "without",
                "3d",
                "İ",
                "oak",
                ",",
                "or",
                "椅子",
                "以下",
                ".5",
                "'",
                "high",
                "tarn",
            ]
        )
    )
)
def test_any_mix_of_understood_words_is_a_query(shop, words):
    for query in (" ".join(words)[:300], "".join(words)[:300]):
        assert shop.search(query).total in range(18)


@on_both_databases
def test_an_index_of_other_rules_is_built_again_when_opened(location):
    with Catalog(location, create=True) as old:
        store(old, product("sofa", "Orvo sofa"))
    with Catalog(location) as old, old.database.writing() as connection:
        connection.execute(search_state.delete())
        connection.execute(
            indexed.insert().values(site_id=1, target="t", edits=1, edits_sent=1, size=1, digests=b"")
        )
    with Catalog(location) as new, new.database.reading() as connection:
        assert (new.product("sofa").type, found(new, type="sofa")) == ("sofa", "sofa")
        assert connection.scalar(select(indexed.c.edits)) == 2
