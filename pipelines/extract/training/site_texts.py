"""The texts that composed pages are filled with."""

import gzip
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cadscout.pipelines.extract.training.examples import read_lines

LANGUAGES = {"en": 10, "de": 3, "fr": 2, "it": 2, "es": 1, "cs": 1}
"""With how often a composed site is in each."""


@dataclass(slots=True)
class SiteTexts:
    """By language; products also by source, since one maker's names are alike."""

    products: dict[str, list[list[dict[str, Any]]]] = field(default_factory=lambda: defaultdict(list))
    news: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    titles: list[str] = field(default_factory=list)
    companies: list[str] = field(default_factory=list)
    named: list[dict[str, Any]] = field(default_factory=list)
    """Real sentences in which a product's name is marked, each with its site."""


def read_texts(data: Path) -> SiteTexts:
    folder, marked = data / "text", data / "snippets" / "names-train.jsonl"
    corpus = SiteTexts(companies=(folder / "words" / "companies.txt").read_text("utf-8").splitlines())
    for file in sorted(folder.glob("products/*.jsonl.gz")):
        rows = read_lines(gzip.decompress(file.read_bytes()).decode())
        corpus.titles += [row["title"] for row in rows if row["title"] and not row["description"]]
        for language in LANGUAGES:
            if (
                len(own := [row for row in rows if row["lang"] == language and len(row["description"]) > 60])
                > 9
            ):
                corpus.products[language].append(own)
    for file in sorted(folder.glob("other/*.jsonl.gz")):
        for row in read_lines(gzip.decompress(file.read_bytes()).decode()):
            (corpus.notices if row["kind"] in ("legal", "help") else corpus.news)[row["lang"]].append(
                row["text"]
            )
    if marked.exists():
        corpus.named = [row for row in read_lines(marked.read_text("utf-8")) if row["spans"]]
    return corpus
