"""Follows pages from their former addresses to their present ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from cadscout.catalog.identity.marks import Mark
from cadscout.pipelines.signatures import without_scheme

MOST_COPIES = 20
"""Of more pages than this that read the same, none is taken for a page that has left."""


@dataclass(slots=True, frozen=True)
class Departure:
    """A page that is no longer at its address, and where it went, once that is known."""

    mark: Mark
    target: str | None = None


class Moves:
    """Where a site's pages are now. An address may end in `#` and the name of a part of the page."""

    def __init__(self, steps: Mapping[str, str] | None = None) -> None:
        self.targets = {url: end for url in steps or {} if (end := _follow(url, steps or {})) != url}
        """Each former address with the present one, however many moves lie between them."""
        self._sources = defaultdict(list)
        for url, target in self.targets.items():
            self._sources[target].append(url)

    def present(self, address: str) -> str:
        """The address itself if its page has not moved."""
        url, separator, name = address.partition("#")
        return self.targets.get(url, url) + separator + name

    def former(self, address: str) -> list[str]:
        url, separator, name = address.partition("#")
        return [source + separator + name for source in self._sources.get(url, ())]


def moves_of(departures: Mapping[str, Departure], redirects: Mapping[str, str]) -> Moves:
    """A redirect is taken on trust only where nothing is known of the page that was there before."""
    trusted = {url: target for url, target in redirects.items() if url not in departures}
    return Moves(trusted | {url: left.target for url, left in departures.items() if left.target})


def trace(
    departures: Mapping[str, Departure],
    redirects: Mapping[str, str],
    pages: Iterable[tuple[str, Mark]],
    taken: Set[str],
) -> dict[str, Departure]:
    """The departures with the targets that `pages` now show, and without the pages that have come back.

    `taken` are the pages of known products. A page that left cannot turn into one of those on weak grounds:
    a discontinued product often redirects to its successor or its category.
    """
    marks = dict(pages)
    bearers = defaultdict(list)
    for url, mark in marks.items():
        for key in _keys(url, mark):
            bearers[key].append(url)

    def find(url: str, mark: Mark) -> str | None:
        if (target := _follow(url, redirects)) != url and (there := marks.get(target)):
            may_be = target not in taken and mark.is_product == there.is_product and not mark.is_other(there)
            if may_be or mark.is_same(there):
                return target
        respelled, copied, *weak = (bearers.get(key, []) for key in _keys(url, mark))
        sure = [other for other in respelled if not mark.is_other(marks[other])] or copied
        if mark.name and 0 < len(sure) <= MOST_COPIES:
            return max(sure, key=lambda other: SequenceMatcher(None, url, other).ratio())
        alone = (found[0] for found in weak if len(found) == 1 and found[0] not in taken)
        return next((other for other in alone if not mark.is_other(marks[other])), None)

    return {
        url: left if left.target else replace(left, target=find(url, left.mark))
        for url, left in departures.items()
        if url not in marks or not left.mark.is_same(marks[url])
    }


def _keys(url: str, mark: Mark) -> Iterator[object]:
    """The address in any spelling, all of the content, and then the weaker signs."""
    yield without_scheme(url).rstrip("/").lower()
    yield mark
    if mark.skus:
        yield mark.skus[0], mark.language
    if mark.name:
        yield mark.name, mark.title, mark.language


def _follow(url: str, steps: Mapping[str, str]) -> str:
    passed = set()
    while url in steps and url not in passed:
        passed.add(url)
        url = steps[url]
    return url
