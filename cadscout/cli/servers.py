"""Commands that move a catalogue's content to other programs: `copy`, `index` and `schema`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from cadscout.cli.options import CatalogOption
from cadscout.cli.printing import tell

app = typer.Typer()


@app.command()
def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A catalogue's path or URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A new file, or an empty PostgreSQL database.")],
) -> None:
    """Copy a catalogue with its history, decisions and unfinished crawls."""
    from cadscout.catalog.copying import copy_catalog
    from cadscout.database.records import counted
    from cadscout.passwords import without_password

    rows = copy_catalog(source, target)
    what = ", ".join(counted(rows.get(f"{noun}s", 0), noun) for noun in ("site", "product", "decision"))
    tell(f"Copied {what} to {without_password(target)}.")


@app.command()
def index(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="URL", help="Such as http://localhost:9200/products. [default: $CADSCOUT_INDEX]"
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Send unchanged products too.")] = False,
    catalog: CatalogOption = None,
) -> None:
    """Bring an index in OpenSearch, Elasticsearch or Meilisearch up to date.

    Exits with 1 if anything did not arrive. The next run sends it.
    """
    from cadscout.catalog.catalog import Catalog
    from cadscout.indexers.updating import update_index

    with Catalog(catalog) as opened, _counter() as show:
        report = update_index(
            opened, url, everything=everything, on_progress=lambda report: show(report.sent)
        )
    tell(report.summary())
    raise typer.Exit(not report.is_whole)


@contextmanager
def _counter() -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda sent: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Indexing") as status:
        yield lambda sent: status.update(f"Indexing: {sent:,} sent")


@app.command()
def schema() -> None:
    """Print the JSON Schema of a product."""
    from cadscout.formats.json_schema import item_schema

    print(json.dumps(item_schema(), indent=2))
