"""From a Page to a Reading: `survey`, `describe`, `name`, `finish`. `score` runs the middle two.

After `survey`, several pages at once cost less than one by one, and give the same.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import load_window
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.pipelines.extract import descriptions, names, skus, verdict
from cadscout.pipelines.extract.draft import Draft, start_draft
from cadscout.pipelines.extract.models import PageModels, load_models
from cadscout.pipelines.extract.proper_name import find_model
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.extract.summary import summarise
from cadscout.pipelines.page.records import Page

# Loading looks at the file each time, and these two are always the shipped ones.
_window, _tagger = cache(load_window), cache(load_tagger)


def score(drafts: Sequence[Draft], detector: Detector) -> None:
    describe(drafts, detector)
    name(drafts)


def describe(drafts: Sequence[Draft], detector: Detector) -> None:
    """Score each page's blocks as parts of a description."""
    _each(drafts, locate_name, score_blocks)
    descriptions.add_snippets(drafts, detector)
    _each(drafts, score_snippets)
    for draft in drafts:
        descriptions.split_run_ons(draft, _window())


def name(drafts: Sequence[Draft]) -> None:
    """Rank the names again, with what the tagger finds in the description."""
    _each([draft for draft in drafts if not len(draft.name_rows)], locate_name)
    names.tag_descriptions(drafts, _tagger())
    _each(drafts, rank_names)
    for draft in drafts:
        draft.model = find_model(draft)


def _each(drafts: Sequence[Draft], *steps: Callable[[Draft, PageModels], None]) -> None:
    """One step for all pages, then the next, which keeps its code and weights in the processor's cache."""
    models = load_models()
    for step in steps:
        for draft in drafts:
            step(draft, models)


def finish(drafts: Sequence[Draft], *, thorough: bool = False) -> list[Reading]:
    """Judge the pages. Little is kept of one that is plainly no product, unless `thorough`."""
    _each(drafts, rank_codes, judge_page)
    return [summarise(draft, thorough=thorough) for draft in drafts]


def survey(page: Page) -> Draft:
    draft = start_draft(page)
    draft.names = names.gather_names(draft)
    draft.blocks = descriptions.candidate_blocks(draft.outline)
    return draft


def locate_name(draft: Draft, models: PageModels) -> None:
    if draft.names:
        draft.name_rows = names.name_rows(draft, models)
        names.set_probabilities(draft, models.trees["anchor"].probabilities(draft.name_rows))
        names.place_anchor(draft)


def score_blocks(draft: Draft, models: PageModels) -> None:
    if len(draft.blocks):
        draft.block_rows = descriptions.block_rows(draft, models)
        draft.block_scores = models.trees["blocks"].scores(draft.block_rows)


def score_snippets(draft: Draft, models: PageModels) -> None:
    if draft.snippets:
        probabilities = models.trees["snippets"].probabilities(descriptions.snippet_rows(draft))
        for snippet, probability in zip(draft.snippets, probabilities.tolist(), strict=True):
            snippet.probability = probability


def rank_names(draft: Draft, models: PageModels) -> None:
    if draft.names:
        names.set_probabilities(draft, models.trees["names"].probabilities(names.context_rows(draft)))
    names.add_tagged_name(draft)


def rank_codes(draft: Draft, models: PageModels) -> None:
    if codes := skus.gather_codes(draft):
        probabilities = models.trees["skus"].probabilities(skus.code_rows(draft, codes))
        best = int(np.argmax(probabilities))
        draft.sku, draft.sku_probability = codes[best].text, float(probabilities[best])


def judge_page(draft: Draft, models: PageModels) -> None:
    draft.product_probability = float(models.trees["page"].probabilities(verdict.page_row(draft, models))[0])
