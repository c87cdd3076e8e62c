"""Commands over the catalogue: `export`, `changes`, `status`, `settle` and `forget`."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

import typer

from cadscout.cli.options import CatalogOption, FormatOption, OutputOption, SiteOption
from cadscout.cli.printing import PRODUCT_COLUMNS, Columns, minute, print_rows, print_table, tell, wants_table

app = typer.Typer()

UNLINKED_COLUMNS: Columns[Any] = {
    "File": lambda file: file.url,
    "Member": lambda file: file.member,
    "Why": lambda file: file.reason,
    "Closest": lambda file: ", ".join(rival.product for rival in file.rivals),
}
UNREAD_COLUMNS: Columns[Any] = {
    "Site": lambda row: row.site,
    "Address": lambda row: row.url,
    "Outcome": lambda row: row.outcome,
    "Why": lambda row: row.cause,
}
FILE_COLUMNS: Columns[Any] = {
    "Product": lambda row: row.product,
    "File": lambda row: row.name or row.url,
    "Label": lambda row: row.label,
    "Format": lambda row: row.format,
    "Access": lambda row: row.access,
}


class ChangeFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"
    atom = "atom"


@app.command()
def export(
    output: OutputOption = None,
    format: FormatOption = None,
    site: SiteOption = None,
    removed: Annotated[
        bool, typer.Option("--removed", help="Include products that are no longer offered.")
    ] = False,
    files: Annotated[bool, typer.Option("--files", help="Write one row for each CAD file instead.")] = False,
    unlinked: Annotated[
        bool, typer.Option("--unlinked", help="Write the CAD files that no product got instead.")
    ] = False,
    catalog: CatalogOption = None,
) -> None:
    """Write the catalogue's products."""
    from cadscout.api import export
    from cadscout.catalog.catalog import Catalog
    from cadscout.pipelines.items import Product
    from cadscout.pipelines.linking.records import OpenFile

    if files and unlinked:
        raise typer.BadParameter("--files and --unlinked are different lists; choose one")
    with Catalog(catalog) as opened:
        lists: dict[type, tuple[Iterable[Any], Columns[Any]]] = {
            Product: (opened.products(site, removed=removed), PRODUCT_COLUMNS),
            export.FileRow: (export.file_rows(opened.products(site, removed=removed)), FILE_COLUMNS),
            OpenFile: (opened.unlinked(site), UNLINKED_COLUMNS),
        }
        kind = OpenFile if unlinked else export.FileRow if files else Product
        if wants_table(output) and not format:
            print_table(*lists[kind])
        else:
            export.export(lists[kind][0], output, format, kind)


@app.command()
def changes(
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="2027-01-31, 2027-01-31T22:00, yesterday, 12h, 7d or 2w."),
    ] = None,
    format: Annotated[
        ChangeFormat | None, typer.Option(help="[default: a table on a terminal, else jsonl]")
    ] = None,
    output: OutputOption = None,
    site: SiteOption = None,
    last_crawl: Annotated[
        bool, typer.Option("--last-crawl", help="Only what each site's last crawl found.")
    ] = False,
    catalog: CatalogOption = None,
) -> None:
    """Show what is new, changed or removed, with old and new values."""
    from cadscout.api.export import export
    from cadscout.catalog import wording
    from cadscout.catalog.catalog import Catalog
    from cadscout.catalog.moments import parse_moment
    from cadscout.formats.atom import atom_feed
    from cadscout.formats.output import replacing

    with Catalog(catalog) as opened:
        found = opened.changes(parse_moment(since) if since else None, site=site, last_crawl=last_crawl)
        if format is ChangeFormat.atom or (
            not format and output and output.suffix.lower() in (".atom", ".xml")
        ):
            with replacing(output) as file:
                file.write(atom_feed(found, f"{opened.database.identity} {site}", wording.in_full))
        elif (format is ChangeFormat.table and not output) or (not format and wants_table(output)):
            listed = list(found)
            print_table(
                listed,
                {
                    "Time (UTC)": lambda change: minute(change.time),
                    "Site": lambda change: change.site,
                    "Product": lambda change: change.name,
                    "Status": lambda change: change.status,
                    "By": wording.author,
                    "What": lambda change: "\n".join(wording.describe(change)),
                },
            )
            if not listed:
                tell("Nothing has changed.")
        else:
            from cadscout.database.records import Change

            export(found, output, "jsonl" if format else None, Change)


@app.command()
def status(
    site: SiteOption = None,
    problems: Annotated[bool, typer.Option("--problems", help="Only the sites that need a look.")] = False,
    unread: Annotated[
        bool, typer.Option("--unread", help="List the pages and files that the last crawl could not read.")
    ] = False,
    catalog: CatalogOption = None,
) -> None:
    """Show each site's health. Exits with 1 if one needs a look."""
    from cadscout.catalog.catalog import Catalog
    from cadscout.catalog.unread import unread_addresses

    with Catalog(catalog) as opened:
        if unread:
            return print_rows(unread_addresses(opened, site), UNREAD_COLUMNS)
        health = [row for row in opened.status(site) if row.problem or not problems]
    if problems and not health:
        tell("No site needs a look.")
    print_rows(
        health,
        {
            "Site": lambda row: row.site,
            "Last crawl (UTC)": lambda row: minute(row.last_crawl),
            "Pages": lambda row: row.pages,
            "Products": lambda row: row.products,
            "CAD": lambda row: ", ".join(f"{n:,} {name}" for name, n in row.cad_statuses.items() if n),
            "Commonest cause": lambda row: row.cad_cause,
            "To review": lambda row: row.open_reviews,
            "State": lambda row: row.problem or row.state,
        },
    )
    raise typer.Exit(any(row.problem for row in health))


@app.command()
def settle(site: SiteOption = None, catalog: CatalogOption = None) -> None:
    """Choose products and link files again, from the catalogue alone."""
    from cadscout.catalog.catalog import Catalog
    from cadscout.settling.site import settle

    with Catalog(catalog) as opened:
        reports = settle(opened, site)
    for report in reports:
        tell(f"{report.site}: {report.problem or report.summary()}")
    raise typer.Exit(any(report.problem for report in reports))


@app.command()
def forget(
    site: Annotated[str, typer.Argument(help="Its name, or any address on it.")],
    catalog: CatalogOption = None,
) -> None:
    """Delete a site's products, pages and history from the catalogue."""
    from cadscout.catalog.catalog import Catalog

    with Catalog(catalog) as opened:
        opened.forget(site)
