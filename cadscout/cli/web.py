"""`serve`: the web app."""

from contextlib import suppress
from typing import Annotated

import typer

from cadscout.cli.options import CatalogOption
from cadscout.cli.printing import tell

DEFAULT_PORT = 8420
app = typer.Typer()


@app.command()
def serve(
    catalog: CatalogOption = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 is any free one.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(envvar="CADSCOUT_TOKEN", metavar="SECRET", help="What visitors must give to get in."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further host name to answer to. Repeatable.")
    ] = None,
) -> None:
    """Search and review the catalogue in a browser, and serve the JSON API."""
    from cadscout.pipelines.catalog.catalog import Catalog
    from cadscout.web.server import WebServer

    with Catalog(catalog) as opened, suppress(KeyboardInterrupt):
        server = WebServer(opened, host, port, token, allow_host or ())
        tell(f"Serving at {server.url} (Ctrl-C stops it)")
        server.run()
