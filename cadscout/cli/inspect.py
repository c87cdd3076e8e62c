"""`cadscout inspect`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cadscout.cli.options import CatalogOption, OutputOption, SiteOption
from cadscout.cli.printing import log_to_standard_error, print_rows, tell
from cadscout.errors import InputError

if TYPE_CHECKING:
    from cadscout.api.inspect import InspectedFile

app = typer.Typer()
INTERRUPTED = 130


@app.command()
def inspect(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="CAD files, archives or folders. Else the catalogue's."),
    ] = None,
    previews: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a picture of each file into this folder.")
    ] = None,
    output: OutputOption = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="The number of reader processes.")] = 1,
    site: SiteOption = None,
    sites: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take headers and passwords from the file of sites.")
    ] = None,
    delay: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The pause between requests to a host: 0.5.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="MB", help="The most to fetch from one site in this run: 1000.")
    ] = None,
    photos: Annotated[bool, typer.Option("--photos", help="Also prepare the search by photo.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Fetch again what could not be read.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Look inside CAD files: a preview, 2D or 3D, and the size in mm.

    On the catalogue, each version of a file is fetched once. After Ctrl-C, the same command goes on.
    """
    from cadscout.cli.site_lines import progress

    if files:
        from cadscout.api.inspect import inspect as inspect_files

        if site or sites or budget or photos or retry:
            raise InputError("with a FILE, there is no --site, --sites, --budget, --photos or --retry")
        with progress() as status:
            lines = inspect_files(
                files, previews, jobs=jobs, on_file=lambda done: status.show([f"{done:,} files …"])
            )
        _print(lines, output)
        if not any(line.was_read for line in lines):
            tell(f"cadscout: cannot read {lines[0].file}: {lines[0].error}")
            raise typer.Exit(1)
        return
    from cadscout.api.inspect_catalog import inspect_catalog, inspected_files
    from cadscout.catalog.catalog import Catalog

    log_to_standard_error(verbose=False)
    try:
        with progress() as status:
            reports = inspect_catalog(
                site,
                sites=sites,
                jobs=jobs,
                retry=retry,
                on_progress=status.inspection,
                catalog=catalog,
                delay=delay,
                inspect_budget=budget,
                photos=photos or None,
            )
    except KeyboardInterrupt:
        tell("Stopped. The same command goes on from here.")
        raise typer.Exit(INTERRUPTED) from None
    with Catalog(catalog) as opened:
        _print(inspected_files(opened, site, previews), output)
    if not reports:
        tell("The catalogue has no site; crawl one first, or give a FILE.")
    raise typer.Exit(any(report.has_failed for report in reports) and not any(one.read for one in reports))


def _print(lines: "Iterable[InspectedFile]", output: Path | None) -> None:
    from cadscout.pipelines.geometry.sizes import in_words

    print_rows(
        lines,
        {
            "File": lambda line: line.file,
            "Kind": lambda line: line.kind and line.kind.upper(),
            "Triangles": lambda line: f"{line.triangles:,}" if line.triangles else None,
            "Size": lambda line: line.size_mm and in_words(line.size_mm),
            "Note": lambda line: line.error or line.size_basis,
        },
        output,
    )
