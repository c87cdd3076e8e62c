"""Reads the written terms, and compiles them with their plurals into a `Terms` table."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from cadscout.classifiers.category.terms import (
    COMPOUNDING,
    HEAD_LAST,
    IGNORED,
    JOINS,
    LANGUAGES,
    LISTS,
    QUALIFIES,
    SHORTEST_END,
    Term,
    Terms,
    mask,
    words,
)

OTHER = "other"
"""The kind of the terms for things that belong to no category."""
MARKS = {"(ignored)": IGNORED, "(joins)": JOINS, "(lists)": LISTS, "(qualifies)": QUALIFIES}
PLURALS = {
    "en": (("", "s"), ("", "es"), ("y", "ies")),
    "de": (("", "e"), ("", "n"), ("", "en"), ("", "s")),
    "fr": (("", "s"), ("au", "aux")),
    "it": (("o", "i"), ("io", "i"), ("a", "e"), ("e", "i")),
    "es": (("", "s"), ("", "es")),
    "nl": (("", "s"), ("", "en")),
    "sv": (("", "ar"), ("", "er"), ("a", "or")),
    "da": (("", "e"), ("", "r")),
    "pt": (("", "s"),),
    "pl": (),
}
"""(ending, its replacement). Most of the forms made are no words, and so never match."""


@dataclass(slots=True, frozen=True)
class TermEntry:
    text: str
    kind: str
    language: str
    is_doubtful: bool


@cache
def entries() -> list[TermEntry]:
    found = []
    for language in LANGUAGES:
        for line in files(__package__).joinpath("terms", f"{language}.txt").read_text("utf-8").splitlines():
            if not line.startswith("#"):
                kind, _, texts = line.partition(": ")
                found += [
                    TermEntry(text.lstrip("?"), kind, language, text[0] == "?") for text in texts.split(", ")
                ]
    return found


def _plurals(entry: TermEntry) -> list[list[str]]:
    def forms(word: str) -> list[str]:
        return [word.removesuffix(old) + new for old, new in PLURALS[entry.language] if word.endswith(old)]

    own = words(entry.text)
    if mask(entry.language) & HEAD_LAST:
        return [[*own[:-1], form] for form in forms(own[-1])]
    # An adjective after the noun agrees with it.
    rests = [own[1:], *([form] for form in forms(own[-1]) if len(own) == 2)]
    return [[form, *rest] for form in forms(own[0]) for rest in rests]


@cache
def compile_terms() -> Terms:
    """A phrase keeps its first meaning: earlier languages win, and written forms beat made ones."""
    kinds = list(dict.fromkeys(entry.kind for entry in entries() if entry.kind not in MARKS))
    numbers = MARKS | {kind: number for number, kind in enumerate(kinds)}
    forms = [(words(entry.text), entry) for entry in entries()]
    forms += [
        (form, entry) for entry in entries() if numbers[entry.kind] >= IGNORED for form in _plurals(entry)
    ]
    table: dict[str, Term] = {}
    for form, entry in forms:
        kind, language = numbers[entry.kind], mask(entry.language)
        ends = bool(language & COMPOUNDING) and kind >= IGNORED and len(entry.text) >= SHORTEST_END
        term = Term(kind, language, entry.is_doubtful, ends)
        known = table.setdefault(phrase := " ".join(form), term)
        if known.kind == term.kind:
            table[phrase] = Term(
                kind, known.languages | language, known.is_doubtful, known.ends_compounds or ends
            )
    return Terms(kinds, list(table), np.array(list(table.values()), np.int16))
