"""Trains the models one after another, each on what the earlier ones make of sites they never saw."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.classifiers.core.trees import Trees
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import Window
from cadscout.classifiers.names.tagger import Tagger
from cadscout.pipelines.extract import descriptions, names, skus, steps, verdict
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.models import WEIGHTS, PageModels, WordWeights
from cadscout.pipelines.extract.training import examples as sources
from cadscout.pipelines.extract.training.composing import composed_examples
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.figures import figures
from cadscout.pipelines.extract.training.labels import block_labels, name_labels
from cadscout.pipelines.page.reader import read_page

TextModels = Callable[[str], tuple[Detector, Window, Tagger]]
Batch = tuple[Any, Any, Any]
"""The rows of one page, their labels and their weights."""

FOLDS = 5
MIN_SITES = 4
"""A word gets a weight only if so many sites use it, so that no weight stands for one site."""
OTHER_FORM = 0.85
_SHARED = {"feature_fraction": 0.3, "bagging_fraction": 0.8, "bagging_freq": 1, "lambda_l2": 10}
SETTINGS: dict[str, dict[str, Any]] = {
    "anchor": {"num_iterations": 120, "learning_rate": 0.1},
    "blocks": {
        "num_iterations": 200,
        "learning_rate": 0.08,
        "min_data_in_leaf": 60,
        "feature_fraction": 0.12,
    },
    "snippets": {
        "num_iterations": 400,
        "learning_rate": 0.035,
        "min_data_in_leaf": 60,
        "feature_fraction": 0.1,
    },
    "names": {"num_iterations": 300, "learning_rate": 0.05},
    "skus": {"num_iterations": 100, "learning_rate": 0.08, "num_leaves": 5, "feature_fraction": 0.5},
    "page": {
        "num_iterations": 350,
        "learning_rate": 0.06,
        "feature_fraction": 0.15,
        "extra_trees": True,
    },
}


RISING = {"snippets": 6, "page": 7}
"""So many first features are other models' scores or plain witnesses, which may only raise this one's."""


@dataclass(slots=True)
class TrainingPage:
    example: LabelledPage
    draft: Draft
    fold: int
    block_labels: Floats | None = None
    block_weights: Floats = field(default_factory=lambda: np.zeros(0, np.float32))


def train(data: Path, out: Path, models_for: TextModels) -> dict[str, float]:
    """Write the weights into the folder `out`, and give figures cross-validated by site.

    `models_for(site)` gives plain-text models that were trained without that site.
    """
    cases = [make_case(example) for example in all_examples(data)]
    trainer = Trainer(cases, models_for)
    trainer.run()
    out.mkdir(parents=True, exist_ok=True)
    trainer.models[FOLDS].save(out / WEIGHTS.name)
    return figures([(case.example, case.draft) for case in cases if case.example.form == "real"])


def all_examples(data: Path) -> Iterator[LabelledPage]:
    chance, real = random.Random(0), list(sources.real_examples(data))
    for example in real:
        tree = LexborHTMLParser(read_page(example.body, example.url).tree.html or "")
        plain = sources.without_markup(example, tree)
        yield from (
            example,
            plain,
            sources.enciphered(plain, sources.letter_cipher(chance)),
            sources.enciphered(plain, sources.script_cipher(chance)),
            sources.degraded(example, tree, chance),
        )
    yield from sources.mirror_examples(data, {example.site for example in real}, chance)
    yield from composed_examples(data, chance)


def make_case(example: LabelledPage) -> TrainingPage:
    draft = steps.survey(read_page(example.body, example.url))
    case = TrainingPage(example, draft, crc32(example.site.encode()) % FOLDS)
    if example.is_product and example.description is not None and len(draft.blocks):
        texts = [draft.outline.texts[block] for block in draft.blocks]
        case.block_labels, case.block_weights = block_labels(example, texts)
    return case


class Trainer:
    """`models[k]` never sees fold `k`; the last sees all."""

    def __init__(self, cases: list[TrainingPage], models_for: TextModels) -> None:
        self.cases, self.models_for = cases, models_for
        self.models = [PageModels() for _ in range(FOLDS + 1)]
        self.named = [case for case in cases if case.example.names and case.draft.names]
        self.described = [case for case in cases if case.block_labels is not None]
        pages = Counter(case.example.site for case in cases if case.example.form == "real")
        self.site_weights = {site: min(1.0, (3 / count) ** 0.5) for site, count in pages.items()}

    def run(self) -> None:
        self.fit_anchor()
        self.fit_blocks()
        self.fit_snippets()
        self.fit_names()
        self.fit_skus()
        self.fit_page()

    def fit_anchor(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            return _bags(case.draft, *names.name_cover(case.draft)), *_name_targets(case)

        self._fit_lexicon("name_classes", self.named, bags, 0.3)
        self._fit("anchor", self.named, lambda c: (names.name_rows(c.draft, self._own(c)), *_name_targets(c)))
        self._apply(steps.locate_name)

    def fit_blocks(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            boxes, _, near = descriptions.block_cover(case.draft)
            return _bags(case.draft, boxes, near), case.block_labels, case.block_weights

        def rows(case: TrainingPage) -> Batch:
            return descriptions.block_rows(case.draft, self._own(case)), case.block_labels, case.block_weights

        self._fit_lexicon("block_classes", self.described, bags, 0.3)
        self._fit("blocks", self.described, rows)
        self._apply(steps.score_blocks)

    def fit_snippets(self) -> None:
        def rows(case: TrainingPage) -> Batch:
            assert case.block_labels is not None
            chosen = descriptions.shortlist(case.draft)
            return (
                descriptions.snippet_rows(case.draft),
                case.block_labels[chosen],
                case.block_weights[chosen],
            )

        for case in self.cases:
            descriptions.add_snippets([case.draft], self.models_for(case.example.site)[0])
        self._fit("snippets", self.described, rows)
        self._apply(steps.score_snippets)
        for case in self.cases:
            descriptions.split_run_ons(case.draft, self.models_for(case.example.site)[1])

    def fit_names(self) -> None:
        for case in self.cases:
            names.tag_descriptions([case.draft], self.models_for(case.example.site)[2])
        self._fit("names", self.named, lambda case: (names.context_rows(case.draft), *_name_targets(case)))
        self._apply(steps.rank_names)

    def fit_skus(self) -> None:
        def rows(case: TrainingPage) -> Batch:
            codes, right = skus.gather_codes(case.draft), set(map(skus.plain, case.example.skus or ()))
            labels = [skus.plain(code.text) in right for code in codes]
            return skus.code_rows(case.draft, codes), labels, np.ones(len(codes))

        self._fit(
            "skus", [c for c in self.cases if c.example.skus is not None and skus.gather_codes(c.draft)], rows
        )
        self._apply(steps.rank_codes)

    def fit_page(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            found = verdict.page_words(case.draft)
            return [dict.fromkeys(found, (len(found) + 20) ** -0.5)], [case.example.is_product], [1.0]

        def rows(case: TrainingPage) -> Batch:
            row = verdict.page_row(case.draft, self._own(case))
            # The page's words mostly tell shops from other sites; makers' pages must do without.
            row[0, 0] *= case.example.form not in ("degraded", "enciphered")
            return row, [case.example.is_product], [1.0]

        self._fit_lexicon("page_words", self.cases, bags, 5.0)
        self._fit("page", self.cases, rows)
        self._apply(steps.judge_page)

    def _own(self, case: TrainingPage) -> PageModels:
        return self.models[case.fold]

    def _apply(self, step: Callable[[Draft, PageModels], None]) -> None:
        for case in self.cases:
            step(case.draft, self._own(case))

    def _gather(
        self, cases: Sequence[TrainingPage], batch_of: Callable[[TrainingPage], Batch]
    ) -> tuple[Sequence[Any], NDArray[Any], NDArray[Any], Indices]:
        """Each page's rows; and for all rows, labels, weights and folds."""
        rows, labels, weights = zip(*map(batch_of, cases), strict=True)
        counts = [len(own) for own in labels]
        scales = [case.example.weight * self.site_weights.get(case.example.site, 1.0) for case in cases]
        weighted = np.concatenate(weights) * np.repeat(scales, counts)
        return (
            rows,
            np.concatenate(labels).astype(float),
            weighted,
            np.repeat([c.fold for c in cases], counts),
        )

    def _fit(
        self, name: str, cases: Sequence[TrainingPage], batch_of: Callable[[TrainingPage], Batch]
    ) -> None:
        batches, labels, weights, folds = self._gather(cases, batch_of)
        rows = np.concatenate(batches)
        rising = [int(column < RISING.get(name, 0)) for column in range(rows.shape[1])]
        settings = _SHARED | SETTINGS[name] | {"monotone_constraints": rising}
        for fold, models in enumerate(self.models):
            seen = folds != fold
            models.trees[name] = Trees.fit(rows[seen], labels[seen], weights[seen], **settings)

    def _fit_lexicon(
        self,
        name: str,
        cases: Sequence[TrainingPage],
        batch_of: Callable[[TrainingPage], Batch],
        strength: float,
    ) -> None:
        cases = [case for case in cases if case.example.form in ("real", "mirror")]
        batches, labels, weights, folds = self._gather(cases, batch_of)
        vectorizer = DictVectorizer()
        matrix = vectorizer.fit_transform(bag for bags in batches for bag in bags).tocsr()
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        for fold, models in enumerate(self.models):
            seen = ((case, bags) for case, bags in zip(cases, batches, strict=True) if case.fold != fold)
            common = _common_words(seen)
            columns, rows = [vectorizer.vocabulary_[word] for word in common], folds != fold
            if not common:
                models.lexicons[name] = WordWeights({})
                continue
            fitted = LogisticRegression(C=strength, max_iter=300)
            fitted.fit(matrix[rows][:, columns], labels[rows] > 0.5, weights[rows])
            models.lexicons[name] = WordWeights(dict(zip(common, fitted.coef_[0].tolist(), strict=True)))


def _common_words(pages: Iterable[tuple[TrainingPage, list[dict[str, float]]]]) -> list[str]:
    by_site: dict[str, set[str]] = {}
    for case, bags in pages:
        by_site.setdefault(case.example.site, set()).update(*bags)
    counts = Counter(word for used in by_site.values() for word in used)
    return sorted(word for word, count in counts.items() if count >= MIN_SITES and word not in by_site)


def _name_targets(case: TrainingPage) -> tuple[list[float], NDArray[Any]]:
    """Of the accepted forms the first, the name as the maker shows it, should rank highest."""
    texts = [name.text for name in case.draft.names]
    accepted, shown = name_labels(case.example.names, texts), name_labels(case.example.names[:1], texts)
    lesser = OTHER_FORM if any(shown) else 1.0
    labels = [1.0 if first else lesser * right for right, first in zip(accepted, shown, strict=True)]
    return labels, np.ones(len(labels))


def _bags(draft: Draft, boxes: Indices, near: Floats) -> list[dict[str, float]]:
    """For each row of `near`, how much of each class word it has: what a lexicon's score is linear in."""
    looks, bags = draft.outline.looks_of(boxes.tolist()), []
    for row in near:
        bag: dict[str, float] = {}
        for column in np.flatnonzero(row).tolist():
            for word in sorted(set(looks[column].words)):
                bag[word] = bag.get(word, 0.0) + float(row[column])
        bags.append(bag)
    return bags
