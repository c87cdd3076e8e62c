"""`cadscout demo`."""

from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from cadscout.cli.options import OutputOption
from cadscout.cli.printing import print_rows, tell, wants_table
from cadscout.cli.web import PortOption, run_server
from cadscout.errors import CadscoutError

if TYPE_CHECKING:
    from cadscout.demo.run import Demo
    from cadscout.pipelines.items import CadFile

app = typer.Typer()


@app.command()
def demo(
    output: OutputOption = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then search and review it in a browser.")] = False,
    port: PortOption = None,
) -> None:
    """Crawl a sample manufacturer, served on this machine, and show what was found."""
    from cadscout.demo.run import crawled_demo

    with crawled_demo(lambda url: tell(f"Crawling the sample manufacturer at {url}")) as run:
        if run.report.problem:
            raise CadscoutError(f"the sample site could not be crawled: {run.report.problem}")
        if wants_table(output):
            _show(run)
        else:
            print_rows(run.products, {}, output)
        tell(f"{run.report.summary()}. Try a real site next: cadscout crawl URL -o products.jsonl")
        if serve:
            run_server(run.catalog, port)


def _show(run: "Demo") -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console(markup=False, highlight=False, emoji=False)

    def indented(text: str, style: str = "", by: int = 2) -> None:
        console.print(Padding(Text(text, style), (0, 0, 0, by), expand=False))

    for product in run.products:
        facts = [product.sku, *(f"{other.language}: {other.name}" for other in product.alternates)]
        console.print(Text.assemble((product.name, "bold"), "  ", (" · ".join(filter(None, facts)), "dim")))
        indented(" ".join((product.description or "No description.").split()))
        for (confidence, evidence), files in groupby(product.cad_files, attrgetter("confidence", "evidence")):
            indented("\n".join(map(_file_name, files)), "cyan")
            indented(f"{evidence} Confidence {confidence:.2f}.", "dim", 4)
        for reason in product.review_reasons:
            indented(f"To review: {reason}", "yellow")
        console.print()
    for file in run.unlinked:
        console.print(Text(f"To review: {file.url.rpartition('/')[2]}, {file.reason}\n", "yellow"))


def _file_name(file: "CadFile") -> str:
    from cadscout.pipelines.geometry.sizes import in_words

    name = " › ".join(filter(None, (file.url.rpartition("/")[2], file.member)))
    if file.geometry and file.geometry.size_mm:
        name += f", {in_words(file.geometry.size_mm)}"
    return name if file.access == "open" else f"{name} ({file.access})"
