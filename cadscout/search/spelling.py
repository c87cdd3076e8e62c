"""Tells real words from typos and fragments, and finds the taxonomy's words that a typo may mean."""

import re
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.listings import trait
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy

Beside = tuple[str, str]
"""The words before and after a word, each side joined."""

ONE_TYPO_FROM, TWO_TYPOS_FROM = 4, 8
FOREIGN_FROM = 6
"""A shorter typo is near some word in one of the languages, whatever was meant."""
LINKING_LETTERS = ("", "s", "n", "en")
MIN_PART, MIN_MEANT = 4, 3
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
    if len(word) < MIN_PART:
        # The lexicon has most groups of three letters, as abbreviations or pieces of words.
        return False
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
    """The taxonomy's names that the word may be a typo of, each with its distance, the likeliest first."""

    def is_likely(name: str, distance: int) -> bool:
        starts_alike = name[0] == word[0]
        if not is_english_name(name):
            return len(word) >= FOREIGN_FROM and distance == 1 and starts_alike
        return (distance == 1 or starts_alike) if typos_allowed(word) else _is_slip(word, name)

    def order(name: str) -> tuple[int, ...]:
        sense = load_taxonomy().look_up(name)[0][0]
        is_type = sense.concept.group == "type"
        return near[name], not is_english_name(name), not is_type, not _is_slip(word, name), sense.is_doubtful

    near = _within(word, max(1, typos_allowed(word)))
    return {name: near[name] for name in sorted(near, key=order) if is_likely(name, near[name])}


def without_umlaut_letters(word: str) -> str | None:
    """The taxonomy's German name that is meant where "ue" stands for "ü", as in "Stuehle"."""
    taxonomy, plain = load_taxonomy(), re.sub("([aou])e", r"\1", word)
    is_german = any(sense.languages & taxonomy.bits["de"] for sense in taxonomy.look_up(plain)[0])
    return plain if is_german else None


def spelling_in_phrase(before: str, word: str, after: str) -> str | None:
    """What makes the name of a type between these words, as "flor lamp" wants "floor".

    A word of another language is taken for a typo only if that name is English.
    """
    near = _within(before + word + after, max(1, typos_allowed(word)))
    for name in sorted(near, key=lambda name: (near[name], not _is_slip(before + word + after, name))):
        meant = name[len(before) : len(name) - len(after)]
        is_type = any(sense.concept.group == "type" for sense in load_taxonomy().look_up(name)[0])
        is_likely = is_english(meant) if is_english_name(name) else not is_real(word)
        if is_type and is_likely and len(meant) >= MIN_MEANT and before + meant + after == name:
            return meant
    return None


def _is_slip(word: str, meant: str) -> bool:
    """Whether letters were only dropped, doubled or swapped, which is likelier than a wrong one."""
    return set(word) <= set(meant)


def _within(text: str, typos: int) -> dict[str, int]:
    found = extract(text, _names(), scorer=OSA.distance, score_cutoff=typos, limit=None)
    return {name: int(distance) for name, distance, _ in found if distance}


def is_english_name(word: str) -> bool:
    """Whether it is the English name of a type, material, colour or trait."""
    senses = load_taxonomy().look_up(word)[0]
    return any(one.languages & ENGLISH and one.concept.group != "grammar" for one in senses)


@cache
def _names() -> list[str]:
    return [name for name in load_taxonomy().certain_phrases() if len(name) >= MIN_MEANT]
