"""Normalises a name, and judges it by rule."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from unicodedata import normalize

import numpy as np

from cadscout.classifiers.core.folding import fold
from cadscout.classifiers.core.tokens import Floats

MAX_CHARACTERS = 200
"""What follows is not read."""
NUMBER = "numeric"

_SPELT_OUT = re.compile(r"(?<!\w)(?:\w[./] ?)+\w(?!\w)")
_WORD = re.compile(r"\d+|[^\W\d_]+")
_LATIN = "a b v g d e zh z i i k l m n o p r s t u f kh ts ch sh shch  y  e iu ia"
_FROM_CYRILLIC = dict(enumerate(_LATIN.split(" "), ord("а"))) | {ord("і"): "i", ord("є"): "e"}


def _lines(name: str) -> list[str]:
    lines = files(__package__).joinpath("data", name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def legal_forms() -> dict[str, str]:
    """Each way to write a legal form, with its short form."""
    return {form: line.split(", ")[0] for line in _lines("legal_forms.txt") for form in line.split(", ")}


@cache
def _long_forms() -> list[tuple[str, str]]:
    """Those of several words first, since they contain the others."""
    forms = [(f" {form} ", f" {short} ") for form, short in legal_forms().items() if form != short]
    return sorted(forms, key=lambda pair: -len(pair[0]))


@cache
def institution_words() -> list[str]:
    return " ".join(_lines("institution_words.txt")).split()


def _joined(letters: re.Match[str]) -> str:
    """ "g.m.b.h" is one word; "j.k" stays two initials."""
    word = "".join(_WORD.findall(letters[0]))
    return word if word in legal_forms() else letters[0]


def name_words(name: str) -> list[str]:
    """As `normalise`, but the words of one letter are still there."""
    # Trained models hold n-grams of these letters, and of Korean and Japanese syllables taken apart.
    folded = normalize("NFD", fold(name[:MAX_CHARACTERS], keep="þħ"))
    text = _SPELT_OUT.sub(_joined, folded.translate(_FROM_CYRILLIC))
    text = f" {' '.join(NUMBER if word.isdecimal() else word for word in _WORD.findall(text))} "
    for form, short in _long_forms():
        if form in text:
            text = text.replace(form, short)
    return text.split()


def normalise(name: str) -> str:
    """Lower-case Latin words without accents, legal forms as one short word, and one word for any number."""
    return " ".join(word for word in name_words(name) if len(word) > 1)


def without_legal_form(name: str) -> str:
    """The name as it is said: "Vitra" for "Vitra GmbH & Co. KG"."""
    parts, forms = name.replace(",", ", ").split(), legal_forms()
    kept = [part for part in parts if "".join(name_words(part)) not in forms]
    return " ".join(kept).strip(" ,&+-") or name


class Rules:
    """A company has a number, a legal form or an institution's word in its name."""

    def probabilities(self, names: Sequence[str]) -> Floats:
        words = {NUMBER, *legal_forms(), *institution_words()}
        return np.array([not words.isdisjoint(name_words(name)) for name in names], np.float32)
