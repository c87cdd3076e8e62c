"""Finds the tables and grids in which a page lists things, and tells variants from different things."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.wording import is_cad_link
from cadscout.pipelines.extract import entries
from cadscout.pipelines.extract.cards import CardReader
from cadscout.pipelines.extract.codes import labelled_code
from cadscout.pipelines.extract.cues import Cue
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.name_parts import differ, name_parts
from cadscout.pipelines.extract.records import Entry, EntryList
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.extract.rows import read_rows
from cadscout.pipelines.extract.tables import Grid
from cadscout.pipelines.items import Variant
from cadscout.pipelines.sizes.statements import names_size

MOST = 0.6
"""The share of a listing's entries that says what the listing is."""
MAX_SHARED = 3
"""A picture or a link that more entries share is an icon or a button, and no entry's own."""


def find_listings(
    draft: Draft, region: Region, grids: Sequence[Grid], links: Sequence[FileLink] = ()
) -> list[EntryList]:
    """In page order, and none within another. Entries that lead to pages of their own are left out."""
    page, files = draft.page, {link.url for link in links}
    offers = sorted(
        {link.block for link in links if 0 <= link.block < len(page.layout.texts) and is_cad_link(link)}
    )
    tables = [
        read_rows(page, grid, files, _holds(offers, grid.start, grid.rows[-1].blocks[1])) for grid in grids
    ]
    seeds = offers if len(offers) > 1 else _numbered_blocks(draft)
    cards = list(CardReader(page, links).listings(seeds)) if len(seeds) > 1 else []
    found: list[EntryList] = []
    for listing in [*filter(None, tables), *sorted(cards, key=_span)]:
        _drop_shared(listing.entries)
        for entry in listing.entries:
            entry.has_cad = _holds(offers, *entry.blocks)
        is_numbered = len({entry.sku for entry in listing.entries} - {None}) >= max(
            2, MOST * len(listing.entries)
        )
        has_cad = any(entry.has_cad for entry in listing.entries)
        is_table = any(listing is table for table in tables)
        if (
            is_numbered
            or (is_table and (has_cad or _are_sized(listing)))
            or (has_cad and _most(listing.entries, is_described))
        ):
            found = _nest(listing, found)
    name = draft.best_name.text if draft.best_name else ""
    kept = []
    for listing in sorted(found, key=lambda listing: listing.entries[0].blocks):
        listing.entries = [entry for entry in listing.entries if not entry.pages]
        if listing.entries:
            first = listing.entries[0].blocks[0]
            listing.is_aside = first < draft.outline.count and not region.holds(first)
            listing.are_variants = len(listing.entries) > 1 and are_variants(listing, name)
            kept.append(listing)
    return kept


def is_described(entry: Entry) -> bool:
    """Whether an entry shows a thing. A mere label of a download, such as "Plan view", does not."""
    if entry.sku:
        return True
    signs = bool(entry.attributes), entry.has_heading, bool(name_parts(entry.name or "").types)
    return bool(entry.description or entry.image) and bool((entry.description and entry.image) or any(signs))


def are_variants(listing: EntryList, name: str) -> bool:
    """Whether the entries are versions of the product with that name."""
    own, parts = name_parts(name), [name_parts(entry.name or "") for entry in listing.entries]
    is_among_them = any(entry.has_heading and entry.name == name for entry in listing.entries)
    is_numbered = _most(listing.entries, lambda entry: bool(entry.sku))
    is_unnamed = all(entry.name in (None, entry.sku) for entry in listing.entries)
    if len(parts) > 1 and (is_unnamed or (listing.are_variants and not own.is_range)):
        return is_numbered
    if len(parts) < 2 or is_among_them or differ(part.types for part in (own, *parts)):
        return False
    is_named_after = sum(bool(part.words & own.words) for part in parts) >= MOST * len(parts)
    if len({(part.words - own.words, part.traits) for part in parts}) == 1:
        return is_numbered or is_named_after
    # "Alva with arms" is a variant in a table's row, and a product of its own with a picture and a heading.
    is_presented = _most(
        listing.entries, lambda entry: entry.has_heading and bool(entry.image or entry.description)
    )
    share_words = not any(part.words for part in parts) or frozenset.intersection(*(p.words for p in parts))
    is_alike = is_named_after or (is_numbered and bool(share_words))
    return is_alike and not own.is_range and not (is_presented and not own.types)


def as_variant(entry: Entry) -> Variant:
    return Variant(entry.name, entry.sku, entry.attributes)


def _numbered_blocks(draft: Draft) -> list[int]:
    """Where a page without downloads labels an article number, or has one just below a heading."""
    outline, texts = draft.outline, draft.outline.texts
    labelled = np.flatnonzero(outline.cues & int(Cue.SKU)).tolist()
    below = (np.flatnonzero(outline.is_heading[:-1] & ~outline.is_link[:-1]) + 1).tolist()
    codes = {block: texts[block] for block in below if entries.is_code(texts[block])}
    if len(codes) + len(labelled) > 1:
        codes |= {block: code for block in labelled if (code := labelled_code(texts, block))}
    blocks = sorted(codes) if len(set(codes.values())) > 1 else []
    if blocks and outline.count < len(draft.page.layout.texts):
        return blocks + [start for start, _, _ in draft.page.headings if start > blocks[-1]]
    return blocks


def _are_sized(listing: EntryList) -> bool:
    return _most(listing.entries, lambda entry: any(map(names_size, entry.attributes)))


def _holds(blocks: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(blocks, start) < bisect_left(blocks, end)


def _span(listing: EntryList) -> float:
    return sum(end - start for start, end in (entry.blocks for entry in listing.entries)) / len(
        listing.entries
    )


def _most(listed: Sequence[Entry], test: Callable[[Entry], bool]) -> bool:
    return sum(map(test, listed)) >= MOST * len(listed)


def _drop_shared(listed: list[Entry]) -> None:
    things = {(entry.name, entry.sku): entry for entry in listed}.values()
    counts = Counter(url for entry in things for url in (entry.image, *entry.pages))
    most = min(MAX_SHARED, len(things) - 1)
    for entry in listed:
        entry.image = entry.image if counts[entry.image] <= most else None
        entry.pages = [url for url in entry.pages if counts[url] <= most]


def _nest(outer: EntryList, found: list[EntryList]) -> list[EntryList]:
    """Adds a listing to those of smaller entries. Of two that overlap, one gives way."""
    starts = [entry.blocks[0] for entry in outer.entries]
    within: dict[int, list[tuple[EntryList, Entry]]] = {}
    for listing in found:
        for entry in listing.entries:
            at = bisect_left(starts, entry.blocks[0] + 1) - 1
            if at >= 0 and entry.blocks[0] < outer.entries[at].blocks[1]:
                within.setdefault(at, []).append((listing, entry))
    absorbed: set[int] = set()
    kept = []
    for at, entry in enumerate(outer.entries):
        pairs = within.get(at, [])
        inner = [one for _, one in pairs]
        if len(inner) == 1 and inner[0].name != entry.name and is_described(inner[0]):
            continue  # A group of one, such as a category's heading over a single card.
        if len(inner) > 1:
            if are_variants(replace(pairs[0][0], entries=inner), entry.name or ""):
                entry.variants, entry.sku, entry.attributes = list(map(as_variant, inner)), None, {}
            elif _most(inner, is_described):
                continue
        absorbed.update(map(id, inner))
        kept.append(entry)
    remaining = [replace(one, entries=[e for e in one.entries if id(e) not in absorbed]) for one in found]
    return [listing for listing in (*remaining, replace(outer, entries=kept)) if listing.entries]
