"""Shares out the products of a site among the brands that its start URLs were given."""

from collections.abc import Iterable, Mapping, Sequence

from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import Found, StoredPage


def assign_brands(
    found: Sequence[Found],
    brands: Mapping[str, str],
    pages: Iterable[StoredPage],
    redirects: Mapping[str, str],
) -> None:
    """A product has the brand of the start URL that it lies under, or else is the fewest links away from.

    Where two start URLs are equally near, it keeps the brand that its page gives.
    """
    starts = {redirects.get(url, url): brand for url, brand in brands.items()}
    links = {page.reading.url: [redirects.get(url, url) for url, _ in page.links] for page in pages}
    nearest = _nearest(starts, links)
    folders = sorted(
        ((Address.parse(url), brand) for url, brand in starts.items()), key=lambda f: -len(f[0].segments)
    )
    for one in found:
        address = Address.parse(one.product.url)
        holding = (brand for folder, brand in folders if _holds(folder, address))
        near = nearest.get(one.product.url, set())
        only = next(iter(near)) if len(near) == 1 else one.product.brand
        one.product.brand = next(holding, only)


def _holds(folder: Address, address: Address) -> bool:
    """The home page holds everything, so it says nothing."""
    is_under = folder.host == address.host and address.segments[: len(folder.segments)] == folder.segments
    return is_under and bool(folder.slug) and set(folder.parameters) <= set(address.parameters)


def _nearest(starts: Mapping[str, str], links: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """For each page, the brands of the start URLs from which the fewest links lead to it."""
    nearest = {url: {brand} for url, brand in starts.items()}
    ring = dict(nearest)
    while ring:
        further: dict[str, set[str]] = {}
        for url, brands in ring.items():
            for target in links.get(url, ()):
                if target not in nearest:
                    further.setdefault(target, set()).update(brands)
        nearest |= further
        ring = further
    return nearest
