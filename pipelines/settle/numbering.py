"""Which code is a product's article number, given the codes of its siblings."""

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.settle.columns import Flags, Reals, distinct, doublings, expit, highest, paired, total
from cadscout.pipelines.settle.naming import MOST_BEHIND, NameScores
from cadscout.pipelines.settle.scores import Evidence, SiteScores
from cadscout.pipelines.settle.survey import FEWEST_SHARERS, Survey

LIKELY = 0.5
MOST_DOUBLINGS = 3


class NumberScores:
    def __init__(self, survey: Survey, names: NameScores, products: Reals, scores: SiteScores) -> None:
        self._codes = survey.codes
        evidence = _evidence(survey, names, products >= PRODUCT_THRESHOLD)
        self._probabilities = np.round(expit(scores("numbers", evidence)), 4)

    def rescored(self, page: int, reading: Reading) -> tuple[list[str], float]:
        """The page's article numbers, its own first, and the probability of its likeliest code."""
        if not reading.codes:
            return reading.skus, reading.sku_probability
        probabilities = self._probabilities[self._codes.of(page)]
        best, probability = reading.codes[probabilities.argmax()].text, float(probabilities.max())
        chosen_alone = {reading.codes[0].text} - {variant.sku for variant in reading.variants}
        rest = [sku for sku in reading.skus if sku not in chosen_alone]
        return list(dict.fromkeys([best] * (probability >= LIKELY) + rest)), probability


def _evidence(survey: Survey, names: NameScores, is_product: Flags) -> Evidence:
    codes = survey.codes
    pages, places, scores = codes.pages, codes.places, codes.logits
    named, on_product = names.numbers[pages], is_product[pages]
    # A translation has the same number under another name.
    alike = paired(codes.keys, survey.language_numbers[pages])
    sharers = distinct(alike, named, on_product)
    owner = highest(alike, np.where(on_product, scores, -np.inf))[alike]
    # An article number stands once in its place, and each product has another.
    on_page = paired(pages, places)
    is_telling = on_product & (sharers < 1.5) & (np.bincount(on_page)[on_page] == 1)
    telling = total(places, is_telling)[places] - is_telling
    others = total(places, on_product)[places] - on_product
    mean = (total(places, scores * on_product)[places] - scores * on_product) / np.maximum(others, 1)
    return {
        "own_score": scores,
        "behind_the_best": (highest(pages, scores)[pages] - scores).clip(max=MOST_BEHIND),
        "like_by_place": others / (others + FEWEST_SHARERS) * (mean - scores),
        "place_of_numbers": telling / (others + FEWEST_SHARERS),
        "on_many_products": doublings(sharers, MOST_DOUBLINGS),
        "surer_on_another": (owner - scores).clip(0, MOST_BEHIND),
    }
