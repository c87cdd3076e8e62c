"""A page on its way to a Reading: each step adds what its model found."""

from dataclasses import dataclass, field
from operator import attrgetter
from urllib.parse import unquote

import numpy as np

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.features import NO_FEATURES, FeatureTable
from cadscout.pipelines.extract.outline import Outline
from cadscout.pipelines.extract.trails import Trail, find_trail
from cadscout.pipelines.page.markup import Claim, Markup, read_markup
from cadscout.pipelines.page.records import Kind, Page

MAX_TITLE = 400
UNJUDGED = 0.65
"""Stands for the detector's score of a text that it has not read, or whose script it has not learned."""


@dataclass(slots=True)
class Name:
    """One wording, with all the places where the page uses it."""

    text: str
    words: list[str]
    place: int = 0
    """Of its first source, for one that stands in no block."""
    sources: int = 0
    block: int = -1
    blocks: int = 0
    probability: float = 0.0


@dataclass(slots=True)
class Snippet:
    block: int
    text: str
    probability: float = 0.0
    text_probability: float = UNJUDGED
    is_cut: bool = False
    """It ran into a description, and the sliding window cut it off."""


@dataclass(slots=True)
class Code:
    """What could be the article number, with the first place where the page shows it."""

    text: str
    sources: int = 0
    block: int = -1
    label: str = ""
    probability: float = 0.0


def _nothing() -> Floats:
    return np.zeros(0, np.float32)


@dataclass(slots=True, kw_only=True)
class Draft:
    page: Page
    outline: Outline
    markup: Markup
    claim: Claim | None
    """The product in the markup that the page is about."""
    trail: Trail
    path: str
    """The address after the host, unescaped."""
    host: str
    thorough: bool = False
    """Read the page in full, however plainly it is no product."""
    names: list[Name] = field(default_factory=list)
    name_features: FeatureTable = NO_FEATURES
    anchor: int = 0
    """The block in which the name most likely stands."""
    page_features: FeatureTable = NO_FEATURES
    is_plain: bool = False
    """The first verdict found it plainly no product, which spares it the text models and the details."""
    blocks: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    """Those that could be part of a description."""
    block_features: FeatureTable = NO_FEATURES
    block_scores: Floats = field(default_factory=_nothing)
    snippets: list[Snippet] = field(default_factory=list)
    opening: str = ""
    """The start of the likeliest description, in which the tagger found the names in `tagged`."""
    tagged: dict[str, float] = field(default_factory=dict)
    model: str | None = None
    codes: list[Code] = field(default_factory=list)
    product_probability: float = 0.0

    @property
    def best_name(self) -> Name | None:
        return max(self.names, key=attrgetter("probability"), default=None)

    @property
    def sku_probability(self) -> float:
        return max((code.probability for code in self.codes), default=0.0)


def start_draft(page: Page) -> Draft:
    outline, markup = Outline(page.layout), read_markup(page)
    host, _, path = page.url.rpartition("://")[2].partition("/")
    claim = _own_claim(page, outline, markup.claims) if markup.claims else None
    return Draft(
        page=page,
        outline=outline,
        markup=markup,
        claim=claim,
        trail=find_trail(outline),
        path=unquote(path),
        host=host.lower(),
    )


def _own_claim(page: Page, outline: Outline, claims: list[Claim]) -> Claim | None:
    """Markup often describes neighbours too, or only them: take the one whose name the page bears."""
    headings = [outline.texts[block] for block in (outline.kinds == int(Kind.H1)).nonzero()[0][:4].tolist()]
    shown = set(words(" ".join([page.title, *headings])[: 3 * MAX_TITLE]))

    def fit(claim: Claim) -> tuple[float, int]:
        own = set(words(claim.name[:MAX_TITLE]))
        share = len(own & shown) / len(own) if own else 0.6 * (len(claims) == 1)
        return share, len(own & shown)

    best = max(claims, key=fit)
    is_alone = len(claims) == 1 and not headings
    is_shown = fit(best)[0] >= 0.6 or (is_alone and (best.name in outline.texts[:100] or page.is_shell))
    return best if is_shown else None
