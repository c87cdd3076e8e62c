"""Makes more sites by varying a real one.

There are few labelled sites, and the page models get most of them right. The copies lack some of the
site's witnesses, and have the errors that the page models make on a site unlike any that they know:
a whole family of pages, or one place in a template, is judged too high or too low.
"""

import copy
import random
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from zlib import crc32

from cadscout.pipelines.extract.codes import plain
from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.extract.training.examples import letter_cipher
from cadscout.pipelines.extract.training.labels import share_in
from cadscout.pipelines.extract.training.mirrors import ORIGIN
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.columns import expit, log_odds
from cadscout.pipelines.settle.training.sites import KnownPage

MOST_PAGES = 120
SPARSE = -3.0
"""In log odds, what a product page loses if it has little more than a name and a picture."""
_TEASER_PLACE, _LABEL_PLACE, _STANDING_PLACE = 7, 8, 9


def varied(site: list[KnownPage], chance: random.Random) -> list[KnownPage]:
    pages = [_copied(page) for page in _sample(site, chance)]
    _misjudge_pages(pages, chance)
    for change, probability in _CHANGES:
        if chance.random() < probability:
            change(pages, chance)
    _misjudge_places(pages, chance)
    return sorted({page.stored.reading.url: page for page in pages}.values(), key=_url)


def _url(page: KnownPage) -> str:
    return page.stored.reading.url


def _copied(page: KnownPage) -> KnownPage:
    """The changes replace a reading's lists and never alter them, so the copy need not be deep."""
    own = copy.copy(page)
    own.stored = copy.copy(page.stored)
    own.stored.reading = copy.copy(page.stored.reading)
    return own


def _sample(site: list[KnownPage], chance: random.Random) -> list[KnownPage]:
    """A maker may have a handful of products among many other pages, or the reverse, or none."""
    numbers = sorted({page.product for page in site if page.product is not None})
    count = chance.choice([0, 2, 5, 10, 20, *[len(numbers)] * 7])
    kept = set(chance.sample(numbers, min(count, len(numbers), MOST_PAGES // 2)))
    others = [page for page in site if page.product is None]
    count = chance.choice([4, 12, MOST_PAGES, MOST_PAGES])
    return [page for page in site if page.product in kept] + chance.sample(others, min(count, len(others)))


def _shifted(probability: float, shift: float) -> float:
    return round(float(expit(log_odds(probability) + shift)), 4) if probability else 0.0


def _misjudge_pages(pages: list[KnownPage], chance: random.Random) -> None:
    spread, everywhere = chance.choice([0.0, 1.0, 1.5, 2.0]), chance.gauss(0, 0.8)
    sparse_share = chance.choice([0.0, 0.0, 0.1, 0.3])
    families = defaultdict[Hashable, float](lambda: chance.gauss(0, spread))
    lone = defaultdict[Address, float](lambda: chance.gauss(0, spread / 2))
    for page in pages:
        reading, address = page.stored.reading, Address.parse(_url(page))
        folder, is_product = address.delocalised()[0].parent.segments, page.label.is_product
        shift = everywhere + families[is_product or folder[:2]] + lone[address]
        if is_product:
            shift += families["range", folder] / 2 + SPARSE * (chance.random() < sparse_share)
        reading.product_probability = _shifted(reading.product_probability, shift)


def _misjudge_places(pages: list[KnownPage], chance: random.Random) -> None:
    for field, spread in (
        ("names", chance.choice([0.0, 0.0, 1.0, 2.5])),
        ("snippets", chance.choice([0.0, 1.0])),
        ("codes", chance.choice([0.0, 1.0])),
    ):
        places: dict[int, float] = {}
        for page in pages:
            moved = []
            for one in getattr(page.stored.reading, field):
                shift = places.setdefault(one.place, chance.gauss(0, spread)) + chance.gauss(0, spread / 2)
                moved.append(one.scored(_shifted(one.probability, shift)))
            setattr(page.stored.reading, field, moved)


def _readdress(pages: list[KnownPage], new: Callable[[str], str]) -> None:
    for page in pages:
        stored = page.stored
        stored.reading.url = new(stored.reading.url)
        stored.links = [(new(url), text) for url, text in stored.links]
        stored.downloads = copy.deepcopy(stored.downloads)
        for link in stored.downloads.files:
            link.neighbours = list(map(new, link.neighbours))


def _without_folders(pages: list[KnownPage], chance: random.Random) -> None:
    shape = chance.choice(["/{}.html", "/index.php?id={}"])

    def flat(url: str) -> str:
        address = Address.parse(url)
        return url if address.is_home else ORIGIN + shape.format(crc32(repr(address).encode()))

    _readdress(pages, flat)


def _in_unknown_language(pages: list[KnownPage], chance: random.Random) -> None:
    cipher = letter_cipher(chance)
    longer_words = re.compile(r"(?<=[/_-])(?!index|mirror)[A-Za-z]{3,}")
    _readdress(pages, lambda url: longer_words.sub(lambda word: cipher(word[0]), url))
    _without_breadcrumbs(pages, chance)


def _misfiled(pages: list[KnownPage], chance: random.Random) -> None:
    """All products, or one range of them, lie in a folder that is called like another section."""
    share, folder = chance.choice([1.0, 1.0, 0.3]), chance.choice(["services", "technology", "software"])
    moved = {Address.parse(_url(page)) for page in pages if page.label.is_product and chance.random() < share}
    _readdress(
        pages, lambda url: f"{ORIGIN}/{folder}/{crc32(url.encode())}" if Address.parse(url) in moved else url
    )
    _without_breadcrumbs(pages, chance)


def _with_strays(pages: list[KnownPage], chance: random.Random) -> None:
    """A few products lie at the top of the site, among the company's pages."""
    products = [Address.parse(_url(page)) for page in pages if page.label.is_product]
    moved = set(chance.sample(products, min(len(products), chance.randint(1, 3))))
    _readdress(pages, lambda url: f"{ORIGIN}/{crc32(url.encode())}" if Address.parse(url) in moved else url)


def _with_featured_products(pages: list[KnownPage], chance: random.Random) -> None:
    """A few products are in the menu, and a few others, such as systems, link to all their parts."""
    links = [(_url(page), page.label.names[0]) for page in pages if page.label.is_product]
    featured = chance.sample(links, min(len(links), chance.randint(1, 4)))
    for page in pages:
        is_system = page.label.is_product and chance.random() < 0.1
        parts = chance.sample(links, min(len(links), chance.randint(3, 12))) if is_system else []
        page.stored.links = list(dict.fromkeys(page.stored.links + featured + parts))


def _without_breadcrumbs(pages: list[KnownPage], _: random.Random) -> None:
    for page in pages:
        page.stored.reading.breadcrumb = []


def _with_breadcrumbs(pages: list[KnownPage], _: random.Random) -> None:
    """Each page's trail names the pages of the folders above it."""
    names = {Address.parse(_url(page)): page.stored.reading.names[:1] for page in pages}
    for page in pages:
        address = Address.parse(_url(page))
        above = (address._replace(segments=address.segments[: n + 1]) for n in range(len(address.segments)))
        page.stored.reading.breadcrumb = [name.text for step in above for name in names.get(step, ())]


def _in_one_template(pages: list[KnownPage], _: random.Random) -> None:
    for page in pages:
        page.stored.reading.template = pages[0].stored.reading.template


def _without_lists(pages: list[KnownPage], _: random.Random) -> None:
    """Scripts draw the lists, and only a sitemap leads to the pages."""
    for page in pages:
        page.stored.links = page.stored.links[:8]


def _with_teasers(pages: list[KnownPage], chance: random.Random) -> None:
    described = [page for page in pages if page.label.description and page.stored.reading.snippets]
    texts = [max(page.stored.reading.snippets, key=lambda one: one.probability).text for page in described]
    for at, page in enumerate(described if len(described) > 2 else ()):
        shown = chance.sample(texts[:at] + texts[at + 1 :], 2)
        teasers = [
            Candidate(f"{text[:120]}…", chance.uniform(0.2, 0.85), _TEASER_PLACE, 999) for text in shown
        ]
        page.stored.reading.snippets = [*page.stored.reading.snippets, *teasers]


def _with_standing_text(pages: list[KnownPage], chance: random.Random) -> None:
    """A text of the site's other pages stands on nearly all products too, and perhaps on every page."""
    share, other_share = chance.uniform(0.8, 1.5), chance.choice([0.0, 1.0])
    snippets = (one for page in pages if not page.label.is_product for one in page.stored.reading.snippets)
    if longer := [one for one in snippets if len(one.text) > 60]:
        chosen = chance.choice(longer)
        standing = Candidate(
            chosen.text[:300], chance.uniform(0.3, 0.9), _STANDING_PLACE, 998, chosen.text_probability
        )
        for page in pages:
            if chance.random() < (share if page.label.is_product else other_share):
                page.stored.reading.snippets = [*page.stored.reading.snippets, standing]


def _with_shared_description(pages: list[KnownPage], chance: random.Random) -> None:
    """Part of the range has one paragraph in common, which some of its overviews show too."""
    share, other_share = chance.uniform(0.3, 0.8), chance.choice([0.0, 0.2, 0.4])
    described = [(page.label.description or "", page.stored.reading.snippets) for page in pages]
    if own := [one for text, snippets in described for one in snippets if one.text in text and one.text[60:]]:
        shared = chance.choice(own)
        for page in pages:
            if chance.random() < (share if page.label.is_product else other_share):
                page.stored.reading.snippets = [*page.stored.reading.snippets, shared]
                if page.label.description is not None:
                    page.label = replace(page.label, description=f"{page.label.description}\n{shared.text}")


def _as_one_series(pages: list[KnownPage], chance: random.Random) -> None:
    """All products are versions of one thing: their names begin alike, and they have one description."""
    if described := [page for page in pages if page.label.description]:
        model = chance.choice(described)
        for page in (page for page in pages if page.label.is_product):
            reading, names = page.stored.reading, [f"Series {name}" for name in page.label.names]
            reading.names = [replace(name, text=f"Series {name.text}") for name in reading.names]
            reading.snippets = model.stored.reading.snippets
            page.label = replace(page.label, names=names, description=model.label.description)


def _without_numbers(pages: list[KnownPage], _: random.Random) -> None:
    """The maker gives no article numbers, and its pages show only other codes."""
    for page in pages:
        reading, right = page.stored.reading, set(map(plain, page.label.skus or ()))
        reading.codes = [code for code in reading.codes if plain(code.text) not in right]


def _with_bare_products(pages: list[KnownPage], chance: random.Random) -> None:
    """Some products, or all, have no description."""
    share = chance.choice([0.2, 0.5, 1.0])
    for page in pages:
        if (text := page.label.description) and chance.random() < share:
            reading, page.label = page.stored.reading, replace(page.label, description="")
            reading.snippets = [one for one in reading.snippets if not share_in(one.text, text)]


def _with_label_as_heading(pages: list[KnownPage], chance: random.Random) -> None:
    """The most prominent heading is the maker's name, a word such as "Details", or the page's category."""
    is_category, probability = chance.random() < 0.5, chance.uniform(0.5, 0.95)
    for page in pages:
        reading = page.stored.reading
        text = (reading.breadcrumb[-2:-1] if is_category else []) or ["Product details"]
        rest = [name.scored(_shifted(name.probability, -3)) for name in reading.names]
        reading.names = [Candidate(text[0], probability, _LABEL_PLACE), *rest]


_CHANGES: list[tuple[Callable[[list[KnownPage], random.Random], None], float]] = [
    (_with_breadcrumbs, 0.25),
    (_as_one_series, 0.08),
    (_without_numbers, 0.4),
    (_with_bare_products, 0.3),
    (_with_teasers, 0.3),
    (_with_standing_text, 0.5),
    (_with_shared_description, 0.4),
    (_with_featured_products, 0.25),
    (_with_strays, 0.3),
    (_misfiled, 0.08),
    (_with_label_as_heading, 0.15),
    (_without_breadcrumbs, 0.2),
    (_in_unknown_language, 0.25),
    (_without_folders, 0.3),
    (_in_one_template, 0.25),
    (_without_lists, 0.1),
]
