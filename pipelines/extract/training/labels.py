"""Carries a page's labels over to its candidates."""

from functools import lru_cache

import numpy as np

from cadscout.classifiers.core.tokens import Floats
from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.training.examples import LabelledPage

OTHER_FORM = 0.85
OPTIONAL_WEIGHT = 0.15
"""Optional text, mostly specifications and subheadings, counts a little as no description."""


@lru_cache(maxsize=1 << 12)
def _key(text: str) -> str:
    return "".join(words(text))


def name_labels(names: list[str], texts: list[str]) -> list[bool]:
    accepted = set(map(_key, names))
    return [_key(text) in accepted for text in texts]


def ranked_name_labels(names: list[str], texts: list[str]) -> list[float]:
    """Of the accepted forms the first, the name as the maker shows it, should rank highest."""
    accepted, shown = name_labels(names, texts), name_labels(names[:1], texts)
    lesser = OTHER_FORM if any(shown) else 1.0
    return [1.0 if first else lesser * right for right, first in zip(accepted, shown, strict=True)]


@lru_cache(maxsize=256)
def _runs(reference: str) -> tuple[set[tuple[str, ...]], set[str]]:
    own = words(reference)
    return set(zip(own, own[1:], own[2:], strict=False)), set(map(_key, reference.split("\n")))


@lru_cache(maxsize=1 << 14)
def share_in(text: str, reference: str) -> float:
    """The share of a text's three-word runs that the reference has too."""
    (runs, lines), own = _runs(reference), words(text)
    if "".join(own) in lines:
        return 1.0
    found = [run in runs for run in zip(own, own[1:], own[2:], strict=False)]
    return sum(found) / len(found) if found else 0.0


def block_labels(example: LabelledPage, texts: list[str]) -> tuple[Floats, Floats]:
    """Labels, and weights by which a block counts as much as it would move its page's F1."""
    description = example.description or ""
    labels = np.array([share_in(text, description) > 0.45 for text in texts])
    labels &= ~np.array(name_labels(example.names, texts))
    is_optional = np.array([share_in(text, example.optional) > 0.5 for text in texts]) & ~labels
    shares = np.array([len(text) for text in texts]) / (len(description) or 500)
    weights = np.sqrt(np.minimum(shares, 1)) * 3 * np.where(is_optional, OPTIONAL_WEIGHT, 1)
    return labels.astype(np.float32), weights.astype(np.float32)
