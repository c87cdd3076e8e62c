"""Fills in what a page says in tables and labelled lines: attributes, variants, the size and listings."""

from collections.abc import Sequence

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.attributes import find_attributes, labelled_pairs
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.listings import find_listings
from cadscout.pipelines.extract.name_parts import name_parts
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.extract.size import find_size, with_variants
from cadscout.pipelines.extract.tables import Grid, read_grids
from cadscout.pipelines.extract.variants import find_variants


def add_specifications(reading: Reading, draft: Draft, region: Region) -> None:
    grids = list(read_grids(draft.page))
    pairs = labelled_pairs(draft, grids)
    reading.attributes = find_attributes(draft, region, pairs)
    reading.size = find_size(draft, region, pairs, reading.language)
    _add_listings(reading, draft, region, grids, ())


def add_download_listings(reading: Reading, draft: Draft, links: Sequence[FileLink]) -> None:
    """Downloads show where the rows and cards of a page are, so a page with several is read again."""
    if len({link.block for link in links}) > 1:
        _add_listings(reading, draft, Region(draft), list(read_grids(draft.page, thorough=True)), links)


def _add_listings(
    reading: Reading, draft: Draft, region: Region, grids: Sequence[Grid], links: Sequence[FileLink]
) -> None:
    reading.listings = find_listings(draft, region, grids, links)
    # Downloads may cut the page into sections, one of which holds the variants that were found before.
    reading.variants = find_variants(draft, reading.listings) or reading.variants
    reading.size = with_variants(reading.size, reading.variants, reading.language)
    own = name_parts(draft.best_name.text) if draft.best_name and reading.listings else None
    listed = (entry for listing in reading.listings for entry in listing.entries if entry.name and entry.sku)
    # A table of the product and its accessories has the product's own number too.
    reading.skus = reading.skus or [e.sku or "" for e in listed if name_parts(e.name or "") == own][:1]
    numbers = (variant.sku for variant in reading.variants if variant.sku)
    reading.skus = list(dict.fromkeys([*reading.skus, *numbers]))
