"""Reads users' texts and labelled examples, and says what is wrong with them and where."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cadscout.classifiers.core.prediction import fault
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.name_data import labelled_by_title, occurrences
from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows

ALIASES = {"snippet": "text", "class": "label", "names": "name", "product_name": "name"}
LABELS = {"description": True, "other": False, "undecided": None}
LABEL_FORMS = dict.fromkeys(("1", "true", "yes"), "description") | dict.fromkeys(
    ("0", "false", "no"), "other"
)
FEWEST_OF_A_LABEL = 10
FEWEST_NAMED = 10


def text_of(row: Row, or_else: Sequence[str] = ()) -> str:
    text = row[next(filter(row.get, ("text", *or_else)), "text")]
    if cause := fault(text):
        raise row.error(cause)
    return text


def _may_be_list(path: Path | str) -> bool:
    """A file named as a table is never read as a plain list, which would hide a missing column."""
    return Path(path).suffix.lower() not in (".csv", ".tsv")


def text_rows(
    path: Path | str, aliases: Mapping[str, str] = ALIASES, or_else: Sequence[str] = ()
) -> list[Row]:
    """A table with a `text` column or one of `or_else`, or one text a line. It is not empty."""
    if not (rows := read_rows(path, ["text"], aliases=aliases, plain=_may_be_list(path), or_else=or_else)):
        raise InputError(f"{'standard input' if str(path) == '-' else path}: there is no text to judge")
    return rows


def read_snippets(path: Path | str) -> list[LabelledSnippet]:
    """Rows of `text` and `label`, and perhaps `site`. Undecided ones are left out, as in the paper."""
    snippets = []
    for row in read_rows(path, ["text", "label"], aliases=ALIASES):
        text, label = text_of(row), row["label"].strip().lower()
        if (label := LABEL_FORMS.get(label, label)) not in LABELS:
            raise row.error(f"unknown label {row['label'][:40]!r}; use description, other or undecided")
        if (is_description := LABELS[label]) is not None:
            snippets.append(LabelledSnippet(text, is_description, row.get("site") or ""))
    counts = Counter(snippet.is_description for snippet in snippets)
    if len(counts) == 1:
        only = "description" if counts[True] else "other"
        raise InputError(f"{path}: every row is labelled {only}; training needs both description and other")
    if min(counts[True], counts[False]) < FEWEST_OF_A_LABEL:
        raise InputError(
            f"{path}: too few rows: {counts[True]} description and {counts[False]} other, "
            f"need {FEWEST_OF_A_LABEL} of each"
        )
    return snippets


def read_passages(path: Path | str) -> list[LabelledPassage]:
    """Rows of `text` with `spans`, a `name` or a `title`, and perhaps `site`."""
    rows = read_rows(path, ["text"], aliases=ALIASES | {"description": "text"})
    passages = [passage for row in rows if (passage := _passage(row))]
    if (named := sum(bool(passage.spans) for passage in passages)) < FEWEST_NAMED:
        raise InputError(
            f"{path}: too few rows: {named} have a name in their text, need {FEWEST_NAMED}; "
            "give each row 'spans', a 'name' or a 'title'"
        )
    return passages


def _passage(row: Row) -> LabelledPassage | None:
    site = row.get("site") or row.get("brand") or ""
    if "title" in row.values and not row.values.keys() & {"spans", "name"}:
        return labelled_by_title(row.get("text") or "", row.get("title") or "", site)
    text = text_of(row)
    spans = _spans(row, len(text))
    for name in _names(row.values.get("name")):
        if not (found := occurrences(text, name)):
            raise row.error(f"the name {name[:40]!r} is not in the text")
        spans += found
    return LabelledPassage(text, spans, site)


def _names(cell: object) -> Iterable[str]:
    names = cell if isinstance(cell, list) else str(cell or "").split("|")
    return filter(None, (str(name).strip() for name in names))


def _spans(row: Row, length: int) -> list[tuple[int, int]]:
    cell = row.values.get("spans") or []
    try:
        listed = json.loads(cell) if isinstance(cell, str) else cell
        pairs = [(span["start"], span["end"]) if isinstance(span, dict) else span for span in listed]
        spans = [(int(start), int(end)) for start, end in pairs]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise row.error("'spans' should be a list of [start, end] pairs") from error
    for start, end in spans:
        if not 0 <= start < end <= length:
            raise row.error(f"the span [{start}, {end}] is not within the text's {length} characters")
    return spans


def read_names(path: Path | str) -> list[str]:
    """A `name` column, or one name a line."""
    return [
        row["name"]
        for row in read_rows(path, ["name"], aliases=ALIASES | {"word": "name"}, plain=_may_be_list(path))
    ]
