"""`serve`: the web app."""

import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from cadscout.cli.options import CatalogOption
from cadscout.cli.printing import tell

LOOPBACK = "127.0.0.1"
app = typer.Typer()

PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="Where to serve. [default: 8420, else any free one]"),
]


@app.command()
def serve(
    catalog: CatalogOption = None,
    port: PortOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = LOOPBACK,
    token: Annotated[
        str | None,
        typer.Option(envvar="CADSCOUT_TOKEN", metavar="SECRET", help="What visitors must give to get in."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further host name to answer to. Repeatable.")
    ] = None,
    sites: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file of sites, whose headers downloads then use.")
    ] = None,
) -> None:
    """Search and review the catalogue in a browser, and serve the JSON API."""
    run_server(catalog, port, host, token, allow_host or (), sites)


def run_server(
    catalog: str | Path | None,
    port: int | None,
    host: str = LOOPBACK,
    token: str | None = None,
    names: Iterable[str] = (),
    sites: Path | None = None,
) -> None:
    from cadscout.catalog.catalog import Catalog
    from cadscout.web.server import WebServer

    # A service manager's stop ends it as Ctrl-C does, so that the demo's scratch folder goes too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Catalog(catalog) as opened, suppress(KeyboardInterrupt):
        server = WebServer(opened, host, port, token, names, sites)
        sys.stdout.flush()
        tell(f"Serving at {server.url} (Ctrl-C stops it)")
        server.run()
