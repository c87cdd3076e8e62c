"""Chooses which of the pages that no link has led to must be asked for before they are forgotten."""

from collections.abc import Callable, Iterable, Iterator, Set

from cadscout.catalog.identity.marks import Mark
from cadscout.database.records import StoredProduct
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import blurred, without_scheme


def worth_asking(
    unreached: Set[str],
    reached: Set[str],
    files: Iterable[str],
    products: Iterable[StoredProduct],
    stored: Callable[[str], StoredPage | None],
) -> set[str]:
    """The pages of products and the pages with downloads, less mere copies of pages that were reached.

    Sites that sign their links make new copies for every crawl, and those would pile up.
    `files` are the addresses of the files that this crawl has been led to.
    """
    wanted = {url for entry in products for url in _own_pages(entry, reached, stored)}
    offered = set(map(blurred, files)) if unreached - wanted else set()
    for url in unreached - wanted:
        links = page.downloads.files + page.downloads.portals if (page := stored(url)) else []
        if links and ("?" not in url or not offered.issuperset(blurred(link.url) for link in links)):
            wanted.add(url)
    spellings = {without_scheme(url) for url in reached} if wanted else set()
    return {url for url in wanted if without_scheme(url) not in spellings}


def _own_pages(
    entry: StoredProduct, reached: Set[str], stored: Callable[[str], StoredPage | None]
) -> Iterator[str]:
    def mark(url: str) -> Mark | None:
        return Mark.of_page(page.reading) if (page := stored(url)) else None

    named = {entry.product.url, *(alternate.url for alternate in entry.product.alternates)}
    places = {place.partition("#")[0] for place in entry.places}
    yield from named - reached
    if others := places - reached - named:
        copies = {None, *map(mark, places & reached | named)}
        yield from (url for url in others if mark(url) not in copies)
