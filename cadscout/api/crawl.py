"""A whole crawl as one call, for the command line and for programs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cadscout.api.export import product_writer
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.outbox import Outbox
from cadscout.config import Config
from cadscout.crawler.jobs import SiteJob, given_jobs
from cadscout.crawler.runners.in_process import Watcher, run_jobs
from cadscout.database.records import Report
from cadscout.errors import InputError
from cadscout.pipelines.items import Product

if TYPE_CHECKING:
    from cadscout.indexers.updating import IndexReport
    from cadscout.inspection.reports import InspectionReport

Writer = Callable[[Product], object]


class _NothingCrawledError(Exception):
    """Every site failed, so there is nothing to put in place of an earlier output."""


def _ignore(_: object) -> None:
    pass


def crawl(
    urls: str | Iterable[str | SiteJob],
    output: str | PathLike[str] | Writer = _ignore,
    *,
    format: str | None = None,
    headers: Mapping[str, str] | Iterable[str] = (),
    jobs: int = 1,
    on_site: Callable[[Report], object] = _ignore,
    on_progress: Callable[[Mapping[str, Report]], object] = _ignore,
    on_index: "Callable[[IndexReport], object]" = _ignore,
    on_inspection: "Callable[[InspectionReport], object]" = _ignore,
    **options: Any,
) -> list[Report]:
    """Crawl sites into the catalogue, and give a report on each.

    `output` is a file, or a function that gets each product. `jobs` is the number of processes.
    `headers`, such as a cookie, go to the one site given. They are a mapping, or lines "Name: value".
    `options` are the settings in lower case and without their prefix, such as `catalog` and `budget`.
    With the option `index`, that index is fed, and `on_index` is told at the end how it went.
    With the option `inspect`, the CAD files are inspected before the products are given.
    """
    config = Config.load(**options)
    sites = given_jobs(urls, headers)
    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs is the number of processes, which must be 1 or more, and not {jobs!r}")
    if not (callable(output) or isinstance(output, str | PathLike)):
        raise InputError(f"the output must be a file's path or a function, and not {type(output).__name__}")
    path = None if callable(output) else Path(output)
    writing: AbstractContextManager[Writer] = (
        nullcontext(output) if callable(output) else product_writer(path, format)
    )
    reports: dict[str, Report] = {}
    with _feeding(config, on_index) as notify, suppress(_NothingCrawledError), ExitStack() as stack:
        with writing as write:
            outbox = Outbox(stack.enter_context(Catalog(config.catalog, create=True)))

            def deliver(report: Report) -> None:
                notify()
                outbox.add(report)
                for product in outbox:
                    write(product)

            def finished(report: Report) -> None:
                reports[report.site] = report
                if not config.inspect:
                    deliver(report)
                on_site(report)

            _run(sites, replace(config, index=None), Watcher(finished, on_progress), jobs)
            if config.inspect:
                from cadscout.api.inspect_catalog import inspect_catalog

                crawled = [site for site, report in reports.items() if report.was_crawled]
                inspect_catalog(crawled, sites=sites, jobs=jobs, on_progress=on_inspection, **asdict(config))
                for report in reports.values():
                    deliver(report)
            if path and path.is_file() and all(report.failure for report in reports.values()):
                raise _NothingCrawledError
        outbox.confirm()
    return [reports[site.site] for site in sites]


@contextmanager
def _feeding(config: Config, on_index: "Callable[[IndexReport], object]") -> Iterator[Callable[[], None]]:
    """A function to call when a site is settled."""
    if not config.index:
        yield lambda: None
        return
    from cadscout.indexers.feeding import Feeder

    feeder = Feeder(config)
    try:
        yield feeder.notify
    finally:
        feeder.stop()
    on_index(feeder.finish())


def _run(sites: list[SiteJob], config: Config, watcher: Watcher, processes: int) -> None:
    if min(processes, len(sites)) == 1:
        run_jobs(sites, config, watcher)
    else:
        from cadscout.crawler.runners.processes import run_in_processes

        run_in_processes(sites, config, watcher, processes)
