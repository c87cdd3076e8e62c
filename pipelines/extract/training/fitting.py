"""Trains the page models one after another, each on what the earlier ones make of sites they never saw."""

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

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.classifiers.core.trees import Trees
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import Window
from cadscout.classifiers.names.tagger import Tagger
from cadscout.pipelines.extract import descriptions, names, proper_name, skus, snippets, steps, verdict
from cadscout.pipelines.extract.code_candidates import gather_codes
from cadscout.pipelines.extract.codes import plain
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.features import FeatureTable
from cadscout.pipelines.extract.models import WEIGHTS, PageModels, TreeModel
from cadscout.pipelines.extract.run_ons import split_run_ons
from cadscout.pipelines.extract.training import examples as sources
from cadscout.pipelines.extract.training.composing import composed_examples
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.figures import figures
from cadscout.pipelines.extract.training.labels import block_labels, ranked_name_labels
from cadscout.pipelines.extract.training.lexicons import class_words, fit_lexicon
from cadscout.pipelines.extract.training.mirrors import sampled_examples, training_sites
from cadscout.pipelines.extract.trimming import trim_snippets
from cadscout.pipelines.page.reader import read_page

TextModels = Callable[[str], tuple[Detector, Window, Tagger]]
Batch = tuple[Any, Any, Any]
"""The rows of one page, their labels and their weights."""

FOLDS = 4
_SHARED = {"feature_fraction": 0.3, "bagging_fraction": 0.8, "bagging_freq": 1, "lambda_l2": 10}
# Random thresholds generalise better than the best ones from so few sites, except among a page's many blocks.
_RANDOM = {"extra_trees": True}
_BLOCKS = {"min_data_in_leaf": 60}
SETTINGS: dict[str, dict[str, Any]] = {
    "anchor": _RANDOM | {"num_iterations": 400, "learning_rate": 0.09},
    "first_verdict": _RANDOM | {"num_iterations": 150, "learning_rate": 0.12, "feature_fraction": 0.15},
    "blocks": _BLOCKS | {"num_iterations": 200, "learning_rate": 0.08, "feature_fraction": 0.12},
    "snippets": _RANDOM | _BLOCKS | {"num_iterations": 300, "learning_rate": 0.06, "feature_fraction": 0.25},
    "names": _RANDOM | {"num_iterations": 500, "learning_rate": 0.08},
    "skus": _RANDOM | {"num_iterations": 250, "learning_rate": 0.12, "num_leaves": 8, "lambda_l2": 4},
    "final_verdict": _RANDOM | {"num_iterations": 400, "learning_rate": 0.06, "feature_fraction": 0.15},
}
# These features are other models' scores or plain witnesses, so they may move a score one way only.
RISING = {
    *("layout", "layout_behind", "wording", "wording_behind", "previous_layout", "next_layout"),
    *("page_words", "sku_probability", "has_own_claim", "best_snippet", "best_snippet_wording"),
    *("description_wording", "quantities", "tagger_probability", "in_address", "source_markup_sku"),
    *("source_label", "is_in_region"),
}
FALLING = {"source_logo", "is_site_name", "is_label", "folder_guide", "slug_guide", "name_guide"}


@dataclass(slots=True)
class TrainingPage:
    example: LabelledPage
    draft: Draft
    fold: int
    block_labels: Floats | None = None
    block_weights: Floats = field(default_factory=lambda: np.zeros(0, np.float32))


def fold_of(site: str) -> int:
    return crc32(site.encode()) % FOLDS


def fold_file(work: Path, site: str) -> Path:
    """Where `train` leaves the models that have not seen a site."""
    return work / f"pages-{fold_of(site)}.npz"


def train(data: Path, out: Path, models_for: TextModels, work: Path) -> dict[str, float]:
    """Write the weights into the folder `out`, and give figures cross-validated by site.

    `models_for(site)` gives plain-text models that were trained without that site.
    """
    trainer = PageTrainer([make_case(example) for example in all_examples(data)], models_for)
    trainer.run()
    trainer.save(out, work)
    return figures([(case.example, case.draft) for case in trainer.cases if case.example.form == "real"])


def all_examples(data: Path) -> Iterator[LabelledPage]:
    chance = random.Random(0)
    mirrored = [
        one for site, folder in training_sites(data).items() for one in sampled_examples(folder, site, chance)
    ]
    for example in (*sources.real_examples(data), *mirrored):
        tree = LexborHTMLParser(read_page(example.body, example.url).tree.html or "")
        plain = sources.without_markup(example, tree)
        ciphers = [sources.letter_cipher(chance), sources.script_cipher(chance)]
        is_real = example.form == "real"
        yield from (example, plain) if is_real else (example,)
        yield from (sources.enciphered(plain, cipher) for cipher in chance.sample(ciphers, 1 + is_real))
        yield sources.degraded(example, tree, chance)
    yield from composed_examples(data, chance)


def make_case(example: LabelledPage) -> TrainingPage:
    draft = steps.survey(read_page(example.body, example.url))
    case = TrainingPage(example, draft, fold_of(example.site))
    if example.is_product and example.description is not None and len(draft.blocks):
        texts = [draft.outline.texts[block] for block in draft.blocks]
        case.block_labels, case.block_weights = block_labels(example, texts)
    return case


class PageTrainer:
    """`models[k]` never sees fold `k`; the last sees all."""

    def __init__(self, cases: list[TrainingPage], models_for: TextModels) -> None:
        self.cases = cases
        self.models = [PageModels() for _ in range(FOLDS + 1)]
        self.described = [case for case in cases if case.block_labels is not None]
        pages = Counter(case.example.site for case in cases if case.example.form == "real")
        self.site_weights = {site: min(1.0, (3 / count) ** 0.5) for site, count in pages.items()}
        self.by_text_models: dict[tuple[Detector, Window, Tagger], list[Draft]] = {}
        for case in cases:
            text_models = models_for(case.example.text_site or case.example.site)
            self.by_text_models.setdefault(text_models, []).append(case.draft)

    def run(self) -> None:
        self.fit_anchor()
        self.fit_first_verdict()
        self.fit_blocks()
        self.fit_snippets()
        self.fit_names()
        self.fit_skus()
        self.fit_final_verdict()

    def save(self, out: Path, work: Path) -> None:
        out.mkdir(parents=True, exist_ok=True)
        self.models[FOLDS].save(out / WEIGHTS.name)
        for fold in range(FOLDS):
            self.models[fold].save(work / f"pages-{fold}.npz")

    @property
    def named(self) -> list[TrainingPage]:
        """Without the written sites, which make names worse in cross-validation."""
        return [c for c in self.cases if c.example.names and c.draft.names and not c.example.is_written]

    def fit_anchor(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            return class_words(case.draft, *names.name_cover(case.draft)), *_name_targets(case)

        self._fit_lexicon("name_classes", self.named, bags, 0.3)
        self._fit(
            "anchor", self.named, lambda c: (names.name_features(c.draft, self._own(c)), *_name_targets(c))
        )
        self._apply(steps.locate_names)

    def fit_first_verdict(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            found = verdict.page_words(case.draft)
            return [dict.fromkeys(found, (len(found) + 20) ** -0.5)], [case.example.is_product], [1.0]

        self._fit_lexicon("page_words", self.cases, bags, 5.0)
        self._fit(
            "first_verdict", self.cases, lambda c: _verdict(c, verdict.first_features(c.draft, self._own(c)))
        )
        self._apply(steps.judge_first)

    def fit_blocks(self) -> None:
        def bags(case: TrainingPage) -> Batch:
            boxes, _, near = descriptions.block_cover(case.draft)
            return class_words(case.draft, boxes, near), case.block_labels, case.block_weights

        def rows(case: TrainingPage) -> Batch:
            return (
                descriptions.block_features(case.draft, self._own(case)),
                case.block_labels,
                case.block_weights,
            )

        self._fit_lexicon("block_classes", self.described, bags, 0.3)
        self._fit("blocks", self.described, rows)
        self._apply(steps.score_blocks)

    def fit_snippets(self) -> None:
        def rows(case: TrainingPage) -> Batch:
            assert case.block_labels is not None
            chosen = snippets.shortlist(case.draft)
            return (
                snippets.snippet_features(case.draft),
                case.block_labels[chosen],
                case.block_weights[chosen],
            )

        for (detector, _, _), drafts in self.by_text_models.items():
            snippets.detect(drafts, detector)
        self._fit("snippets", self.described, rows)
        self._apply(steps.score_snippets)
        for (_, window, _), drafts in self.by_text_models.items():
            for draft in drafts:
                split_run_ons(draft, window)
                trim_snippets(draft)

    def fit_names(self) -> None:
        """The second ranking learns from all pages, and is then used on the doubtful ones."""
        for (_, _, tagger), drafts in self.by_text_models.items():
            proper_name.tag_descriptions(drafts, tagger)
        for case in self.cases:
            steps.add_running_names(case.draft, self._own(case))
        self._fit(
            "names", self.named, lambda case: (names.context_features(case.draft), *_name_targets(case))
        )
        self._apply(
            lambda drafts, own: steps.rank_names([d for d in drafts if not steps.has_clear_name(d)], own)
        )
        for (_, _, tagger), drafts in self.by_text_models.items():
            proper_name.find_models(drafts, tagger)

    def fit_skus(self) -> None:
        def rows(case: TrainingPage) -> Batch:
            codes, right = gather_codes(case.draft), set(map(plain, case.example.skus or ()))
            labels = [plain(code.text) in right for code in codes]
            return skus.code_features(case.draft, codes), labels, np.ones(len(codes))

        numbered = [case for case in self.cases if case.example.skus is not None and gather_codes(case.draft)]
        self._fit("skus", numbered, rows)
        self._apply(steps.rank_codes)

    def fit_final_verdict(self) -> None:
        self._fit(
            "final_verdict", self.cases, lambda case: _verdict(case, verdict.final_features(case.draft))
        )
        self._apply(lambda drafts, own: steps.judge_finally([d for d in drafts if not d.is_plain], own))

    def _own(self, case: TrainingPage) -> PageModels:
        return self.models[case.fold]

    def _apply(self, step: Callable[[list[Draft], PageModels], None]) -> None:
        for fold in range(FOLDS):
            step([case.draft for case in self.cases if case.fold == fold], self.models[fold])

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
        tables, labels, weights, folds = self._gather(cases, batch_of)
        features, rows = tables[0].names, np.concatenate([table.rows for table in tables])
        assert len(set(features)) == len(features), "two features have one name"
        signs = [(feature in RISING) - (feature in FALLING) for feature in features]
        settings = _SHARED | SETTINGS[name] | {"monotone_constraints": signs}
        for fold, models in enumerate(self.models):
            seen = folds != fold
            models.trees[name] = TreeModel(
                features, Trees.fit(rows[seen], labels[seen], weights[seen], **settings)
            )

    def _fit_lexicon(
        self,
        name: str,
        cases: Iterable[TrainingPage],
        batch_of: Callable[[TrainingPage], Batch],
        strength: float,
    ) -> None:
        cases = [case for case in cases if case.example.form in ("real", "mirror")]
        batches, labels, weights, folds = self._gather(cases, batch_of)
        bags = [(case.example.site, bag) for case, own in zip(cases, batches, strict=True) for bag in own]
        for fold, models in enumerate(self.models):
            seen = np.flatnonzero(folds != fold)
            models.lexicons[name] = fit_lexicon(
                [bags[at] for at in seen], labels[seen], weights[seen], strength
            )


def _verdict(case: TrainingPage, table: FeatureTable) -> Batch:
    """The page's words mostly tell shops from other sites, so the altered copies must do without them."""
    is_kept = [
        name != "page_words" or case.example.form not in ("degraded", "enciphered") for name in table.names
    ]
    return FeatureTable(table.names, table.rows * is_kept), [case.example.is_product], [1.0]


def _name_targets(case: TrainingPage) -> tuple[list[float], NDArray[Any]]:
    labels = ranked_name_labels(case.example.names, [name.text for name in case.draft.names])
    return labels, np.ones(len(labels))
