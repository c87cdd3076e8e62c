"""Reads users' listings and labelled names, and says what is wrong with them and where."""

from collections import Counter
from pathlib import Path
from unicodedata import normalize

from cadscout.classifiers.core.listings import Listing, split_breadcrumb
from cadscout.classifiers.core.prediction import fault
from cadscout.classifiers.party.model import COMPANY, PERSON
from cadscout.classifiers.training.category.examples import LabelledListing
from cadscout.classifiers.training.party.examples import LabelledParty
from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows
from cadscout.training.examples import text_rows

LISTING_ALIASES = {
    **dict.fromkeys(("title", "product", "product_name"), "name"),
    **dict.fromkeys(("label", "class"), "category"),
    "breadcrumbs": "breadcrumb",
}
PARTY_ALIASES = {"text": "name", "class": "label", "type": "label", "party": "label"}
PARTY_LABELS = {COMPANY: True, "institution": True, "brand": True, PERSON: False, "private": False}
FEWEST_OF_A_CATEGORY = 3
LONGEST_CATEGORY = 100
FEWEST_OF_A_PARTY = 10


def listing_in(row: Row) -> Listing:
    """The listing in a row, from its `name`, `breadcrumb` and `description`, or from its `text`."""
    crumbs = row.values.get("breadcrumb")
    crumbs = (
        list(map(str, crumbs)) if isinstance(crumbs, list) else split_breadcrumb(row.get("breadcrumb") or "")
    )
    text, name, description = (row.get(column) or "" for column in ("text", "name", "description"))
    if cause := fault("".join([text, name, description, *crumbs])):
        raise row.error(f"{cause}; a product needs a 'name', 'description' or 'text'")
    plain = Listing(description=text) if name else Listing.of(text)
    return Listing(name or plain.name, tuple(crumbs), description or plain.description)


def listing_rows(path: Path | str) -> list[Row]:
    """A table with any of the columns of a listing, or one text a line."""
    return text_rows(path, LISTING_ALIASES, or_else=("name", "description"))


def read_categorised(path: Path | str, with_makers: bool = False) -> list[LabelledListing]:
    """Spellings of a category that differ in case, spacing or encoding are one category."""
    rows = read_rows(path, ["category"], aliases=LISTING_ALIASES)
    makers = [row.get("maker") or row.get("brand") or row.get("site") or "" for row in rows]
    has_makers = len({*makers}) > 1
    if with_makers and not has_makers:
        raise InputError(f"{path}: needs a 'maker' column with at least two makers")
    spellings: dict[str, str] = {}
    examples = []
    for row, maker in zip(rows, makers, strict=True):
        listing, label = listing_in(row), " ".join(normalize("NFKC", row["category"]).split())
        if not 0 < len(label) <= LONGEST_CATEGORY:
            raise row.error(f"a category has 1 to {LONGEST_CATEGORY} characters; this one has {len(label)}")
        group = maker if has_makers else (listing.name or listing.description).casefold()
        label = spellings.setdefault(label.casefold(), label)
        examples.append(LabelledListing(listing, (label,), group, row.get("language") or ""))
    counts = Counter(example.labels[0] for example in examples)
    if len(counts) < 2:
        raise InputError(f"{path}: there must be at least two categories; found {len(counts)}")
    for row, example in zip(rows, examples, strict=True):
        if (count := counts[label := example.labels[0]]) < FEWEST_OF_A_CATEGORY:
            raise row.error(
                f"the category {label!r} needs {FEWEST_OF_A_CATEGORY} rows and has {count}; is it mistyped?"
            )
    if len({example.group for example in examples}) < 2:
        raise InputError(f"{path}: every row has the same name")
    return examples


def read_parties(path: Path | str) -> list[LabelledParty]:
    seen: dict[str, tuple[LabelledParty, int]] = {}
    for row in read_rows(path, ["name", "label"], aliases=PARTY_ALIASES):
        name, label = " ".join(row["name"].split()), row["label"].strip().lower()
        if label not in PARTY_LABELS:
            raise row.error(f"unknown label {row['label'][:40]!r}; use {COMPANY} or {PERSON}")
        if not any(map(str.isalnum, name)):
            raise row.error("the name has no letter or digit")
        party, line = seen.setdefault(name, (LabelledParty(name, PARTY_LABELS[label]), row.line))
        if party.is_company != PARTY_LABELS[label]:
            raise row.error(f"{name[:40]!r} has the other label on line {line}")
    parties = [party for party, _ in seen.values()]
    companies = sum(party.is_company for party in parties)
    if min(companies, len(parties) - companies) < FEWEST_OF_A_PARTY:
        counts = f"{companies} companies and {len(parties) - companies} persons"
        raise InputError(f"{path}: too few names: {counts}, need {FEWEST_OF_A_PARTY} of each")
    return parties
