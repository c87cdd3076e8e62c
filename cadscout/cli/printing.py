"""Data to standard output, as JSON Lines or as a table; messages to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cadscout.pipelines.cad.availability import live_files

if TYPE_CHECKING:
    from cadscout.pipelines.items import Product

T = TypeVar("T")
Columns = Mapping[str, Callable[[T], object]]
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

PRODUCT_COLUMNS: "Columns[Product]" = {
    "Id": lambda product: product.id,
    "Name": lambda product: product.name,
    "Article": lambda product: product.sku,
    "CAD files": lambda product: " ".join(sorted({file.format or "?" for file in live_files(product)})),
    "Status": lambda product: product.status + (", to review" if product.needs_review else ""),
}


def inert(text: object) -> str:
    """Crawled text without the characters that would steer a terminal."""
    return CONTROL_CHARACTERS.sub(" ", "" if text is None else str(text))


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)


def wants_table(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def print_rows(rows: Iterable[T], columns: Columns[T], output: Path | None = None) -> None:
    """Whole rows as JSON Lines into a file or a pipe; on a terminal, a table of `columns`."""
    from cadscout.formats.output import json_line, replacing

    if wants_table(output):
        print_table(rows, columns)
    else:
        with replacing(output) as file:
            file.writelines(map(json_line, rows))


def print_table(rows: Iterable[T], columns: Columns[T]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(title, overflow="fold") for title in columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        values = (cell(row) for cell in columns.values())
        table.add_row(
            *(Text(f"{value:.2f}" if isinstance(value, float) else inert(value)) for value in values)
        )
    if table.row_count:
        Console().print(table)


def log_to_standard_error(verbose: bool) -> None:
    """Errors as one line each; with `verbose`, cadscout's own notes too."""
    import logging

    class Lines(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(record.getMessage() + (f": {record.exc_info[1]!r}" if record.exc_info else ""))

    logging.basicConfig(level=logging.ERROR, handlers=[Lines()])
    logging.getLogger("cadscout").setLevel(logging.INFO if verbose else logging.ERROR)


def minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")
