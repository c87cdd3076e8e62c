"""Which pages are products, given the pages that look like them and their place in the site."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.columns import (
    Bags,
    Reals,
    distinct,
    doublings,
    expit,
    log_odds,
    plain,
    total,
)
from cadscout.pipelines.settle.graph import Graph
from cadscout.pipelines.settle.hierarchy import section_evidence
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.pooling import pull
from cadscout.pipelines.settle.scores import SiteScores
from cadscout.pipelines.settle.survey import Survey

SUREST_NEIGHBOUR = 5.0
FULL_FAMILY = 3
"""So many products under a page, by address or by breadcrumb, make it a category for sure."""
MOST_DOUBLINGS = 3
FILE_SHARERS = 3
MOST_OWN_FILES = 12
MENU_SAMPLE = 0.2
"""The share of pages, the likeliest products, that shows whether the menu lists products."""
BEST_PAGES = (3, 20)
"""A site's best pages are the best tenth, but at least and at most so many."""
CLEAR_SITE = 3.0
"""In log odds. A site whose best pages score less is doubted."""
HOPELESS_SITE = (-3.0, -1.5)
"""Between these scores of its best pages, a site goes from having no products to being merely doubted."""
MOST_BEHIND = 4.0

_DIGITS = re.compile(r"\d+")


def product_probabilities(
    survey: Survey, names: NameScores, tabs: Collection[int], scores: SiteScores
) -> Reals:
    """In two rounds, since overviews show only once the products are roughly known."""
    graph, own = Graph.of(survey, names), log_odds(survey.priors)
    traits = _traits(survey)

    def among_others(judged: Reals) -> dict[str, Reals]:
        bounded, likely = judged.clip(-SUREST_NEIGHBOUR, SUREST_NEIGHBOUR), expit(judged)
        return {
            "own_score": judged,
            **{f"like_by_{name}": pull(bounded, bags.pages, bags.keys) for name, bags in traits.items()},
            "products_under_it": _products_under(survey, names, tabs, likely),
            "products_listed": _products_listed(graph, likely),
        }

    evidence = {
        **among_others(own),
        **section_evidence(survey, names, graph),
        "in_menu_without_products": _menu_evidence(graph, expit(own)),
        "is_home": [address.is_home for address in survey.addresses],
        "has_own_files": _has_own_files(survey, names),
        "offers_files_of_others": _offers_files_of_others(survey, names),
    }
    first = scores("pages_first", evidence)
    return expit(scores("pages_second", among_others(first) | _standing(first, own)))


def _standing(scores: Reals, own: Reals) -> dict[str, Reals]:
    """A maker has products. Where even its best pages are doubted, the page models have misread the site."""
    best = _best(scores.clip(max=2 * CLEAR_SITE))
    hope = np.interp(_best(own), HOPELESS_SITE, (0, 1)) * (len(scores) > BEST_PAGES[0])
    return {
        "site_is_doubted": np.full(len(scores), hope * np.clip(CLEAR_SITE - best, 0, MOST_BEHIND)),
        "behind_the_best": (best - scores).clip(0, MOST_BEHIND),
    }


def _best(scores: Reals) -> float:
    return float(np.sort(scores)[-np.clip(len(scores) // 10, *BEST_PAGES) :].mean())


def _traits(survey: Survey) -> dict[str, Bags]:
    """The ways in which pages are alike."""
    shapes = Bags()
    for address in survey.addresses:
        shapes.add(_shapes(address))
    return {"address": shapes, "template": survey.templates, "labels": survey.labels}


def _shapes(address: Address) -> list[object]:
    """The families that an address belongs to, from wide to narrow."""
    keys = tuple(parameter.partition("=")[0] for parameter in address.parameters)
    folder = address.parent.segments
    depth = len(folder), keys
    return [
        (depth, "first", folder[:1]),
        (depth, "last", folder[-1:]),
        (keys, _DIGITS.sub("", "/".join(folder))),
    ]


def _menu_evidence(graph: Graph, probabilities: Reals) -> Reals:
    """A small maker has all its products in the menu. Elsewhere the menu holds the other pages."""
    best = probabilities >= np.quantile(probabilities, 1 - MENU_SAMPLE)
    outside = 1 - graph.in_menu[best].mean()
    return np.where(graph.in_menu, max(0.0, 2 * outside - 1), 0.0)


def _has_own_files(survey: Survey, names: NameScores) -> Reals:
    files = survey.files
    sharers = distinct(files.keys, names.numbers[files.pages])
    own = total(files.pages, sharers <= FILE_SHARERS, len(survey))
    return np.where((own > 0) & (own <= MOST_OWN_FILES), 1.0, 0.0)


def _offers_files_of_others(survey: Survey, names: NameScores) -> Reals:
    """The share of a page's downloads whose row links to another page, as on a series' download page."""
    rows, pages = survey.file_rows, {hash(url): page for url, page in survey.numbers.items()}
    targets = np.array([pages.get(target, -1) for target in rows.hashes.tolist()], dtype=np.int64)
    is_foreign = (targets >= 0) & (names.numbers[targets] != names.numbers[rows.pages])
    shares: Reals = total(rows.pages, is_foreign, len(survey)) / np.maximum(
        total(rows.pages, np.ones(len(targets)), len(survey)), 1
    )
    return shares


def _products_under(survey: Survey, names: NameScores, tabs: Collection[int], probabilities: Reals) -> Reals:
    members = probabilities.copy()
    members[list(tabs)] = 0
    under = np.maximum(_under_address(survey, names, members), _under_breadcrumb(survey, names, members))
    fullness: Reals = np.clip((under - 0.5) / (FULL_FAMILY - 0.5), 0, 1)
    return fullness


def _under_address(survey: Survey, names: NameScores, members: Reals) -> Reals:
    """How many products lie directly under each page. Its copies and its variants do not count."""
    pages = {address: page for page, address in enumerate(survey.addresses)}
    children: defaultdict[Address, dict[str, float]] = defaultdict(dict)
    for page, address in enumerate(survey.addresses):
        if (parent := pages.get(address.parent)) is not None:
            name, above = plain(names.texts[page]), plain(names.texts[parent])
            if name != above and not (address.parameters and above in name):
                children[address.parent][name] = members[page]
    return np.array([sum(children.get(address, {}).values()) for address in survey.addresses], dtype=float)


def _under_breadcrumb(survey: Survey, names: NameScores, members: Reals) -> Reals:
    """How many products have each page's name in their breadcrumb, unless it has that itself."""
    crumbs = survey.ancestors
    weights = members[crumbs.pages] * (crumbs.hashes != names.hashes[crumbs.pages])
    counts = distinct(crumbs.keys, names.numbers[crumbs.pages], weights)
    keys, firsts = np.unique(crumbs.hashes, return_index=True)
    under = dict(zip(keys.tolist(), counts[firsts].tolist(), strict=True))
    named = zip(names.hashes.tolist(), survey.trails, strict=True)
    return np.array([0.0 if name in map(hash, trail) else under.get(name, 0.0) for name, trail in named])


def _products_listed(graph: Graph, probabilities: Reals) -> Reals:
    """In doublings, beyond the products that the site's product pages link to."""
    listed = total(graph.sources, graph.weights * probabilities[graph.targets], len(probabilities))
    likely = probabilities >= min(PRODUCT_THRESHOLD, probabilities.max())
    usual = np.median(listed[likely])
    return doublings((listed + 1) / (usual + 2), MOST_DOUBLINGS)
