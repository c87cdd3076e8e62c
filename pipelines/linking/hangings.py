"""Reads where one link hangs: on whose page, beside links to which products, and under which names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.pipelines.cad.name_words import (
    listed,
    plain_label,
    says_retired,
    says_something,
    telling_words,
)
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.cues import Cue, cues
from cadscout.pipelines.linking.matching import LINKED_FROM, NameMatch, among_retired, match_names
from cadscout.pipelines.linking.records import Names
from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.records import Found

MAX_ROW = 160
"""A longer row is prose, which may mention any product."""
_ENDING = re.compile(r"(/index)?\.(?:html?|php|aspx?)$|/$")


class Label(NamedTuple):
    text: str
    where: str
    """How evidence calls it."""
    is_near: bool
    """It is the link's own text or row, and no heading."""


@dataclass(slots=True)
class Hanging:
    """A link on a page. Products are known by their numbers."""

    page: str
    link: FileLink
    hosts: frozenset[int]
    """The products whose page, row or card holds it."""
    beside: frozenset[int] = frozenset()
    """The products whose pages its row links to."""
    named: dict[int, tuple[NameMatch, Label]] = field(default_factory=dict)
    teases_stranger: bool = False
    """Its row presents a page that gave no product, such as that of a discontinued one."""
    is_among_related: bool = False
    """It stands under a heading such as "You may also like"."""


class SiteMap:
    """A site's products by their pages, and what the labels of its links name."""

    def __init__(
        self,
        found: Sequence[Found],
        names: Sequence[Names],
        links: Iterable[tuple[str, FileLink]],
        redirects: Mapping[str, str],
    ) -> None:
        self._redirects = redirects
        self._whole: dict[str, frozenset[int]] = {}
        self._parts: dict[tuple[str, int], frozenset[int]] = {}
        for number, each in enumerate(found):
            for place in each.places:
                key = _key(place.url)
                if place.blocks is None:
                    self._whole[key] = self._whole.get(key, frozenset()) | {number}
                else:
                    self._parts |= {(key, block): frozenset([number]) for block in range(*place.blocks)}
        self.words = [telling_words(each.product.name) for each in found]
        self.types = [types_in(each.product.name) for each in found]
        self.slugs = [
            frozenset() if each.places[0].blocks else slug_words(each.places[0].url) for each in found
        ]
        self.is_download_page = [
            not each.places[0].blocks and "download" in sections(_key(each.places[0].url).split("/", 3)[-1])
            for each in found
        ]
        labels = (label for page, link in links for label in _labels(link, bool(self.hosts(page, link))))
        texts = sorted({plain_label(label.text) for label in labels})
        self._named = dict(zip(texts, match_names(names, texts, are_labels=True), strict=True))

    def hosts(self, page: str, link: FileLink) -> frozenset[int]:
        key = _key(page)
        return self._parts.get((key, link.block)) or self._whole.get(key, frozenset())

    def are_kin(self, products: Iterable[int]) -> bool:
        """Whether their names share a word."""
        words = [self.words[product] for product in products]
        return bool(words and frozenset.intersection(*words))

    def read(self, page: str, link: FileLink) -> Hanging:
        hosts = self.hosts(page, link)
        hanging = Hanging(page, link, hosts, named=self._named_by(link, hosts))
        heading = cues(link.heading[:MAX_ROW]) if hosts else 0
        hanging.is_among_related = heading & (Cue.RELATED | Cue.DOWNLOAD) == Cue.RELATED
        pages = link.neighbours or ([link.neighbour] if link.neighbour else [])
        row = telling_words(link.row) if pages else frozenset()
        # A link such as "Next" says nothing of the download beside it.
        is_prose = len(link.row) > MAX_ROW and len(pages) == 1
        if pages and not (hosts and (is_prose or row & listed("paging"))):
            targets = [_key(self._redirects.get(url, url)) for url in pages]
            hanging.beside = frozenset().union(*(self._whole.get(target, ()) for target in targets))
            news = row.difference(*(self.words[host] for host in hosts))
            if hosts and news and not hanging.beside:
                hanging.teases_stranger = any(_is_sibling(target, page, link, news) for target in targets)
        return hanging

    def _named_by(self, link: FileLink, hosts: frozenset[int]) -> dict[int, tuple[NameMatch, Label]]:
        """By the nearest label that has a whole name, else by what has a part of one."""
        named: dict[int, tuple[NameMatch, Label]] = {}
        retired, labels = is_retired(link), _labels(link, bool(hosts))
        # The heading of a product's page adds nothing to the page itself.
        if any(match.product in hosts for match in self._named.get(plain_label(link.heading), ())):
            labels = [label for label in labels if label.is_near]
        for label in labels:
            matches = self._named[plain_label(label.text)]
            matches = among_retired(matches) if retired else matches
            is_whole = any(match.is_whole and match.confidence >= LINKED_FROM for match in matches)
            # A part of a name must hold up beside its heading: "Lounge chair" under "Zeno" is not Aero's.
            if is_whole or label.where != "Its heading" or label is labels[0]:
                named = {match.product: (match, label) for match in matches}
            if is_whole:
                break
        return named


def is_retired(link: FileLink) -> bool:
    return says_retired(" ".join([link.text, link.row, *link.titles]))


def slug_words(url: str) -> frozenset[str]:
    return telling_words(unquote(_key(url).rpartition("/")[2]))


@lru_cache(maxsize=1 << 14)
def types_in(name: str) -> frozenset[str]:
    """The type that a name states, with the broader ones."""
    stated = type_of_name(name)
    return frozenset(stated.lineage if stated else ())


def _key(url: str) -> str:
    return _ENDING.sub("", url)


def _labels(link: FileLink, is_hosted: bool) -> list[Label]:
    """The nearest first. A title speaks for rows that say nothing; on a product's page, only a heading."""
    row = link.row if len(link.row) <= MAX_ROW else ""
    near = Label(link.text, "The link", True), Label(row, "Its row", True)
    labels = [label for label in near if says_something(label.text)]
    for title in filter(says_something, [link.heading] if is_hosted else link.titles or [link.heading]):
        # "Aero" above and "Lounge chair" in the row name one product between them.
        if labels and title not in labels[-1].text:
            labels.append(Label(f"{title} {labels[-1].text}", "Its heading and row", False))
        labels.append(Label(title, "Its heading", False))
    return labels


def _is_sibling(target: str, page: str, link: FileLink, words: frozenset[str]) -> bool:
    """Whether a page lies in the same folder as a product's, or has the name of the row and of the file."""
    folder = target.rpartition("/")[0]
    is_filed_alike = folder == _key(page).rpartition("/")[0] and folder.count("/") > 2
    return is_filed_alike or bool(words & slug_words(target) & slug_words(link.url))
