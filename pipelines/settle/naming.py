"""Which candidate is a page's name, given link texts, repetition and the names of its siblings."""

from functools import cached_property

import numpy as np

from cadscout.classifiers.names.style import NamingStyle, Style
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
from cadscout.pipelines.settle.survey import Survey

# Evidence, in log odds.
REPEATED = -1.0
"""For each doubling of the pages on which a text is a candidate, beyond the page's own copies."""
EVERYWHERE = -3.0
"""For a text of most pages, such as the maker's name."""
ANCESTOR = -1.5
"""For a text that the page's own breadcrumb shows above it."""
LINK_TEXT = 2.0
PLACE = 3.0
"""From a place that never holds the name on other pages to one that always does."""
STYLE = 0.3
"""For each unit of the style model's own log odds, up to `SUREST_STYLE`."""

SUREST_STYLE = 3.0
MOST_DOUBLINGS = 7
CLOSE = 1.5
"""A rival this near to the best candidate makes a name doubtful."""
STYLE_SAMPLE = (8, 2_000)
FEWEST_NAMESAKES = 4
LINK_PROBABILITY = 0.6
"""Of a name that only the links to a page give."""


class NameScores:
    """The scores of all candidates, and the leading one of each page."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._candidates = survey, survey.names
        self._alone = survey.names.logits + self._repetition() + LINK_TEXT * self._is_link_text()
        self._alone += ANCESTOR * self._is_ancestor()
        self.scores: Reals = self._alone + self._place_votes(np.array(survey.priors)[survey.names.pages])
        self._lead()

    def compare_siblings(self, products: Reals, style: Style | None) -> None:
        """Let the likely products vote on the place and the style of a name."""
        weights = products[self._candidates.pages]
        self.scores = self._alone + self._place_votes(weights)
        self.scores = self.scores + self._style_votes(weights >= 0.5, style)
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

    def _repetition(self) -> Reals:
        candidates, pages = self._candidates, self._pages_with_text
        rarest = -highest(candidates.pages, -pages)[candidates.pages]
        # Siblings may share a name, and a page may have copies that differ in their breadcrumbs.
        excess = doublings(pages / rarest / 2, MOST_DOUBLINGS)
        return REPEATED * excess + np.where((excess > 0.5) & self._is_on_most_pages, EVERYWHERE, 0.0)

    def _is_link_text(self) -> Flags:
        """Copies of a page are alike here: a link to one names them all."""
        survey, candidates = self._survey, self._candidates
        slugs = np.array([hash(address.slug) for address in survey.addresses], dtype=np.int64)
        known = survey.link_targets >= 0
        linked = slugs[survey.link_targets[known]] ^ np.asarray(survey.links.texts, dtype=np.int64)[known]
        return np.isin(slugs[candidates.pages] ^ candidates.hashes, linked)

    def _is_ancestor(self) -> Flags:
        crumbs, candidates = self._survey.ancestors, self._candidates
        return np.isin(candidates.hashes + candidates.pages, crumbs.hashes + crumbs.pages)

    def _place_votes(self, weights: Reals) -> Reals:
        candidates = self._candidates
        texts = paired(candidates.pages, candidates.keys)
        best = highest(texts, self._alone)[texts]
        wins = weights * expit(2 * (best - highest(candidates.pages, self._alone)[candidates.pages])) * 2
        others = total(candidates.places, weights)[candidates.places] - weights
        other_wins = total(candidates.places, wins)[candidates.places] - wins
        return PLACE * ((other_wins + 1) / (others + 2) - 0.5)

    def _style_votes(self, of_product: Flags, style: Style | None) -> Reals:
        """The clear cases teach the style, and the doubtful ones are judged by it."""
        pages, texts = self._candidates.pages, self._survey.name_texts
        behind = highest(pages, self.scores)[pages] - self.scores
        close = of_product & (behind < CLOSE)
        doubtful = (total(pages, close) > 1)[pages]
        votes = np.zeros(len(pages))
        judged = np.flatnonzero(close & doubtful)
        if len(judged) and style is None:
            fewest, most = STYLE_SAMPLE
            names = sorted({texts[at] for at in np.flatnonzero(close & ~doubtful)})
            others = sorted({texts[at] for at in np.flatnonzero(of_product & ~close)}.difference(names))
            if len(names) >= fewest:
                style = NamingStyle.count(
                    names[:: 1 + len(names) // most], others[:: 1 + len(others) // most]
                )
        if len(judged) and style is not None:
            for batch in np.array_split(judged, 1 + len(judged) // STYLE_SAMPLE[1]):
                votes[batch] = log_odds(style.probabilities([texts[at] for at in batch]))
        return STYLE * np.clip(votes, -SUREST_STYLE, SUREST_STYLE)
