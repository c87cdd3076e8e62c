"""`cadscout demo`."""

from typing import TYPE_CHECKING

import typer

from cadscout.cli.options import OutputOption
from cadscout.cli.printing import print_rows, tell, wants_table
from cadscout.errors import CadscoutError

if TYPE_CHECKING:
    from cadscout.pipelines.items import CadFile, Product

app = typer.Typer()


@app.command()
def demo(output: OutputOption = None) -> None:
    """Crawl a sample manufacturer, served on this machine, and show what was found."""
    from cadscout.demo.run import crawled_demo

    with crawled_demo(lambda url: tell(f"Crawling the sample manufacturer at {url}")) as run:
        if run.report.problem:
            raise CadscoutError(f"the sample site could not be crawled: {run.report.problem}")
        if wants_table(output):
            _show(run.products)
        else:
            print_rows(run.products, {}, output)
        tell(f"{run.report.summary()}. Try a real site next: cadscout crawl URL -o products.jsonl")


def _show(products: "list[Product]") -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    console = Console(markup=False, highlight=False, emoji=False)
    for product in products:
        facts = [product.sku, *(f"{other.language}: {other.name}" for other in product.alternates)]
        console.print(Text.assemble((product.name, "bold"), "  ", (" · ".join(filter(None, facts)), "dim")))
        files = Table.grid("file", "confidence", "evidence", padding=(0, 2))
        for file in product.cad_files:
            files.add_row(
                Text(_file_name(file), "cyan"), f"{file.confidence:.2f}", Text(file.evidence, "dim")
            )
        description = " ".join((product.description or "No description.").split())
        doubts = [Text(f"To review: {reason}", "yellow") for reason in product.review_reasons]
        for part in (description, files if product.cad_files else Text("No CAD files.", "dim"), *doubts):
            console.print(Padding(part, (0, 0, 0, 2), expand=False))
        console.print()


def _file_name(file: "CadFile") -> str:
    name = " › ".join(filter(None, (file.url.rpartition("/")[2], file.member)))
    return name if file.access == "open" else f"{name} ({file.access})"
