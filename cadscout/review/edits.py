"""Applies the edits that stand to whole products. Settling and the instant revision both do it here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cadscout.catalog.changes import REJECTED
from cadscout.catalog.identity import Moves, file_key
from cadscout.database.records import StoredProduct
from cadscout.pipelines.extract.choice import DOUBTFUL_DESCRIPTION, DOUBTFUL_NAME
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.records import Found
from cadscout.review.records import Ruling

VALUES = ("name", "sku", "description", "category", "type", "images")
"""The fields whose value an edit replaces."""
TOUCHED = (*VALUES, "model", "variant_skus", "alternates")
"""The fields that edits may change, apart from the files."""
MERGED = "It came with the merged product"
_DOUBTS = {"name": DOUBTFUL_NAME, "description": DOUBTFUL_DESCRIPTION}


def as_text(product: Product, field: str) -> str:
    """A field as decisions hold it: a list has one entry a line."""
    value = getattr(product, field)
    return "\n".join(value) if isinstance(value, list) else value or ""


def untouched(product: Product) -> dict[str, Any]:
    return {name: getattr(product, name) for name in TOUCHED}


class Edits:
    """An edit holds until it is undone, whatever becomes of the text that it replaced."""

    def __init__(self, rulings: Iterable[Ruling], moves: Moves) -> None:
        self._rulings, self._moves = list(rulings), moves
        self._edits = [ruling for ruling in self._rulings if ruling.decision.field]
        self.by_product: defaultdict[str, list[Ruling]] = defaultdict(list)
        self.heirs: dict[str, str] = {}
        """The id that a product has today, for one that was merged or has lost the id that was edited."""
        self.removed: dict[str, str] = {}
        """Why each product that an edit took out is gone."""

    def as_read(self, known: Mapping[str, StoredProduct]) -> dict[str, StoredProduct]:
        """Known products without their edits, since that is how their pages still show them."""
        result = dict(known)
        for ruling in self._edits:
            field, old = ruling.decision.field, result.get(ruling.decision.product or "")
            if old and field in ("name", "sku", "description"):
                changed: dict[str, Any] = {
                    str(field): ruling.scope.original or ("" if field == "name" else None)
                }
                product = replace(old.product, **changed)
                places = [
                    f"{p.partition('#')[0]}#{product.name.casefold()}" if "#" in p else p for p in old.places
                ]
                result[product.id] = replace(old, product=product, places=places)
        return result

    def separate(self, found: Sequence[Found]) -> list[tuple[Found, str]]:
        """Takes each page that was declared a product of its own away from the product that has it."""
        pages = {
            self._moves.present(page)
            for ruling in self._edits
            if ruling.scope.host and ruling.decision.answer == "accept"
            for page in ruling.scope.pages
        }
        separated = []
        for one in found if pages else ():
            for url in [place.url for place in one.places[1:] if place.url in pages and not place.blocks]:
                one.places = [place for place in one.places if place.url != url]
                one.product.alternates = [other for other in one.product.alternates if other.url != url]
                separated.append((one, url))
        return separated

    def locate(self, found: Sequence[Found]) -> None:
        """Finds each edit's product by its id or, where no product has that id any more, by its page."""
        ids = {one.product.id for one in found}
        shown_at = {place.url: one.product for one in found for place in one.places} if self._edits else {}
        for ruling in self._edits:
            decision = ruling.decision
            product = decision.product or ""
            if product not in ids and decision.field not in ("page", "merge"):
                page, name = next(iter(ruling.scope.pages.items()), ("", ""))
                if (heir := shown_at.get(self._moves.present(page))) and heir.name == name:
                    product = self.heirs[decision.product or ""] = heir.id
            self.by_product[product].append(ruling)

    def set_values(self, product: Product, later_name: int = 0) -> None:
        """`later_name` is the number of the last answer to a question on the name."""
        for decision in (ruling.decision for ruling in self.by_product.get(product.id, ())):
            field, value = decision.field, decision.value
            if field not in VALUES or (field == "name" and decision.id < later_name):
                continue
            setattr(product, field, (value or "").splitlines() if field == "images" else value)
            product.review_reasons = [one for one in product.review_reasons if one != _DOUBTS.get(field)]
            product.needs_review = bool(product.review_reasons)
            if product.model and product.model not in product.name:
                product.model = None
            product.variant_skus = [sku for sku in product.variant_skus if sku != product.sku]

    def without_rejected(self, found: Sequence[Found]) -> list[Found]:
        """Also those whose page now shows another name, and so has slipped out from under the rejection."""
        accepted = {r.decision.product: r.decision.id for r in self._rulings if _says(r, "page", "accept")}
        for ruling in self._edits:
            product = ruling.decision.product or ""
            if _says(ruling, "page", "reject") and ruling.decision.id > accepted.get(product, 0):
                self.removed[product] = REJECTED
        return [one for one in found if one.product.id not in self.removed]

    def merged(self, found: Sequence[Found]) -> list[Found]:
        """A merge lapses while the product that was to be kept is gone."""
        products = {one.product.id: one.product for one in found}
        for decision in (ruling.decision for ruling in self._edits if _says(ruling, "merge", "correct")):
            source, target = decision.product or "", self.heir_of(decision.value or "")
            if source != target and source in products and target in products:
                self._absorb(products[target], products.pop(source))
                self.heirs[source] = target
                self.removed[source] = f"it was merged into {products[target].name}"
        return [one for one in found if one.product.id in products]

    def heir_of(self, product: str) -> str:
        while product in self.heirs:
            product = self.heirs[product]
        return product

    def _absorb(self, kept: Product, gone: Product) -> None:
        """What the kept product lacks comes from the other, unless an edit has emptied it."""
        edited = {ruling.decision.field for ruling in self.by_product.get(kept.id, ())}
        for field in VALUES:
            if field not in edited and not getattr(kept, field):
                setattr(kept, field, getattr(gone, field))
        skus = dict.fromkeys([*kept.variant_skus, gone.sku or "", *gone.variant_skus])
        kept.variant_skus = [sku for sku in skus if sku and sku != kept.sku]
        own = set(map(file_key, kept.cad_files))
        kept.cad_files = kept.cad_files + [
            replace(file, confidence=1.0, evidence=f"{MERGED} {gone.name}.")
            for file in gone.cad_files
            if file_key(file) not in own
        ]


def _says(ruling: Ruling, subject: str, answer: str) -> bool:
    return (ruling.decision.subject, ruling.decision.answer) == (subject, answer)
