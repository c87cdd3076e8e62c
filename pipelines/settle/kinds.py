"""Which pages are products, given the pages that look like them and their place in the site."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.columns import (
    Bags,
    Ints,
    Reals,
    distinct,
    doublings,
    expit,
    highest,
    logit,
    paired,
    total,
)
from cadscout.pipelines.settle.naming import Names
from cadscout.pipelines.settle.pooling import Traits, pool
from cadscout.pipelines.settle.sections import sections
from cadscout.pipelines.settle.survey import Survey

# Evidence, in log odds.
HOME = -5.0
FOLDER = {"product": 0.75, "editorial": -2.5, "action": -2.5}
OWN_FILE = 1.5
PARENT = -4.0
"""In full for a page with `FULL_FAMILY` products under it, by address or by breadcrumb."""
LISTING = -1.5
"""For each doubling of the products that a page links to, beyond what product pages do."""
SHARED_NAME = -1.0
"""For each doubling of the different pages that go by one name, beyond `NAMESAKES`."""

# Variances of the pooling, in log odds squared.
TEMPLATE, ADDRESS, LABELS, LISTERS, TRANSLATION, NOISE = 4.0, 3.0, 2.0, 1.0, 4.0, 3.0
OWN_SAY = 0.25
"""How much a page keeps of what sets it apart from its like."""

FULL_FAMILY = 3
NAMESAKES = 4
MOST_DOUBLINGS = 3
FILE_SHARERS = 3
MOST_OWN_FILES = 12
MENU_PAGES = 50
"""A link on more pages than this, or on half of the site, is part of a menu."""
BEST_PAGES = (3, 20)
EXPECTED_BEST = 2.0
MOST_LIFT = 2.5
"""A maker has products. Where even the best pages fall short, all rise, by this much at most."""

_PIECE = re.compile(r"[^\W\d_]{4,}")
_DIGITS = re.compile(r"\d+")


def product_probabilities(survey: Survey, names: Names) -> Reals:
    sources, links = survey.links.carried_by_at_most(min(MENU_PAGES, max(2, len(survey) / 2)))
    targets = survey.link_targets[links]
    elsewhere = (targets >= 0) & (names.numbers[sources] != names.numbers[targets])
    sources, links, targets = sources[elsewhere], links[elsewhere], targets[elsewhere]
    traits = _traits(survey, sources, targets)

    own = logit(survey.priors) + _address_evidence(survey) + _file_evidence(survey, names)
    own += _name_evidence(survey, names)
    first = expit(_lifted(_pooled(own, traits)))
    exposure = first[targets] / np.sqrt(survey.links.carriers[links])
    overview = _parent_evidence(survey, names, first) + _listing_evidence(sources, targets, exposure, first)
    home = HOME * np.array([address.is_home for address in survey.addresses])
    # An overview may share the products' template, so half of the case against it is not pooled.
    return expit(_lifted(_pooled(own + overview / 2, traits) + overview / 2 + home))


def _pooled(scores: Reals, traits: list[Traits]) -> Reals:
    shared = pool(scores, traits, NOISE)
    return shared + OWN_SAY * (scores - shared)


def _lifted(scores: Reals) -> Reals:
    fewest, most = BEST_PAGES
    if len(scores) <= fewest:
        return scores
    best = np.sort(scores)[-np.clip(len(scores) // 10, fewest, most) :].mean()
    return scores + float(np.clip(EXPECTED_BEST - best, 0, MOST_LIFT))


def _traits(survey: Survey, sources: Ints, targets: Ints) -> list[Traits]:
    shapes = Bags()
    for address in survey.addresses:
        shapes.add(_shapes(address))
    bags = {
        shapes: ADDRESS,
        survey.templates: TEMPLATE,
        survey.labels: LABELS,
        survey.translations: TRANSLATION,
    }
    traits = [Traits(bag.pages, bag.keys, variance) for bag, variance in bags.items()]
    return [*traits, Traits(targets, sources, LISTERS)]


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


def _address_evidence(survey: Survey) -> Reals:
    """A folder that holds the whole site says nothing."""
    firsts = Counter(address.segments[:1] for address in survey.addresses)
    evidence = []
    for address in survey.addresses:
        segments = address.segments[firsts[address.segments[:1]] == len(survey) :]
        folders = segments if address.parameters or len(segments) == 1 else segments[:-1]
        evidence.append(folder_evidence(folders))
    return np.array(evidence)


def folder_evidence(folders: tuple[str, ...]) -> float:
    """The last folder with a telling name counts: /products/news/ is news."""
    return next(filter(None, map(_told_by, reversed(folders))), 0.0)


@lru_cache(maxsize=1 << 12)
def _told_by(folder: str) -> float:
    """All its longer words must tell: `news-events` does, `press-brakes` does not."""
    told = [sections(word) for word in _PIECE.findall(folder) or [folder]]
    return min(FOLDER.get(section, 0.0) for named in told for section in named) if all(told) else 0.0


def _file_evidence(survey: Survey, names: Names) -> Reals:
    files = survey.files
    sharers = distinct(files.keys, names.numbers[files.pages])
    own = total(files.pages, sharers <= FILE_SHARERS, len(survey))
    return np.where((own > 0) & (own <= MOST_OWN_FILES), OWN_FILE, 0.0)


def _name_evidence(survey: Survey, names: Names) -> Reals:
    """Pages of a list, a filter or a calendar all go by one name; variants do too, but are described."""
    snippets = survey.snippets
    described = highest(snippets.pages, snippets.logits, len(survey)) > 0
    namesakes = total(names.numbers, ~described)[names.numbers]
    return np.where(described, 0.0, SHARED_NAME * doublings(namesakes / NAMESAKES, MOST_DOUBLINGS))


def _parent_evidence(survey: Survey, names: Names, probabilities: Reals) -> Reals:
    by_address: dict[Address, dict[int, float]] = {}
    for page, address in enumerate(survey.addresses):
        if page not in names.tabs:
            by_address.setdefault(address.parent, {})[int(names.numbers[page])] = probabilities[page]
    under = np.zeros(len(survey))
    for page, address in enumerate(survey.addresses):
        # The bare script of a `show.php?item=7` catalogue may well show a product itself.
        if children := by_address.get(address):
            under[page] = sum(children.values()) - children.get(int(names.numbers[page]), 0.0)

    crumbs = survey.ancestors
    weights = probabilities[crumbs.pages] * (crumbs.hashes != names.hashes[crumbs.pages])
    weights[np.isin(crumbs.pages, list(names.tabs))] = 0
    counts = distinct(crumbs.keys, names.numbers[crumbs.pages], weights)
    keys, firsts = np.unique(crumbs.hashes, return_index=True)
    by_crumb = dict(zip(keys.tolist(), counts[firsts].tolist(), strict=True))
    under = np.maximum(under, [by_crumb.get(name, 0.0) for name in names.hashes.tolist()])
    return PARENT * np.clip((under - 0.5) / (FULL_FAMILY - 0.5), 0, 1)


def _listing_evidence(sources: Ints, targets: Ints, exposure: Reals, probabilities: Reals) -> Reals:
    pairs = paired(sources, targets)
    listed = total(sources, (highest(pairs, exposure) / np.bincount(pairs))[pairs], len(probabilities))
    likely = probabilities >= min(0.5, probabilities.max())
    usual = np.median(listed[likely])
    return LISTING * doublings((listed + 1) / (usual + 2), MOST_DOUBLINGS)
