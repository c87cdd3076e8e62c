"""Saves a product's CAD files to a folder."""

import filecmp
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import msgspec

from cadscout.api.fetching import Bundle, Supplier, can_try, fetch_bundle, open_means
from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.crawler.archives.offerings import Offerings
from cadscout.crawler.http.fetcher import opened_by
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs, read_sites
from cadscout.errors import CadscoutError, InputError
from cadscout.formats.output import replacing
from cadscout.pipelines.archives.saving import safe_path
from cadscout.pipelines.cad.formats import cad_extensions
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.items import CadFile, Product

MAX_SUGGESTIONS = 5
_CLOSED = {
    "login": "needs a login or a password; see --header and --user",
    "form": "is behind a form that asks for details, or for terms that a row of --sites can accept",
    "dead": "was gone at the last crawl",
    "damaged": "was damaged at the last crawl",
    "disallowed": "is forbidden by robots.txt",
}


@dataclass(slots=True)
class SavedFile:
    path: str
    url: str
    member: str | None
    size: int
    written: bool
    """False if the folder had the same content already."""


@dataclass(slots=True)
class Download:
    files: list[SavedFile] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A line for each file that could not be fetched or saved."""


def download(
    product: Product | Mapping[str, Any] | str,
    folder: str | PathLike[str] | None = None,
    *,
    formats: Collection[str] = (),
    catalog: Catalog | str | PathLike[str] | None = None,
    overwrite: bool = False,
    delay: float | None = None,
    headers: Mapping[str, str] | Sequence[str] = (),
    user: str | None = None,
    sites: str | PathLike[str] | None = None,
) -> Download:
    """Fetch a product's files, with their textures and materials, into `folder` (default: its id).

    `product` is a Product, an exported item, or an id, name, article number or address that only one
    product has. Its site gets `headers`, `user` ("name:password"), or what the file of `sites` has for it.
    """
    _check("product", product, Product | Mapping | str, "a Product, or a product's id or name")
    _check("folder", folder, str | PathLike | None, "a path")
    _check("catalog", catalog, Catalog | str | PathLike | None, "a Catalog, a path or a database address")
    _check("user", user, str | None, '"name:password"')
    _check("sites", sites, str | PathLike | None, "the path of a file of sites")
    if isinstance(headers, Mapping):
        headers = [f"{name}: {value}" for name, value in headers.items()]
    wanted, lines = _texts("formats", formats), _texts("headers", headers)
    config, rows = Config.load(delay=delay), read_sites(Path(sites)) if sites else []
    with ExitStack() as stack:
        found, supplier = _locate(product, catalog, rows, stack)
        supplier.job = _with_secrets(supplier.job, lines, user)
        files = _choose(found, wanted)
        target = Path(safe_path(found.id or found.name) if folder is None else folder)
        if target.exists() and not target.is_dir():
            raise InputError(f"{target} is not a folder")
        tried = [file for file in files if can_try(file, supplier.job)]
        closed = [
            f"{_title(file)} {_CLOSED[file.access]}" for file in files if not can_try(file, supplier.job)
        ]
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        bundle = run_to_end(_fetch(supplier, tried, config, scratch))
        result = Download(problems=closed + bundle.problems)
        for path, piece in bundle.pieces.items():
            try:
                written, size = _save(piece.content, target, path, overwrite), piece.content.stat().st_size
                result.files.append(SavedFile(str(target / path), piece.url, piece.member, size, written))
            except CadscoutError as error:
                result.problems.append(str(error))
    return result


def _check(name: str, value: object, kinds: Any, expected: str) -> None:
    if not isinstance(value, kinds):
        raise InputError(f"{name} must be {expected}, not {type(value).__name__}")


def _texts(name: str, value: Collection[str] | None) -> list[str]:
    _check(name, value, Iterable | None, "a string or a list of strings")
    texts = [value] if isinstance(value, str) else list(value or ())
    for text in texts:
        _check(f"each of {name}", text, str, "a string")
    return texts


def _locate(
    product: Product | Mapping[str, Any] | str,
    catalog: Catalog | str | PathLike[str] | None,
    rows: list[SiteJob],
    stack: ExitStack,
) -> tuple[Product, Supplier]:
    """A Product needs no catalogue, as long as its own page offers its files."""
    if isinstance(product, Mapping):
        try:
            product = msgspec.convert(product, Product)
        except msgspec.ValidationError as error:
            raise InputError(f"the mapping is not a product: {error}") from error
    try:
        opened = catalog if isinstance(catalog, Catalog) else stack.enter_context(Catalog(catalog))
        found = _find(opened, product.strip()) if isinstance(product, str) else product
        return found, Supplier.of(found, opened, rows)
    except InputError:
        if isinstance(product, str) or catalog is not None:
            raise
    job, offerings = job_for(product.url), Offerings()
    [job] = merge_jobs([job, *(row for row in rows if row.site == job.site)])
    offerings.note(product.url, [FileLink(file.url) for file in product.cad_files])
    return product, Supplier(job, run_to_end(opened_by([product.url])), offerings, [], job.accept_terms)


def _with_secrets(job: SiteJob, headers: Sequence[str], user: str | None) -> SiteJob:
    """What the user gave for the site goes to its start URL's host, as in a crawl."""
    url = job.start_urls[0]
    given = job_for(url.replace("://", f"://{quote(user, safe=':')}@", 1) if user else url, headers=headers)
    return replace(job, headers={**job.headers, **given.headers})


def _find(catalog: Catalog, wanted: str) -> Product:
    if not wanted:
        raise InputError("name a product by its id, name, article number or address")
    if product := catalog.product(wanted):
        return product
    key, exact = wanted.casefold(), []
    near: list[Product] = []
    for product in catalog.products():
        if key in (
            text.casefold()
            for text in (product.name, product.url, product.sku or product.id, *product.variant_skus)
        ):
            exact.append(product)
        elif key in product.name.casefold() and len(near) < MAX_SUGGESTIONS:
            near.append(product)
    if len(exact) == 1:
        return exact[0]
    ids = ", ".join(product.id for product in (exact or near)[:MAX_SUGGESTIONS])
    if exact:
        raise InputError(f"{len(exact)} products go by {wanted!r}; give an id: {ids}")
    raise InputError(f"the catalogue has no product {wanted!r}" + (f"; did you mean {ids}?" if ids else ""))


def _choose(product: Product, formats: Collection[str]) -> list[CadFile]:
    typed = {name.strip(" .").lower() for text in formats for name in text.split(",")}
    wanted = {cad_extensions().get(name, name) for name in typed if name}
    if not product.cad_files:
        pages = product.cad_portals or [product.url] * (product.cad_status != "none")
        raise CadscoutError(f"{product.name} has no CAD files" + (f"; try {pages[0]}" if pages else ""))
    if files := [file for file in product.cad_files if not wanted or wanted & {file.format, file.kind}]:
        return files
    offered = ", ".join(sorted({file.format or "unknown" for file in product.cad_files}))
    raise CadscoutError(
        f"{product.name} has no {' or '.join(sorted(wanted))} file; its formats are {offered}"
    )


def _title(file: CadFile) -> str:
    return f"{file.member} in {file.url}" if file.member else file.url


async def _fetch(supplier: Supplier, files: Sequence[CadFile], config: Config, scratch: Path) -> Bundle:
    async with open_means(config) as means:
        return await fetch_bundle(supplier.opener(means), files, scratch)


def _save(content: Path, folder: Path, path: str, overwrite: bool) -> bool:
    target = folder / path
    try:
        if not target.resolve().is_relative_to(folder.resolve()):
            raise CadscoutError(f"{target} is a link that leads out of {folder}; not written")
        if target.is_file() and filecmp.cmp(target, content, shallow=False):
            return False
        if target.exists() and not overwrite:
            raise CadscoutError(f"{target} exists and differs; --force replaces it")
        target.parent.mkdir(parents=True, exist_ok=True)
        with content.open("rb") as source, replacing(target.absolute()) as file:
            shutil.copyfileobj(source, file)
    except OSError as error:
        raise CadscoutError(f"cannot write {target}: {error.strerror}") from error
    return True
