import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cadscout.classifiers.core.tokens import BATCH_CHARACTERS, Tokens, batches


def written(*texts):
    tokens = Tokens(texts)
    return tokens.written(np.arange(len(tokens)))


def test_words_and_symbols_are_cut_apart():
    assert written("Kinvaro T-Slim, 12 mm", "Größe") == [
        "Kinvaro",
        "T",
        "-",
        "Slim",
        ",",
        "12",
        "mm",
        "Größe",
    ]


def test_other_scripts_keep_their_marks():
    assert written("cafe\u0301 कुर्सी 椅子") == ["cafe\u0301", "कुर्सी", "椅", "子"]


def test_a_hash_ignores_case_place_and_which_digit():
    words = Tokens(["STUHL 12", "ein Stuhl 47 Stühle"]).words
    assert words[0] == words[3] != words[5]
    assert words[1] == words[4]


@given(st.lists(st.text(st.characters(), max_size=30), max_size=5))
def test_a_batch_gives_what_its_texts_give_alone(texts):
    together = Tokens(texts)
    for number, text in enumerate(texts):
        alone, own = Tokens([text]), slice(*together.bounds[number : number + 2])
        assert together.words[own].tolist() == alone.words.tolist()
        assert together.shapes[own].tolist() == alone.shapes.tolist()


@given(st.text("abcXYZé019 .-\n", max_size=40))
def test_tokens_match_a_regular_expression(text):
    assert written(text) == re.findall(r"\w+|[^\w\s]", text)


def test_batches_hold_every_text_once():
    texts = ["word " * 500] * 40 + ["x" * 5 * BATCH_CHARACTERS, ""]
    assert np.concatenate([batch.counts for batch in batches(texts)]).tolist() == [500] * 40 + [1, 0]
