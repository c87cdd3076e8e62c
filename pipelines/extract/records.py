"""What the catalogue keeps of a page: scored candidates, not yet a choice."""

from dataclasses import dataclass, field

from cadscout.pipelines.items import Size, Variant


@dataclass(slots=True)
class Candidate:
    """A possible name or description part."""

    text: str
    probability: float
    place: int
    """A stable hash of where it stands; equal on pages that share a template."""
    block: int = -1
    """Its position among the page's blocks; -1 if it comes from the head or from markup."""
    text_probability: float | None = None
    """For a snippet, what the plain-text detector alone makes of it."""

    def scored(self, probability: float) -> "Candidate":
        return Candidate(self.text, probability, self.place, self.block, self.text_probability)


@dataclass(slots=True)
class Heading:
    text: str
    level: int
    place: int
    block: int
    image: str | None = None
    sku: str | None = None
    """The first picture and article number under it. Only pages that version 1 stored have them."""


@dataclass(slots=True, kw_only=True)
class Entry:
    """A row, a card or a section that shows one thing."""

    blocks: tuple[int, int]
    name: str | None = None
    sku: str | None = None
    description: str | None = None
    image: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    variants: list[Variant] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    """The other pages that it links to."""
    has_heading: bool = False
    has_cad: bool = False


@dataclass(slots=True)
class EntryList:
    """The like entries of one table, grid or run of sections."""

    entries: list[Entry]
    are_variants: bool = False
    """They are versions of the page's product, and no different things."""
    is_aside: bool = False
    """It stands among related products or accessories, or outside the page's content."""


@dataclass(slots=True, kw_only=True)
class Reading:
    url: str
    title: str = ""
    language: str | None = None
    canonical: str | None = None
    translations: dict[str, str] = field(default_factory=dict)
    """`hreflang` to absolute URL."""
    product_probability: float = 0.0
    is_brief: bool = False
    """The page was plainly no product, so its pictures and attributes were not looked for."""
    template: list[int] = field(default_factory=list)
    """A sketch of the layout: pages of one template share most of these hashes."""
    names: list[Candidate] = field(default_factory=list)
    snippets: list[Candidate] = field(default_factory=list)
    """Description parts in page order, with the plausible rejected ones."""
    margins: list[str] = field(default_factory=list)
    """The last long blocks that are no snippets: a footer, to be known where it runs into a description."""
    headings: list[Heading] = field(default_factory=list)
    breadcrumb: list[str] = field(default_factory=list)
    model: str | None = None
    codes: list[Candidate] = field(default_factory=list)
    """What could be the article number, the likeliest first."""
    skus: list[str] = field(default_factory=list)
    """The main article number first, then those of variants."""
    sku_probability: float = 0.0
    """Of the likeliest article number, even if it was too doubtful to be taken."""
    brand: str | None = None
    credits: list[str] = field(default_factory=list)
    """Lines near the name that may credit a designer or a maker."""
    size: Size | None = None
    variants: list[Variant] = field(default_factory=list)
    listings: list[EntryList] | None = None
    """None if they were not looked for."""
    images: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
