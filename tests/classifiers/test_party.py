import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cadscout
from cadscout.classifiers.party.model import load_party
from cadscout.classifiers.party.names import Rules, normalise, without_legal_form
from cadscout.classifiers.training.party.examples import LabelledParty, split


@pytest.mark.parametrize(
    ("name", "normal"),
    [
        ("Aktsiaselts Tere", "as tere"),
        ("ООО «Ромашка»", "ooo romashka"),
        ("Studio 42", "studio numeric"),
        ("Nord-Süd,  Möbel!", "nord sud mobel"),
        ("Nord G.m.b.H. & Co. KG", "nord gmbh co kg"),
        ("Nord A/S", "nord as"),
        ("Ｎord Società per Azioni", "nord spa"),
        ("J. K. Søndergård", "sondergard"),
    ],
)
def test_a_name_is_normalised(name, normal):
    assert normalise(name) == normal


def test_legal_forms_are_stripped_but_never_the_whole_name():
    names = ["Nord GmbH & Co. KG", "Nord Lighting, Inc.", "Nord S.p.A.", "Limited"]
    assert list(map(without_legal_form, names)) == ["Nord", "Nord Lighting", "Nord", "Limited"]


def test_the_rules_know_numbers_legal_forms_and_institutions():
    names = ["Nord 2000", "Nord OÜ", "Gemeinde Nord", "Ines Varga", "Kivoko"]
    assert Rules().probabilities(names).tolist() == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    "name", ["Ines Varga", "K. van Dam", "MARCO ROSSI", "Anna Maria Lindqvist", "Иван Петров"]
)
def test_persons(name):
    assert cadscout.classify_party(name).label == "person"


@pytest.mark.parametrize(
    "name", ["Ines Varga GmbH", "Kivoko", "Nord Lighting", "Fratelli Rossi", "Varga & Berger"]
)
def test_companies(name):
    assert cadscout.classify_party(name).label == "company"


def test_what_has_no_letter_or_digit_is_neither():
    assert [guess.label for guess in cadscout.classify_party(["?", " - ", "3M"])] == [None, None, "company"]


@given(st.lists(st.text(max_size=20) | st.sampled_from(["Ines Varga", "木 GmbH", "a" * 900]), max_size=5))
@settings(max_examples=60, derandomize=True, deadline=None)
def test_a_name_gets_the_same_probability_in_any_batch(names):
    model = load_party()
    alone = [model.probabilities([name])[0] for name in names]
    assert model.probabilities(names).tolist() == pytest.approx(alone, abs=1e-4)


def test_the_spellings_of_a_name_are_never_parted():
    stems = [f"Firma{a}{b}" for a in "abcdefg" for b in "hijklmn"]
    train, test = split(
        [LabelledParty(stem + form, True) for stem in stems for form in ("", " GmbH", ", Inc.")]
    )
    assert 0 < len(test) < len(train)
    assert not {one.name[:7] for one in train} & {one.name[:7] for one in test}
