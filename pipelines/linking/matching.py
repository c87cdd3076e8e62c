"""Which products a file's path, or a label, names."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.linking.features import Column, PairFeatures
from cadscout.pipelines.linking.margins import FILE_HABITS, best_rival, group_maximum, rivalry
from cadscout.pipelines.linking.records import Names

LINKED_FROM = 0.5
WORTH_SHOWING = 0.1
MAX_CONFIDENCE = 0.995
MAX_SHARED = 0.85
"""A name cannot show that a series file fits every product of the series."""
SURE_FROM = 0.9
CLEAR_LEAD = 0.1
RETIRED = 0.25
DOUBTFUL = 0.4
MIN_NUMBER = 5
"""A shorter article number may be a length or a year."""
WEIGHTS = "linker.npz"


class NameMatch(NamedTuple):
    product: int
    confidence: float
    is_whole: bool
    """Every word of the product's name or article number is there."""
    is_bare: bool
    """The file name has no further word that could name another model."""
    finding: str
    """The end of a sentence that begins "The file name" or "Its row"."""


@dataclass(slots=True)
class Pairs:
    """The pairs of a file row and a name row that are worth scoring."""

    comparison: PairFeatures
    columns: dict[str, Column]
    are_labels: bool = False

    @classmethod
    def of(cls, products: Sequence[Names], paths: Sequence[str], generic: Set[str]) -> "Pairs":
        comparison = PairFeatures(products, paths, generic)
        measures = comparison.measure()
        product = comparison.products[comparison.name]
        return cls(comparison, measures | rivalry(measures, comparison.file, product) if measures else {})

    def table(self, rows: slice = slice(None)) -> Column:
        return np.array([column[rows] for column in self.columns.values()], np.float32).T

    def matches(self, model: Trees, least: float) -> list[list[NameMatch]]:
        """For each path, the products of at least that confidence, the likeliest first."""
        comparison, step = self.comparison, 1 << 14
        by_row: list[list[NameMatch]] = [[] for _ in range(len(comparison.files.words))]
        parts = [
            model.probabilities(self.table(slice(at, at + step)))
            for at in range(0, len(comparison.file), step)
        ]
        scores = self._contested(np.concatenate([*parts, []])).round(3)
        kept = np.flatnonzero(scores >= least)
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        names = comparison.name[kept]
        columns = comparison.file[kept], names, comparison.products[names], scores[kept], kept
        for file, name, product, score, pair in zip(*(column.tolist() for column in columns), strict=True):
            if all(match.product != product for match in by_row[file]):
                is_whole = bool(self.columns["coverage"][pair] > 0.999)
                is_bare = not self.columns["extra_words"][pair]
                by_row[file].append(
                    NameMatch(product, score, is_whole, is_bare, self._finding(pair, file, name, is_whole))
                )
        return [by_row[row] for row in comparison.row_of_path]

    def _contested(self, scores: Column) -> Column:
        """The trees judge each pair alone. A file has one owner, or owners who are about as likely."""
        comparison = self.comparison
        if len(scores):
            scores = np.where(self._is_doubtful(), np.minimum(scores, DOUBTFUL), scores)
            if self.are_labels:
                scores = np.where(self._has_number(), MAX_CONFIDENCE, scores)
            # "Bolt series" names every Bolt alike, however long its name.
            in_series = (self.columns["bare_series"] > 0) & (self.columns["shared_lead"] > -0.001)
            scores = np.where(in_series, group_maximum(scores * in_series, comparison.file), scores)
        rival = best_rival(scores, comparison.file, comparison.products[comparison.name])
        is_beaten = (rival >= SURE_FROM) & (scores < rival - CLEAR_LEAD)
        is_shared = rival >= np.maximum(LINKED_FROM, scores - CLEAR_LEAD)
        return np.where(
            is_beaten, scores / 2, np.minimum(scores, np.where(is_shared, MAX_SHARED, MAX_CONFIDENCE))
        )

    def _has_number(self) -> Column:
        """A row with a whole article number is that product's, whatever sizes and dates stand beside it."""
        columns = self.columns
        is_whole = (columns["is_sku"] > 0) & (columns["exact_coverage"] > 0.999) & (columns["in_order"] >= 1)
        is_distinct = (columns["shared_letters"] >= MIN_NUMBER) & (columns["cut_in_file"] == 0)
        found: Column = is_whole & is_distinct & (columns["rival_in_full"] <= 1)
        return found

    def _is_doubtful(self) -> Column:
        """One letter names nobody. And beside "Aero.dwg", "Aero_Stool.dwg" is a sibling that has no page."""
        columns, product = self.columns, self.comparison.products[self.comparison.name]
        is_whole = columns["coverage"] > 0.999
        has_own_file = np.bincount(product, is_whole & (columns["extra_words"] == 0))[product] > 0
        return ((columns["shared_letters"] < 2) & ~is_whole) | (has_own_file & (columns["extra_kinds"] > 0))

    def _finding(self, pair: int, file: int, name: int, is_whole: bool) -> str:
        comparison = self.comparison
        what = f"the {'article number' if comparison.is_sku[name] else 'name'} “{comparison.texts[name]}”"
        if is_whole:
            is_exact = self.columns["exact_coverage"][pair] > 0.999
            return f"has {what}" if is_exact else f"abbreviates or respells {what}"
        present = set(comparison.files.words[file].tolist())
        shared = dict.fromkeys(
            comparison.words[w] for w in comparison.names.words[name].tolist() if w and w in present
        )
        return f"shares “{' '.join(shared)}” with {what}"


def among_retired(matches: list[NameMatch]) -> list[NameMatch]:
    """Among discontinued models, "Aero Classic" is not Aero: only the very name counts."""
    return [
        match if match.is_whole and match.is_bare else match._replace(confidence=match.confidence * RETIRED)
        for match in matches
    ]


@cache
def load_model() -> tuple[Trees, frozenset[str]]:
    """The trees, and the generic words that they were trained with."""
    with (
        files("cadscout.pipelines.linking").joinpath("data", WEIGHTS).open("rb") as file,
        np.load(file) as arrays,
    ):
        return Trees.from_arrays(arrays, "names"), frozenset(arrays["generic"].tobytes().decode().split())


def match_names(
    products: Sequence[Names], paths: Sequence[str], least: float = WORTH_SHOWING, *, are_labels: bool = False
) -> list[list[NameMatch]]:
    """For each path, the products that it may name, the likeliest first."""
    if not (products and paths):
        return [[] for _ in paths]
    trees, generic = load_model()
    pairs = Pairs.of(products, paths, generic)
    pairs.are_labels = are_labels
    # A link, its row and its heading say the same in several ways, and are no rivals as files are.
    for name in FILE_HABITS if are_labels and pairs.columns else ():
        pairs.columns[name] = np.zeros_like(pairs.columns[name])
    return pairs.matches(trees, least)
