"""`cadscout search`."""

from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

import typer

from cadscout.cli.options import CatalogOption, OutputOption, SiteOption
from cadscout.cli.printing import PRODUCT_COLUMNS, print_rows, tell, wants_table
from cadscout.cli.similar import print_matches
from cadscout.errors import InputError

app = typer.Typer()


def _filter(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=f"{help} Repeatable.")


def _range(adjective: str) -> object:
    return typer.Option(
        metavar="RANGE", help=f"Only those this {adjective}: 80-120cm, ..140cm, 2m.. or 30in."
    )


@app.command()
def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY]...", help="What is wanted, in any language, or a name or article number."
        ),
    ] = None,
    type: Annotated[list[str] | None, _filter("TYPE", "Only this type, in any language: armchair.")] = None,
    kind: Annotated[list[str] | None, _filter("2d|3d|bim", "Only those with such a file.")] = None,
    material: Annotated[list[str] | None, _filter("NAME", "Only those with this material: oak.")] = None,
    width: Annotated[str | None, _range("wide")] = None,
    depth: Annotated[str | None, _range("deep")] = None,
    height: Annotated[str | None, _range("high")] = None,
    maker: Annotated[list[str] | None, _filter("NAME", "Only this maker's.")] = None,
    format: Annotated[
        list[str] | None, _filter("FORMAT", "Only those with such a file: dwg, step, rfa.")
    ] = None,
    category: Annotated[list[str] | None, _filter("NAME", "Only this category.")] = None,
    language: Annotated[list[str] | None, _filter("CODE", "Only those with a page in this language.")] = None,
    designer: Annotated[list[str] | None, _filter("NAME", "Only this designer's.")] = None,
    cad: Annotated[
        bool | None, typer.Option("--cad/--no-cad", help="Only those with, or without, CAD files.")
    ] = None,
    shape: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rank by likeness to this 3D model, photo or sketch.")
    ] = None,
    site: SiteOption = None,
    as_typed: Annotated[
        bool, typer.Option("--as-typed", help="Only look the words up, without reading or correcting them.")
    ] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="The most to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="How many to skip.")] = 0,
    facets: Annotated[
        bool,
        typer.Option("--facets", help="Count the matches by each filter's values instead of listing them."),
    ] = False,
    output: OutputOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Search the catalogue, best first. Types, materials, sizes and formats are understood."""
    from cadscout.api import export
    from cadscout.catalog.catalog import Catalog

    with Catalog(catalog) as opened:
        words = " ".join(query or ())
        filters: dict[str, Any] = {
            "type": type,
            "kind": kind,
            "material": material,
            "width": width,
            "depth": depth,
            "height": height,
            "maker": maker,
            "format": format,
            "category": category,
            "language": language,
            "designer": designer,
            "cad": cad,
            "site": site,
        }
        if shape:
            from cadscout.api.shapes import search_by_shape

            if facets:
                raise InputError("--facets counts the matches of words, and does not go with --shape")
            is_narrowed = words or any(value is not None for value in filters.values())
            among = opened.matching_ids(words, **filters) if is_narrowed else None
            matches = search_by_shape(opened, shape, limit, offset=offset, among=among)
            print_matches(matches, output)
            if not matches:
                tell("No product with an inspected model matches.")
            return
        results = opened.search(
            words, limit=limit, offset=offset, facets=facets, as_typed=as_typed, **filters
        )
    if facets:
        counts = [
            {"facet": name, "value": one.value, "count": one.count}
            for name, values in results.facets.items()
            for one in values
        ]
        print_rows(
            counts, {title: itemgetter(title.lower()) for title in ("Facet", "Value", "Count")}, output
        )
    elif wants_table(output):
        print_rows(results, PRODUCT_COLUMNS)
    else:
        export.export(results, output)
    if note := results.note():
        tell(f"{note} --as-typed looks up the words alone.")
    if not results.total:
        tell("No product matches.")
    elif len(results) < results.total and not facets:
        tell(f"{len(results):,} of {results.total:,} matches; see --limit and --offset.")
