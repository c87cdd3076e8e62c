"""Model-written sentences, for the languages that the corpora hardly cover.

A line of `classifiers/names/sentences` starts with + for a description and - for any other text. NAME and
CODE stand for a product's name, MAKER and PERSON for names that are not one.
"""

import re
import string
from collections.abc import Iterator
from pathlib import Path
from random import Random

from cadscout.classifiers.names.style import SENTENCES, sentences
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.examples import LabelledPassage

LABELS = Path(__file__).parent / "labels"
HARD_SENTENCES = Path(__file__).parent / "sentences"
"""Kinds of text that the networks get wrong when they learn from the teachers alone: reviews, software."""
NAME_LISTS = ("design_classics_names", "giorgetti_names", "ikea_names", "kavehome_names", "natuzzi_names")


class Fillers:
    """Random names to put into sentences."""

    def __init__(self, corpus: Corpus, random: Random) -> None:
        self.random = random
        self.lists = [[name for name in corpus.words(own) if len(name.split()) < 3] for own in NAME_LISTS]
        rows = [row for rows in corpus.products.values() for row in rows]
        self.makers = sorted({row["brand"] for row in rows if 0 < len(row.get("brand", "").split()) < 3})
        self.persons = sorted({row["designer"] for row in rows if len(row.get("designer", "").split()) == 2})

    def name(self) -> str:
        name = self.random.choice(self.random.choice(self.lists))
        return name.upper() if self.random.random() < 0.15 else name.title()

    def code(self) -> str:
        letters = "".join(self.random.choices(string.ascii_uppercase, k=self.random.randint(1, 3)))
        number = self.random.randrange(1, 10 ** self.random.randint(1, 4))
        return letters + self.random.choice(["", "", "-", " "]) + str(number)

    def fill(self, sentence: str, language: str) -> LabelledPassage:
        text, spans = "", []
        for part in re.split(r"\b(NAME|CODE|MAKER|PERSON)\b", sentence):
            if part in ("NAME", "CODE"):
                name = self.name() if part == "NAME" else self.code()
                spans.append((len(text), len(text) + len(name)))
                text += name
            elif part in ("MAKER", "PERSON"):
                text += self.random.choice(self.makers if part == "MAKER" else self.persons)
            else:
                text += part
        return LabelledPassage(text, spans, language=language)


def written(fillers: Fillers, folder: Path = SENTENCES) -> Iterator[tuple[bool, LabelledPassage]]:
    """Whether each sentence is a description, and the sentence with names filled in."""
    for language, line in sentences(folder):
        yield line.startswith("+"), fillers.fill(line[2:], language)
