"""Keeps bare lines, such as dimensions, from slipping into a description when scores are changed."""

import re
from dataclasses import replace

from cadscout.pipelines.extract.choice import part_threshold
from cadscout.pipelines.extract.records import Candidate, Reading

FEWEST_WORDS = 4
MOST_FIGURES = 0.25
"""Running text has at least `FEWEST_WORDS`, and at most so many figures for each of them."""
WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d\u2e80-\u9fff]{2,}")
_FIGURE = re.compile(r"\d[\d.,]*")


def without_newcomers(before: Reading, after: Reading, *, only_prose: bool = False) -> Reading:
    """A snippet that would join the description because a better one has left it must be running text.

    With `only_prose`, so must one whose own score has risen.
    """
    old, new = part_threshold(before), part_threshold(after)

    def checked(was: Candidate, now: Candidate) -> Candidate:
        if was.probability >= old or now.probability < new:
            return now
        has_risen = now.probability > was.probability
        is_welcome = _is_prose(now.text) if only_prose or not has_risen else True
        return now if is_welcome else now.scored(round(new / 2, 4))

    return replace(after, snippets=list(map(checked, before.snippets, after.snippets)))


def _is_prose(text: str) -> bool:
    words = len(WORD.findall(text))
    return words >= FEWEST_WORDS and len(_FIGURE.findall(text)) <= MOST_FIGURES * words
