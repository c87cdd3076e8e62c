"""Gathers and varies the passages that the name tagger learns from."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from cadscout.classifiers.training.corpus import Corpus, Record
from cadscout.classifiers.training.examples import Passage
from cadscout.classifiers.training.passages import passages
from cadscout.classifiers.training.written import LABELS, Fillers

PASSAGES_A_PRODUCT = 2
SMALL_COLLECTION = 1000


def labelled_passages(corpus: Corpus, task: str, split: str = "train") -> list[Passage]:
    """The passages of `names` or `split`, as they are scored."""
    pages = {page["id"]: page for page in corpus.records(f"pages/{split}.jsonl")}
    rows = corpus.records(f"snippets/{task}-{split}.jsonl")
    return [_passage(row["text"], row["spans"], pages.get(row.get("page"), row)) for row in rows]


def _passage(text: str, spans: list[list[int]], origin: Record) -> Passage:
    """`origin` is a page or a product."""
    title = origin.get("title") or " ".join(origin.get("names", []))
    brand = origin.get("brand", "")
    brand = brand if isinstance(brand, str) else " ".join(brand)
    return Passage(text, spans, origin.get("site", ""), origin.get("lang", ""), title, brand)


def added_passages(corpus: Corpus) -> list[Passage]:
    """The model-labelled passages, which refer to a train page or a row of the corpora."""
    pages = {page["id"]: page for page in corpus.records("pages/train.jsonl")}
    found = []
    for label in map(json.loads, (LABELS / "names.jsonl").read_text("utf-8").splitlines()):
        row = (
            pages[label["row"]]
            if label["source"] == "pages"
            else corpus.products[label["source"]][label["row"]]
        )
        text = row[label["field"]][label["start"] : label["end"]]
        found.append(_passage(text, label["spans"], row))
    return found


def unlabelled_passages(corpus: Corpus) -> Iterator[Passage]:
    """Passages from the corpora's descriptions, for the teacher to label."""
    seen = set()
    for rows in corpus.products.values():
        most = PASSAGES_A_PRODUCT * (1 if len(rows) > SMALL_COLLECTION else 3)
        for row in rows:
            for text in passages(row["description"])[:most]:
                if text[:30] not in seen:
                    seen.add(text[:30])
                    yield _passage(text, [], row)


def lowered(passage: Passage) -> Passage:
    """In lower case, with every character where it was."""
    text = passage.text.lower()
    if len(text) != len(passage.text):
        text = "".join(character.lower()[0] for character in passage.text)
    return replace(passage, text=text)


def renamed(passage: Passage, fillers: Fillers) -> Passage:
    """With other names in the same places, so that a model learns the places and not the names."""
    text, spans, done, names = "", [], 0, {}
    for start, end in sorted(map(tuple, passage.spans)):
        old = passage.text[start:end]
        if old not in names:
            names[old] = _similar_name(old, fillers)
        text += passage.text[done:start]
        spans.append((len(text), len(text) + len(names[old])))
        text, done = text + names[old], end
    return replace(passage, text=text + passage.text[done:], spans=spans)


def _similar_name(old: str, fillers: Fillers) -> str:
    if not re.search(r"\d", old):
        return fillers.name()
    return f"{fillers.name()} {fillers.code()}" if " " in old else fillers.code()
