"""Says what decisions and their lessons did to the products."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from cadscout.catalog.changes import ChangeSet, differences
from cadscout.catalog.wording import describe
from cadscout.database.records import Change, StoredProduct, counted
from cadscout.pipelines.items import Product, Status
from cadscout.review.records import Effect

ORDER: tuple[Status, ...] = ("removed", "new", "changed")
VERBS = {"removed": "removed", "new": "added", "changed": "changed"}
NAMED = 3
"""A summary names so many of the products that were removed."""


@dataclass(slots=True)
class Revision:
    """Products before and after, by id. None stands for one that is not offered."""

    products: dict[str, tuple[Product | None, Product | None]] = field(default_factory=dict)

    @classmethod
    def of(cls, changes: ChangeSet, known: Mapping[str, StoredProduct]) -> "Revision":
        after = {one.product.id: one.product for one in changes.writes} | dict.fromkeys(changes.forgotten)
        before = {name: known[name].product for name in after if name in known}
        return cls({name: (_live(before.get(name)), _live(product)) for name, product in after.items()})

    def extend(self, later: "Revision") -> None:
        for name, (before, after) in later.products.items():
            self.products[name] = self.products.get(name, (before, after))[0], after

    def effects(self, decided: Iterable[str] = ()) -> list[Effect]:
        """Removals first. A product counts as taught unless its id is among `decided`."""
        decided, effects = set(decided), []
        for name, (before, after) in self.products.items():
            fields = msgspec.to_builtins(differences(before, after)) if before and after else {}
            if (product := after or before) and (fields or not (before and after)):
                status: Status = "changed" if fields else "new" if after else "removed"
                effects.append(Effect(name, product.name, product.url, status, fields, name not in decided))
        return sorted(effects, key=lambda one: (ORDER.index(one.status), one.taught, one.name, one.id))


def described(effect: Effect) -> list[str]:
    """A line for each field that changed."""
    return describe(Change("", "", effect.id, effect.status, effect.name, effect.url, effect.fields))


def taught_summary(effects: Sequence[Effect] | None) -> str:
    """One sentence on what else changed, or none. `effects` is None if the site has not been settled yet."""
    if effects is None:
        return "The site is busy; its other pages follow when it is next settled."
    parts = []
    for status in ORDER:
        if names := [one.name for one in effects if one.taught and one.status == status]:
            named = f" ({', '.join(names[:NAMED])}{', …' * bool(names[NAMED:])})" * (status == "removed")
            parts.append(f"{counted(len(names), 'other product')} {VERBS[status]}{named}")
    return f"On the same site: {', '.join(parts)}." if parts else ""


def _live(product: Product | None) -> Product | None:
    return product if product and product.status != "removed" else None
