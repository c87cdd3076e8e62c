"""`cadscout crawl`, and `queue` and `worker` for crawls on many machines."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cadscout.cli.options import CatalogOption, FormatOption, OutputOption
from cadscout.cli.printing import PRODUCT_COLUMNS, log_to_standard_error, print_table, tell, wants_table
from cadscout.errors import InputError

if TYPE_CHECKING:
    from cadscout.config import Config
    from cadscout.crawler.jobs import SiteJob
    from cadscout.database.records import Report
    from cadscout.indexers.updating import IndexReport
    from cadscout.pipelines.items import Product

app = typer.Typer()
INTERRUPTED = 130


def _option(name: str, metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False, **more)


Urls = Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Start URLs, or bare domains.")]
Sites = Annotated[Path | None, _option("--sites", "FILE", "A list of start URLs, or a CSV of sites.")]
Delay = Annotated[
    float | None, _option("--delay", "SECONDS", "Our own pause between requests to a host: 0.5.")
]
Settings = Annotated[
    list[str] | None, _option("--set", "NAME=VALUE", "Any CADSCOUT_ setting. May be repeated.")
]
Broker = Annotated[str | None, _option("--broker", "URL", "Redis: $CADSCOUT_BROKER, else on this machine.")]
Inspect = Annotated[bool, typer.Option("--inspect", help="Then look inside the CAD files.")]
Jobs = Annotated[int, typer.Option("--jobs", metavar="N", min=1, help="The number of processes.")]


@app.command()
def crawl(
    urls: Urls = None,
    sites: Sites = None,
    output: OutputOption = None,
    format: FormatOption = None,
    catalog: CatalogOption = None,
    delay: Delay = None,
    budget: Annotated[int | None, _option("--budget", "PAGES", "The most pages a site: 50000.")] = None,
    language: Annotated[
        str | None, _option("--language", "CODE", "The language that leads in each item.")
    ] = None,
    brand: Annotated[str | None, _option("--brand", "NAME", "The maker's name, for the URLs given.")] = None,
    include: Annotated[
        list[str] | None, _option("--include", "PATTERN", "Fetch only pages that match.")
    ] = None,
    exclude: Annotated[
        list[str] | None, _option("--exclude", "PATTERN", "Fetch nothing that matches.")
    ] = None,
    header: Annotated[
        list[str] | None, _option("--header", "'NAME: VALUE'", "Send to the site given.")
    ] = None,
    index: Annotated[str | None, _option("--index", "URL", "Feed this search engine's index.")] = None,
    reread: Annotated[
        bool, typer.Option("--reread", help="Read every page and file again, changed or not.")
    ] = False,
    inspect: Inspect = False,
    jobs: Jobs = 1,
    settings: Settings = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Name each page and file that fails or is refused.")
    ] = False,
) -> None:
    """Crawl sites into the catalogue and give their products.

    After a kill or Ctrl-C, the same command goes on where it stopped. Exits with 1 if a site failed,
    gave no products, or lost many of its products or files.
    """
    from dataclasses import asdict

    from cadscout.api import crawl
    from cadscout.cli.site_lines import progress
    from cadscout.crawler.jobs import language_code

    began = time.monotonic()
    wanted = _jobs(urls, sites, brand, header, include=tuple(include or ()), exclude=tuple(exclude or ()))
    code = language and language_code(language)
    options = asdict(
        _config(
            settings,
            catalog=catalog,
            delay=delay,
            budget=budget,
            language=code,
            index=index,
            reread=reread or None,
            inspect=inspect or None,
        )
    )
    log_to_standard_error(verbose)
    shown: list[Product] = []
    fed: list[IndexReport] = []
    target = shown.append if wants_table(output) and not format else output or "-"
    try:
        with progress() as lines:
            reports = crawl.crawl(
                wanted,
                target,
                format=format,
                jobs=jobs,
                on_site=lines.finish,
                on_progress=lines.update,
                on_index=fed.append,
                on_inspection=lines.inspection,
                **options,
            )
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise typer.Exit(INTERRUPTED) from None
    print_table(shown, PRODUCT_COLUMNS)
    if len(reports) > 1 or not reports[0].failure:
        tell(_summary(reports, time.monotonic() - began))
    for update in fed:
        tell(update.summary())
    raise typer.Exit(any(report.problem for report in reports) or not all(update.is_whole for update in fed))


@app.command()
def queue(
    urls: Urls = None,
    sites: Sites = None,
    every: Annotated[
        str | None, _option("--every", "SPAN", "Keep running, and queue again each 12h, 1d …")
    ] = None,
    broker: Broker = None,
) -> None:
    """Hand sites to the workers, once or on a schedule."""
    from cadscout.catalog.moments import parse_span
    from cadscout.extras import needs_extra

    with needs_extra("workers", "the queue"):
        from cadscout.api import workers

    config = _config(None, broker=broker)
    log_to_standard_error(verbose=True)
    if every:
        workers.enqueue_every(parse_span(every), lambda: _jobs(urls, sites), config)
    else:
        workers.enqueue(_jobs(urls, sites), config)


@app.command()
def worker(
    broker: Broker = None,
    catalog: CatalogOption = None,
    jobs: Jobs = 8,
    inspect: Inspect = False,
    delay: Delay = None,
    settings: Settings = None,
) -> None:
    """Crawl queued sites into a shared catalogue, one site a process."""
    from cadscout.extras import needs_extra

    with needs_extra("workers", "a worker"):
        from cadscout.api import workers

    log_to_standard_error(verbose=True)
    workers.work(
        _config(settings, broker=broker, catalog=catalog, delay=delay, inspect=inspect or None), jobs
    )


def _jobs(
    urls: list[str] | None,
    sites: Path | None,
    brand: str | None = None,
    headers: list[str] | None = None,
    include: tuple[str, ...] = (),
    exclude: tuple[str, ...] = (),
) -> "list[SiteJob]":
    from dataclasses import replace

    from cadscout.crawler.jobs import job_for, merge_jobs, read_sites

    for url in urls or ():
        if url.lower().endswith((".csv", ".tsv", ".txt", ".jsonl", ".xlsx")) and "://" not in url:
            raise InputError(f"{url} is not an address; a file of sites goes after --sites")
    jobs = [job_for(url, brand=brand, headers=headers or ()) for url in urls or ()]
    if headers and len({job.site for job in jobs}) != 1:
        raise InputError("--header needs the URL of one site; for several, use the headers column of --sites")
    jobs = merge_jobs(jobs + (read_sites(sites) if sites else []))
    if not jobs:
        raise InputError("give a start URL, or a file of sites with --sites")
    return [replace(job, include=job.include + include, exclude=job.exclude + exclude) for job in jobs]


def _config(settings: list[str] | None, **options: Any) -> "Config":
    from cadscout.config import PREFIX, Config

    pairs = (entry.partition("=") for entry in settings or ())
    return Config.load(
        {PREFIX + name.upper().removeprefix(PREFIX): value for name, _, value in pairs}, **options
    )


def _summary(reports: "list[Report]", seconds: float) -> str:
    from cadscout.database.records import counted

    products, with_cad = (
        sum(report.products for report in reports),
        sum(report.with_cad for report in reports),
    )
    troubled = sum(bool(report.problem) for report in reports)
    text = (
        f"{counted(products, 'product')}, {with_cad:,} with CAD files, from {counted(len(reports), 'site')}"
    )
    return f"{text} in {seconds:.1f} s." + f" {counted(troubled, 'site')} had a problem." * bool(troubled)
