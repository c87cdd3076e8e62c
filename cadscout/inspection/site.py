"""Inspects one site's files: each version once, at the crawl's pace, within a budget."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import InspectionStore, files_of
from cadscout.crawler.archives.opening import Opener
from cadscout.database.connection import SiteBusyError
from cadscout.database.records import Site, counted
from cadscout.errors import CadscoutError
from cadscout.inspection.budget import CanTry, MeteredFetcher, OverBudgetError, batches, in_order
from cadscout.inspection.fetching import FetchedFiles
from cadscout.inspection.reports import InspectionReport
from cadscout.pipelines.geometry.limits import MAX_FILE_BYTES
from cadscout.pipelines.geometry.lookup import AnyFile, title_of
from cadscout.pipelines.geometry.readers import READERS, why_unreadable
from cadscout.pipelines.geometry.records import Examination, Order
from cadscout.pipelines.geometry.sandbox import TOO_LARGE, Sandbox, failed
from cadscout.settling.geometry import files_in_doubt, publish_geometry
from cadscout.settling.site import settle_crawl

if TYPE_CHECKING:
    from cadscout.pipelines.geometry.image_model import ImageModel

logger = logging.getLogger(__name__)

SAVE_SECONDS = 2
PUBLISH_SECONDS = 120
"""How often the products get what was found, while a long inspection runs."""
FAILURES_IN_A_ROW = 20
"""After so many addresses that gave nothing, the site is down or has shut us out."""


@dataclass
class InspectionRun:
    """What the sites of one inspection share."""

    catalog: Catalog
    sandbox: Sandbox
    image_model: "ImageModel | None"
    retry: bool
    on_progress: Callable[[InspectionReport], object]

    def __post_init__(self) -> None:
        # One more file than there are readers is in memory, so that none of them waits.
        self.readers = asyncio.Semaphore(self.sandbox.processes + 1)


class SiteInspection:
    """The `opener` fetches through the `fetcher`. `can_try` says which files are open to it."""

    def __init__(
        self, run: InspectionRun, site: Site, opener: Opener, fetcher: MeteredFetcher, can_try: CanTry
    ) -> None:
        self._run, self.catalog, self.site = run, run.catalog, site
        self.opener, self.fetcher, self.can_try = opener, fetcher, can_try
        self.report = InspectionReport(site.name)
        self._results: list[tuple[AnyFile, Examination]] = []
        self._saved = self._published = time.monotonic()

    async def run(self) -> InspectionReport:
        try:
            with self.catalog.database.site_lock(self.site.id):
                await self._run_locked()
        except SiteBusyError:
            self.report.problem = "a crawl or another inspection has the site"
        self.report.bytes, self.report.finished = self.fetcher.spent, True
        self._run.on_progress(self.report)
        return self.report

    async def _run_locked(self) -> None:
        files = await asyncio.to_thread(self._wanted)
        self.report.wanted += len(files)
        try:
            await self._inspect(files)
        finally:
            # After Ctrl-C too, so that the next run goes on from here.
            self._save(self._take_results())
        await asyncio.to_thread(self._publish)
        if model := self._run.image_model:
            from cadscout.inspection.photos import index_photos

            self.report.pictures = await index_photos(
                self.catalog, self.site, self.fetcher, self._run.sandbox, model
            )

    def _wanted(self) -> list[AnyFile]:
        """Also forgets the inspections of versions that are gone."""
        every = list(self.catalog.products(self.site.name, removed=True))
        products = [product for product in every if product.status != "removed"]
        with self.catalog.database.writing(self.site.id) as connection:
            store, linked = (
                InspectionStore(connection, self.site.id),
                files_in_doubt(connection, self.site.id),
            )
            inspected = store.load(products, linked)
            used = {one.key for file in files_of(every, linked) if (one := inspected.of(file))}
            store.remove(inspected.by_key.keys() - used)
        files, lacking = [], Counter[str]()
        for file in in_order(products, linked, self.can_try):
            if (one := inspected.of(file)) and not (self._run.retry and one.findings.error):
                self.report.known += 1
            elif file.format in READERS and (reason := why_unreadable(file.format)):
                lacking[reason] += 1
            elif file.format in READERS and (file.size or 0) > MAX_FILE_BYTES:
                self.report.wanted += 1
                self._note(file, failed(file.format, TOO_LARGE))
            elif file.format in READERS:
                files.append(file)
        self.report.notes += [f"{counted(count, 'file')} left out: {why}" for why, count in lacking.items()]
        return files

    async def _inspect(self, files: Sequence[AnyFile]) -> None:
        failures, reading = 0, set[asyncio.Task[None]]()
        try:
            for batch in batches(files, self.fetcher):
                failures = 0 if await self._start(batch, reading) else failures + 1
                if failures >= FAILURES_IN_A_ROW:
                    self.report.problem = f"{failures} addresses in a row gave nothing"
                    break
            await asyncio.gather(*reading)
        finally:
            for task in reading:
                task.cancel()

    async def _start(self, batch: list[AnyFile], reading: set[asyncio.Task[None]]) -> bool:
        """Fetch files and hand them to readers, which work on while the next are fetched."""
        with TemporaryDirectory() as scratch:
            fetched = FetchedFiles(self.opener, Path(scratch))
            try:
                await fetched.fetch(batch)
            except OverBudgetError:
                return True
            except CadscoutError as error:
                logger.error("%s", error)
                self.report.unfetched += len(batch)
                return False
            finally:
                self.report.bytes = self.fetcher.spent
            for file in batch:
                await self._run.readers.acquire()
                task = asyncio.create_task(self._read(file, fetched.load(file)))
                task.add_done_callback(lambda _: self._run.readers.release())
                reading.add(task)
                for done in [one for one in reading if one.done()]:
                    reading.remove(done)
                    done.result()
                await self._save_now_and_then()
        return True

    async def _read(self, file: AnyFile, loaded: Order | Examination) -> None:
        if isinstance(loaded, Order):
            loaded.outputs = ("preview", "shape")
            loaded = await asyncio.to_thread(self._run.sandbox.examine, loaded)
        self._note(file, loaded)
        self._run.on_progress(self.report)

    def _note(self, file: AnyFile, result: Examination) -> None:
        self._results.append((file, result))
        if result.findings.error and not result.preview:
            logger.info("%s: %s", title_of(file), result.findings.error)
            self.report.unreadable += 1
        else:
            self.report.read += 1

    async def _save_now_and_then(self) -> None:
        if time.monotonic() > self._saved + SAVE_SECONDS:
            await asyncio.to_thread(self._save, self._take_results())
            self._saved = time.monotonic()
        if time.monotonic() > self._published + PUBLISH_SECONDS:
            await asyncio.to_thread(publish_geometry, self.catalog, self.site)
            self._published = time.monotonic()

    def _take_results(self) -> list[tuple[AnyFile, Examination]]:
        results, self._results = self._results, []
        return results

    def _save(self, results: list[tuple[AnyFile, Examination]]) -> None:
        with self.catalog.database.writing(self.site.id) as connection:
            InspectionStore(connection, self.site.id).add(results)

    def _publish(self) -> None:
        if publish_geometry(self.catalog, self.site) and (last := self.catalog.last_report(self.site)):
            settle_crawl(self.catalog, self.catalog.site(self.site.name), last)
