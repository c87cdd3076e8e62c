"""Which of the sentences that many products share belong to the site, and not to those products."""

from itertools import compress

import numpy as np

from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.extract.snippets import wording_of
from cadscout.pipelines.settle.columns import (
    Flags,
    Reals,
    distinct,
    doublings,
    highest,
    log_odds,
    numbered,
    paired,
    plain,
)
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.scores import SiteScores
from cadscout.pipelines.settle.survey import FEWEST_SHARERS, SHORTEST_SENTENCE, Survey, sentences

FOOTER_SHARE = 0.3
"""A text that ends this share of the site's pages is its footer."""
LONGEST_SLOGAN = 2
"""More sentences that only products have, and that read like a description, are the features of a range."""
NEARLY_ALL = (0.6, 0.95)
"""Between these shares of the products, "many" turns into "nearly all"."""
SUREST_WORDING = 4.0


def standing_sentences(survey: Survey, names: NameScores, is_product: Flags, scores: SiteScores) -> set[str]:
    needed = max(FEWEST_SHARERS, FOOTER_SHARE * len(survey))
    footers = (text for text, pages in survey.margins.items() if pages >= needed)
    standing = {one for text in footers for one in sentences(text) if len(one) >= SHORTEST_SENTENCE}
    if survey.shared_sentences:
        evidence, sharers = _evidence(survey, names, is_product)
        is_standing = (sharers >= FEWEST_SHARERS) & (scores("sentences", evidence) < 0)
        reads_as_own = is_standing & (evidence["wording"] > 0) & (evidence["on_other_pages"] < FOOTER_SHARE)
        is_standing &= ~reads_as_own | (reads_as_own.sum() <= LONGEST_SLOGAN)
        standing.update(compress(survey.shared_sentences.values(), is_standing))
    return standing


def _evidence(survey: Survey, names: NameScores, is_product: Flags) -> tuple[dict[str, Reals], Reals]:
    """For each shared sentence, its features and the number of differently named products that have it."""
    shared, found = survey.shared_sentences, survey.sentences
    rows = np.isin(found.hashes, list(shared))
    pages, keys = found.pages[rows], np.searchsorted(list(shared), found.hashes[rows])
    named, languages, on_product = names.numbers[pages], survey.language_numbers, is_product[pages]
    sharers = distinct(paired(keys, languages[pages]), named, on_product)
    products = distinct(languages, names.numbers, is_product)[pages]
    others = distinct(languages, names.numbers, ~is_product)[pages]
    # Names mostly begin with their series and end with their kind of thing.
    series, kinds = (numbered([hash(plain(name).split(" ")[end]) for name in names.texts]) for end in (0, -1))
    unlike = np.minimum(distinct(keys, series[pages], on_product), distinct(keys, kinds[pages], on_product))
    on_nearly_all = np.interp(sharers / np.maximum(products, 1), NEARLY_ALL, (0, 1))
    by_row = {
        "on_all_sorts_of_product": on_nearly_all * doublings(unlike, 3),
        "on_other_pages": distinct(keys, named, ~on_product) / (others + 1),
    }
    evidence = {name: highest(keys, values) for name, values in by_row.items()}
    wording = log_odds(wording_of(list(shared.values()), load_detector()))
    return evidence | {"wording": wording.clip(-SUREST_WORDING, SUREST_WORDING)}, highest(
        keys, sharers
    ).round()
