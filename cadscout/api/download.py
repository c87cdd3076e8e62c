"""Saves a product's CAD files to a folder."""

import filecmp
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.crawler.archives.download import Fetched, fetch_files
from cadscout.crawler.http.fetcher import SiteFetcher, open_web
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs, read_sites
from cadscout.errors import CadscoutError, InputError
from cadscout.formats.output import replacing
from cadscout.pipelines.archives.saving import numbered, safe_path, without_shared_folders
from cadscout.pipelines.cad.formats import cad_extensions
from cadscout.pipelines.cad.name_words import without_extension
from cadscout.pipelines.items import CadFile, Product

MAX_SUGGESTIONS = 5
_CLOSED = {
    "login": "needs a login or a password; see --header and --user",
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
    product: str,
    folder: str | PathLike[str] | None = None,
    *,
    formats: Collection[str] = (),
    catalog: str | PathLike[str] | None = None,
    overwrite: bool = False,
    delay: float | None = None,
    headers: Sequence[str] = (),
    user: str | None = None,
    sites: str | PathLike[str] | None = None,
) -> Download:
    """Fetch a product's files, with their textures and materials, into `folder` (default: its id).

    `product` is an id, or a name, article number or address that only one product has. Its site gets
    `headers` ("Name: value"), `user` ("name:password"), or what the file of `sites` has for it.
    """
    config = Config.load(delay=delay)
    with Catalog(catalog) as opened:
        found = _find(opened, product.strip())
        site = opened.site(found.site)
        last = opened.last_report(site)
    job = _job(last.url if last else found.url, headers, user, sites)
    files, target = _choose(found, formats), Path(found.id if folder is None else folder)
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is not a folder")
    within_reach = ("open", "login") if job.headers else ("open",)
    tried = [file for file in files if file.access in within_reach]
    result = Download(
        problems=[
            f"{_title(file)} {_CLOSED[file.access]}" for file in files if file.access not in within_reach
        ]
    )
    with TemporaryDirectory() as scratch:
        sources = run_to_end(_fetch(tried, config, site.opened, job, Path(scratch), result))
        for path, (url, member, content) in _lay_out(sources).items():
            try:
                written = _save(content, target, path, overwrite)
                result.files.append(
                    SavedFile(str(target / path), url, member, content.stat().st_size, written)
                )
            except CadscoutError as error:
                result.problems.append(str(error))
    return result


def _job(url: str, headers: Sequence[str], user: str | None, sites: str | PathLike[str] | None) -> SiteJob:
    """What the user gave for the site goes to its start URL's host, as in a crawl."""
    job = job_for(url.replace("://", f"://{quote(user, safe=':')}@", 1) if user else url, headers=headers)
    listed = [other for other in read_sites(Path(sites)) if other.site == job.site] if sites else []
    return merge_jobs([job, *listed])[0]


def _find(catalog: Catalog, wanted: str) -> Product:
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
    typed = {
        name.strip(" .").lower()
        for text in ([formats] if isinstance(formats, str) else formats)
        for name in text.split(",")
    }
    wanted = {cad_extensions().get(name, name) for name in typed if name}
    if not product.cad_files:
        portals = f"; try {product.cad_portals[0]}" if product.cad_portals else ""
        raise CadscoutError(f"{product.name} has no CAD files{portals}")
    if files := [file for file in product.cad_files if not wanted or wanted & {file.format, file.kind}]:
        return files
    offered = ", ".join(sorted({file.format or "unknown" for file in product.cad_files}))
    raise CadscoutError(
        f"{product.name} has no {' or '.join(sorted(wanted))} file; its formats are {offered}"
    )


def _title(file: CadFile) -> str:
    return f"{file.member} in {file.url}" if file.member else file.url


async def _fetch(
    files: Sequence[CadFile],
    config: Config,
    ranges: Collection[str],
    job: SiteJob,
    scratch: Path,
    result: Download,
) -> list[tuple[str, bool, Fetched]]:
    """(address, whether it is an archive, what came) of each source."""
    members: dict[str, list[str]] = {}
    for file in files:
        members.setdefault(file.url, []).extend([file.member] if file.member else [])
    sources = []
    async with open_web(config) as web:
        fetcher = SiteFetcher(web, ranges, job.start_urls, job.headers)
        for url, wanted in members.items():
            try:
                sources.append((url, bool(wanted), await fetch_files(fetcher, url, wanted, scratch)))
            except CadscoutError as error:
                result.problems.append(str(error))
    return sources


def _lay_out(sources: list[tuple[str, bool, Fetched]]) -> dict[str, tuple[str, str | None, Path]]:
    """A path for each content. With several sources, each archive gets a folder."""
    laid: dict[str, tuple[str, str | None, Path]] = {}
    taken: dict[str, Path] = {}
    for url, is_archive, fetched in sources:
        folder = f"{safe_path(without_extension(fetched.name))}/" if is_archive and len(sources) > 1 else ""
        contents = dict(sorted(fetched.contents.items()))
        for short, (member, content) in zip(without_shared_folders(contents), contents.items(), strict=True):
            # Compared without case, as the user's disk may do.
            options = (numbered(folder + short, number) for number in count(1))
            path = next(
                p
                for p in options
                if filecmp.cmp(taken.setdefault(p.casefold(), content), content, shallow=False)
            )
            laid.setdefault(path, (url, member if is_archive else None, content))
    return laid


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
