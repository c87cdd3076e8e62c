"""Commands for CAD files: `link` and `download`."""

from pathlib import Path
from typing import Annotated

import typer

from cadscout.cli.options import CatalogOption, OutputOption
from cadscout.cli.printing import print_rows, tell, wants_table

app = typer.Typer()


@app.command()
def link(
    products: Annotated[Path, typer.Argument(help="CSV or JSON Lines with name, and optionally id and sku.")],
    files: Annotated[
        list[Path], typer.Argument(help="Folders, archives, or lists with path and optionally id.")
    ],
    unlinked: Annotated[
        bool, typer.Option("--unlinked", help="List the files that no product gets.")
    ] = False,
    output: OutputOption = None,
) -> None:
    """Say which files belong to which products, by their names."""
    from cadscout.api import link
    from cadscout.api.export import export
    from cadscout.pipelines.linking.records import Link

    if unlinked:
        left = link.unlinked(products, files)
        if wants_table(output):
            print_rows(
                left,
                {
                    "File": lambda row: row.file,
                    "Closest": lambda row: ", ".join(rival.product for rival in row.rivals),
                },
            )
        else:
            export(left, output, kind=link.Unlinked)
        return
    links = link.link(products, files)
    if wants_table(output):
        print_rows(
            links,
            {
                "Product": lambda row: row.product,
                "File": lambda row: row.file,
                "Confidence": lambda row: row.confidence,
                "Evidence": lambda row: row.evidence,
            },
        )
    else:
        export(links, output, kind=Link)
    if not links:
        tell("No file could be linked; --unlinked shows the closest products.")


@app.command()
def download(
    product: Annotated[str, typer.Argument(help="Its id, name, article number or address.")],
    format: Annotated[
        list[str] | None,
        typer.Option(
            "--format", "-f", help="Only this format (dwg, step) or kind (2d, 3d, bim). Repeatable."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="[default: the product's id]")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    delay: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The pause between requests.")
    ] = None,
    header: Annotated[
        list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Send to the product's site.")
    ] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME:PASSWORD", help="Log in to the site.")] = None,
    sites: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take headers and password from the file of sites.")
    ] = None,
    catalog: CatalogOption = None,
) -> None:
    """Fetch a product's CAD files, with their textures and materials."""
    from cadscout.api import download

    done = download.download(
        product,
        output,
        formats=format or (),
        catalog=catalog,
        overwrite=force,
        delay=delay,
        headers=header or (),
        user=user,
        sites=sites,
    )
    print_rows(
        done.files,
        {
            "File": lambda row: row.path,
            "Bytes": lambda row: f"{row.size:,}",
            "State": lambda row: "saved" if row.written else "up to date",
        },
    )
    for problem in done.problems:
        tell(f"cadscout: {problem}")
    raise typer.Exit(bool(done.problems))
