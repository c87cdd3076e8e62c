"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CatalogOption = Annotated[
    str | None,
    typer.Option(
        "--catalog",
        metavar="PATH_OR_URL",
        help="A file, or postgresql://... [default: $CADSCOUT_CATALOG, else cadscout.db]",
    ),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here instead of standard output.")
]
SiteOption = Annotated[str | None, typer.Option("--site", metavar="SITE", help="Only this site.")]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="jsonl, json, csv, parquet or jsonld. [default: by the file's name, else jsonl]",
    ),
]
