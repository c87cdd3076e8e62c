"""Commands that move a catalogue's content to other servers: `copy`."""

from typing import Annotated

import typer

from cadscout.cli.printing import tell

app = typer.Typer()


@app.command()
def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A catalogue's path or URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A new file, or an empty PostgreSQL database.")],
) -> None:
    """Copy a catalogue with its history, decisions and unfinished crawls."""
    from cadscout.passwords import without_password
    from cadscout.pipelines.catalog.copying import copy_catalog
    from cadscout.pipelines.catalog.records import counted

    rows = copy_catalog(source, target)
    what = ", ".join(counted(rows.get(f"{noun}s", 0), noun) for noun in ("site", "product", "decision"))
    tell(f"Copied {what} to {without_password(target)}.")
