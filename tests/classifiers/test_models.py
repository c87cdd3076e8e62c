import subprocess
import sys
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cadscout
from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.description.detector import SHIPPED, load_detector
from cadscout.classifiers.description.window import best_path, load_window
from cadscout.classifiers.names.style import NamingStyle
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.errors import InputError
from tests.classifiers.samples import DESCRIPTION, FOOTER

BY_LANGUAGE = {
    "en": ("The Velora desk has a solid walnut top and two drawers that close softly.", FOOTER),
    "de": (
        "Der Sessel Velora hat eine hohe Lehne und einen abnehmbaren Bezug aus Wolle.",
        "Bitte bestätigen Sie Ihre Anmeldung über den Link in unserer E-Mail.",
    ),
    "fr": (
        "La table Velora possède un plateau en noyer massif et des pieds en acier laqué.",
        "Merci de saisir votre adresse et votre mot de passe pour continuer.",
    ),
    "it": (
        "Il divano Velora ha cuscini morbidi in piuma e una base in metallo verniciato.",
        "Inserisci il tuo indirizzo email e accetta le condizioni per continuare.",
    ),
    "es": (
        "La mesa Velora tiene un tablero de nogal macizo y patas de acero lacado.",
        "Introduce tu correo y acepta la política de privacidad para continuar.",
    ),
    "nl": (
        "De stoel Velora heeft een zachte zitting van wol en poten van massief hout.",
        "Vul je e-mailadres in en ga akkoord met de voorwaarden om verder te gaan.",
    ),
}
any_texts = st.lists(
    st.text(st.characters(), max_size=40) | st.sampled_from([DESCRIPTION, FOOTER]), max_size=4
)


def cut(text, spans):
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize("language", BY_LANGUAGE)
def test_each_language_is_judged_and_tagged(language):
    description, other = BY_LANGUAGE[language]
    assert [own.label for own in cadscout.classify_description([description, other])] == [
        "description",
        "other",
    ]
    assert cut(description, cadscout.find_names(description)) == ["Velora"]
    assert cadscout.find_names(other) == []


@pytest.mark.parametrize("model", SHIPPED)
def test_each_shipped_detector_tells_a_description_from_a_footer(model):
    description, footer, nothing = load_detector(model).probabilities([DESCRIPTION, FOOTER, " ... "])
    assert description > 0.5 > footer > nothing == 0


def test_the_band_lies_around_a_half():
    assert [load_detector().label(own) for own in (0.02, 0.5, 0.98)] == ["other", "undecided", "description"]


def test_the_papers_example_is_tagged_with_and_without_capitals():
    assert cut(DESCRIPTION, cadscout.find_names(DESCRIPTION)) == ["BYHOLMA"]
    assert cut(DESCRIPTION, cadscout.find_names(DESCRIPTION.lower())) == ["BYHOLMA"]


def test_a_name_runs_on_in_a_sentence_but_leaves_the_kind_of_product_in_a_heading():
    texts = [
        "The new Velora Pro 25 is lighter and quieter than any chair we have made.",
        "Velora Lounge Chair",
    ]
    assert list(map(cut, texts, cadscout.find_names(texts))) == [["Velora Pro 25"], ["Velora"]]


def test_a_name_keeps_its_hyphen_and_its_place_after_an_emoji():
    text = "🪑 The Orvo-Line chair has a frame of solid oak."
    assert cut(text, cadscout.find_names(text)) == ["Orvo-Line"]


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ([FOOTER], []),
        ([DESCRIPTION], [DESCRIPTION]),
        ([DESCRIPTION, FOOTER], [DESCRIPTION]),
        ([FOOTER[:-1], DESCRIPTION[:-1], FOOTER], [DESCRIPTION[:-1]]),
        ([DESCRIPTION, FOOTER, FOOTER, BY_LANGUAGE["en"][0]], [DESCRIPTION, BY_LANGUAGE["en"][0]]),
    ],
)
def test_the_window_finds_the_descriptions(parts, wanted):
    text = " ".join(parts)
    assert cut(text, cadscout.find_descriptions(text)) == wanted


def test_a_weak_sentence_is_kept_with_the_description_that_it_belongs_to():
    weak = "Fill the woven basket with cushions in the evening."
    assert cadscout.find_descriptions(f"{FOOTER} {weak} {FOOTER}") == []
    text = f"{FOOTER} {DESCRIPTION} {weak} {FOOTER}"
    assert cut(text, cadscout.find_descriptions(text)) == [f"{DESCRIPTION} {weak}"]


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 6)), min_size=1, max_size=7))
def test_no_path_beats_the_best_path(places):
    gains, costs = zip(*places, strict=True)

    def worth(path):
        changes = sum(
            cost for cost, pair in zip(costs[1:], pairwise(path), strict=True) if len(set(pair)) > 1
        )
        return sum(gain for gain, chosen in zip(gains, path, strict=True) if chosen) - changes

    assert worth(best_path(list(gains), list(costs))) == max(
        map(worth, product([False, True], repeat=len(gains)))
    )


@given(any_texts)
def test_an_answer_does_not_depend_on_the_other_texts(texts):
    for kind in SHIPPED:
        alone = [load_detector(kind).probabilities([text])[0] for text in texts]
        assert load_detector(kind).probabilities(texts) == pytest.approx(alone, abs=1e-3)
    for model in (load_window(), load_tagger()):
        for text, spans in zip(texts, model.spans(texts), strict=True):
            assert cut(text, spans) == cut(text, model.spans([text])[0])
            assert all(
                0 <= span.start < span.end <= len(text) and 0 <= span.probability <= 1 for span in spans
            )


def test_translations_have_near_vectors_and_a_compound_borrows_one():
    chair, stuhl, privacy, compound = load_lexicon().vectors(Tokens(["chair Stuhl privacy Zirbenholzstuhl"]))
    assert chair @ stuhl > chair @ privacy
    assert compound @ stuhl > compound @ privacy


def test_a_counted_style_prefers_names_like_its_own():
    style = NamingStyle.count(["Siamo", "Amico", "Sento", "Previo", "Lumio", "Ventio", "Solio"])
    like, unlike, empty = style.probabilities(["Sentio", "Warranty", ""])
    assert like > 0.5 > unlike > empty == 0


def test_a_makers_style_adds_its_vote_to_the_tagger():
    tokens, names = Tokens(["we also make zuxxy and others"]), ["zuxxo", "quxxy", "zukky", "xuxxy"]
    plain, styled = (load_tagger().probabilities(tokens, own)[3] for own in (None, NamingStyle.count(names)))
    assert styled > 3 * plain or np.isclose(styled, 1, atol=0.3)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (" ", "the text is empty"),
        (["fine", ""], "text 2: the text is empty"),
        (None, "not NoneType"),
        ("x" * 1_000_001, "limit"),
    ],
    ids=["blank", "second", "none", "long"],
)
def test_bad_texts_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        cadscout.classify_description(texts)


def test_judging_text_imports_no_training_library():
    script = (
        "import sys, cadscout; cadscout.find_names('a'); cadscout.find_descriptions('a');"
        "[cadscout.classify_description('a', model) for model in ('svm', 'paragraph', 'recurrent')];"
        "print(*{'torch', 'gensim', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
