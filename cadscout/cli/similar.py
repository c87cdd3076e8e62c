"""`cadscout similar` and `cadscout topics`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cadscout.cli.options import CatalogOption, OutputOption, SiteOption
from cadscout.cli.printing import PRODUCT_COLUMNS, Columns, print_rows, tell, wants_table

if TYPE_CHECKING:
    from cadscout.api.similar import Match
    from cadscout.catalog.catalog import Catalog
    from cadscout.classifiers.topics.model import Topic

MATCH_COLUMNS: "Columns[Match]" = {
    "Similarity": lambda match: match.similarity,
    "Id": lambda match: match.product.id,
    "Name": lambda match: match.product.name,
    "Maker": lambda match: match.product.brand or match.product.site,
    "Category": lambda match: match.product.category,
    "CAD files": lambda match: PRODUCT_COLUMNS["CAD files"](match.product),
}
TOPIC_COLUMNS: "Columns[Topic]" = {
    "Topic": lambda topic: topic.number,
    "Products": lambda topic: topic.products,
    "Words": lambda topic: " ".join(topic.words),
}

app = typer.Typer()
ModelOption = Annotated[str, typer.Option("--model", metavar="FILE", help="From `cadscout train topics`.")]


@app.command()
def similar(
    query: Annotated[
        list[str],
        typer.Argument(metavar="PRODUCT_OR_TEXT...", help="A product's id or address, or some words."),
    ],
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="The most to show.")] = 10,
    by: Annotated[
        Literal["text", "shape"], typer.Option(help="Compare descriptions, or 3D models.")
    ] = "text",
    same_maker: Annotated[bool, typer.Option("--same-maker", help="Also the product's own maker's.")] = False,
    without_cad: Annotated[
        bool, typer.Option("--without-cad", help="Also those that have no CAD files.")
    ] = False,
    model: ModelOption = "default",
    output: OutputOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Alternatives from other makers that have CAD files, the most alike first."""
    from cadscout.api.similar import similar as find
    from cadscout.catalog.catalog import Catalog

    with Catalog(catalog) as opened:
        text = " ".join(query)
        if by == "shape":
            return print_matches(_by_shape(opened, text, limit, same_maker), output)
        matches = find(opened, text, limit, same_maker=same_maker, without_cad=without_cad, model=model)
        if not matches:
            has_others = find(opened, text, 1, same_maker=True, without_cad=True, model=model)
            hint = " Some are the same maker's or have no CAD files; see --same-maker and --without-cad."
            tell(f"Found no alternative.{hint if has_others else ''}")
    return print_matches(matches, output)


def _by_shape(catalog: "Catalog", product: str, limit: int, same_maker: bool) -> "list[Match]":
    from cadscout.api.shapes import similar_shapes

    matches = similar_shapes(catalog, product, limit, same_maker=same_maker)
    if not matches:
        matches = similar_shapes(catalog, product, limit, same_maker=True)
        tell("No other maker has an inspected model." + " These are the same maker's." * bool(matches))
    return matches


def print_matches(matches: "list[Match]", output: Path | None) -> None:
    from dataclasses import asdict

    if wants_table(output):
        print_rows(matches, MATCH_COLUMNS)
    else:
        print_rows(
            (asdict(match.product) | {"similarity": match.similarity} for match in matches), {}, output
        )


@app.command()
def topics(
    site: SiteOption = None,
    model: ModelOption = "default",
    output: OutputOption = None,
    catalog: CatalogOption = None,
) -> None:
    """What the catalogue's products are about: each topic by its top words, the commonest first."""
    from cadscout.api.similar import topics as find
    from cadscout.catalog.catalog import Catalog

    with Catalog(catalog) as opened:
        found = find(opened, site, model=model)
    print_rows(found, TOPIC_COLUMNS, output)
    if not found:
        tell("Found no topic: there are no products, or none with a known word.")
