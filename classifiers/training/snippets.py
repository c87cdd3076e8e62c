"""Gathers the snippets that the shipped description models learn from."""

import json
import math
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from cadscout.classifiers.training.corpus import Corpus, Record
from cadscout.classifiers.training.examples import LabelledSnippet
from cadscout.classifiers.training.passages import passages
from cadscout.classifiers.training.written import HARD_SENTENCES, LABELS, Fillers, written

WEIGHTS = {
    "labelled": 1.0,
    "description": 0.7,
    "rest": 0.25,
    "product": 0.04,
    "other": 0.05,
    "written": 1.0,
    "unlabelled": 0.12,
    "corrected": 1.5,
    "hard": 5.0,
}
"""How much one snippet counts, by where its label came from."""
PAGE_EMPHASIS = 2.0
"""The network is asked about pages, so their snippets count for more than the corpora's."""
HARD_FILLINGS = 3
LANGUAGE_PRIOR = 20.0
MOST_A_PAGE = 60
MOST_A_COLLECTION = 4000
FULL_WEIGHT_A_SITE = 150
"""A site with more labelled weight than this is scaled down, so that no one shop sets the style."""


def labelled_snippets(corpus: Corpus, split: str = "train") -> list[LabelledSnippet]:
    """The snippets of train or dev that are not labelled undecided."""
    languages = {page["id"]: page["lang"] for page in corpus.records(f"pages/{split}.jsonl")}
    return [
        LabelledSnippet(
            row["text"], row["label"] == "description", row["site"], languages.get(row["page"], "")
        )
        for row in corpus.records(f"snippets/description-{split}.jsonl")
        if row["label"] != "undecided"
    ]


def page_snippets(corpus: Corpus) -> list[LabelledSnippet]:
    """The passages of the train pages: model-labelled, else labelled by where they stand."""
    lines = (LABELS / "passages.jsonl").read_text("utf-8").splitlines()
    labels = {row.pop("page"): row for row in map(json.loads, lines)}
    seen = {row["text"][:40] for row in corpus.records("snippets/description-train.jsonl")}
    found = []
    for page in corpus.pages:
        for snippet in _page_snippets(page, labels.get(page["id"], {})):
            if snippet.text[:40] not in seen:
                seen.add(snippet.text[:40])
                found.append(snippet)
    return found


def _page_snippets(page: Record, labels: dict[str, list[int]]) -> Iterator[LabelledSnippet]:
    by_checksum = {checksum: label for label, checksums in labels.items() for checksum in checksums}
    own = " ".join(f"{page['description']} {page['optional']}".split())
    origin = LabelledSnippet("", False, page["site"], page["lang"])
    for line in page["description"].splitlines():
        for text in passages(line):
            yield replace(origin, text=text, is_description=True, weight=WEIGHTS["description"])
    rest = []
    for text in (text for block in page["blocks"] for text in passages(block)):
        label = by_checksum.get(zlib.crc32(text.encode()))
        if label in ("description", "other"):
            yield replace(
                origin, text=text, is_description=label == "description", weight=WEIGHTS["labelled"]
            )
        elif label is None and text[:30] not in own:
            rest.append(replace(origin, text=text, weight=WEIGHTS["rest"]))
    yield from Random(0).sample(rest, min(len(rest), MOST_A_PAGE))


def corpus_snippets(corpus: Corpus) -> list[LabelledSnippet]:
    """Passages of the corpora, labelled by the kind of their collection, and the written sentences."""
    random, found = Random(0), []
    for kind, field, collections in (
        ("product", "description", corpus.products),
        ("other", "text", corpus.others),
    ):
        for rows in collections.values():
            texts = {text: row["lang"] for row in rows for text in passages(row[field])[:3]}
            chosen = random.sample(list(texts), min(len(texts), MOST_A_COLLECTION))
            weight = WEIGHTS[kind] * min(4, (MOST_A_COLLECTION / max(1, len(chosen))) ** 0.5)
            found += [LabelledSnippet(text, kind == "product", "", texts[text], weight) for text in chosen]
    for is_description, passage in written(Fillers(corpus, random)):
        found.append(
            LabelledSnippet(
                passage.text, is_description, "", passage.language, WEIGHTS["written"] / (1 + is_description)
            )
        )
    return found


def training_snippets(corpus: Corpus) -> list[LabelledSnippet]:
    snippets = labelled_snippets(corpus) + page_snippets(corpus)
    totals: dict[str, float] = {}
    for snippet in snippets:
        totals[snippet.site] = totals.get(snippet.site, 0) + snippet.weight
    scales = {site: min(1, FULL_WEIGHT_A_SITE / total) ** 0.5 for site, total in totals.items()}
    return [replace(own, weight=own.weight * scales[own.site]) for own in snippets] + corpus_snippets(corpus)


def for_student(corpus: Corpus, taught: list[LabelledSnippet]) -> list[LabelledSnippet]:
    """The teacher's snippets, corrected where it or the network was unsure, and the hard sentences."""
    corrections = json.loads((LABELS / "corrections.json").read_text("utf-8"))
    right = {checksum: label == "description" for label, own in corrections.items() for checksum in own}
    found = []
    for snippet in taught:
        if (label := right.get(zlib.crc32(snippet.text.encode()))) is not None:
            snippet = replace(snippet, is_description=label, taught=None, weight=WEIGHTS["corrected"])
        found.append(replace(snippet, weight=snippet.weight * PAGE_EMPHASIS) if snippet.site else snippet)
    fillers = Fillers(corpus, Random(0))
    return _evened(found) + [
        LabelledSnippet(passage.text, is_description, "", passage.language, WEIGHTS["hard"] / HARD_FILLINGS)
        for _ in range(HARD_FILLINGS)
        for is_description, passage in written(fillers, HARD_SENTENCES)
    ]


def _evened(snippets: list[LabelledSnippet]) -> list[LabelledSnippet]:
    """Reweigh each language's snippets, so that its descriptions and other texts weigh more alike.

    Most Spanish in the corpora is news and law, and a text should not count as other for being Spanish.
    """
    totals = defaultdict[tuple[str, bool], float](lambda: LANGUAGE_PRIOR)
    for own in snippets:
        totals[own.language, own.is_description] += own.weight

    def scale(own: LabelledSnippet) -> float:
        ratio = totals[own.language, not own.is_description] / totals[own.language, own.is_description]
        return 1 if own.language in ("", "en") else min(max(math.sqrt(ratio), 0.5), 2)

    return [replace(own, weight=own.weight * scale(own)) for own in snippets]


def unlabelled_snippets(corpus: Corpus, labelled: list[LabelledSnippet]) -> list[LabelledSnippet]:
    """The other passages of the train pages. Their labels mean nothing until the teacher gives them."""
    known = {snippet.text for snippet in labelled}
    sites = {
        text: page["site"] for page in corpus.pages for block in page["blocks"] for text in passages(block)
    }
    return [
        LabelledSnippet(text, False, site, weight=WEIGHTS["unlabelled"])
        for text, site in sites.items()
        if text not in known
    ]
