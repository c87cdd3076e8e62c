"""The trained models of a page, and their file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, sigmoid
from cadscout.classifiers.core.trees import Trees
from cadscout.errors import CadscoutError
from cadscout.pipelines.extract.features import FeatureTable
from cadscout.pipelines.extract.outline import Look

WEIGHTS = Path(__file__).parent / "weights" / "pages.npz"


def check_features(trained: Sequence[str], given: Sequence[str], part: str) -> None:
    """Weights that were trained on other features would give wrong answers without any sign of it."""
    if trained != given:
        changed = ", ".join(sorted(set(trained).symmetric_difference(given))) or "their order"
        raise CadscoutError(
            f"the models for {part} were trained on other features than this version computes ({changed}); "
            f"reinstall cadscout, or run `cadscout train all --part {part}`"
        )


@dataclass(slots=True, frozen=True)
class TreeModel:
    """Boosted trees, with the names of the features that they were trained on."""

    features: tuple[str, ...]
    trees: Trees

    def scores(self, tables: Sequence[FeatureTable]) -> list[Floats]:
        """The log odds of each table's rows. Many tables at once cost little more than one."""
        scores = self._joint_scores(tables)
        return [scores[start:end] for start, end in _bounds(tables)]

    def probabilities(self, tables: Sequence[FeatureTable]) -> list[list[float]]:
        probabilities = sigmoid(self._joint_scores(tables)).tolist()
        return [probabilities[start:end] for start, end in _bounds(tables)]

    def _joint_scores(self, tables: Sequence[FeatureTable]) -> Floats:
        if not tables:
            return np.zeros(0, np.float32)
        check_features(self.features, tables[0].names, "pages")
        return self.trees.scores(np.concatenate([table.rows for table in tables]))


def _bounds(tables: Sequence[FeatureTable]) -> Iterable[tuple[int, int]]:
    return pairwise(accumulate(map(len, tables), initial=0))


class WordWeights:
    """A learned weight for each word that several sites use."""

    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights
        self.of_look = lru_cache(maxsize=1 << 14)(self._of_look)

    def score(self, words: Iterable[str]) -> float:
        return sum(map(self.weights.get, words, repeat(0.0)))

    def _of_look(self, look: Look) -> float:
        return self.score(set(look.words))


@dataclass(slots=True)
class PageModels:
    """By name. Training fills them in one after another, each from the output of the earlier ones."""

    trees: dict[str, TreeModel] = field(default_factory=dict)
    lexicons: dict[str, WordWeights] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray[Any]] = {}
        for name, model in self.trees.items():
            arrays |= model.trees.arrays(name) | {f"{name}.features": _packed(model.features)}
        for name, lexicon in self.lexicons.items():
            arrays[f"{name}.words"] = _packed(lexicon.weights)
            arrays[f"{name}.weights"] = np.array(list(lexicon.weights.values()), np.float32)
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Use `steps.load_models`, which also checks the features."""
        models = cls()
        with np.load(path) as arrays:
            for name, _, part in (key.partition(".") for key in arrays):
                if part == "leaves":
                    features = _unpacked(arrays[f"{name}.features"])
                    models.trees[name] = TreeModel(features, Trees.from_arrays(arrays, name))
                elif part == "words":
                    words, weights = _unpacked(arrays[f"{name}.words"]), arrays[f"{name}.weights"].tolist()
                    models.lexicons[name] = WordWeights(dict(zip(words, weights, strict=True)))
        return models


def _packed(lines: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def _unpacked(array: NDArray[np.uint8]) -> tuple[str, ...]:
    return tuple(array.tobytes().decode().splitlines())
