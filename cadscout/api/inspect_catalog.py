"""Looks inside the CAD files of a catalogue's products."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from cadscout.api.fetching import Supplier, can_try, open_means
from cadscout.api.inspect import InspectedFile, PreviewFolder
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import InspectionStore, preview_picture
from cadscout.catalog.paging import list_products
from cadscout.config import Config
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob, read_sites
from cadscout.database.records import Site
from cadscout.inspection.budget import MeteredFetcher
from cadscout.inspection.reports import InspectionReport
from cadscout.inspection.site import InspectionRun, SiteInspection
from cadscout.pipelines.geometry.lookup import title_of
from cadscout.pipelines.geometry.sandbox import Sandbox
from cadscout.pipelines.items import Geometry
from cadscout.pipelines.linking.records import Linked

MEGABYTE = 10**6


def inspect_catalog(
    site: str | Iterable[str] | None = None,
    *,
    sites: str | PathLike[str] | Iterable[SiteJob] | None = None,
    jobs: int = 1,
    retry: bool = False,
    on_progress: Callable[[InspectionReport], object] = lambda _: None,
    **options: Any,
) -> list[InspectionReport]:
    """Inspect the files of some sites, or of all, that were not inspected before. Gives a report on each.

    The file of `sites` gives their headers and passwords. `jobs` is the number of reader processes.
    With `retry`, files that could not be read are fetched again. `options` are settings as for `crawl`,
    such as `catalog`, `delay`, `inspect_budget` and `photos`.
    """
    config, model = Config.load(**options), None
    rows = read_sites(Path(sites)) if isinstance(sites, str | PathLike) else list(sites or ())
    with Catalog(config.catalog) as catalog:
        names = [site] if isinstance(site, str) else site
        wanted = catalog.sites() if names is None else list(map(catalog.site, names))
        if config.photos:
            from cadscout.pipelines.geometry.image_model import load_image_model

            model = load_image_model(config.image_model)
        run = InspectionRun(catalog, Sandbox(jobs), model, retry, on_progress)
        return run_to_end(_inspect_all(run, wanted, rows, config))


async def _inspect_all(
    run: InspectionRun, sites: list[Site], rows: list[SiteJob], config: Config
) -> list[InspectionReport]:
    turns = asyncio.Semaphore(config.sites_at_once)

    async def inspect(site: Site) -> InspectionReport:
        async with turns:
            if not (some := list_products(run.catalog, 1, 0, site=site.name)[0]):
                return InspectionReport(site.name, finished=True)
            supplier = replace(Supplier.of(some[0], run.catalog, rows), pages=[])
            job = replace(supplier.job, accept_terms=supplier.accept_terms)
            opener = supplier.opener(means)
            opener.fetcher = metered = MeteredFetcher(opener.fetcher, round(config.inspect_budget * MEGABYTE))
            return await SiteInspection(run, site, opener, metered, partial(can_try, row=job)).run()

    async with open_means(config) as means:
        # Closing the readers here spares Ctrl-C the wait for a slow file.
        with run.sandbox:
            return await asyncio.gather(*map(inspect, sites))


def inspected_files(
    catalog: Catalog, site: str | None = None, previews: str | PathLike[str] | None = None
) -> Iterator[InspectedFile]:
    """A line for each file of a product that was inspected. Pictures go to the folder `previews`."""
    folder = None if previews is None else PreviewFolder(Path(previews))
    for one in [catalog.site(site)] if site else catalog.sites():
        products = list(catalog.products(one.name))
        with catalog.database.reading() as connection:
            inspected = InspectionStore(connection, one.id).load(products, Linked())
            files = {(file.url, file.member): file for product in products for file in product.cad_files}
            for (url, member), file in files.items():
                if found := inspected.of(file):
                    shown, findings = file.geometry or Geometry(), found.findings
                    preview = shown.preview
                    if folder and preview:
                        preview = folder.save(title_of(file), preview_picture(connection, preview) or b"")
                    yield InspectedFile(
                        f"{url}/{member}" if member else url,
                        findings.format,
                        file.kind,
                        findings.triangles,
                        shown.size_mm,
                        shown.size_basis,
                        preview,
                        findings.error,
                    )
