"""The trained models of a page, and their file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.extract.outline import Look

WEIGHTS = Path(__file__).parent / "weights" / "pages.npz"


class WordWeights:
    """A learned weight for each word that several sites use."""

    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights
        self.of_look = lru_cache(maxsize=1 << 12)(self._of_look)

    def score(self, words: Iterable[str]) -> float:
        return sum(map(self.weights.get, words, repeat(0.0)))

    def _of_look(self, look: Look) -> float:
        return self.score(set(look.words))


@dataclass(slots=True)
class PageModels:
    """By name; training fills them in one after another, each from the output of the earlier ones."""

    trees: dict[str, Trees] = field(default_factory=dict)
    lexicons: dict[str, WordWeights] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {}
        for name, trees in self.trees.items():
            arrays |= trees.arrays(name)
        for name, lexicon in self.lexicons.items():
            arrays[f"{name}.words"] = np.frombuffer("\n".join(lexicon.weights).encode(), np.uint8)
            arrays[f"{name}.weights"] = np.array(list(lexicon.weights.values()), np.float32)
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_models(path: Path = WEIGHTS) -> PageModels:
    models = PageModels()
    with np.load(path) as arrays:
        for name, _, part in (key.partition(".") for key in arrays):
            if part == "leaves":
                models.trees[name] = Trees.from_arrays(arrays, name)
            elif part == "words":
                words = arrays[f"{name}.words"].tobytes().decode().splitlines()
                weights = arrays[f"{name}.weights"].tolist()
                models.lexicons[name] = WordWeights(dict(zip(words, weights, strict=True)))
    return models
