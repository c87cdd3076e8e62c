"""Compares a site's products with those of its last settling."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, fields, replace
from typing import Any

from cadscout.catalog.identity import place_keys, steady
from cadscout.catalog.identity.files import file_name, pair_files
from cadscout.catalog.identity.marks import Mark
from cadscout.database.records import Agent, Change, StoredProduct
from cadscout.pipelines.items import CadFile, Product, Status
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.signatures import blurred

BOOKKEEPING = {
    "id",
    "site",
    "status",
    "first_seen",
    "last_changed",
    "confidence",
    "needs_review",
    "review_reasons",
}
CONTENT = [entry.name for entry in fields(Product) if entry.name not in BOOKKEEPING]
ADDED_FIELDS = {"type", "cad_status", "size_mm", "variants", "documents", "category", "model"}
"""An outdated product lacks these, or has them from older models, so filling them is no news."""
MASS_SHARE = 0.8
MASS_COUNT = 5
"""When so many products vanish at once without a 404, a block in disguise is likelier than the truth."""
REJECTED = "it was rejected in review"


@dataclass(slots=True, frozen=True)
class Author:
    """Who or what makes a set of changes."""

    by: Agent
    reviewer: str | None = None
    crawl: int | None = None


@dataclass(slots=True, frozen=True, kw_only=True)
class Proof:
    """What is known of products that are no longer found. One of which nothing is known is kept."""

    dead: Set[str] = frozenset()
    """Pages that the site says do not exist."""
    instead: Mapping[str, str] = field(default_factory=dict)
    """For other pages that have answered, what they show in place of the product, in words."""
    decided: Mapping[str, str] = field(default_factory=dict)
    """By a product's id or page, why a reviewer's decision removes it."""
    complete: bool = False
    """Decisions are all that has happened, so any other product that is missing was rejected."""
    doubt_masses: bool = False
    """False once a second crawl agrees with the first."""
    outdated: Set[str] | None = None
    """The pages that only an earlier release has read; None if no page has been read since last time."""
    unedited: Set[str] = frozenset()
    """The pages that have the same bytes as when that release read them."""


@dataclass(slots=True)
class ChangeSet:
    time: str
    writes: list[StoredProduct] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    """Products of an unfinished crawl that nobody was told of."""
    changes: list[Change] = field(default_factory=list)
    held: int = 0

    def note(self, entry: StoredProduct, event: Status, author: Author, **details: Any) -> None:
        product = entry.product
        product.status, product.last_changed, entry.delivery = event, self.time, "pending"
        change = Change(self.time, product.site, product.id, event, product.name, product.url, **details)
        self.changes.append(replace(change, by=author.by, reviewer=author.reviewer, crawl=author.crawl))


BY_REVIEW = Author("review")


def compare(
    found: Sequence[Found],
    known: Mapping[str, StoredProduct],
    proof: Proof,
    time: str,
    author: Author = BY_REVIEW,
) -> ChangeSet:
    """Sets the status and dates of `found`, whose ids are assigned. Repeating it changes nothing."""
    result = ChangeSet(time)
    for one in found:
        entry, old = StoredProduct(one.product, place_keys(one)), known.get(one.product.id)
        if old and old.outdated:
            entry.outdated = proof.outdated is None or any(p.url in proof.outdated for p in one.places)
        _carry_over(entry, old, _read_anew(old, proof, author), author, result)
        if entry != old:
            result.writes.append(entry)
    _remove_missing(found, known, proof, author, result)
    return result


def differences(old: Product, new: Product, skipped: Set[str] = frozenset()) -> dict[str, Any]:
    """The fields that changed, each with its `old` and `new` value."""
    result: dict[str, Any] = {}
    for name in CONTENT:
        before, after = getattr(old, name), getattr(new, name)
        if before == after or name in skipped:
            continue
        if name == "cad_files":
            pairs = [pair for pair in pair_files(before, after) if _file_differs(*pair)]
            before, after = ([pair[side] for pair in pairs if pair[side]] for side in (0, 1))
        if name == "cad_files" or _substance(name, before) != _substance(name, after):
            result |= {name: {"old": before, "new": after}} if before or after else {}
    return result


def _substance(name: str, value: Any) -> object:
    """A field's value without what rotates or merely changes its order."""
    match name:
        case "images":
            return [steady(url) for url in value]
        case "cad_portals":
            return sorted(map(steady, value))
        case "documents":
            return sorted((blurred(document.url), document.kind) for document in value)
        case "variant_skus":
            return sorted(value)
        case "alternates" | "variants":
            return sorted(map(repr, value))
    return value


def _file_differs(old: CadFile | None, new: CadFile | None) -> bool:
    """Where a file lies, and all that we add to it, such as its label or geometry, is not the file."""
    if old is None or new is None:
        return True
    names = {file_name(old).casefold(), file_name(new).casefold()} - {""}
    return len(names) > 1 or (old.format, old.version, old.access) != (new.format, new.version, new.access)


def _read_anew(old: StoredProduct | None, proof: Proof, author: Author) -> Set[str]:
    """The fields in which a product may differ only because this release reads better than the last."""
    if not (old and old.outdated):
        return frozenset()
    is_unedited = all(place.partition("#")[0] in proof.unedited for place in old.places)
    return set(CONTENT) - {"cad_files"} if is_unedited and author.by != "review" else ADDED_FIELDS


def _carry_over(
    entry: StoredProduct, old: StoredProduct | None, skipped: Set[str], author: Author, result: ChangeSet
) -> None:
    product = entry.product
    product.first_seen = old.product.first_seen if old else result.time
    if old is None or old.product.status == "removed":
        result.note(entry, "new", author, reason="it is back" if old else None)
        return
    product.status, product.last_changed = old.product.status, old.product.last_changed
    entry.delivery = old.delivery
    if not _is_untold(old) and (differing := differences(old.product, product, skipped)):
        result.note(entry, "changed", author, fields=differing)


def _remove_missing(
    found: Sequence[Found],
    known: Mapping[str, StoredProduct],
    proof: Proof,
    author: Author,
    result: ChangeSet,
) -> None:
    live = [entry for entry in known.values() if entry.product.status != "removed"]
    ids, heirs = {one.product.id for one in found}, {k: one.product for one in found for k in place_keys(one)}
    reviewer = author if author.by == "review" else BY_REVIEW
    removals: list[tuple[StoredProduct, str, Author]] = []
    doubted: list[tuple[StoredProduct, str, Author]] = []
    for entry in (entry for entry in live if entry.product.id not in ids):
        product = entry.product
        if _is_untold(entry):
            result.forgotten.append(product.id)
        elif reason := proof.decided.get(product.id) or proof.decided.get(product.url):
            removals.append((entry, reason, reviewer))
        elif product.url in proof.dead:
            removals.append((entry, "its page no longer exists", author))
        elif heir := next(filter(None, map(heirs.get, entry.places)), None):
            if Mark.of_product(product).is_other(Mark.of_product(heir)):
                doubted.append((entry, f"its page now shows another product, {heir.name}", author))
            else:
                removals.append((entry, f"it is now counted as one with {heir.name}", author))
        elif proof.complete:
            removals.append((entry, REJECTED, reviewer))
        elif reason := proof.instead.get(product.url):
            doubted.append((entry, reason, author))
        else:
            result.held += 1
    if proof.doubt_masses and len(doubted) >= max(MASS_COUNT, MASS_SHARE * len(live)):
        result.held, doubted = result.held + len(doubted), []
    for entry, reason, remover in removals + doubted:
        result.writes.append(replace(entry, product=replace(entry.product)))
        result.note(result.writes[-1], "removed", remover, reason=reason)


def _is_untold(entry: StoredProduct) -> bool:
    product = entry.product
    return (
        product.status == "new" and entry.delivery == "pending" and product.first_seen == product.last_changed
    )
