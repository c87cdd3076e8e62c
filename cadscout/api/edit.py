"""Changes any product or page by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from cadscout.api.review import Review
from cadscout.catalog.catalog import Catalog
from cadscout.database import schema
from cadscout.database.records import Site, TaskKind
from cadscout.errors import InputError
from cadscout.pipelines.urls import resolve, resolve_page, site_of, typed_url
from cadscout.review.editing import Edit, Editor
from cadscout.review.finding import Finder, UnknownError, listed, names_of
from cadscout.review.records import Decision, Effect
from cadscout.review.store import Store
from cadscout.review.typed import folded, one_line


@dataclass(slots=True)
class Edited:
    """What an edit did."""

    decisions: list[Decision]
    """One for each thing that it changed. Undo them to take it back."""
    effects: list[Effect]
    """Each product that changed, removals first."""
    has_learned: bool
    """False if the site's other pages are yet to follow."""


def edit(
    catalog: Catalog,
    product: str,
    *,
    name: str | None = None,
    sku: str | None = None,
    description: str | None = None,
    category: str | None = None,
    type: str | None = None,
    images: Sequence[str] | None = None,
    is_product: bool | None = None,
    merge_into: str | None = None,
    add_files: Sequence[str] = (),
    move_files: Sequence[str] = (),
    remove_files: Sequence[str] = (),
    only: bool = False,
    reviewer: str | None = None,
) -> Edited:
    """Change a product, which is given by its id, address, article number or name, and let its site learn.

    None leaves a field as it is, and an empty value empties it. With `only`, no other page is taught.
    """
    add_files, move_files, remove_files = (
        [files] if isinstance(files, str) else list(files) for files in (add_files, move_files, remove_files)
    )
    wanted = Edit(
        name=name,
        sku=sku,
        description=description,
        category=category,
        type=type,
        images=images,
        is_product=is_product,
        merge_into=merge_into,
        add_files=add_files,
        move_files=move_files,
        remove_files=remove_files,
        only=only,
    )
    review = Review(catalog, reviewer=reviewer)
    decisions = apply_edit(review, product, wanted)
    return Edited(decisions, review.learn(), not review.unlearned)


def apply_edit(review: Review, product: str, wanted: Edit) -> list[Decision]:
    """Log the edit and change its product: all of it or nothing. The site is yet to learn from it."""
    wanted.check()
    catalog, typed = review.catalog, one_line(product)
    site, product_id, url = _target(catalog, typed, wanted.is_product is True)
    for file in map(one_line, (*wanted.add_files, *wanted.move_files)):
        _fetch_if_unknown(catalog, site, file)
    with catalog.database.writing() as connection:
        store = Store(connection, site.id)
        decisions = Editor(store, site, review.reviewer, product_id, url).log(wanted)
        if decisions:
            review.revise(store, site.name, {decision.question for decision in decisions})
    return decisions


def _target(catalog: Catalog, typed: str, may_fetch: bool) -> tuple[Site, str | None, str]:
    """The site, and the product's id or else the address of the stored page."""
    if product := catalog.product(typed):
        return catalog.site(product.site), product.id, ""
    site = _site_at(catalog, typed)
    if site is None:
        matches = [one for one in catalog.products() if folded(typed) in names_of(one)]
        if matches[1:]:
            ids = listed([one.id for one in matches])
            raise InputError(f"{len(matches)} products go by {typed!r}; give one's id: {ids}")
        if not matches:
            hint = "; crawl its site first" if "://" in typed else ""
            raise UnknownError(f"the catalogue has no product or page {typed[:200]!r}{hint}")
        return catalog.site(matches[0].site), matches[0].id, ""
    address = typed_url(typed)
    address = resolve_page(address, address) or address
    if not (url := _stored_page(catalog, site, address)) and may_fetch:
        if "://" not in typed and (report := catalog.last_report(site)):
            address = f"{report.url.partition(':')[0]}:{address.partition(':')[2]}"
        _fetch(catalog, site, "page", address)
        url = _stored_page(catalog, site, address)
    if not url:
        raise UnknownError(
            f"the catalogue has no page {address}; if it shows a product, add it with --product"
        )
    return site, None, url


def _site_at(catalog: Catalog, typed: str) -> Site | None:
    """The site that an address belongs to. None for text that is no address."""
    try:
        host = site_of(typed_url(typed))
    except InputError:
        return None
    sites = catalog.sites()
    owners = [site for site in sites if host in (site.name, *site.hosts)]
    owners += [site for site in sites if any(host.endswith(f".{own}") for own in (site.name, *site.hosts))]
    if owners[1:]:
        with catalog.database.reading() as connection:
            query = select(schema.pages.c.site_id).where(schema.pages.c.url == typed)
            having = set(connection.scalars(query.where(schema.pages.c.site_id.in_([s.id for s in owners]))))
        owners.sort(key=lambda site: site.id not in having)
    return next(iter(owners), None)


def _stored_page(catalog: Catalog, site: Site, address: str) -> str | None:
    with catalog.database.reading() as connection:
        return Finder(Store(connection, site.id)).page(address)


def _fetch_if_unknown(catalog: Catalog, site: Site, file: str) -> None:
    """A file that no page of the site offers may be given by its address."""
    if not (file.lower().startswith(("http://", "https://")) and (address := resolve(file, file))):
        return
    try:
        with catalog.database.reading() as connection:
            Finder(Store(connection, site.id)).files(file)
    except UnknownError:
        _fetch(catalog, site, "file", address.partition("#")[0])


def _fetch(catalog: Catalog, site: Site, kind: TaskKind, url: str) -> None:
    from cadscout.crawler.site.single import fetch_into

    fetch_into(catalog, site, kind, url)
