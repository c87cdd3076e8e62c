"""Which candidate is a page's name, given link texts, repetition and the names of its siblings."""

from collections import Counter
from functools import cached_property

import numpy as np

from cadscout.classifiers.names.style import Style
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.name_candidates import SEPARATOR
from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.settle.columns import (
    Flags,
    Ints,
    Reals,
    distinct,
    doublings,
    expit,
    highest,
    log_odds,
    numbered,
    paired,
    plain,
    total,
)
from cadscout.pipelines.settle.scores import Evidence, SiteScores
from cadscout.pipelines.settle.survey import Survey

SUREST_STYLE = 1.0
"""In log odds, the most that a site's own model of names adds or takes away."""
MOST_DOUBLINGS = 7
MOST_BEHIND = 4.0
CLOSE = 1.5
"""A rival this near to the best candidate makes a name doubtful."""
STYLE_BATCH = 2_000
FEWEST_NAMESAKES = 4
LINK_PROBABILITY = 0.6
"""Of a name that only the links to a page give."""


class NameScores:
    """The scores of all candidates, and the leading one of each page."""

    def __init__(self, survey: Survey, scores: SiteScores) -> None:
        self._survey, self._candidates, self._score = survey, survey.names, scores
        self._alone = self.scores = scores("names_first", self._own_evidence())
        self._lead()

    def compare_siblings(self, products: Reals, style: Style | None) -> None:
        """Let the likely products vote on the place of a name. `style` is a model of the maker's names."""
        pages = self._candidates.pages
        weights, behind = products[pages], highest(pages, self._alone)[pages] - self._alone
        evidence = {
            "own_score": self._alone,
            "behind_the_best": behind.clip(max=MOST_BEHIND),
            "place_of_names": self._place_votes(weights),
        }
        self.scores = self._score("names_second", evidence)
        if style:
            close = (weights >= PRODUCT_THRESHOLD) & (behind < CLOSE)
            self.scores = self.scores + self._style_votes(close & (total(pages, close) > 1)[pages], style)
        self._lead()

    def rescored(self, page: int, names: list[Candidate]) -> list[Candidate]:
        if page in self._from_links:
            rejected = [name.scored(min(name.probability, 1 - LINK_PROBABILITY)) for name in names]
            return [Candidate(self._from_links[page], LINK_PROBABILITY, place=0), *rejected]
        scores = self._probabilities[self._candidates.of(page)].tolist()
        return [name.scored(score) for name, score in zip(names, scores, strict=True)]

    def _lead(self) -> None:
        pages, size = self._candidates.pages, len(self._survey)
        order = np.lexsort((-self.scores, pages))
        named, firsts = np.unique(pages[order], return_index=True)
        leaders = order[firsts]
        self.hashes: Ints = np.arange(size)
        self.hashes[named] = self._candidates.hashes[leaders]
        self.texts = [""] * size
        for page, leader in zip(named.tolist(), leaders.tolist(), strict=True):
            self.texts[page] = self._survey.name_texts[leader]
        self._from_links = self._names_from_links(named, leaders)
        for page, text in self._from_links.items():
            self.texts[page], self.hashes[page] = text, hash(plain(text))
        self.numbers = numbered(self.hashes)
        self._probabilities = np.round(expit(self.scores), 6)

    def _names_from_links(self, named: Ints, leaders: Ints) -> dict[int, str]:
        """Where a page's best name is the site's own, as when its heading is a picture, links name it."""
        survey, links = self._survey, self._survey.links
        pages = self._pages_with_text[leaders]
        nameless = named[self._is_on_most_pages[leaders] & (pages >= FEWEST_NAMESAKES)]
        wanted = np.isin(survey.link_targets, nameless)
        if not wanted.any():
            return {}
        is_specific = distinct(numbered(links.texts), survey.link_targets + 1) < 1.5
        options = [
            (int(links.carriers[link]), links.wordings[link], int(survey.link_targets[link]))
            for link in np.flatnonzero(wanted & is_specific)
        ]
        return {page: text for _, text, page in sorted(options) if any(map(str.isalpha, text))}

    @cached_property
    def _pages_with_text(self) -> Reals:
        """Within a language, for a name is often the same in all."""
        pages = self._candidates.pages
        return distinct(paired(self._candidates.keys, self._survey.language_numbers[pages]), pages)

    @cached_property
    def _is_on_most_pages(self) -> Flags:
        return 2 * self._pages_with_text > self._survey.language_sizes[self._candidates.pages]

    def _own_evidence(self) -> Evidence:
        candidates, pages = self._candidates, self._pages_with_text
        rarest = -highest(candidates.pages, -pages)[candidates.pages]
        # Siblings may share a name, and a page may have copies that differ in their breadcrumbs.
        excess = doublings(pages / rarest / 2, MOST_DOUBLINGS)
        is_link_text = self._is_link_text()
        return {
            "own_score": candidates.logits,
            "repeated": excess,
            "on_most_pages": (excess > 0.5) & self._is_on_most_pages,
            "has_repeated_part": self._has_repeated_part(),
            "is_link_text": is_link_text,
            "links_elsewhere": ~is_link_text
            & np.isin(candidates.hashes, np.asarray(self._survey.links.texts)),
        }

    def _has_repeated_part(self) -> Flags:
        """A title's whole path, or a name with the maker's added, has parts that other titles have too."""
        parts = [set(SEPARATOR.split(text)) for text in self._survey.name_texts]
        owners = zip(self._candidates.pages.tolist(), parts, strict=True)
        counts = Counter(part for _, part in {(page, part) for page, own in owners for part in own})
        repeats = (sorted(map(counts.__getitem__, own)) for own in parts)
        return np.array([own[-1] >= max(FEWEST_NAMESAKES, 3 * own[0]) for own in repeats], dtype=bool)

    def _is_link_text(self) -> Flags:
        """Copies of a page are alike here: a link to one names them all."""
        survey, candidates = self._survey, self._candidates
        slugs = np.array([hash(address.slug) for address in survey.addresses], dtype=np.int64)
        known = survey.link_targets >= 0
        linked = slugs[survey.link_targets[known]] ^ np.asarray(survey.links.texts, dtype=np.int64)[known]
        return np.isin(slugs[candidates.pages] ^ candidates.hashes, linked)

    def _place_votes(self, weights: Reals) -> Reals:
        """From -0.5 for a place that never holds the name on other pages to 0.5 for one that always does."""
        candidates = self._candidates
        texts = paired(candidates.pages, candidates.keys)
        best = highest(texts, self._alone)[texts]
        wins = weights * expit(2 * (best - highest(candidates.pages, self._alone)[candidates.pages])) * 2
        others = total(candidates.places, weights)[candidates.places] - weights
        other_wins = total(candidates.places, wins)[candidates.places] - wins
        votes: Reals = (other_wins + 1) / (others + 2) - 0.5
        return votes

    def _style_votes(self, is_close: Flags, style: Style) -> Reals:
        """A model of the maker's names is a witness of its own, and is asked about the close cases."""
        votes, close = np.zeros(len(is_close)), np.flatnonzero(is_close)
        for batch in np.array_split(close, 1 + len(close) // STYLE_BATCH) if len(close) else ():
            votes[batch] = log_odds(style.probabilities([self._survey.name_texts[at] for at in batch]))
        return np.clip(votes, -SUREST_STYLE, SUREST_STYLE)
