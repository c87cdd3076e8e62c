import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.core.words import pieces
from cadscout.classifiers.taxonomy.compiling import compile_table
from cadscout.classifiers.taxonomy.english import concepts_of, english
from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.classifiers.taxonomy.sources import written_concepts
from cadscout.classifiers.taxonomy.table import TABLE, load_taxonomy


def test_the_shipped_table_is_that_of_the_written_lists():
    is_current = TABLE.read_bytes() == compile_table()
    assert is_current, "run python -m cadscout.classifiers.taxonomy.compiling"


def test_every_concept_is_named_in_many_languages_and_refers_to_what_exists():
    taxonomy = load_taxonomy()
    complete = {language.code for language in taxonomy.languages[:18]}
    for concept in taxonomy.concepts.values():
        named_in = written_concepts()[concept.id].names.keys()
        assert concept.group == "grammar" or named_in >= complete, concept.id
        assert named_in <= taxonomy.bits.keys(), concept.id
        assert {*concept.related, *concept.marks} <= taxonomy.concepts.keys(), concept.id
    assert {concept.category for concept in taxonomy.types.values()} == {None, *load_category().categories}


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("Alva lounge chair, oak", None, "lounge-chair"),
        ("Cover for 2-seat sofa", "en", "cover"),
        ("Sofa cover", "en", "cover"),
        ("Funda de sofá", "es", "cover"),
        ("Sofa with side table", "en", "sofa"),
        ("Sofa-bed", "en", "sofa-bed"),
        ("Corner sofa-bed", "en", "sofa-bed"),
        ("Book case", "en", "bookcase"),
        ("Alva chair oak legs", "en", "chair"),
        ("6-Drawer Oak Dresser", "en", "chest-of-drawers"),
        ("Wardrobe 2 doors", "en", "wardrobe"),
        ("Wall-mounted LED light", "en", "wall-lamp"),
        ("Sofa light oak", "en", "sofa"),
        ("Lampade da tavolo", None, "table-lamp"),
        ("Orologio da tavolo", None, "clock"),
        ("Tables basses", None, "coffee-table"),
        ("Kinderdrehstuhl", None, "swivel-chair"),
        ("Bank Alva", "de", "bench"),
        ("Bank Alva", "nl-BE", "sofa"),
        ("Stol Alva", "sv", "chair"),
        ("Stół Alva", None, "table"),
        ("Настольные лампы", None, "table-lamp"),
        ("木製アームチェア", None, "armchair"),
        ("实木餐桌", None, "dining-table"),
        ("원목 식탁 의자", None, "dining-chair"),
        ("Schränke", "de", "cabinet"),
        ("Kookplaten", "nl", "hob"),
        ("Stole", "da", "chair"),
        ("Desk sit/stand", "en", "standing-desk"),
        ("Miscelatore per lavabo", "it", "basin-tap"),
        ("Lamp with table", "en", "lamp"),
        ("Curtain rod", "en", "curtain-rail"),
        ("Офісні крісла", None, "office-chair"),
        ("Πολυθρόνες", None, "armchair"),
        ("Bőrkanapé", None, "sofa"),
        ("Scaune de birou", None, "office-chair"),
        ("طاولة قهوة خشب", None, "coffee-table"),
        ("Made in USA", None, None),
        ("Polarising plate", "en", None),
        ("Soporte de lámpara", "es", None),
        ("Mesa", "en", None),
        ("Praktisch", "de", None),
        ("Comfortable", "en", None),
    ],
)
def test_a_name_states_its_type_by_its_head(name, language, expected):
    found = type_of_name(name, language)
    assert (found and found.id) == expected


def test_single_words_are_translated():
    assert english("wandleuchte") == ("wall", "lamp")
    assert english("eichentisch") == ("oak", "table")
    assert english("couch") == english("alva") == ()
    assert [concept.group for concept in concepts_of("schwarzes")] == ["colour"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from(["de", "sofa", "bed", "2", ",", "für", "灯", "ー", "light", "\ud800"]) | st.text()
    )
)
def test_mentions_come_in_order_and_within_the_text(parts):
    text = " ".join(parts)
    spans = [(mention.start, mention.end) for mention in find_mentions(text)]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(pieces(text)) for start, end in spans)
    type_of_name(text)
