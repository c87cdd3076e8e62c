"""Changes the products that a decision concerns, without settling their site."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from cadscout.catalog.changes import Proof, compare
from cadscout.catalog.site_data import SiteData
from cadscout.database.records import StoredProduct, now
from cadscout.pipelines.extract.choice import choose, is_product
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.settle.records import Found, Place
from cadscout.review.files import FileKey, as_decided, file_key, flag_close_calls, move, owners
from cadscout.review.records import Asked, Ruling, Sheet, page_key
from cadscout.review.rulings import Rulings
from cadscout.review.store import Store, read_asked

BY_DECISION = Proof(dead=frozenset(), complete=True, doubt_masses=False)


def revise(store: Store, questions: Collection[str]) -> int:
    """Bring the questions and their products into line with the log. Gives how many products changed."""
    asked = [one for _, one in read_asked(store.connection, questions).values()]
    ids = {product for one in asked for product in one.concerns} | _targets(store, questions)
    standing = {ruling.decision.question: ruling for ruling in store.rulings_on(questions, ids)}
    store.set_states({question: "decided" if question in standing else "open" for question in questions})
    files = {key: holders for one in asked for key, holders in _holders(one, standing).items()}

    data = SiteData(store.connection, store.site_id)
    known = data.products(ids)
    found = list(_chosen_again(known, store.sheets(sorted(ids)), standing.values()))
    move((one.product for one in found), files)

    outcome = compare(found, known, BY_DECISION, now())
    data.write_products(outcome.writes)
    data.forget_products(outcome.forgotten)
    data.add_changes(outcome.changes)
    data.mark_settled(None)
    judged = {product for one in asked if one.question.kind == "page" for product in one.concerns}
    live = {one.product.id for one in found}
    store.shift_states(sorted(judged - live), "open", "moot")
    store.shift_states(sorted(judged & live), "moot", "open")
    return len(outcome.writes) + len(outcome.forgotten)


def _holders(asked: Asked, standing: Mapping[str, Ruling]) -> dict[FileKey, dict[str, CadFile]]:
    """Who is to have each of a question's files: as decided or, without a decision, as linked."""
    ruling = standing.get(asked.question.id)
    decided = owners(ruling) if ruling else {}
    holders: dict[FileKey, dict[str, CadFile]] = {}
    for holding in asked.scope.files:
        key = file_key(holding.file)
        if ruling:
            holders[key] = dict.fromkeys(decided.get(key, ()), as_decided(holding.file))
        else:
            holders.setdefault(key, {}).update({holding.product: holding.file} if holding.product else {})
    return holders


def _targets(store: Store, questions: Collection[str]) -> set[str]:
    """Every product that one of the files was ever given to, since it may have to give it back."""
    return {one.value for one in store.log_of(questions) if one.value and one.kind in ("link", "file")}


def _chosen_again(
    known: Mapping[str, StoredProduct], sheets: Iterable[Sheet], standing: Collection[Ruling]
) -> Iterator[Found]:
    """A product without a sheet, such as one that is given a file, is as it was."""
    rulings, others = Rulings(standing, {}), dict(known)
    for sheet in sheets:
        own = Rulings(standing, sheet.moved) if sheet.moved else rulings
        if found := _chosen(others.pop(sheet.product.id, None), sheet, own):
            yield found
    for stored in others.values():
        if stored.product.status != "removed":
            yield Found(replace(stored.product), [Place(key) for key in stored.places])


def _chosen(stored: StoredProduct | None, sheet: Sheet, rulings: Rulings) -> Found | None:
    reading = rulings.apply(sheet.reading, page_key(sheet.reading, sheet.places[0]))
    if not is_product(reading):
        return None
    chosen = choose(reading)
    named = sheet.product if chosen.name == sheet.name else chosen
    product = replace(
        stored.product if stored else sheet.product,
        name=named.name,
        model=named.model,
        description=(sheet.product if chosen.description == sheet.description else chosen).description,
        confidence=chosen.confidence,
        review_reasons=chosen.review_reasons,
    )
    flag_close_calls(product)
    return Found(product, sheet.places)
