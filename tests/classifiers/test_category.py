import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cadscout
from cadscout.classifiers.category.clues import ClueFeatures
from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.category.product_types import type_listings
from cadscout.classifiers.core import storage
from cadscout.classifiers.core.listings import Listing
from cadscout.errors import InputError


@pytest.mark.parametrize(
    ("category", "names"),
    [
        ("task-chairs", "Alva office chair|Bürodrehstuhl Alva|Fauteuil de bureau Alva|Sedia da ufficio Alva"),
        ("task-chairs", "SILLA DE OFICINA ALVA|Alva bureaustoel"),
        (
            "armchairs",
            "Alva lounge chair|Ohrensessel Alva|Fauteuil Alva|Poltrona Alva|Sillón Alva|Alva relaxstoel",
        ),
        ("tables", "Alva coffee table|Esstisch Alva|Table basse Alva|Tavolino Alva|Mesa Alva|Alva eettafel"),
        (
            "lighting",
            "Alva table lamp|Nachttischlampe|Lampe de table|Lampada da tavolo|Lámpara de mesa|Tafellamp",
        ),
        (
            "sanitary",
            "Alva washbasin|Waschtisch Alva|Mitigeur Alva|Miscelatore Alva|Inodoro Alva|Alva wastafel",
        ),
        ("acoustic", "Alva acoustic panel|Akustikpaneel Alva|Panneau acoustique|Pannelli fonoassorbenti"),
        ("components", "Alva door handle|Fenstergriff Alva|Poignée de porte|Maniglia per porta|Bisagra Alva"),
        ("sofas", "Sofa with side table|Sofá cama Alva"),
        ("textiles", "Cover for sofa|Sofabezug|Housse de canapé"),
    ],
)
def test_the_head_of_a_name_decides_in_many_languages(category, names):
    names = names.split("|")
    guesses = cadscout.classify_category(names)
    assert {name: guess.label for name, guess in zip(names, guesses, strict=True)} == dict.fromkeys(
        names, category
    )


@pytest.mark.parametrize(
    "text", ["Alva", "?", "4711", "Privacy policy", "Running shoes", "Furniture", "Praktisch"]
)
def test_no_category_rather_than_a_guess(text):
    guess = cadscout.classify_category(text)
    assert guess.label is None
    assert guess.probability < 0.5


def test_breadcrumb_and_description_speak_where_the_name_does_not():
    listings = [
        Listing("Alva", ["Start", "Produkte", "Pendelleuchten", "Alva"]),
        Listing("Alva", ["Prodotti", "Lampade da tavolo"]),
        Listing("Alva", [], "Alva is a modular sofa with deep seats."),
        "Alva\nAlva est un canapé modulable.",
        Listing("Alva side table", ["Living room", "Sofas"], "It stands beside any sofa."),
    ]
    assert [guess.label for guess in cadscout.classify_category(listings)] == [
        "lighting",
        "lighting",
        "sofas",
        "sofas",
        "tables",
    ]


def test_a_word_of_another_language_is_no_type_in_prose():
    terms = ClueFeatures.of_taxonomy()
    assert not terms.features([Listing("Alva", [], "The logo is lit from behind in the evening.")]).any()
    assert terms.features([Listing("Alva", [], "Le lit est en chêne.")]).any()


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        (Listing("Alva lamp", ["Lighting", "Wall lamps"]), ("wall-lamp", "lighting")),
        (Listing("Alva", ["Sofas and sofa beds"]), ("sofa", "sofas")),
        (Listing("Alva chair", ["Armchairs"]), ("armchair", "armchairs")),
        (Listing("Alva Tavolo", ["Lampade da tavolo"]), ("table-lamp", "lighting")),
        (Listing("Alva glass door", ["Wardrobes"]), ("door", "storage")),
        (Listing("Alva glass door", ["Wardrobes", "Doors and windows"]), ("door", "doors-windows")),
        (Listing("Alva plate", ["Tableware"]), ("plate", "tableware")),
        (
            Listing("Mesa", [], "A modular sofa with a frame of oak."),
            ("modular-sofa", "sofas"),
        ),
        (Listing("VMC 850", [], "Vertical machining centre with 24 tools."), ("machine-tool", "equipment")),
        (Listing("Polarising plate", [], "A plate for polarised light microscopy."), (None, None)),
        (Listing("Alva", ["Furniture"], "It goes well with any sofa."), (None, None)),
    ],
)
def test_the_type_comes_from_name_then_breadcrumb_then_text(listing, expected):
    (typed,) = type_listings([listing], load_category())
    assert (typed.type, typed.category) == expected


@given(st.lists(st.text(max_size=30) | st.sampled_from(["chair", "lamp, with", "x" * 5000]), max_size=5))
@settings(max_examples=60, derandomize=True, deadline=None)
def test_a_text_gets_the_same_probabilities_in_any_batch(texts):
    model = load_category()
    together = model.probabilities(texts)
    assert together.shape == (len(texts), len(model.labels))
    for text, row in zip(texts, together, strict=True):
        assert row.sum() == pytest.approx(1, abs=1e-4)
        assert model.probabilities([text])[0] == pytest.approx(row, abs=1e-4)


def test_what_is_no_text_or_no_category_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="expected text, not NoneType"):
        cadscout.classify_category(["chair", None])
    with pytest.raises(InputError, match="holds a 'party' model"):
        load_category(storage.WEIGHTS / "party.npz")
    (cut := tmp_path / "cut.npz").write_bytes(load_category().to_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        load_category(cut)
