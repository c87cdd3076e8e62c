"""Cuts training text to the size of the snippets that the models are asked about."""

import re

FEWEST_WORDS = 8
MOST_WORDS = 45
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[a-z][.!?])(?=[A-Z])")


def passages(text: str) -> list[str]:
    """Whole sentences, the short ones joined to the next, and the endless ones cut off."""
    found: list[str] = []
    words: list[str] = []
    for sentence in SENTENCE_END.split(text):
        words += sentence.split()
        if len(words) >= FEWEST_WORDS:
            found.append(" ".join(words[:MOST_WORDS]))
            words = []
    return found
