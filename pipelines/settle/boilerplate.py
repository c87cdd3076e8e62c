"""What the site repeats: standing text, teasers of other products, badges among the pictures."""

from dataclasses import replace

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.columns import (
    Bags,
    Flags,
    Reals,
    distinct,
    expit,
    highest,
    log_odds,
    numbered,
    paired,
    plain,
    total,
)
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.scores import Evidence, SiteScores
from cadscout.pipelines.settle.survey import SHORTEST_SENTENCE, Survey, sentences

STANDING_SHARE = 0.5
"""What this share of a language's products have in common belongs to the site, not to them."""
FALSE_SKU_SHARE = 0.2
SURE_SKU = 0.8
FEWEST_SHARERS = 3
OTHER_PAGES_SHARE = 0.3
"""Text on this share of the other pages as well is standing text, whichever products have it."""
NEARLY_ALL, UNLIKE_SHARERS = 0.9, 5
"""So is text on this share of the products, if so many of their names differ in first and in last word."""
OWN_TEXT = 40
"""Characters that a page must say for itself before what most products say is dropped."""
STANDING_PROBABILITY = 0.02

TEASER_SHARE = 0.6
TAIL = SHORTEST_SENTENCE


class Repeats:
    def __init__(self, survey: Survey, names: NameScores, products: Reals, scores: SiteScores) -> None:
        self._survey, self._names = survey, names
        self._is_product = products >= PRODUCT_THRESHOLD
        self._languages = survey.language_numbers
        self._products_in_language = distinct(self._languages, names.numbers, self._is_product)
        self._ruled_out = survey.snippets.logits <= log_odds(0)
        judged = expit(scores("snippets", self._snippet_evidence()))
        self._probabilities = np.round(judged * ~self._ruled_out, 4)
        self._standing, self._common = self._standing_sentences()
        self._standing |= self._footer_sentences()
        self._tails: dict[str, list[str]] = {}
        for sentence in sorted(self._standing | self._common):
            self._tails.setdefault(sentence[-TAIL:], []).append(sentence)
        self._badges = set(survey.images.hashes[self._is_common(survey.images)].tolist())
        self._false_skus = set(survey.skus.hashes[self._is_common(survey.skus, FALSE_SKU_SHARE)].tolist())
        self._shared_skus = set(survey.skus.hashes[self._sharers(survey.skus) > 1].tolist())

    def snippets(self, page: int, snippets: list[Candidate]) -> list[Candidate]:
        """Rescored, and without standing text."""
        scores = self._probabilities[self._survey.snippets.of(page)].tolist()
        rescored = [s.scored(p) for s, p in zip(snippets, scores, strict=True)]
        if not self._tails:
            return rescored
        own = [self._without_standing(snippet, or_common=True) for snippet in rescored]
        if sum(len(snippet.text) for snippet in own if snippet.probability >= 0.5) >= OWN_TEXT:
            return own
        # Colours of one model may make up most of a site, and have nothing but their shared text.
        return [self._without_standing(snippet, or_common=False) for snippet in rescored]

    def images(self, images: list[str]) -> list[str]:
        return [image for image in images if hash(image) not in self._badges]

    def skus(self, page: int, reading: Reading) -> list[str]:
        """Less what many products have. A doubtful number goes even if only one other product has it."""
        skus = [sku for sku in reading.skus if hash(sku) not in self._false_skus]
        is_doubtful = 0 < reading.sku_probability < SURE_SKU and skus[:1] == reading.skus[:1]
        is_borrowed = (
            bool(skus) and hash(skus[0]) in self._shared_skus and skus[0] not in self._names.texts[page]
        )
        return skus[1:] if is_doubtful and is_borrowed else skus

    def _without_standing(self, snippet: Candidate, *, or_common: bool) -> Candidate:
        text = snippet.text
        for sentence in sentences(text):
            # A description without a full stop runs into the first sentence of the footer.
            for known in self._tails.get(sentence[-TAIL:], ()):
                if sentence.endswith(known) and (or_common or known in self._standing):
                    text = text.replace(f" {known}", "").replace(known, "")
        if len(text) == len(snippet.text):
            return snippet
        if len(plain(text)) < SHORTEST_SENTENCE:
            return replace(snippet, probability=min(snippet.probability, STANDING_PROBABILITY))
        return replace(snippet, text=text.strip())

    def _sharers(self, bags: Bags) -> Reals:
        """For each key, the differently named products of its page's language that have it."""
        groups = paired(bags.keys, self._languages[bags.pages])
        return distinct(groups, self._names.numbers[bags.pages], self._is_product[bags.pages]).round()

    def _is_common(self, bags: Bags, share: float = STANDING_SHARE) -> Flags:
        needed = share * self._products_in_language[bags.pages]
        return self._sharers(bags) >= np.maximum(needed, FEWEST_SHARERS + 1)

    def _standing_sentences(self) -> tuple[set[str], set[str]]:
        """Those of other kinds of page too or of all sorts of product, and those that most products share."""
        found, texts = self._survey.sentences, self._survey.repeated_sentences
        others = distinct(found.keys, self._names.numbers[found.pages], ~self._is_product[found.pages])
        all_others = len(np.unique(self._names.numbers[~self._is_product]))
        standing = (self._sharers(found) >= FEWEST_SHARERS) & (
            others >= max(2, OTHER_PAGES_SHARE * all_others)
        )

        series, kinds = (
            numbered([hash(plain(name).split(" ")[end]) for name in self._names.texts]) for end in (0, -1)
        )
        sharing_series, sharing_kinds = (
            distinct(found.keys, words[found.pages], self._is_product[found.pages])
            for words in (series, kinds)
        )
        are_unlike = np.minimum(sharing_series, sharing_kinds).round() >= UNLIKE_SHARERS
        standing |= are_unlike & self._is_common(found, NEARLY_ALL)
        of_one_series = (sharing_series < 1.5) & (len(np.unique(series[self._is_product])) > 1)
        common = self._is_common(found) & ~of_one_series
        return (
            {texts[key] for key in np.unique(found.hashes[standing]).tolist()},
            {texts[key] for key in np.unique(found.hashes[common]).tolist()},
        )

    def _footer_sentences(self) -> set[str]:
        needed = max(FEWEST_SHARERS, OTHER_PAGES_SHARE * len(self._survey))
        footers = (text for text, pages in self._survey.margins.items() if pages >= needed)
        return {sentence for text in footers for sentence in sentences(text) if len(sentence) >= TAIL}

    def _snippet_evidence(self) -> Evidence:
        snippets = self._survey.snippets
        places, scores = snippets.places, snippets.logits
        counted = self._is_product[snippets.pages] & ~self._is_common(snippets) & ~self._ruled_out
        weights = counted * np.sqrt(np.asarray(self._survey.snippet_lengths))
        weight = np.maximum(total(places, weights), 1e-9)
        mean = (total(places, weights * scores) / weight)[places]
        products = distinct(places, self._names.numbers[snippets.pages], counted)
        trust = np.maximum(products - 1, 0) / (products + FEWEST_SHARERS)

        # A teaser is a text that another product has in a better place.
        standing_at = np.where(self._is_product[snippets.pages], mean, -np.inf)
        on_page = paired(snippets.pages, snippets.keys)
        borrowed = highest(on_page, standing_at)[on_page] < highest(snippets.keys, standing_at)[snippets.keys]
        outranked = mean < highest(snippets.pages, standing_at)[snippets.pages]
        teasers = (total(places, weights * (borrowed & outranked)) / weight)[places] >= TEASER_SHARE

        return {
            "own_score": scores,
            "like_by_place": trust * (mean - scores),
            "place_of_teasers": trust * teasers,
            "is_teaser": teasers & borrowed & outranked,
        }
