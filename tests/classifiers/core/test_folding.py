import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.classifiers.core.folding import fold, plain_letters
from cadscout.classifiers.party.names import name_words


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Æra™", "Aera"),
        ("ÆRA®Lounge", "AERA Lounge"),
        ("Größe SØVN Łódź", "Grosse SOVN Lodz"),
        ("Þór’s İnce", "Thor's Ince"),
        ("Ｔｗ４１ Stuhl\xadbein", "Tw41 Stuhlbein"),
        ("의자 ベッド", "의자 ベッド"),
    ],
)
def test_spellings_are_made_alike(text, plain):
    assert (plain_letters(text), fold(text)) == (plain, plain.lower())


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(max_codepoint=0x52F)))
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_party_models_see_the_letters_that_they_were_trained_on():
    assert name_words("Þórunn Ħili 김") == ["þorunn", "ħili", "\u1100\u1175\u11b7"]
