"""How alike the pages of one site are: by their addresses, and by what they show."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.lines import unpack_lines
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import StoredPage

Reals = NDArray[np.float64]
Numbers = NDArray[np.intp]
LONGEST_LABEL = 40
FLAT = 0.5
"""Where one folder holds more than this share of a site, pages of the `SAME_LAYOUT` are a family in it."""
SAME_LAYOUT = 0.7
_DIGITS = re.compile(r"\d+")


class TraitVectors:
    """A unit vector for each page over one sort of trait. A trait weighs more the fewer pages have it."""

    def __init__(self) -> None:
        self._rows: list[NDArray[np.int64]] = []

    def add(self, traits: Iterable[Hashable]) -> None:
        self._rows.append(np.fromiter(map(hash, set(traits)), np.int64))

    @cached_property
    def _entries(self) -> tuple[Numbers, Numbers, Reals]:
        """The page, the trait and the weight of each entry. A trait of one page says nothing."""
        size = len(self._rows)
        pages = np.repeat(np.arange(size), list(map(len, self._rows)))
        _, traits, counts = np.unique(np.concatenate(self._rows), return_inverse=True, return_counts=True)
        telling = counts[traits] > 1
        pages, traits = pages[telling], traits[telling]
        weights = np.log((size + 1) / counts[traits])
        return pages, traits, weights / np.sqrt(np.bincount(pages, weights**2, size))[pages]

    def to(self, members: Reals) -> Reals:
        """Each page's mean likeness, from 0 to 1, to the pages that `members` gives a weight."""
        pages, traits, weights = self._entries
        centre = np.bincount(traits, weights * members[pages], 1) / max(members.sum(), 1e-9)
        return np.bincount(pages, weights * centre[traits], len(members)).astype(np.float64)

    def marks(self, members: Numbers, among: NDArray[np.bool_], most: float) -> Reals:
        """Counts each page's traits that all `members` have, and at most `most` of the pages `among`."""
        pages, traits, _ = self._entries
        is_common = np.bincount(traits, np.isin(pages, members), 1) == len(members)
        is_mark = is_common & (np.bincount(traits, among[pages], 1) <= most)
        return np.bincount(pages, is_mark[traits], len(among)).astype(np.float64)


class Likeness:
    """Pages are numbered in the order in which they are added."""

    def __init__(self) -> None:
        self.urls: list[str] = []
        self.folders: list[tuple[str, ...]] = []
        self.layout, self.labels, self.wording = TraitVectors(), TraitVectors(), TraitVectors()
        self._families: list[list[Hashable]] = []
        self._members: defaultdict[Hashable, list[int]] = defaultdict(list)

    def add(self, page: StoredPage) -> None:
        reading, lines = page.reading, unpack_lines(page.lines)
        address = _neutral(reading.url)
        self._families.append(_families(address, tuple(reading.breadcrumb[:-1])))
        for family in self._families[-1]:
            self._members[family].append(len(self.urls))
        self.urls.append(reading.url)
        self.folders.append(folder_of(reading.url))
        self.layout.add([*reading.template, *lines.classes, *(heading.place for heading in reading.headings)])
        self.labels.add(
            [text for text in lines.texts if len(text) <= LONGEST_LABEL]
            + [*(heading.text for heading in reading.headings), *reading.attributes]
        )
        self.wording.add(words(_DIGITS.sub("0", " ".join([*address.slug, reading.title]))))

    def families_of(self, page: int) -> list[Numbers]:
        """The pages that are filed with a page, from the fewest to the whole site."""
        groups = {tuple(self._members[family]) for family in self._families[page]}
        families = [np.array(group) for group in sorted(groups, key=lambda g: (len(g), g)) if len(group) > 1]
        if families and len(families[0]) > FLAT * len(self.urls):
            own = np.arange(len(self.urls)) == page
            lookalikes = families[0][self.layout.to(own.astype(np.float64))[families[0]] >= SAME_LAYOUT]
            return [lookalikes] * (1 < len(lookalikes) < len(families[0])) + families
        return families


def folder_of(url: str) -> tuple[str, ...]:
    """The name of the folder that a page lies in, and the names of its parameters.

    A folder that is called as its page is the page's own, and the one above it counts.
    """
    address = _neutral(url)
    folders = address.parent.segments
    if folders and not address.parameters and address.segments[-1].startswith(folders[-1]):
        folders = folders[:-1]
    return (*folders[-1:], *(parameter.partition("=")[0] for parameter in address.parameters))


def section_of(url: str) -> str:
    """The depth of an address and its first folder."""
    folders = Address.parse(url).parent.segments
    return f"{len(folders)}/{''.join(folders[:1])}"


@lru_cache(maxsize=1 << 12)
def _neutral(url: str) -> Address:
    """The same for a page's translations."""
    return Address.parse(url).delocalised()[0]


def _families(address: Address, trail: tuple[str, ...]) -> list[Hashable]:
    folder = tuple(_DIGITS.sub("0", name) if name.isdigit() else name for name in address.parent.segments)
    shape = len(folder), tuple(parameter.partition("=")[0] for parameter in address.parameters)
    opening = words(_DIGITS.sub(" 0 ", "".join(address.slug[:1])))[:1]
    return [
        *(("under", folder[:depth]) for depth in range(len(folder) + 1)),
        *(("as deep", shape, folder[:depth]) for depth in range(len(folder) + 1)),
        ("last folder", shape, folder[-1:]),
        # A flat site tells its pages apart as news-12.html and product-7.html.
        ("opening", shape, folder, *opening * (not folder)),
        ("trail", shape, trail if trail[1:] else ()),
    ]
