"""What the site repeats: standing text, teasers of other products, badges among the pictures."""

from dataclasses import replace

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.settle.columns import (
    Bags,
    Flags,
    Reals,
    distinct,
    doublings,
    expit,
    highest,
    log_odds,
    paired,
    plain,
    total,
)
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.scores import Evidence, SiteScores
from cadscout.pipelines.settle.standing import NEARLY_ALL, standing_sentences
from cadscout.pipelines.settle.survey import FEWEST_SHARERS, SHORTEST_SENTENCE, Survey, sentences

STANDING_SHARE = 0.5
"""A picture that this share of a language's products have is a badge."""
FALSE_SKU_SHARE = 0.2
STANDING_PROBABILITY = 0.02

SHORT_SNIPPET = 30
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
        self._tails: dict[str, list[str]] = {}
        for sentence in sorted(standing_sentences(survey, names, self._is_product, scores)):
            self._tails.setdefault(sentence[-TAIL:], []).append(sentence)
        self._badges = set(survey.images.hashes[self._is_common(survey.images)].tolist())
        self._false_skus = set(survey.skus.hashes[self._is_common(survey.skus, FALSE_SKU_SHARE)].tolist())

    def snippets(self, page: int, snippets: list[Candidate]) -> list[Candidate]:
        """Rescored, and without standing text."""
        scores = self._probabilities[self._survey.snippets.of(page)].tolist()
        rescored = [s.scored(p) for s, p in zip(snippets, scores, strict=True)]
        return list(map(self._without_standing, rescored)) if self._tails else rescored

    def images(self, images: list[str]) -> list[str]:
        return [image for image in images if hash(image) not in self._badges]

    def skus(self, skus: list[str]) -> list[str]:
        return [sku for sku in skus if hash(sku) not in self._false_skus]

    def _without_standing(self, snippet: Candidate) -> Candidate:
        text = snippet.text
        for sentence in sentences(text):
            # A description without a full stop runs into the first sentence of the footer.
            for known in self._tails.get(sentence[-TAIL:], ()):
                if sentence.endswith(known):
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

    def _snippet_evidence(self) -> Evidence:
        snippets = self._survey.snippets
        # A template may have a label and a paragraph in the same kind of box.
        is_short = np.asarray(self._survey.snippet_lengths, dtype=np.int64) < SHORT_SNIPPET
        places, scores = paired(snippets.places, is_short.astype(np.int64)), snippets.logits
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

        patterns, pages = self._survey.snippet_patterns, snippets.pages
        standing = self._standing(borrowed)
        on_others = distinct(patterns.keys, self._names.numbers[pages], ~self._is_product[pages])

        return {
            "own_score": scores,
            "standing_by_wording": standing * (1 - np.asarray(self._survey.snippet_wordings)),
            "standing_apart": standing * (1 - trust),
            "on_other_pages": doublings(on_others, 3),
            "like_by_place": trust * (mean - scores),
            "place_of_teasers": trust * teasers,
            "is_teaser": teasers & borrowed & outranked,
        }

    def _standing(self, borrowed: Flags) -> Reals:
        """From 0 to 1, whether nearly all products have each snippet beside a text of their own."""
        snippets, sharers = self._survey.snippets, self._sharers(self._survey.snippet_patterns)
        is_own = (sharers <= 1) & ~borrowed & (snippets.hashes != self._names.hashes[snippets.pages])
        best_own = highest(snippets.pages, np.where(is_own, snippets.logits, -np.inf), len(self._survey))
        # Where products have nothing else, as colours of one thing do, the shared text is their description.
        described = expit(best_own[self._is_product]).sum() / max(self._is_product.sum(), 1)
        enough = np.maximum(self._products_in_language[snippets.pages], FEWEST_SHARERS + 1)
        standing: Reals = described * np.interp(sharers / enough, NEARLY_ALL, (0, 1))
        return standing
