"""Leaves the endless parts of a site, judging families of addresses by what their pages yield.

A trap makes up addresses but nothing else: no new word, picture, product or file, and no link to
pages that have any. docs/settling.md gives the rules in full.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.urls import without_tokens

PATIENCE = 20
"""Pages in a row that a family may yield nothing, and one more for each page that did yield."""
VOUCHED_PATIENCE = 3
"""How many times longer a family is followed when pages of worth link to it."""
TRIALS = 3
"""Pages fetched with a parameter before it can be held against an address."""
IDLE_PATHS = 8
"""Paths on which a parameter must have given a copy before it is taken to change nothing."""
FULL_LISTING = 5
"""Links that are new to a family, though not to the site, which mark a further page of a list."""
LIST_PARAMETERS = 2
"""A category and a page number. Pages with more are judged together, as filters."""
COUNTER_DIGITS = 2
MOST_REPEATS = 3
PLAUSIBLE = 0.3
"""The probability from which a page or snippet may turn out to be a product or its description."""

_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[a-z]+-?\d[\w-]*|[^\W\d_]+")


class _Address(NamedTuple):
    path: str
    parameters: list[str]
    keys: tuple[str, ...]
    family: tuple[object, ...]
    """Addresses made by one rule: the same folder, or the same path and parameter names."""
    clan: tuple[object, ...]
    """Families side by side. Filters make new families without end, but stay in one clan."""

    def without(self, dropped: list[str]) -> str:
        query = "&".join(item for item in self.parameters if item not in dropped)
        return f"{self.path}?{query}" if query else self.path


def _parse(url: str) -> _Address:
    path, _, query = url.partition("?")
    parameters = query.split("&") if query else []
    keys = tuple(sorted(item.partition("=")[0] if "=" in item else "" for item in parameters))
    segments = ["#" if _DIGITS.search(part) else part for part in path.rstrip("/").split("/")[3:]]
    shape = segments if query else segments[:-1]
    return _Address(path, parameters, keys, (*shape, keys), (*shape[:1], min(len(segments), 4), bool(query)))


@dataclass(slots=True)
class _Yield:
    """The record of one family or clan."""

    contents: int = 0
    fruitful: int = 0
    since_content: int = 0
    since_fruit: int = 0
    has_products: bool = False

    def add(self, *, content: bool, fruitful: bool, product: bool) -> None:
        self.contents += content
        self.fruitful += fruitful
        self.since_content = 0 if content else self.since_content + 1
        self.since_fruit = 0 if fruitful else self.since_fruit + 1
        self.has_products |= product

    def is_spent(self, patience: int = 1) -> bool:
        return self.since_fruit >= patience * PATIENCE + self.fruitful

    @property
    def is_thriving(self) -> bool:
        return self.fruitful > max(TRIALS, self.since_fruit)

    @property
    def gives_content(self) -> bool:
        return self.contents > max(TRIALS, self.since_content)


class Traps:
    """The judge for one site. It keeps hashes only, and replaying the stored pages rebuilds it."""

    def __init__(self) -> None:
        self._yields: defaultdict[tuple[object, ...], _Yield] = defaultdict(_Yield)
        self._content: set[int] = set()
        self._texts: set[int] = set()
        self._linked: set[int] = set()
        self._listed: defaultdict[tuple[object, ...], set[int]] = defaultdict(set)
        self._unvouched: set[int] = set()
        self._trials: Counter[str] = Counter()
        self._idle_on: defaultdict[str, set[str]] = defaultdict(set)
        self._telling: Counter[str] = Counter()
        self._shown_at: dict[int, int] = {}

    def worth_fetching(self, url: str) -> bool:
        """Ask when the address leaves the frontier: the later, the more is known."""
        address = _parse(url)
        if self._is_copy(address):
            return False
        family = self._yields.get(address.family) or _Yield()
        if hash(url) not in self._unvouched:
            return family.has_products or family.contents > TRIALS or not family.is_spent(VOUCHED_PATIENCE)
        if family.is_spent() or _repeats_itself(address.path):
            return False
        if family.is_thriving or any(self._trials[key] < TRIALS for key in address.keys):
            return True
        return not self._yields[address.clan].is_spent()

    def observe(self, page: StoredPage) -> None:
        """Take note of a page, be it fetched, unchanged since the last crawl, or replayed."""
        url = page.reading.url
        address = _parse(url)
        gist = _gist(page.reading)
        product = page.reading.product_probability >= PLAUSIBLE
        content = self._has_new_content(page, gist if product else None)
        links = {hash(target): (target, text) for target, text in page.links}
        fruitful = content or self._leads_on(url, address, links)
        for group in (address.family, address.clan):
            self._yields[group].add(content=content, fruitful=fruitful, product=product)
        self._unvouched |= links.keys() - self._linked
        self._linked.update(links, [hash(url)])
        if fruitful:
            self._vouch(url, address, [links[key] for key in self._unvouched.intersection(links)])
        self._try_parameters(url, address, gist, fruitful=fruitful)

    def observe_nothing(self, url: str) -> None:
        """Take note of an address that only redirected to a page that was known already."""
        address = _parse(url)
        for group in (address.family, address.clan):
            self._yields[group].add(content=False, fruitful=False, product=False)
        self._trials.update(set(address.keys))

    def _has_new_content(self, page: StoredPage, product: int | None) -> bool:
        """Words count, not texts: filters and calendars combine old words into endless headings."""
        reading, known = page.reading, self._content
        texts = [part.text for part in reading.names + reading.snippets]
        texts += [heading.text for heading in reading.headings] + [text for _, text in page.links]
        # Menus and standing texts repeat on every page, and their words are known from the first.
        by_hash = dict(zip(map(hash, texts), texts, strict=True))
        unseen = by_hash.keys() - self._texts
        self._texts |= unseen
        things = _WORD.findall(" ".join(set(" ".join(map(by_hash.__getitem__, unseen)).lower().split())))
        things += [without_tokens(file.url) for file in page.downloads.files]
        things += [image.partition("?")[0] for image in reading.images[:1]]
        before = len(known)
        known.update(map(hash, things), [] if product is None else [product])
        return len(known) > before

    def _leads_on(self, url: str, address: _Address, links: dict[int, tuple[str, str]]) -> bool:
        new = links.keys() - self._linked
        if any(self._promises(address, _parse(links[key][0])) for key in new):
            return True
        # A list stays worth following though the sitemap or a filter has shown its products first.
        paged = len(address.keys) <= LIST_PARAMETERS and any(_turns_page(url, *links[key]) for key in new)
        listed = self._listed[address.family if paged else address.clan]
        unlisted = links.keys() - listed
        listed |= unlisted
        return sum(self._promises(address, _parse(links[key][0])) for key in unlisted) >= FULL_LISTING

    def _promises(self, source: _Address, target: _Address) -> bool:
        family = self._yields.get(target.family)
        if family and family.gives_content:
            return True
        return target.clan != source.clan and self._yields[target.clan].since_content < PATIENCE

    def _vouch(self, url: str, address: _Address, links: list[tuple[str, str]]) -> None:
        """A page of worth vouches for its further pages, its products and its links out of its clan."""
        for target, text in links:
            other = _parse(target)
            to_products = other.family in self._yields and self._yields[other.family].has_products
            if other.clan != address.clan or to_products or _turns_page(url, target, text):
                self._unvouched.discard(hash(target))

    def _try_parameters(self, url: str, address: _Address, gist: int, *, fruitful: bool) -> None:
        """Compare the page with the one whose address differs from it in one parameter only."""
        self._shown_at[hash(url)] = gist
        self._trials.update(set(address.keys))
        for parameter in address.parameters:
            kind = _kind(parameter)
            other = self._shown_at.get(stem := hash(address.without([parameter])))
            if other is None:
                self._shown_at[stem] = gist
            elif other != gist or (fruitful and kind == parameter):
                self._telling[kind] += 1
            elif not fruitful:
                self._idle_on[kind].add(address.path)

    def _is_copy(self, address: _Address) -> bool:
        """But for parameters that change nothing, the page has been fetched."""
        idle = [parameter for parameter in address.parameters if self._is_idle(_kind(parameter))]
        return bool(idle) and any(hash(address.without(some)) in self._shown_at for some in (idle, idle[:1]))

    def _is_idle(self, kind: str) -> bool:
        return len(self._idle_on.get(kind, ())) >= IDLE_PATHS * (1 + self._telling[kind])


def _kind(parameter: str) -> str:
    """Its name; with a small number, the whole of it, for `page=1` is a copy and `page=2` is not."""
    name, _, value = parameter.partition("=")
    return parameter if value.isdigit() and len(value) <= COUNTER_DIGITS else name


def _gist(reading: Reading) -> int:
    """Equal for copies of one page, whatever dates and counters its text shows."""
    name = max(reading.names, key=lambda name: name.probability).text if reading.names else ""
    text = " ".join(snippet.text for snippet in reading.snippets if snippet.probability >= PLAUSIBLE)
    return hash((name, _DIGITS.sub("", text), *sorted(reading.skus), *reading.attributes.values()))


def _turns_page(url: str, target: str, text: str) -> bool:
    return text.isdigit() or _DIGITS.sub("", target) == _DIGITS.sub("", url)


def _repeats_itself(path: str) -> bool:
    """What a relative link does on a server that answers every path."""
    segments = [segment for segment in path.split("/")[3:] if segment and not segment.isdigit()]
    return len(segments) - len(set(segments)) >= MOST_REPEATS
