"""Fetches files of the catalogue from their maker. `download` and the web app both build on this."""

import filecmp
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.crawler.archives.download import Fetched, fetch_files
from cadscout.crawler.archives.offerings import Offerings
from cadscout.crawler.archives.opening import Opener
from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.exchange import Fetcher
from cadscout.crawler.http.fetcher import SiteFetcher, Web, open_web
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs
from cadscout.errors import CadscoutError
from cadscout.pipelines.archives.saving import numbered, safe_path, without_shared_folders
from cadscout.pipelines.cad.name_words import without_extension
from cadscout.pipelines.items import CadFile, Product


@dataclass(frozen=True, slots=True)
class Means:
    """What all downloads of one command or server share."""

    web: Web
    browser: Browser | None
    """It starts only if a page must be read again whose scripts make its links."""


@asynccontextmanager
async def open_means(config: Config) -> AsyncIterator[Means]:
    browser = Browser.find(config)
    async with open_web(config) as web:
        try:
            yield Means(web, browser)
        finally:
            if browser:
                await browser.close()


def can_try(file: CadFile, row: SiteJob | None) -> bool:
    """Whether a file is open, or may open with what the site's row gives or allows."""
    unlocked = {"open": True, "login": row and row.headers, "form": row and row.accept_terms}
    return bool(unlocked.get(file.access))


@dataclass(slots=True)
class Supplier:
    """A product's site, with what the operator has given and allowed for it."""

    job: SiteJob
    opened: Collection[str]
    """The private address ranges that may be reached."""
    offerings: Offerings
    pages: list[str]
    """The product's own."""
    accept_terms: bool = False

    @classmethod
    def of(cls, product: Product, catalog: Catalog, rows: Iterable[SiteJob] = ()) -> "Supplier":
        """`rows` are those of a file of sites. Without one for the site, the last crawl's consent holds."""
        site = catalog.site(product.site)
        last = catalog.last_report(site)
        job = job_for(last.url if last else product.url)
        own = [row for row in rows if row.site == job.site]
        [job] = merge_jobs([job, *own])
        pages = [product.url, *(alternate.url for alternate in product.alternates)]
        accept_terms = job.accept_terms or bool(not own and last and last.accepted_terms)
        return cls(job, site.opened, Offerings(catalog.database, site.id), pages, accept_terms)

    def opener(self, means: Means, watch: Callable[[Fetcher], Fetcher] = lambda fetcher: fetcher) -> Opener:
        job = self.job
        fetcher = watch(SiteFetcher(means.web, self.opened, job.start_urls, job.headers, job.language))
        browser = None if job.browser == "never" else means.browser
        return Opener(fetcher, self.offerings, self.accept_terms, likely_pages=self.pages, browser=browser)


@dataclass(frozen=True, slots=True)
class FetchedFile:
    """One fetched file, or a texture or material that it needs."""

    url: str
    member: str | None
    content: Path


@dataclass(slots=True)
class Bundle:
    pieces: dict[str, FetchedFile] = field(default_factory=dict)
    """By a relative path that is safe to write to. With several sources, each archive has a folder."""
    problems: list[str] = field(default_factory=list)


async def fetch_bundle(opener: Opener, files: Sequence[CadFile], scratch: Path) -> Bundle:
    """Each address is asked once, for all its members. One that fails costs a line in `problems`."""
    members: dict[str, list[str]] = {}
    for file in files:
        members.setdefault(file.url, []).extend([file.member] if file.member else [])
    sources, problems = [], []
    for url, wanted in members.items():
        try:
            sources.append((url, bool(wanted), await fetch_files(opener, url, wanted, scratch)))
        except CadscoutError as error:
            problems.append(str(error))
    return Bundle(_lay_out(sources), problems)


def _lay_out(sources: list[tuple[str, bool, Fetched]]) -> dict[str, FetchedFile]:
    laid: dict[str, FetchedFile] = {}
    taken: dict[str, Path] = {}
    for url, is_archive, fetched in sources:
        folder = f"{safe_path(without_extension(fetched.name))}/" if is_archive and len(sources) > 1 else ""
        contents = dict(sorted(fetched.contents.items()))
        for short, (member, content) in zip(without_shared_folders(contents), contents.items(), strict=True):
            # Compared without case, as the user's disk may do.
            options = (numbered(folder + short, number) for number in count(1))
            path = next(
                option
                for option in options
                if filecmp.cmp(taken.setdefault(option.casefold(), content), content, shallow=False)
            )
            laid.setdefault(path, FetchedFile(url, member if is_archive else None, content))
    return laid
