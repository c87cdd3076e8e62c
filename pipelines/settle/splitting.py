"""A page whose rows, cards or sections show different things gives a product for each."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.choice import best_name, is_product
from cadscout.pipelines.extract.codes import plain as plain_code
from cadscout.pipelines.extract.entries import roles_of
from cadscout.pipelines.extract.listings import MOST, as_variant, is_described
from cadscout.pipelines.extract.name_parts import NameParts, differ, name_parts
from cadscout.pipelines.extract.records import Candidate, Entry, EntryList, Reading
from cadscout.pipelines.extract.size import size_of, with_variants
from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.settle.upgrading import listings_from_headings

PART_PROBABILITY = 0.75
"""Of a part's name, text and being a product: the page's own scores were for a single product."""
PLAUSIBLE_PAGE = 0.3
"""From this probability on, a page's name and numbers keep a row elsewhere from becoming a product."""
_PLACE = 101


@dataclass(slots=True)
class Part:
    reading: Reading
    blocks: tuple[int, int]
    files: frozenset[str]


class Splitter:
    """Sees each page of a site in `note`, so that it knows which things have pages of their own."""

    def __init__(self) -> None:
        self._noted: list[tuple[str, str, list[str]]] = []
        self._names: defaultdict[frozenset[str], list[tuple[str, NameParts]]] = defaultdict(list)
        self._skus: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, page: StoredPage) -> StoredPage:
        reading = page.reading
        name = best_name(reading)
        if (
            name
            and reading.product_probability >= PLAUSIBLE_PAGE
            and not _things(reading, page.downloads.files)
        ):
            self._noted.append((reading.url, name.text, reading.skus))
        return page

    def split(
        self, reading: Reading, files: list[FileLink], may_be_name: Callable[[str], bool]
    ) -> list[Part]:
        """`may_be_name` knows the site's labels, and the names of its products."""
        things = _things(reading, files)
        own = [one for one in things if may_be_name(one.name or "") and not self._has_page(one, reading.url)]
        # One odd row takes no product's page, and an overview of products that have pages gives none.
        is_overview = len(own) < MOST * len(things) and not any(entry.has_cad for entry in own)
        if is_overview or (len(own) == 1 and is_product(reading) and len(things) == 1):
            return []
        offered = defaultdict(set)
        for link in files if own else ():
            offered[link.block].add(link.url)
        return [
            Part(
                _reading(reading, entry),
                entry.blocks,
                frozenset(url for block in range(*entry.blocks) for url in offered.get(block, ())),
            )
            for entry in own
        ]

    def _has_page(self, entry: Entry, url: str) -> bool:
        """Whether another page shows the thing, perhaps under a longer or a shorter name."""
        while self._noted:
            page, name, skus = self._noted.pop()
            self._names[name_parts(name).words].append((page, name_parts(name)))
            for sku in skus:
                self._skus[plain_code(sku)].add(page)
        codes = (entry.sku, *(variant.sku for variant in entry.variants))
        if any(self._skus.get(plain_code(code), set()) - {url} for code in codes if code):
            return True
        own = name_parts(entry.name or "")
        return any(page != url and _agree(own, other) for page, other in self._names.get(own.words, ()))


def _agree(one: NameParts, other: NameParts) -> bool:
    """Of two names with the same words. Without words, as in "Washbasin 600", all the rest must agree."""
    if not one.words:
        return one == other
    return not any(
        map(differ, [(one.types, other.types), (one.traits, other.traits), (one.numbers, other.numbers)])
    )


def _things(reading: Reading, files: list[FileLink]) -> list[Entry]:
    listings = listings_from_headings(reading, files) if reading.listings is None else reading.listings
    numbers = {entry.sku for listing in listings for entry in listing.entries}
    listed = (listing.entries for listing in listings if _lists_products(listing, reading, numbers))
    return [entry for entries in listed for entry in _grouped(entries) if _is_thing(entry)]


def _lists_products(listing: EntryList, reading: Reading, numbers: set[str | None]) -> bool:
    """`numbers` are the article numbers in all of the page's listings."""
    entries, name = listing.entries, getattr(best_name(reading), "text", "")
    has_cad = any(entry.has_cad for entry in entries)

    def most(test: Callable[[Entry], object]) -> bool:
        return sum(bool(test(entry)) for entry in entries) >= MOST * len(entries)

    if not has_cad and (listing.is_aside or not most(lambda entry: entry.sku and entry.name != entry.sku)):
        return False
    own = name_parts(name)
    types_differ = differ(name_parts(entry.name or "").types for entry in entries)
    is_presented = most(lambda entry: entry.has_heading and (entry.image or entry.description))
    if not is_product(reading) or "download" in sections(name):
        return has_cad or most(lambda entry: entry.image) or (own.is_range and types_differ)
    if listing.are_variants or listing.is_aside:
        return False
    if own.is_range or any(entry.has_heading and entry.name == name for entry in entries):
        return has_cad or is_presented or types_differ
    # What the page of one product lists are its parts and accessories.
    is_single = bool(own.types) or bool(reading.skus and reading.skus[0] not in numbers)
    return not is_single and has_cad and (is_presented or types_differ)


def _grouped(entries: list[Entry]) -> Iterator[Entry]:
    """Rows that follow each other under one name are the formats, or the variants, of one thing."""
    for _, group in groupby(entries, key=lambda entry: entry.name or entry.sku):
        first, *others = rows = list(group)
        if not others:
            yield replace(first, name=first.name or first.sku)
            continue
        numbered = {row.sku: row for row in rows if row.sku}
        yield replace(
            first,
            name=first.name or first.sku,
            blocks=(first.blocks[0], others[-1].blocks[1]),
            has_cad=any(row.has_cad for row in rows),
            attributes={
                k: v for k, v in first.attributes.items() if all(r.attributes.get(k) == v for r in rows)
            },
            variants=list(map(as_variant, numbered.values())) if len(numbered) > 1 else [],
        )


def _is_thing(entry: Entry) -> bool:
    name = entry.name or ""
    is_aid = "aids" in roles_of(name) or bool(sections(name) & {"download", "action"})
    is_shown = bool(entry.variants) or is_described(entry)
    return is_shown and entry.blocks[0] < entry.blocks[1] and not (is_aid and not entry.sku)


def _reading(page: Reading, entry: Entry) -> Reading:
    start, lines = entry.blocks[0], entry.description.split("\n") if entry.description else []
    skus = [entry.sku, *(variant.sku for variant in entry.variants)]
    return Reading(
        url=page.url,
        title=entry.name or "",
        language=page.language,
        canonical=page.canonical,
        translations=page.translations,
        product_probability=PART_PROBABILITY,
        names=[Candidate(entry.name or "", PART_PROBABILITY, _PLACE, start)],
        snippets=[Candidate(line, PART_PROBABILITY, _PLACE, start) for line in lines],
        brand=page.brand,
        breadcrumb=page.breadcrumb,
        images=[entry.image] if entry.image else [],
        skus=list(dict.fromkeys(filter(None, skus))),
        attributes=entry.attributes,
        variants=entry.variants,
        size=with_variants(size_of(entry.attributes, page.language), entry.variants, page.language),
    )
