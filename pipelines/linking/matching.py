"""Which products a file's path, or a label, names."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from sys import intern
from typing import NamedTuple

import numpy as np

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.linking.features import PAIRS_AT_ONCE, Column, PairFeatures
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
MEASURE, MAX_MEASURES = np.float16, 128
"""Three digits are enough for the trees, and a large archive makes hundreds of thousands of pairs."""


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
    are_labels: bool

    @classmethod
    def of(
        cls, products: Sequence[Names], paths: Sequence[str], generic: Set[str], are_labels: bool = False
    ) -> "Pairs":
        comparison = PairFeatures(products, paths, generic)
        # One large block goes back to the system when it is freed, and its unused rows cost nothing.
        block = np.zeros((MAX_MEASURES, len(comparison.file)), MEASURE)
        columns: defaultdict[str, Column] = defaultdict(iter(block).__next__)
        comparison.measure(columns)
        further = rivalry(columns, comparison.file, comparison.products[comparison.name]) if columns else ()
        for name, values in further:
            columns[name][:] = np.minimum(values, np.finfo(MEASURE).max)
        # A link, its row and its heading say the same in several ways, and are no rivals as files are.
        for name in FILE_HABITS if are_labels else ():
            columns[name][:] = 0
        return cls(comparison, dict(columns), are_labels)

    def table(self, rows: slice = slice(None)) -> Column:
        return np.array([column[rows] for column in self.columns.values()], np.float32).T

    def scored(self, model: Trees, least: float) -> "Scored":
        """The pairs of at least that confidence."""
        starts = range(0, len(self.comparison.file), PAIRS_AT_ONCE)
        parts = [model.probabilities(self.table(slice(at, at + PAIRS_AT_ONCE))) for at in starts]
        if not parts:
            return Scored(self.comparison, [])
        scores = self._contested(np.concatenate(parts)).astype(float).round(3)
        kept = np.flatnonzero(scores >= least)
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        columns = self.columns
        truths = columns["coverage"] == 1, columns["exact_coverage"] == 1, columns["extra_words"] == 0
        wanted = self.comparison.file, self.comparison.name, scores, *truths
        return Scored(self.comparison, [column[kept] for column in wanted])

    def _contested(self, scores: Column) -> Column:
        """The trees judge each pair alone. A file has one owner, or owners who are about as likely."""
        comparison = self.comparison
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
        is_whole = (columns["is_sku"] > 0) & (columns["exact_coverage"] == 1) & (columns["in_order"] >= 1)
        is_distinct = (columns["shared_letters"] >= MIN_NUMBER) & (columns["cut_in_file"] == 0)
        found: Column = is_whole & is_distinct & (columns["rival_in_full"] <= 1)
        return found

    def _is_doubtful(self) -> Column:
        """One letter names nobody. And beside "Aero.dwg", "Aero_Stool.dwg" is a sibling that has no page."""
        columns, product = self.columns, self.comparison.products[self.comparison.name]
        is_whole = columns["coverage"] == 1
        has_own_file = np.bincount(product, is_whole & (columns["extra_words"] == 0))[product] > 0
        is_sibling = has_own_file & (columns["extra_kinds"] > 0)
        doubtful: Column = is_sibling | ((columns["shared_letters"] < 2) & ~is_whole)
        return doubtful


@dataclass(slots=True)
class Scored:
    """What is left of the pairs once they are scored, which is far less memory."""

    comparison: PairFeatures
    columns: list[Column]
    """The file row, the name row, the confidence, and whether the name is whole, exact and bare."""

    def matches(self) -> list[list[NameMatch]]:
        """For each path, the likeliest product first."""
        comparison = self.comparison
        by_row: list[list[NameMatch]] = [[] for _ in range(len(comparison.files.words))]
        products, values = comparison.products.tolist(), [column.data for column in self.columns]
        for file, name, score, is_whole, is_exact, is_bare in zip(*values, strict=True):
            if all(match.product != products[name] for match in by_row[file]):
                finding = intern(self._finding(file, name, is_whole, is_exact))
                by_row[file].append(NameMatch(products[name], score, is_whole, is_bare, finding))
        return [by_row[row] for row in comparison.row_of_path]

    def _finding(self, file: int, name: int, is_whole: bool, is_exact: bool) -> str:
        comparison = self.comparison
        what = f"the {'article number' if comparison.is_sku[name] else 'name'} “{comparison.texts[name]}”"
        if is_whole:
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
    return Pairs.of(products, paths, generic, are_labels).scored(trees, least).matches()
