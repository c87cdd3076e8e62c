"""Under what a page is filed: by its folders, its breadcrumb, its name and the lists that lead to it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.columns import Flags, Reals, total
from cadscout.pipelines.settle.graph import Graph
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.scores import Evidence
from cadscout.pipelines.settle.survey import Survey

SITE_MAP_SHARE = 0.8
"""A page that lists this share of the site's pages says nothing about any of them."""
FEWEST_PRODUCTS = 3
_OTHER = frozenset({"editorial", "guide", "download"})
_LONGER_WORD = re.compile(r"[^\W\d_]{4,}")


def section_evidence(survey: Survey, names: NameScores, graph: Graph) -> Evidence:
    firsts = Counter(address.segments[:1] for address in survey.addresses)
    filed, called = [], []
    for address, trail, name in zip(survey.addresses, survey.trails, names.texts, strict=True):
        # A folder that holds the whole site says nothing.
        segments = address.segments[firsts[address.segments[:1]] == len(survey) :]
        filed.append(told_by((*(segments if address.parameters else segments[:-1]), *trail)))
        called.append(told_by((*segments[-1:], name)))
    under_products = np.array(["product" in told for told in filed])
    under_other, called_other = (np.array([bool(told & _OTHER) for told in own]) for own in (filed, called))
    # Among the products, "Journal" or "Training" may well be the name of a table or of a range.
    elsewhere = under_other & ~under_products
    # Some makers file all their products under "Services" or "Technology".
    likely_outside = (np.array(survey.priors)[~(elsewhere | called_other)] >= PRODUCT_THRESHOLD).sum()
    has_products_outside = min(1.0, likely_outside / FEWEST_PRODUCTS)
    return {
        "filed_under_products": under_products & ~under_other,
        "filed_away_from_products": elsewhere * has_products_outside,
        "called_like_a_section": called_other & ~under_products,
        "listed_elsewhere": _listed_by(survey, graph, called_other) * ~under_products,
    }


def told_by(labels: Iterable[str]) -> frozenset[str]:
    """The sections that folders or steps of a breadcrumb name."""
    return frozenset[str]().union(*map(_section_of, labels))


@lru_cache(maxsize=1 << 12)
def _section_of(label: str) -> frozenset[str]:
    """All its longer words must tell: `news-events` does, `press-brakes` does not."""
    told = [sections(word) for word in _LONGER_WORD.findall(label) or [label]]
    named = frozenset[str]().union(*told) if all(told) else frozenset()
    # "Product news" are news.
    return named & _OTHER or named


def _listed_by(survey: Survey, graph: Graph, is_other: Flags) -> Reals:
    """On a site without folders, a news item is known by being listed under News and nowhere else."""
    size = len(survey)
    # Pages that list many count for more than a neighbour's "see also".
    lengths = np.bincount(graph.sources, minlength=size)
    is_map = total(graph.sources, graph.weights, size) > SITE_MAP_SHARE * (size - graph.navigated_to.sum())
    weights = (np.sqrt(lengths) * ~is_map)[graph.sources] * graph.weights**2
    others = total(graph.targets, weights * is_other[graph.sources], size)
    shares: Reals = others / np.maximum(total(graph.targets, weights, size), 1e-9) * ~graph.navigated_to
    return shares
