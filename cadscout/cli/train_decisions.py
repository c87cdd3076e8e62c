"""`cadscout train decisions`."""

from pathlib import Path
from typing import Annotated

import typer

from cadscout.cli.groups import train
from cadscout.cli.options import CatalogOption, SiteOption
from cadscout.cli.printing import print_rows, tell

app = typer.Typer()


@train.command()
def decisions(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where the model goes.")],
    model: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="The model to start from.")] = "default",
    site: SiteOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Adapt the description model to review decisions. Exits with 1 if that makes it no better."""
    from cadscout.catalog.catalog import Catalog
    from cadscout.training.decisions import train_from_decisions

    with Catalog(catalog) as opened:
        adaptation = train_from_decisions(opened, output, site=site, model=model)
    print_rows(
        [adaptation],
        {
            "Learned from": lambda row: row.learned_from,
            "Set aside": lambda row: row.set_aside,
            "Accuracy": lambda row: f"{row.accuracy_before:.2f} → {row.accuracy_after:.2f}",
            "Log loss": lambda row: f"{row.log_loss_before:.2f} → {row.log_loss_after:.2f}",
        },
    )
    if not adaptation.kept:
        tell("The adapted model is not clearly better on the decisions set aside, so nothing was written.")
        raise typer.Exit(1)
    tell(f"Wrote {output}; set CADSCOUT_DESCRIPTION_MODEL={output} to crawl with it.")
