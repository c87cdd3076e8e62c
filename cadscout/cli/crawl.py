"""`cadscout crawl`."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cadscout.cli.options import CatalogOption, FormatOption, OutputOption
from cadscout.cli.printing import PRODUCT_COLUMNS, print_table, tell, wants_table
from cadscout.errors import InputError
from cadscout.passwords import without_password

if TYPE_CHECKING:
    from cadscout.crawler.jobs import SiteJob
    from cadscout.pipelines.catalog.records import Report
    from cadscout.pipelines.items import Product

app = typer.Typer()
INTERRUPTED = 130


def _repeated(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} May be repeated.")


@app.command()
def crawl(
    urls: Annotated[
        list[str] | None, typer.Argument(metavar="URL...", help="Start URLs, or bare domains.")
    ] = None,
    sites: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A list of start URLs, or a CSV of sites.")
    ] = None,
    output: OutputOption = None,
    format: FormatOption = None,
    catalog: CatalogOption = None,
    delay: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Our own pause between requests to a host. [default: 0.5]"),
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="PAGES", help="The most pages a site. [default: 50000]")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language that leads in each item.")
    ] = None,
    brand: Annotated[
        str | None, typer.Option(metavar="NAME", help="The maker's name, for the URLs given.")
    ] = None,
    include: Annotated[
        list[str] | None, _repeated("--include", "PATTERN", "Fetch only pages that match.")
    ] = None,
    exclude: Annotated[
        list[str] | None, _repeated("--exclude", "PATTERN", "Fetch nothing that matches.")
    ] = None,
    header: Annotated[
        list[str] | None, _repeated("--header", "'NAME: VALUE'", "Send to the one site given.")
    ] = None,
    setting: Annotated[list[str] | None, _repeated("--set", "NAME=VALUE", "Any CADSCOUT_ setting.")] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Name each page and file that fails.")
    ] = False,
) -> None:
    """Crawl sites into the catalogue and give their products.

    After a kill or Ctrl-C, the same command goes on where it stopped. Exits with 1 if a site failed,
    gave no products, or gave far fewer than last time.
    """
    from dataclasses import asdict, replace

    from cadscout.crawler.jobs import job_for, language_code, read_sites
    from cadscout.pipelines.config import Config

    patterns: dict[str, Any] = {"include": tuple(include or ()), "exclude": tuple(exclude or ())}
    jobs = [job_for(url, brand=brand, headers=header or (), **patterns) for url in urls or ()]
    if header and len({job.site for job in jobs}) != 1:
        raise InputError(
            "--header needs the URL of exactly one site; for several, use the headers column of --sites"
        )
    jobs += [
        replace(job, **{name: getattr(job, name) + given for name, given in patterns.items()})
        for job in (read_sites(sites) if sites else ())
    ]
    if not jobs:
        raise InputError("give a start URL, or a file of sites with --sites")
    settings = dict(entry.partition("=")[::2] for entry in setting or ())
    named = {f"CADSCOUT_{name.upper().removeprefix('CADSCOUT_')}": value for name, value in settings.items()}
    config = Config.load(
        named, catalog=catalog, delay=delay, budget=budget, language=language and language_code(language)
    )
    _log_to_standard_error(verbose)
    try:
        reports = _crawl(jobs, output, format, asdict(config))
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise typer.Exit(INTERRUPTED) from None
    raise typer.Exit(any(report.problem for report in reports))


def _crawl(
    jobs: "list[SiteJob]", output: Path | None, format: str | None, options: dict[str, Any]
) -> "list[Report]":
    from cadscout import crawling
    from cadscout.cli.progress import progress

    began = time.monotonic()
    shown: list[Product] = []
    target = shown.append if wants_table(output) and not format else output or "-"
    with progress() as lines:
        reports = crawling.crawl(
            jobs, target, format=format, on_site=lines.finish, on_progress=lines.update, **options
        )
    print_table(shown, PRODUCT_COLUMNS)
    if not all(report.failure for report in reports) or len(reports) > 1:
        tell(_summary(reports, time.monotonic() - began, options["catalog"]))
    return reports


def _summary(reports: "list[Report]", seconds: float, catalog: str) -> str:
    from cadscout.pipelines.catalog.records import counted

    products, with_cad = (
        sum(report.products for report in reports),
        sum(report.with_cad for report in reports),
    )
    troubled = sum(bool(report.problem) for report in reports)
    text = (
        f"{counted(products, 'product')}, {with_cad:,} with CAD files, from {counted(len(reports), 'site')}"
    )
    ending = f" {counted(troubled, 'site')} had a problem." if troubled else ""
    return f"{text} in {seconds:.1f} s; kept in {without_password(catalog)}.{ending}"


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        cause = f": {record.exc_info[1]!r}" if record.exc_info and record.levelno >= logging.ERROR else ""
        tell(f"{record.getMessage()}{cause}")


def _log_to_standard_error(verbose: bool) -> None:
    logging.basicConfig(level=logging.ERROR, handlers=[_Lines()])
    logging.getLogger("cadscout").setLevel(logging.INFO if verbose else logging.ERROR)
