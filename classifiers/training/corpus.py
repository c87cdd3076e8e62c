"""Reads the folder of training data. docs/models.md describes its layout."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cadscout.errors import InputError

Record = dict[str, Any]
PageBlocks = Callable[[Path, str], list[str]]
"""Gives the text blocks of a saved page, from its file and its URL."""


@dataclass
class Corpus:
    folder: Path
    page_blocks: PageBlocks

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            raise InputError(f"{self.folder} is not a folder of training data: it has no {name}")
        return path

    def records(self, name: str) -> list[Record]:
        path = self.path(name)
        try:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            return [json.loads(line) for line in data.splitlines() if line.strip()]
        except (OSError, EOFError, ValueError) as error:
            raise InputError(f"cannot read {path}: {error}") from error

    def words(self, name: str) -> list[str]:
        return self.path(f"text/words/{name}.txt").read_text("utf-8").strip().splitlines()

    def _collections(self, kind: str) -> dict[str, list[Record]]:
        names = sorted(path.name for path in self.path(f"text/{kind}").glob("*.jsonl.gz"))
        return {name.split(".")[0]: self.records(f"text/{kind}/{name}") for name in names}

    @cached_property
    def products(self) -> dict[str, list[Record]]:
        """Titles and descriptions, by collection."""
        return self._collections("products")

    @cached_property
    def others(self) -> dict[str, list[Record]]:
        """News, legal and help texts, by collection."""
        return self._collections("other")

    @cached_property
    def product_types(self) -> list[Record]:
        """Each kind of product, by language."""
        rows = self.records("text/words/product_types.jsonl.gz")
        return [{language: name for language, name in row.items() if language != "path"} for row in rows]

    @cached_property
    def pages(self) -> list[Record]:
        """The train pages, each with its `blocks`."""
        pages = self.records("pages/train.jsonl")
        return [
            page | {"blocks": self.page_blocks(self.path(f"pages/{page['file']}"), page["url"])}
            for page in pages
        ]
