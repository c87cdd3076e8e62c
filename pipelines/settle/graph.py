"""The links between a site's pages, with its menus set apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cadscout.pipelines.settle.columns import Flags, Ints, Reals, highest, paired
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.survey import Survey

LIST_PAGES = 50
"""A link on more pages than this, or on half of the site, is navigation and not an entry of a list."""


@dataclass(slots=True)
class Graph:
    """One row for each pair of differently named pages of which the first lists the second."""

    sources: Ints
    targets: Ints
    weights: Reals
    """Less for a link that many pages carry, as in a sidebar."""
    navigated_to: Flags
    in_menu: Flags
    """For each page, whether most pages of the site, or of its language, link to it."""

    @classmethod
    def of(cls, survey: Survey, names: NameScores) -> Self:
        size, carriers, leads_to = len(survey), survey.links.carriers, survey.link_targets
        most = min(LIST_PAGES, max(2, size / 2))
        sources, links = survey.links.carried_by_at_most(most)
        kept = (leads_to[links] >= 0) & (names.numbers[sources] != names.numbers[leads_to[links]])
        sources, links = sources[kept], links[kept]
        pairs = paired(sources, leads_to[links])
        firsts = np.unique(pairs, return_index=True)[1]
        carried = highest(leads_to[leads_to >= 0], carriers[leads_to >= 0].astype(np.float64), size)
        return cls(
            sources=sources[firsts],
            targets=leads_to[links[firsts]],
            weights=highest(pairs, 1 / np.sqrt(carriers[links])),
            navigated_to=carried > most,
            in_menu=carried > np.maximum(most, survey.language_sizes / 2),
        )
