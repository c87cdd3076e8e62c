"""Changes the products that a decision concerns, without settling their site."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from cadscout.catalog.changes import Author, Proof, compare
from cadscout.catalog.identity import Moves
from cadscout.catalog.site_data import SiteData
from cadscout.database.records import StoredProduct, now
from cadscout.pipelines.cad.availability import cad_status
from cadscout.pipelines.extract.choice import choose, is_product
from cadscout.pipelines.settle.records import Found, Place
from cadscout.review.edits import MERGED, Edits, untouched
from cadscout.review.effects import Revision
from cadscout.review.files import Holders, flag_close_calls
from cadscout.review.records import Ruling, Sheet, page_key
from cadscout.review.rulings import Rulings
from cadscout.review.store import Store


def revise(store: Store, questions: Collection[str], reviewer: str | None = None) -> Revision:
    """Bring the questions and their products into line with the log."""
    touched = store.log_of(questions)
    ids, standing = _involved(store, questions, touched)
    decided = {ruling.decision.question for ruling in standing}
    store.set_states({question: "decided" if question in decided else "open" for question in questions})

    data, edits = SiteData(store.connection, store.site_id), Edits(standing, Moves())
    known = data.products(ids)
    chosen = list(_chosen_again(known, store.sheets(sorted(ids)), standing))
    found = [one for one, _ in chosen]
    edits.separate(found)
    edits.locate(found)
    for one, later_name in chosen:
        edits.set_values(one.product, later_name)
    found = edits.merged(edits.without_rejected(found))
    holders = Holders({one.product.id: one.product for one in found}, edits.heir_of)
    holders.reset(touched)
    holders.decide(standing)
    for product in (one.product for one in found):
        product.cad_status = cad_status(product, "unreached" if product.cad_status == "unreached" else "none")

    proof = Proof(complete=True, decided=edits.removed)
    changes = compare(found, known, proof, now(), Author("review", reviewer))
    data.write_products(changes.writes)
    data.forget_products(changes.forgotten)
    data.add_changes(changes.changes)
    data.mark_settled(None)
    live = {one.product.id for one in found}
    if any(ruling.decision.subject in ("page", "merge") for ruling in touched):
        store.shift_states(sorted(ids - live), "open", "moot")
        store.shift_states(sorted(live), "moot", "open")
    return Revision.of(changes, known)


def _involved(
    store: Store, questions: Collection[str], touched: Iterable[Ruling]
) -> tuple[set[str], list[Ruling]]:
    """The products to choose again, and the decisions that stand on them."""
    # Every product that a file was ever given to may have to give it back.
    ids = store.concerned(questions) | {product for ruling in touched for product in _named(ruling)}
    while True:
        standing = store.rulings_on(questions, ids)
        # A decision can be replayed only with both the product that gives and the one that takes.
        if not (partners := {product for ruling in standing for product in _named(ruling)} - ids):
            return ids, standing
        ids |= partners


def _named(ruling: Ruling) -> set[str]:
    decision = ruling.decision
    if decision.subject not in ("link", "file", "merge"):
        return set()
    return {decision.value or "", decision.product or ""} - {""}


def _chosen_again(
    known: Mapping[str, StoredProduct], sheets: Iterable[Sheet], standing: Collection[Ruling]
) -> Iterator[tuple[Found, int]]:
    """Each product without its edits, and the number of the last answer on its name.

    A product without a sheet, such as one that is given a file, is as it was.
    """
    rulings, others = Rulings(standing, Moves()), dict(known)
    for sheet in sheets:
        own = Rulings(standing, Moves(sheet.moved)) if sheet.moved else rulings
        key = page_key(sheet.reading, sheet.places[0])
        if found := _chosen(others.pop(sheet.product.id, None), sheet, own, key):
            yield found, own.last_name_answer(sheet.reading, key)
    for stored in others.values():
        if stored.product.status != "removed":
            yield Found(replace(stored.product), [Place(key) for key in stored.places]), 0


def _chosen(stored: StoredProduct | None, sheet: Sheet, rulings: Rulings, key: str) -> Found | None:
    reading = rulings.apply(sheet.reading, key)
    if not is_product(reading):
        return None
    chosen, values = choose(reading), untouched(sheet.product)
    if chosen.name != sheet.name:
        values |= {"name": chosen.name, "model": chosen.model}
    if chosen.description != sheet.description:
        values["description"] = chosen.description
    product = replace(stored.product if stored else sheet.product, **values)
    product.confidence, product.review_reasons = chosen.confidence, chosen.review_reasons
    product.cad_files = [file for file in product.cad_files if not file.evidence.startswith(MERGED)]
    flag_close_calls(product)
    return Found(product, list(sheet.places))
