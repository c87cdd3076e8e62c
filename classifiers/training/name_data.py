"""Gathers and varies the passages that the name tagger learns from."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from cadscout.classifiers.core.tokens import Floats, Tokens
from cadscout.classifiers.training.corpus import Corpus, Record
from cadscout.classifiers.training.examples import LabelledPassage
from cadscout.classifiers.training.passages import passages
from cadscout.classifiers.training.written import LABELS, Fillers

PASSAGES_A_PRODUCT = 2
SMALL_COLLECTION = 1000
TAUGHT_THRESHOLD = 0.3
SHORTEST_DESCRIPTION, SHORTEST_TITLE = 200, 6
TITLE_FORMS = ("NAME {}", "NAME {}", "{} NAME", "MAKER NAME {}", "CODE {}", "{} CODE", "NAME", "{}", "{}")
CASINGS: tuple[Callable[[str], str], ...] = (str.title, str.capitalize, str)


def labelled_passages(corpus: Corpus, task: str, split: str = "train") -> list[LabelledPassage]:
    """The labelled passages of the task `names` or `split`, in the form in which they are scored."""
    pages = {page["id"]: page for page in corpus.records(f"pages/{split}.jsonl")}
    rows = corpus.records(f"snippets/{task}-{split}.jsonl")
    return [_passage(row["text"], row["spans"], pages.get(row.get("page"), row)) for row in rows]


def _passage(text: str, spans: list[list[int]], origin: Record) -> LabelledPassage:
    """`origin` is a page or a product."""
    title = origin.get("title") or " ".join(origin.get("names", []))
    brand = origin.get("brand", "")
    brand = brand if isinstance(brand, str) else " ".join(brand)
    return LabelledPassage(text, spans, origin.get("site", ""), origin.get("lang", ""), title, brand)


def added_passages(corpus: Corpus, file: str = "names.jsonl") -> list[LabelledPassage]:
    """The model-labelled passages, which refer to a train page or a row of the corpora."""
    pages = {page["id"]: page for page in corpus.records("pages/train.jsonl")}
    found = []
    for label in map(json.loads, (LABELS / file).read_text("utf-8").splitlines()):
        row = (
            pages[label["row"]]
            if label["source"] == "pages"
            else corpus.products[label["source"]][label["row"]]
        )
        text = row[label["field"]][label["start"] : label["end"]]
        found.append(_passage(text, label["spans"], row))
    return found


def unlabelled_passages(corpus: Corpus) -> Iterator[LabelledPassage]:
    """Passages from the corpora's descriptions, for the teacher to label."""
    seen = set()
    for rows in corpus.products.values():
        most = PASSAGES_A_PRODUCT * (1 if len(rows) > SMALL_COLLECTION else 3)
        for row in rows:
            for text in passages(row["description"])[:most]:
                if text[:30] not in seen:
                    seen.add(text[:30])
                    yield _passage(text, [], row)


def nameless_passages(corpus: Corpus) -> list[LabelledPassage]:
    """Sentences of other texts with no capital after their start. They cover the rarer languages."""
    rows = (row for rows in corpus.others.values() for row in rows)
    return [
        LabelledPassage(text, [], language=row["lang"])
        for row in rows
        for text in passages(row["text"])
        if text[1:].islower()
    ]


def taught_passages(unlabelled: Sequence[LabelledPassage], probabilities: Floats) -> list[LabelledPassage]:
    """The passages with the teacher's probabilities, which come in one row for all their tokens."""
    tokens = Tokens([passage.text for passage in unlabelled])
    found = tokens.spans(probabilities > TAUGHT_THRESHOLD, probabilities)
    return [
        replace(passage, spans=[(span.start, span.end) for span in spans], taught=own)
        for passage, spans, own in zip(
            unlabelled, found, np.split(probabilities, tokens.bounds[1:-1]), strict=True
        )
    ]


def title_passages(corpus: Corpus, fillers: Fillers) -> list[LabelledPassage]:
    """Weak labels on titles: real ones that hold one listed name, and ones made of a name and a type."""
    known = {name.lower() for names in fillers.lists for name in names}
    found = []
    for row in (row for rows in corpus.products.values() for row in rows if not row["description"]):
        capitals = [word for word in re.finditer(r"\w{3,}", row["title"]) if word[0][0].isupper()]
        names = [word.span() for word in capitals if word[0].lower() in known]
        if len(names) == 1 and len(capitals) <= 2 < len(row["title"].split()):
            found.append(LabelledPassage(row["title"], names, language=row["lang"]))
    for row in corpus.product_types:
        for language in ("en", "en", *fillers.random.sample(sorted(row), min(2, len(row)))):
            kind = fillers.random.choice(CASINGS)(row[language])
            kind = kind.removesuffix("s") if language == "en" else kind
            found.append(fillers.fill(fillers.random.choice(TITLE_FORMS).format(kind), language))
    return found


def headings(titles: Sequence[LabelledPassage], fillers: Fillers) -> list[LabelledPassage]:
    """Titles made to look like page headings, with another name and a capital on every word."""
    short = (replace(own, text=own.text.partition(",")[0]) for own in titles if len(own.spans) == 1)
    varied = (renamed(own, fillers) for own in short if own.spans[0][1] <= len(own.text))
    return [replace(own, text=text) for own in varied if len(text := own.text.title()) == len(own.text)]


def occurrences(text: str, name: str) -> list[tuple[int, int]]:
    """Where the name stands in the text, whatever its case and the marks between its words."""
    words = re.findall(r"\w+", name)
    pattern = r"(?<!\w)" + r"\W{1,4}".join(map(re.escape, words)) + r"(?!\w)"
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if words else []


def labelled_by_title(description: str, title: str, site: str = "") -> LabelledPassage | None:
    """The paper's filter and labels: a long description that holds its title, or the title's first clause."""
    if len(description) > SHORTEST_DESCRIPTION:
        for name in (title, re.split(r"[,(]| - ", title)[0]):
            if len(name.strip()) > SHORTEST_TITLE and (spans := occurrences(description, name)):
                return LabelledPassage(description, spans, site)
    return None


def lowered(passage: LabelledPassage) -> LabelledPassage:
    """The passage in lower case, with every character at the same position."""
    text = passage.text.lower()
    if len(text) != len(passage.text):
        text = "".join(character.lower()[0] for character in passage.text)
    return replace(passage, text=text)


def renamed(passage: LabelledPassage, fillers: Fillers) -> LabelledPassage:
    """The passage with its names replaced, so that a model learns where names stand and not the names."""
    text, spans, done, names = "", [], 0, {}
    for start, end in sorted(map(tuple, passage.spans)):
        old = passage.text[start:end]
        if old not in names:
            names[old] = _similar_name(old, fillers)
        text += passage.text[done:start]
        spans.append((len(text), len(text) + len(names[old])))
        text, done = text + names[old], end
    return replace(passage, text=text + passage.text[done:], spans=spans, taught=None)


def _similar_name(old: str, fillers: Fillers) -> str:
    if not re.search(r"\d", old):
        return fillers.name()
    return f"{fillers.name()} {fillers.code()}" if " " in old else fillers.code()
