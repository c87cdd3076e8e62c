"""Gathers the commands. Each module in `MODULES` has a Typer `app` of its own."""

from importlib import import_module
from typing import Annotated

import typer

from cadscout import __version__

MODULES: tuple[str, ...] = (
    # One a line, in the order of the help page.
    "demo",
    "crawl",
    "extract",
    "files",
    "inspect",
    "catalog",
    "edit",
    "review",
    "groups",
    "train_decisions",
    "classify",
    "train",
    "facets",
    "search",
    "similar",
    "web",
    "servers",
)

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for module in MODULES:
    app.add_typer(import_module(f"cadscout.cli.{module}").app)


def show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cadscout {__version__}")
        raise typer.Exit


@app.callback()
def cadscout(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Crawl manufacturers' sites into products linked to their CAD files."""
