"""Finds the product, the page or the file that a person has named."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from urllib.parse import unquote

from sqlalchemy import select

from cadscout.catalog.identity import file_key, read_moves
from cadscout.catalog.identity.files import file_name
from cadscout.catalog.site_data import SiteData
from cadscout.database.records import StoredProduct, to_json
from cadscout.database.schema import frontier, pages, products
from cadscout.errors import InputError
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.signatures import steady
from cadscout.review.files import members_of, path_of
from cadscout.review.records import Holding
from cadscout.review.store import Store
from cadscout.review.typed import folded

NAMED_MATCHES = 5


class UnknownError(InputError):
    """The catalogue has nothing by that name."""


class Finder:
    """Looks within one site, in one transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._data = store, SiteData(store.connection, store.site_id)

    def product(self, typed: str) -> str:
        """The id of the offered product that has this id, article number, name or address."""
        if self._offered([typed]):
            return typed
        matches = sorted(self._by_name.get(folded(typed), ()))
        if not matches:
            raise InputError(
                f"the site has no product with the id, article number, name or address {typed!r}"
            )
        if matches[1:]:
            raise InputError(f"{len(matches)} products go by {typed!r}; give one's id: {listed(matches)}")
        return matches[0]

    def page(self, url: str) -> str | None:
        """The stored page that an address leads to, however its scheme, "www." and ending are written."""
        if self._store.page(url):
            return url
        query = select(pages.c.url, pages.c.state, pages.c.target).where(
            pages.c.site_id == self._store.site_id
        )
        rows = self._store.connection.execute(query.order_by(pages.c.url)).all()
        stored = {row.url for row in rows if row.state == "page"}
        leads = {row.url: row.target for row in rows if row.target}
        leads |= read_moves(self._store.connection, self._store.site_id).targets
        address = Address.parse(unquote(url))
        spellings = (other for other in (*sorted(stored), *leads) if Address.parse(unquote(other)) == address)
        ends = (one if one in stored else leads.get(one) for one in chain([url], spellings))
        return next((end for end in ends if end in stored), None)

    def shown_at(self, url: str) -> list[StoredProduct]:
        """The products of a page: the offered ones or, without any, those that were removed."""
        own = products.c.site_id == self._store.site_id
        has_page = products.c.places.contains(to_json(url)[:-1], autoescape=True)
        found = self._data.products(
            self._store.connection.scalars(select(products.c.id).where(own, has_page))
        )
        shown = [one for one in found.values() if any(key.partition("#")[0] == url for key in one.places)]
        return [one for one in shown if one.product.status != "removed"] or shown

    def files(self, typed: str, among: Iterable[CadFile] | None = None) -> list[CadFile]:
        """The file with this name, path or address, of the site or only `among` some.

        An archive's address stands for all its files, and `ADDRESS#PATH` for one of them.
        """
        candidates = list(self.all_files() if among is None else among)
        wanted = folded(unquote(typed))
        for names in (_addresses, _paths, _endings):
            fitting = (file for file in candidates if wanted in map(folded, map(unquote, names(file))))
            if found := list({file_key(file): file for file in fitting}.values()):
                if found[1:] and names is not _addresses:
                    options = listed([address_of(file) for file in found])
                    raise InputError(f"{len(found)} files go by {typed!r}; give one of these: {options}")
                return found
        raise UnknownError(f"the {'site' if among is None else 'product'} has no CAD file {typed!r}")

    def all_files(self) -> Iterator[CadFile]:
        return (member for file in self._data.files().values() for member in members_of(file))

    def is_offered(self, file: CadFile) -> bool:
        """Whether the last crawl was led to the file's address."""
        own = (frontier.c.site_id == self._store.site_id) & (frontier.c.kind == "file")
        return bool(
            self._store.connection.scalar(select(frontier.c.url).where(own, frontier.c.url == file.url))
        )

    def holdings(self, file: CadFile) -> list[Holding]:
        """Each product that has the file, or one holding without a product."""
        own, key = products.c.site_id == self._store.site_id, file_key(file)
        mentions = products.c.body.contains(to_json(file.member or file.url), autoescape=True)
        ids = self._store.connection.scalars(select(products.c.id).where(own, mentions)).all()
        holdings = [
            Holding(held, product.id)
            for product in self._offered(ids)
            for held in product.cad_files
            if file_key(held) == key
        ]
        return holdings or [Holding(file, None)]

    def _offered(self, ids: Collection[str] | None = None) -> list[Product]:
        return [one.product for one in self._data.products(ids).values() if one.product.status != "removed"]

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for product in self._offered():
            for name in names_of(product):
                index[name].add(product.id)
        return index


def names_of(product: Product) -> set[str]:
    """All that a product goes by, folded."""
    names = product.id, product.name, f"{product.name} ({product.sku})", product.url, product.sku
    return {folded(name) for name in (*names, *product.variant_skus) if name}


def listed(names: list[str]) -> str:
    return ", ".join(names[:NAMED_MATCHES]) + ", …" * (len(names) > NAMED_MATCHES)


def address_of(file: CadFile) -> str:
    """Names this file alone."""
    return f"{file.url}#{file.member}" if file.member else file.url


def _addresses(file: CadFile) -> list[str]:
    urls = [file.url, steady(file.url)]
    return [f"{url}#{file.member}" for url in urls if file.member] + urls


def _paths(file: CadFile) -> list[str]:
    return [path_of(file)]


def _endings(file: CadFile) -> list[str]:
    parts = (file.member or file.url.partition("//")[2]).split("/")
    return [file_name(file), *(lead + "/".join(parts[at:]) for at in range(len(parts)) for lead in ("", "/"))]
