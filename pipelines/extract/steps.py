"""From a Page to a Reading: `survey`, `describe`, `name`, `finish`. `score` runs the middle two.

After `survey`, each step takes many pages, which costs less than one by one and gives the same result.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import load_window
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.pipelines.extract import descriptions, names, proper_name, skus, snippets, verdict
from cadscout.pipelines.extract.choice import PLAIN_PAGE
from cadscout.pipelines.extract.code_candidates import gather_codes
from cadscout.pipelines.extract.draft import Draft, start_draft
from cadscout.pipelines.extract.models import WEIGHTS, PageModels
from cadscout.pipelines.extract.name_candidates import add_tagged_names, gather_names
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.extract.run_ons import split_run_ons
from cadscout.pipelines.extract.summary import summarise
from cadscout.pipelines.extract.trimming import trim_snippets
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.page.records import Page

CLEAR_NAME = 0.9
"""A name that the first ranking is this sure of needs no second look at the description."""
_PROBE = "<title>Stool</title><h1>Stool</h1><p>A stool of oiled oak with three turned legs.<p>SKU: ST-100"

# Loading looks at the file each time, and these two are always the shipped ones.
_window, _tagger = cache(load_window), cache(load_tagger)


@cache
def load_models(path: Path | None = None) -> PageModels:
    """The shipped models, or those at `path`. Each is tried on a small page, which checks its features."""
    models, probe = PageModels.read(path or WEIGHTS), [survey(read_page(_PROBE, ""))]
    for step in (
        locate_names,
        judge_first,
        score_blocks,
        score_snippets,
        rank_names,
        rank_codes,
        judge_finally,
    ):
        step(probe, models)
    return models


def survey(page: Page, *, thorough: bool = False) -> Draft:
    """With `thorough`, the page is read in full even if it is plainly no product."""
    draft = start_draft(page)
    draft.thorough = thorough
    draft.names = gather_names(draft)
    draft.blocks = descriptions.candidate_blocks(draft)
    return draft


def score(drafts: Sequence[Draft], detector: Detector, models: PageModels | None = None) -> None:
    describe(drafts, detector, models)
    name(drafts, models)


def describe(drafts: Sequence[Draft], detector: Detector, models: PageModels | None = None) -> None:
    """Score each page's blocks as parts of a description. Plain pages get only the score of their layout."""
    models = models or load_models()
    promising = _promising(drafts, models)
    score_blocks(drafts, models)
    snippets.detect(promising, detector)
    score_snippets(promising, models)
    for draft in promising:
        split_run_ons(draft, _window())
    for draft in drafts:
        trim_snippets(draft)


def name(drafts: Sequence[Draft], models: PageModels | None = None) -> None:
    """Rank the doubtful names again, with what the tagger finds in the description."""
    models = models or load_models()
    promising = _promising(drafts, models)
    doubtful = [draft for draft in promising if not has_clear_name(draft)]
    proper_name.tag_descriptions(doubtful, _tagger())
    rank_names(doubtful, models)
    proper_name.find_models(promising, _tagger())


def finish(drafts: Sequence[Draft], models: PageModels | None = None) -> list[Reading]:
    """Find the article numbers, give the final verdicts, and keep what settling needs."""
    models = models or load_models()
    promising = _promising(drafts, models)
    rank_codes(promising, models)
    judge_finally(promising, models)
    return list(map(summarise, drafts))


def has_clear_name(draft: Draft) -> bool:
    return (best := draft.best_name) is not None and best.probability >= CLEAR_NAME


def _promising(drafts: Sequence[Draft], models: PageModels) -> list[Draft]:
    """Whichever step comes first gives the first verdict, since users may switch page pipelines off."""
    if new := [draft for draft in drafts if not len(draft.page_features)]:
        locate_names(new, models)
        judge_first(new, models)
    return [draft for draft in drafts if not draft.is_plain]


def locate_names(drafts: Sequence[Draft], models: PageModels) -> None:
    drafts = [draft for draft in drafts if draft.names]
    for draft in drafts:
        draft.name_features = names.name_features(draft, models)
    ranked = models.trees["anchor"].probabilities([draft.name_features for draft in drafts])
    for draft, probabilities in zip(drafts, ranked, strict=True):
        names.set_probabilities(draft, probabilities)
        names.place_anchor(draft)


def judge_first(drafts: Sequence[Draft], models: PageModels) -> None:
    for draft in drafts:
        draft.page_features = verdict.first_features(draft, models)
    judged = models.trees["first_verdict"].probabilities([draft.page_features for draft in drafts])
    for draft, [probability] in zip(drafts, judged, strict=True):
        draft.product_probability = probability
        draft.is_plain = probability < PLAIN_PAGE and not draft.thorough


def score_blocks(drafts: Sequence[Draft], models: PageModels) -> None:
    drafts = [draft for draft in drafts if len(draft.blocks)]
    for draft in drafts:
        draft.block_features = descriptions.block_features(draft, models)
    scored = models.trees["blocks"].scores([draft.block_features for draft in drafts])
    for draft, scores in zip(drafts, scored, strict=True):
        draft.block_scores = scores
        snippets.pick_snippets(draft)


def score_snippets(drafts: Sequence[Draft], models: PageModels) -> None:
    drafts = [draft for draft in drafts if draft.snippets]
    scored = models.trees["snippets"].probabilities(list(map(snippets.snippet_features, drafts)))
    for draft, probabilities in zip(drafts, scored, strict=True):
        for snippet, probability in zip(draft.snippets, probabilities, strict=True):
            snippet.probability = probability


def add_running_names(draft: Draft, models: PageModels) -> None:
    if draft.tagged:
        add_tagged_names(draft)
        draft.name_features = names.name_features(draft, models) if draft.names else draft.name_features


def rank_names(drafts: Sequence[Draft], models: PageModels) -> None:
    for draft in drafts:
        add_running_names(draft, models)
    drafts = [draft for draft in drafts if draft.names]
    ranked = models.trees["names"].probabilities(list(map(names.context_features, drafts)))
    for draft, probabilities in zip(drafts, ranked, strict=True):
        names.set_probabilities(draft, probabilities)


def rank_codes(drafts: Sequence[Draft], models: PageModels) -> None:
    for draft in drafts:
        draft.codes = gather_codes(draft)
    drafts = [draft for draft in drafts if draft.codes]
    ranked = models.trees["skus"].probabilities([skus.code_features(draft, draft.codes) for draft in drafts])
    for draft, probabilities in zip(drafts, ranked, strict=True):
        for code, probability in zip(draft.codes, probabilities, strict=True):
            code.probability = probability


def judge_finally(drafts: Sequence[Draft], models: PageModels) -> None:
    judged = models.trees["final_verdict"].probabilities(list(map(verdict.final_features, drafts)))
    for draft, [probability] in zip(drafts, judged, strict=True):
        draft.product_probability = probability
