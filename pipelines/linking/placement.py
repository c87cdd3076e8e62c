"""Whose a download is by where it hangs: its page, its row, its heading, and the link beside it.

No labelled sites exist to learn these odds from, so they are set by judgement, here and nowhere else.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cadscout.pipelines.cad.name_words import (
    is_filler,
    listed,
    plain_label,
    says_retired,
    says_something,
    singular,
    words_of,
)
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.linking.matching import LINKED_FROM, among_retired, match_names
from cadscout.pipelines.linking.records import Names
from cadscout.pipelines.settle.records import Found

OWN_PAGE = 0.95
BESIDE_ITS_LINK = 0.93
SERIES_PAGES = 0.88
"""On the pages of several products that share a word of their names."""
FEW_PAGES = 0.65
MANY_PAGES = 0.2
UNDER_HEADING = 0.9
"""What is left of a name's confidence when it stands in the heading and not in the row."""
DISPLACES = 0.8
"""A label that names another product this surely takes a download from the page's own."""
FEW = 5
SITE_WIDE_SHARE = 0.6
MAX_ROW = 160
"""A longer row is prose, which may mention any product."""

Hanging = tuple[str, FileLink]
"""A link, and the page that it hangs on."""
Claims = dict[int, tuple[float, str]]
"""Confidence and evidence, by product."""


@dataclass(slots=True)
class Placement:
    claims: Claims = field(default_factory=dict)
    is_site_wide: bool = False

    def claim(self, product: int, confidence: float, evidence: str) -> None:
        if confidence > self.claims.get(product, (0, ""))[0]:
            self.claims[product] = confidence, evidence


class Label(NamedTuple):
    text: str
    where: str
    """How evidence calls it."""
    trust: float
    is_title: bool = False


def labels_of(link: FileLink, on_own_page: bool) -> list[Label]:
    """The nearest first. A title speaks for rows that say nothing; on a product's page, only a heading."""
    row = link.row if len(link.row) <= MAX_ROW else ""
    near = Label(link.text, "The link", 1), Label(row, "Its row", 1)
    labels = [label for label in near if says_something(label.text)]
    for title in filter(says_something, [link.heading] if on_own_page else link.titles or [link.heading]):
        # "Aero" above and "Lounge chair" in the row name one product between them.
        if labels and title not in labels[-1].text:
            labels.append(Label(f"{title} {labels[-1].text}", "Its heading and row", UNDER_HEADING))
        labels.append(Label(title, "Its heading", UNDER_HEADING, is_title=True))
    return labels


def is_retired(link: FileLink) -> bool:
    return says_retired(" ".join([link.text, link.row, *link.titles]))


class Placer:
    def __init__(self, found: Sequence[Found], names: Sequence[Names], links: Iterable[Hanging]) -> None:
        self.count = len(found)
        self.places: dict[str, list[tuple[int, tuple[int, int] | None]]] = {}
        for number, each in enumerate(found):
            for place in each.places:
                self.places.setdefault(place.url, []).append((number, place.blocks))
        self.words = [
            {singular(word) for word in words_of(each.product.name) if len(word) > 1 and not is_filler(word)}
            for each in found
        ]
        labels = (label for page, link in links for label in labels_of(link, bool(self.owners(page, link))))
        texts = sorted({plain_label(label.text) for label in labels})
        self.named = dict(zip(texts, match_names(names, texts), strict=True))

    def place(self, links: Sequence[Hanging]) -> Placement:
        placement, hosts, other_pages = Placement(), set(), set()
        for page, link in links:
            own = self.owners(page, link)
            pointed = self._pointed_at(link, own)
            for product, (confidence, evidence) in pointed.items():
                placement.claim(product, confidence, evidence)
            if not own or (not pointed and self._teases_a_stranger(page, link, own)):
                other_pages.add(page)
            elif own & pointed.keys() or not pointed:
                hosts |= own & pointed.keys() or own
        is_series = self.are_kin(hosts)
        is_everywhere = len(hosts) >= SITE_WIDE_SHARE * self.count and len(hosts) > 1
        if is_everywhere and (len(other_pages) > 1 or (len(hosts) > FEW and not is_series)):
            return Placement(is_site_wide=True)
        confidence = SERIES_PAGES if is_series else FEW_PAGES if len(hosts) <= FEW else MANY_PAGES
        for product in sorted(hosts):
            if len(hosts) == 1:
                placement.claim(product, OWN_PAGE, "The product's own page offers it")
            else:
                placement.claim(
                    product, confidence, f"It is offered with this product and {len(hosts) - 1} more"
                )
        return placement

    def are_kin(self, products: set[int]) -> bool:
        return bool(products and set.intersection(*(self.words[product] for product in products)))

    def owners(self, page: str, link: FileLink) -> set[int]:
        places = self.places.get(page, ())
        return {product for product, run in places if run is None or run[0] <= link.block < run[1]}

    def _pointed_at(self, link: FileLink, own: set[int]) -> Claims:
        """The products that the link's surroundings name or lead to."""
        beside = {product for product, _ in self.places.get(link.neighbour or "", ())}
        if len(beside) == 1 and not beside & own and self._is_teaser(link.row, min(beside), bool(own)):
            return {beside.pop(): (BESIDE_ITS_LINK, "It stands beside a link to the product's page")}
        partial: Claims = {}
        retired = is_retired(link)
        for text, where, trust, is_title in (labels := labels_of(link, bool(own))):
            matches = self.named[plain_label(text)]
            matches = among_retired(matches) if retired else matches
            if own & {match.product for match in matches if match.confidence >= LINKED_FROM}:
                # The page's heading adds nothing to the page itself.
                if len(own) == 1 and trust < 1:
                    return {}
                matches = [match for match in matches if match.product in own]
            elif own:
                # "Aero CAD" on the page of Aero Lounge is still that page's own.
                matches = [
                    match
                    for match in matches
                    if match.confidence >= DISPLACES
                    and not any(self.words[match.product] <= self.words[o] for o in own)
                ]
            claims = {
                m.product: (m.confidence * trust, f"{where} “{text[:80]}” {m.finding}") for m in matches
            }
            if any(match.is_whole and match.confidence * trust >= LINKED_FROM for match in matches):
                return claims
            # A part of a name must hold up beside its heading: "Lounge chair" under "Zeno" is not Aero's.
            if not is_title or text == labels[0].text:
                partial = claims
        return {} if own else partial

    def _teases_a_stranger(self, page: str, link: FileLink, own: set[int]) -> bool:
        """It stands beside a link to a sibling page that gave no product, such as a discontinued one's."""
        neighbour, words = link.neighbour or "", set(map(singular, words_of(link.row)))
        folders = {url.rstrip("/").rpartition("/")[0] for url in (page, neighbour)}
        is_sibling = len(folders) == 1 and folders.pop().count("/") > 2 and neighbour not in self.places
        is_about_another = says_something(link.row) and not any(words & self.words[one] for one in own)
        return is_sibling and is_about_another and len(link.row) <= MAX_ROW and not words & listed("paging")

    def _is_teaser(self, row: str, product: int, on_own_page: bool) -> bool:
        """A link such as "Next" takes nothing from the page's own product."""
        if len(row) > MAX_ROW * (1 if on_own_page else 2):
            return False
        words = set(map(singular, words_of(row)))
        return not (on_own_page and words & listed("paging") and not words & self.words[product])
