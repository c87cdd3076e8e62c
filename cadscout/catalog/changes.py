"""Compares a site's products with those of its last settling."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, fields, replace
from typing import Any

from cadscout.catalog.identity import place_keys
from cadscout.database.records import Change, StoredProduct
from cadscout.pipelines.cad.formats import is_file_name, name_in
from cadscout.pipelines.items import CadFile, Product, Status
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.urls import without_tokens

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
MASS_SHARE = 0.8
MASS_COUNT = 5
"""When so many products vanish at once without a 404, a block in disguise is likelier than the truth."""
# Behind a file's name, a query is a signature or a cache buster; behind a script's, it picks the file.
_FILE_QUERY = re.compile(r"(\.(?!php|as[hp]x?|jsp|cfm|cgi|html?)\w{2,8})\?.*", re.IGNORECASE)
_TOKEN = re.compile(r"[?&](?:[\w-]*(?:token|sig|expires|nonce|hash)[\w-]*|t|ts|v|_)=[^&]*", re.IGNORECASE)


@dataclass(slots=True, frozen=True)
class Proof:
    """What the crawl showed about products that are no longer found."""

    dead: Set[str]
    complete: bool
    doubt_masses: bool
    """False once a second crawl agrees with the first."""


@dataclass(slots=True)
class ChangeSet:
    writes: list[StoredProduct] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    """Products of an unfinished crawl that nobody was told of."""
    changes: list[Change] = field(default_factory=list)
    held: int = 0

    def note(
        self, entry: StoredProduct, event: Status, time: str, differing: dict[str, Any] | None = None
    ) -> None:
        product = entry.product
        product.last_changed, entry.delivery = time, "pending"
        self.changes.append(
            Change(time, product.site, product.id, event, product.name, product.url, differing or {})
        )


def compare(found: Sequence[Found], known: Mapping[str, StoredProduct], proof: Proof, time: str) -> ChangeSet:
    """Sets the status and dates of `found`, whose ids are assigned. Repeating it changes nothing."""
    result = ChangeSet()
    for one in found:
        entry, old = StoredProduct(one.product, place_keys(one)), known.get(one.product.id)
        _carry_over(entry, old, time, result)
        if entry != old:
            result.writes.append(entry)
    live = [entry for entry in known.values() if entry.product.status != "removed"]
    ids, places = {one.product.id for one in found}, {key for one in found for key in place_keys(one)}
    missing = [entry for entry in live if entry.product.id not in ids]
    proven = {
        entry.product.id
        for entry in missing
        if entry.product.url in proof.dead or not places.isdisjoint(entry.places) or _is_untold(entry)
    }
    suspect = proof.doubt_masses and len(missing) - len(proven) >= max(MASS_COUNT, MASS_SHARE * len(live))
    for entry in missing:
        if entry.product.id not in proven and (suspect or not proof.complete):
            result.held += 1
        elif _is_untold(entry):
            result.forgotten.append(entry.product.id)
        else:
            result.writes.append(StoredProduct(replace(entry.product, status="removed"), entry.places))
            result.note(result.writes[-1], "removed", time)
    return result


def differences(old: Product, new: Product) -> dict[str, Any]:
    """The fields that changed, each with its `old` and `new` value."""
    result = {}
    for name in CONTENT:
        before, after = getattr(old, name), getattr(new, name)
        if before == after:
            continue
        if name == "cad_files":
            before, after = _files_not_in(before, after), _files_not_in(after, before)
        elif name in ("images", "cad_portals") and list(map(steady, before)) == list(map(steady, after)):
            continue
        if before != after:
            result[name] = {"old": before, "new": after}
    return result


def _carry_over(entry: StoredProduct, old: StoredProduct | None, time: str, result: ChangeSet) -> None:
    product = entry.product
    product.first_seen = old.product.first_seen if old else time
    if old is None or old.product.status == "removed":
        product.status = "new"
        result.note(entry, "new", time)
        return
    product.status, product.last_changed, entry.delivery = (
        old.product.status,
        old.product.last_changed,
        old.delivery,
    )
    if not _is_untold(old) and (differing := differences(old.product, product)):
        product.status = "changed"
        result.note(entry, "changed", time, differing)


def _is_untold(entry: StoredProduct) -> bool:
    product = entry.product
    return (
        product.status == "new" and entry.delivery == "pending" and product.first_seen == product.last_changed
    )


def _files_not_in(files: list[CadFile], others: list[CadFile]) -> list[CadFile]:
    keys = set(map(_file_key, others))
    return [file for file in files if _file_key(file) not in keys]


def _file_key(file: CadFile) -> tuple[object, ...]:
    # Its name and version identify a file, wherever it lies this time.
    name = file.member or name_in(file.url)
    place = name * is_file_name(name) if file.version else without_tokens(steady(file.url))
    return place, file.member, file.format, file.version, file.access


def steady(url: str) -> str:
    """The address without what rotates in it."""
    return _TOKEN.sub("", _FILE_QUERY.sub(r"\1", url))
