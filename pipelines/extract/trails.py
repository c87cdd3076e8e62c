"""The breadcrumb trail that a page shows, such as "Home > Seating > Alva"."""

import re
from typing import NamedTuple

import numpy as np

from cadscout.pipelines.extract.cues import Role
from cadscout.pipelines.extract.outline import Outline
from cadscout.pipelines.wordlists import load_words

LONGEST_TRAIL = 200
LATEST_BLOCK = 150
_SEPARATOR = re.compile("[>›»＞→/]")
_STEP = re.compile(r"\s*[>›»＞→]+\s*|\s+/\s+")
_MARKED_STEP = re.compile(rf"{_STEP.pattern}|\s*\|\s*")
_INTRODUCTION = re.compile(r"^[^:：]{2,24}[:：]\s*")
"""Words such as "You are here:"."""
_HOME = frozenset(load_words("cadscout.pipelines.extract", "home.txt"))
_BREADCRUMB = int(Role.BREADCRUMB)


class Trail(NamedTuple):
    block: int
    steps: list[str]


def find_trail(outline: Outline) -> Trail:
    """The first line of steps that begins at home, or is partly links. Its block is -1 if there is none."""
    for block, text in enumerate(outline.texts[:LATEST_BLOCK]):
        if len(text) < LONGEST_TRAIL and _SEPARATOR.search(text):
            steps = _steps(_STEP, _INTRODUCTION.sub("", text))
            is_linked = len(steps) > 2 and 0 < outline.link_shares[block] < 1
            if is_linked or (len(steps) > 1 and steps[0].lower() in _HOME):
                return Trail(block, steps)
    return Trail(-1, [])


def marked_trail(outline: Outline, anchor: int) -> list[str]:
    """The steps in a box before the name whose class calls it a breadcrumb."""
    early = np.flatnonzero(outline.link_shares[: anchor + 3] > 0.2)[-4:].tolist()
    for block in reversed(early):
        boxes = outline.around(block)[-4:]
        for box, look in zip(boxes, outline.looks_of(boxes), strict=True):
            if look.roles & _BREADCRUMB and outline.spans[box] < 20:
                text = outline.layout.nodes[box].text(separator=">", skip_empty=True)
                return _steps(_MARKED_STEP, text[:2000])
    return []


def _steps(separator: re.Pattern[str], text: str) -> list[str]:
    return [" ".join(step.split()) for step in separator.split(text) if any(map(str.isalnum, step))]
