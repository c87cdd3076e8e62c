"""`cadscout extract`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cadscout.cli.options import OutputOption
from cadscout.cli.printing import Columns, print_rows, tell
from cadscout.errors import InputError

if TYPE_CHECKING:
    from cadscout.api.extract import Extraction

app = typer.Typer()
COLUMNS: "Columns[Extraction]" = {
    "page": lambda row: row.url,
    "product": lambda row: (
        "error" if row.error else f"{'yes' if row.is_product else 'no'} ({row.product_probability:.2f})"
    ),
    "name": lambda row: row.name,
    "sku": lambda row: row.sku,
    "description": lambda row: row.description and row.description[:200] + "…" * (len(row.description) > 200),
    "CAD links": lambda row: len(row.cad_links),
}


@app.command()
def extract(
    pages: Annotated[
        list[str] | None, typer.Argument(metavar="FILE_OR_URL...", help="Saved pages, or addresses to fetch.")
    ] = None,
    listing: Annotated[
        Path | None, typer.Option("--list", metavar="FILE", help="Rows of url and file, or a plain list.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The address that a file was saved from.")
    ] = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Write one page as HTML, with the scores of its names and blocks."),
    ] = False,
    output: OutputOption = None,
) -> None:
    """Find the product on single pages."""
    from cadscout.api.extract import explain_source, extract_all, listed_sources, typed_source
    from cadscout.config import Config
    from cadscout.formats.output import replacing
    from cadscout.pipelines.urls import typed_url

    if not pages and listing is None:
        raise InputError("give a file or an address, or --list FILE")
    sources = [typed_source(page, url and typed_url(url)) for page in pages or []]
    for source in sources:
        if source.file is None:
            typed_url(source.url or "")
        elif not os.path.exists(source.file):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise InputError(f"cannot read {source.file}: No such file or directory")
    sources += listed_sources(listing) if listing else []
    model = Config.load().description_model
    if explain:
        if len(sources) != 1:
            raise InputError("--explain takes one page")
        html = explain_source(sources[0], model)
        with replacing(output) as file:
            file.write(html.encode(errors="replace"))
        return
    failed: list[bool] = []
    print_rows(_reported(extract_all(sources, model, Config.load().category_model), failed), COLUMNS, output)
    # A list is a batch job, whose bad pages have their lines: it fails only if all of them do.
    if any(failed[: len(pages or [])]) or (failed and all(failed)):
        raise typer.Exit(1)


def _reported(rows: Iterable["Extraction"], failed: list[bool]) -> Iterator["Extraction"]:
    for row in rows:
        failed.append(row.error is not None)
        if row.error:
            tell(row.error)
        yield row
