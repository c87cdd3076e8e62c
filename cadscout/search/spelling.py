"""Tells real words from typos and fragments, and finds the taxonomy's words that a typo may mean."""

from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.listings import trait
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy

ONE_TYPO_FROM, TWO_TYPOS_FROM = 4, 8
FOREIGN_FROM = 6
"""A shorter typo is near some word in one of the languages, whatever was meant."""
LINKING_LETTERS = ("", "s", "n", "en")
MIN_PART = 4
IN_LOWER_CASE = 0.6
"""The lexicon's `count` of a word that was seen in lower case, as names are not."""


def typos_allowed(word: str) -> int:
    """Numbers have none: 4101 is not 4102."""
    return 0 if word.isdigit() else (len(word) >= ONE_TYPO_FROM) + (len(word) >= TWO_TYPOS_FROM)


@lru_cache(1 << 12)
def is_real(word: str) -> bool:
    """Whether it is a word of some language, as far as the shipped lists know, and not only a name."""
    if not word.isalpha():
        return False
    if is_english(word) or load_taxonomy().look_up(word)[0]:
        return True
    lexicon = load_lexicon()
    rows = lexicon.describe(lexicon.locate(Tokens([word])))
    return bool(((trait(rows, "count") > IN_LOWER_CASE) | (trait(rows, "product_type") > 0)).all())


def is_compound_with(word: str, part: str) -> bool:
    """Whether `word` is `part` and another word, as "armrest" is. "Textile" has nothing to do with "tile"."""
    if len(part) < MIN_PART:
        return False
    rests = [word.removesuffix(part).removesuffix(link) for link in LINKING_LETTERS if word.endswith(part)]
    rests += [word.removeprefix(part).removeprefix(link) for link in LINKING_LETTERS if word.startswith(part)]
    is_unlisted = not is_english(word)
    return any(len(rest) >= MIN_PART and is_unlisted and is_real(rest) for rest in rests)


def near_names(word: str) -> dict[str, int]:
    """The taxonomy's names that the word may be a typo of, each with its distance."""
    found = extract(word, _names(), scorer=OSA.distance, score_cutoff=typos_allowed(word), limit=None)
    return {
        name: int(distance)
        for name, distance, _ in found
        if is_english_name(name) or (len(word) >= FOREIGN_FROM and distance == 1 and name[0] == word[0])
    }


def is_english_name(word: str) -> bool:
    """Whether it is the English name of a type, material, colour or trait."""
    senses = load_taxonomy().look_up(word)[0]
    return any(one.languages & ENGLISH and one.concept.group != "grammar" for one in senses)


@cache
def _names() -> list[str]:
    return [name for name in load_taxonomy().written_phrases() if len(name) >= ONE_TYPO_FROM - 1]
