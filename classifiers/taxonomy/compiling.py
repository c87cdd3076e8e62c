"""Compiles the written lists into the table that ships. Run this module after editing them.

Folding and inflecting all the names takes about a second, and loading the table a few milliseconds.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product

import msgspec

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.words import is_unspaced, runs
from cadscout.classifiers.taxonomy.concepts import JOINS, QUALIFIES, SERVES, Language
from cadscout.classifiers.taxonomy.sources import DOUBTFUL, concept_of, written_concepts, written_languages
from cadscout.classifiers.taxonomy.table import (
    IS_DISTINCT,
    IS_DOUBTFUL,
    IS_INFLECTED,
    IS_ONE_WORD,
    TABLE,
    Preamble,
)

MIN_INFLECTED = 3
"""The forms of shorter words are too often other words."""
MIN_DISTINCT = 6
"""Shorter words, such as "mesa" and "porta", are popular as the names of models."""


def compile_table() -> bytes:
    """A line of JSON, then a sorted line for each phrase: its letters without spaces, and its senses.

    A form that a rule makes in another language is left out if it is an English word, as "border" is.
    """
    phrases: dict[str, dict[tuple[int, int], int]] = defaultdict(lambda: defaultdict(int))
    for number, written in enumerate(written_concepts().values()):
        for bit, language in enumerate(written_languages()):
            for name in written.names.get(language.code, ()):
                own = runs(name)
                flags = IS_DOUBTFUL * name.startswith(DOUBTFUL)
                flags |= IS_ONE_WORD * (len(own) == 1 and not is_unspaced(own[0][-1]) and own[0].isalpha())
                phrases["".join(own)][flags, number] |= 1 << bit
                for form in () if written.group == "grammar" else _forms(own, language, written.group):
                    if language.code == "en" or form == f"{own[0]}s" or not is_english(form):
                        phrases[form][flags | IS_INFLECTED, number] |= 1 << bit
    lines = sorted(f"{phrase}\t{_senses(phrase, senses)}".encode() for phrase, senses in phrases.items())
    languages = [replace(language, nouns="", adjectives="") for language in written_languages()]
    preamble = Preamble(languages, list(map(concept_of, written_concepts())))
    return b"\n".join([msgspec.json.encode(preamble), *lines])


def _senses(phrase: str, senses: dict[tuple[int, int], int]) -> str:
    """Written ones first, then by language. A form is dropped where its language has that written word."""
    written = 0
    for (flags, _), languages in senses.items():
        written |= 0 if flags & IS_INFLECTED else languages
    kept = [
        (flags, number, own)
        for (flags, number), languages in senses.items()
        if (own := languages & ~written if flags & IS_INFLECTED else languages)
    ]
    kept.sort(key=lambda sense: (sense[0] & IS_INFLECTED, sense[2] & -sense[2], sense[0] & IS_DOUBTFUL))
    is_long = len(phrase) >= MIN_DISTINCT + 2 * (not written)
    distinct = IS_DISTINCT * (not phrase.isascii() or (is_long and not is_english(phrase)))
    return " ".join(f"{number:x} {languages:x} {flags | distinct:x}" for flags, number, languages in kept)


def _forms(words: list[str], language: Language, group: str) -> Iterator[str]:
    """Plurals and agreeing adjectives, and "lampada tavolo" for "lampada da tavolo"."""
    endings = language.nouns if group == "type" else language.adjectives
    if len(words) == 1 or (language.head == "last" and language.code == "en"):
        choices = [*([word] for word in words[:-1]), _inflected(words[-1], endings)]
    elif links := [at for at, word in enumerate(words[1:-1], 1) if word in _prepositions(language.code)]:
        rest = ([word, ""] if at in links else [word] for at, word in enumerate(words[1:], 1))
        choices = [_inflected(words[0], endings), *rest]
    elif language.head == "last":
        middle = ([word] for word in words[1:-1])
        choices = [_inflected(words[0], language.adjectives), *middle, _inflected(words[-1], endings)]
    else:
        choices = [[word] for word in words]
        choices[:2] = [_inflected(word, f"{endings} {language.adjectives}") for word in words[:2]]
        choices = _agreeing(choices, language)
    return map("".join, product(*choices))


def _agreeing(choices: list[list[str]], language: Language) -> list[list[str]]:
    """A noun and its adjective are inflected together or not at all, which spares most of the forms."""
    first, second, *rest = choices
    pairs = [one + other for one in first[1:] or first for other in second]
    if language.code in _FREE_ORDER and not rest:
        pairs.append(second[0] + first[0])
    return [pairs, *rest]


_FREE_ORDER = ("pl", "cs", "ru")
"""Shops in these languages put an adjective on either side of its noun."""


def _inflected(word: str, endings: str) -> list[str]:
    """The word itself first. An ending that only adds to the word gives way to one that replaces its end."""
    rules = [rule.split(">") for rule in endings.split()] if len(word) >= MIN_INFLECTED else []
    fitting = [(old, new) for old, new in rules if word.endswith(old)]
    if word[-1] in "aoeаояьи" and any(old for old, _ in fitting):
        fitting = [(old, new) for old, new in fitting if old or new == "s"]
    return list(dict.fromkeys([word, *(word.removesuffix(old) + new for old, new in fitting)]))


@cache
def _prepositions(code: str) -> set[str]:
    written = written_concepts()
    names = (name for mark in (JOINS, QUALIFIES, SERVES) for name in written[mark].names.get(code, ()))
    return {"".join(runs(name)) for name in names}


if __name__ == "__main__":
    TABLE.write_bytes(compile_table())
