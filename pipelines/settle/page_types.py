"""Which pages are products, given the pages that look like them and their place in the site."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from cadscout.pipelines.settle.addresses import Address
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
from cadscout.pipelines.settle.graph import Graph
from cadscout.pipelines.settle.hierarchy import section_evidence
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.pooling import Traits, pool
from cadscout.pipelines.settle.survey import Survey

# Evidence, in log odds.
HOME = -5.0
MENU = -1.5
OWN_FILE = 1.5
PARENT = -4.0
"""In full for a page with `FULL_FAMILY` products under it, by address or by breadcrumb."""
LISTING = -1.5
"""For each doubling of the products that a page links to, beyond what product pages do."""
SHARED_NAME = -1.0
"""For each doubling of the different pages that go by one name, beyond `NAMESAKES`."""

# Variances of the pooling, in log odds squared.
TEMPLATE = 4.0
ADDRESS = 3.0
LABELS = 1.0
LISTERS = 2.0
BREADCRUMB = 1.0
TRANSLATION = 4.0
ROLE = 3.0
NOISE = 3.0
OWN_SAY = 0.25
"""How much a page keeps of what sets it apart from its like."""

FULL_FAMILY = 3
NAMESAKES = 4
MOST_DOUBLINGS = 3
FILE_SHARERS = 3
MOST_OWN_FILES = 12
MENU_SAMPLE = 0.2
"""The share of pages, the likeliest products, that shows whether the menu lists products."""
BEST_PAGES = (3, 20)
EXPECTED_BEST = 1.5
MOST_LIFT = 2.5
"""A maker has products. Where even the best pages fall short, all rise, by this much at most."""
MOST_DROP = 0.6
"""Where products are easy to tell, a lukewarm family of pages filed elsewhere is something else."""

_DIGITS = re.compile(r"\d+")


def product_probabilities(survey: Survey, names: NameScores, tabs: Collection[int]) -> Reals:
    """Twice over: which pages are overviews shows only once the products are roughly known."""
    graph = Graph.of(survey, names)
    traits = _traits(survey, graph)
    filed = section_evidence(survey, names, graph)
    own = log_odds(survey.priors) + filed + _file_evidence(survey, names) + _name_evidence(survey, names)
    first = expit(_calibrated(_pooled(own, [*traits, _roles(filed < 0, graph.in_menu)]), filed > 0))

    menu = _menu_evidence(graph, first)
    overview = _parent_evidence(survey, names, tabs, first) + _listing_evidence(graph, first)
    roles = _roles(filed < 0, graph.in_menu, overview < LISTING, _is_listed_among_products(graph, first))
    home = HOME * np.array([address.is_home for address in survey.addresses])
    # An overview may share the products' template, so half of the case against it is not pooled.
    scores = _pooled(own + menu + overview / 2, [*traits, roles]) + overview / 2
    return expit(_calibrated(scores, filed > 0) + home)


def _roles(*flags: Flags) -> Traits:
    """A page's roles are a trait too, so that the case against them is not laid on its template."""
    keys = np.dot(1 << np.arange(len(flags)), flags)
    return Traits(np.arange(len(keys)), keys, ROLE)


def _is_listed_among_products(graph: Graph, probabilities: Reals) -> Flags:
    size, entries = len(probabilities), probabilities[graph.targets]
    others = np.bincount(graph.sources, minlength=size)[graph.sources] - 1
    products = total(graph.sources, entries, size)[graph.sources] - entries
    return total(graph.targets, (others > 0) & (2 * products > others), size) > 0


def _pooled(scores: Reals, traits: list[Traits]) -> Reals:
    shared = pool(scores, traits, NOISE)
    return shared + OWN_SAY * (scores - shared)


def _calibrated(scores: Reals, under_products: Flags) -> Reals:
    """Scores rise until the best pages pass, but never past the gap that parts them from the rest."""
    fewest, most = BEST_PAGES
    if len(scores) <= fewest:
        return scores
    ordered = np.sort(scores)
    best = ordered[-np.clip(len(scores) // 10, fewest, most) :].mean()
    if best > EXPECTED_BEST:
        return np.where(under_products, scores, scores - min(MOST_DROP, (best - EXPECTED_BEST) / 2))
    return scores + float(np.clip(min(EXPECTED_BEST - best, -_divide(ordered)), 0, MOST_LIFT))


def _divide(ordered: Reals) -> float:
    """Midway between the means of the two classes that fit the scores best (Otsu's method)."""
    below = np.arange(1, len(ordered))
    sums = np.cumsum(ordered)[:-1]
    low, high = sums / below, (ordered.sum() - sums) / below[::-1]
    at = np.argmax(below * below[::-1] * (high - low) ** 2)
    return float(low[at] + high[at]) / 2


def _traits(survey: Survey, graph: Graph) -> list[Traits]:
    shapes = Bags()
    for address in survey.addresses:
        shapes.add(_shapes(address))
    bags = {
        shapes: ADDRESS,
        survey.templates: TEMPLATE,
        survey.labels: LABELS,
        survey.ancestors: BREADCRUMB,
        survey.translations: TRANSLATION,
    }
    traits = [Traits(bag.pages, bag.keys, variance) for bag, variance in bags.items()]
    return [*traits, Traits(graph.targets, graph.sources, LISTERS)]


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
    return np.where(graph.in_menu, MENU * max(0.0, 2 * outside - 1), 0.0)


def _file_evidence(survey: Survey, names: NameScores) -> Reals:
    files = survey.files
    sharers = distinct(files.keys, names.numbers[files.pages])
    own = total(files.pages, sharers <= FILE_SHARERS, len(survey))
    return np.where((own > 0) & (own <= MOST_OWN_FILES), OWN_FILE, 0.0)


def _name_evidence(survey: Survey, names: NameScores) -> Reals:
    """Pages of a list, a filter or a calendar all go by one name; variants do too, but are described."""
    snippets = survey.snippets
    described = highest(snippets.pages, snippets.logits, len(survey)) > 0
    called = paired(names.numbers, survey.language_numbers)
    namesakes = total(called, ~described)[called]
    return np.where(described, 0.0, SHARED_NAME * doublings(namesakes / NAMESAKES, MOST_DOUBLINGS))


def _parent_evidence(survey: Survey, names: NameScores, tabs: Collection[int], probabilities: Reals) -> Reals:
    members = probabilities.copy()
    members[list(tabs)] = 0
    under = np.maximum(_under_address(survey, names, members), _under_breadcrumb(survey, names, members))
    return PARENT * np.clip((under - 0.5) / (FULL_FAMILY - 0.5), 0, 1)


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


def _listing_evidence(graph: Graph, probabilities: Reals) -> Reals:
    listed = total(graph.sources, graph.weights * probabilities[graph.targets], len(probabilities))
    likely = probabilities >= min(0.5, probabilities.max())
    usual = np.median(listed[likely])
    return LISTING * doublings((listed + 1) / (usual + 2), MOST_DOUBLINGS)
