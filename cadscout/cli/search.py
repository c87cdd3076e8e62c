"""`cadscout search`."""

from operator import itemgetter
from typing import Annotated

import typer

from cadscout.cli.options import CatalogOption, OutputOption, SiteOption
from cadscout.cli.printing import PRODUCT_COLUMNS, print_rows, tell, wants_table

app = typer.Typer()


def _filter(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=f"{help} Repeatable.")


@app.command()
def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY]...", help="Words of a name, article number, description or file name."
        ),
    ] = None,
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
    site: SiteOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="The most to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="How many to skip.")] = 0,
    facets: Annotated[
        bool,
        typer.Option("--facets", help="Count the matches by each filter's values instead of listing them."),
    ] = False,
    output: OutputOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Search the catalogue, best first. Typos, accents and partial words are forgiven."""
    from cadscout.api import export
    from cadscout.catalog.catalog import Catalog

    with Catalog(catalog) as opened:
        results = opened.search(
            " ".join(query or ()),
            limit=limit,
            offset=offset,
            facets=facets,
            maker=maker,
            format=format,
            category=category,
            language=language,
            designer=designer,
            cad=cad,
            site=site and opened.site(site).name,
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
        tell(note)
    if not results.total:
        tell("No product matches.")
    elif len(results) < results.total and not facets:
        tell(f"{len(results):,} of {results.total:,} matches; see --limit and --offset.")
