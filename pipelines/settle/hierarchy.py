"""Under what a page is filed, by its folders, its breadcrumb and the lists that lead to it."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.columns import Reals, total
from cadscout.pipelines.settle.graph import Graph
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.survey import Survey

SECTION = {"product": 0.75, "editorial": -2.5}
"""Evidence, in log odds."""
LISTED_SHARE = 0.6
"""Of the lists that lead to a page, the share that must be news or the like."""
_LONGER_WORD = re.compile(r"[^\W\d_]{4,}")


def section_evidence(survey: Survey, names: NameScores, graph: Graph) -> Reals:
    """What is filed under products counts as one; else the strongest witness against it counts."""
    firsts = Counter(address.segments[:1] for address in survey.addresses)
    by_folder, by_slug = [], []
    for address in survey.addresses:
        # A folder that holds the whole site says nothing.
        segments = address.segments[firsts[address.segments[:1]] == len(survey) :]
        by_folder.append(folder_evidence(segments if address.parameters else segments[:-1]))
        by_slug.append(folder_evidence(segments[-1:]))
    filed = np.array([by_folder, [folder_evidence(trail) for trail in survey.trails]])
    called = np.minimum(by_slug, [_told_by(name) for name in names.texts]).clip(max=0)
    unfiled = np.minimum(called, _list_evidence(survey, graph, called))
    # Among the products, "Journal" or "Archive" is the name of a table or a shelf.
    best: Reals = filed.max(axis=0)
    return np.where(best > 0, best, np.minimum(filed.min(axis=0), unfiled))


def folder_evidence(folders: tuple[str, ...]) -> float:
    """Folders that disagree say nothing: /products/training/ may well hold tables."""
    told = set(map(_told_by, folders)) - {0.0}
    return told.pop() if len(told) == 1 else 0.0


@lru_cache(maxsize=1 << 12)
def _told_by(label: str) -> float:
    """All its longer words must tell: `news-events` does, `press-brakes` does not."""
    evidence = []
    for word in _LONGER_WORD.findall(label) or [label]:
        if not (named := sections(word)):
            return 0.0
        evidence += [SECTION.get(section, 0.0) for section in named]
    return min(evidence)


def _list_evidence(survey: Survey, graph: Graph, called: Reals) -> Reals:
    """On a site without folders, a news item is known by being listed under News and nowhere else."""
    size = len(survey)
    # Pages that list many count for more than a neighbour's "see also", and a site map for nothing.
    lengths = np.bincount(graph.sources, minlength=size)
    is_map = total(graph.sources, graph.weights, size) > 0.8 * (size - graph.navigated_to.sum())
    weights = (np.sqrt(lengths) * ~is_map)[graph.sources] * graph.weights**2
    editorial = total(graph.targets, weights * (called[graph.sources] < 0), size)
    share = editorial / np.maximum(total(graph.targets, weights, size), 1e-9)
    return np.where((share >= LISTED_SHARE) & ~graph.navigated_to, SECTION["editorial"], 0.0)
