"""Review's part in settling a site: apply what was decided and taught, and draw up what to ask."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from sqlalchemy import Connection

from cadscout.catalog.identity import assign_ids
from cadscout.database.records import Site, StoredProduct, pack
from cadscout.pipelines.extract.choice import choose, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.linking.records import Linked
from cadscout.pipelines.settle.records import Found, Place
from cadscout.review.asking import Asker
from cadscout.review.doubts import SLIGHT, Doubts
from cadscout.review.entries import ReviewEntry, Views
from cadscout.review.files import apply_rulings, ask_about_files
from cadscout.review.lessons import Lessons
from cadscout.review.records import Asked, Sheet, page_key
from cadscout.review.revising import revise
from cadscout.review.rulings import Rulings
from cadscout.review.store import Store

_SEEN = msgspec.msgpack.Decoder(tuple[Reading, Reading | None])


class SiteReview:
    """Pass `see` to `find_products`, call `finish` after linking, and `save` with the products."""

    def __init__(self, connection: Connection, site: Site, redirects: Mapping[str, str]) -> None:
        store = Store(connection, site.id)
        self._site, self._last_entry, self._had_sheet = site, store.last_entry(), store.sheet_ids()
        self._standing = store.rulings()
        self._rulings, self._lessons = Rulings(self._standing, redirects), Lessons(self._standing)
        self._seen: dict[Place, bytes] = {}
        self._asked: list[Asked] = []
        self._concerns: defaultdict[str, set[str]] = defaultdict(set)
        self._sheets: dict[str, bytes] = {}
        self.rejected: set[str] = set()
        """Pages that a decision or its lesson made no product, which is proof enough to remove one."""

    def see(self, reading: Reading, place: Place) -> Reading:
        views = self._views_of(place, reading, self._lessons.apply(reading))
        is_judged = any(self._rulings.on_page(views.taught, views.key))
        if views.decided.names and (is_judged or views.decided.product_probability >= SLIGHT):
            # As bytes, a page takes a fifth of the memory.
            self._seen[place] = msgspec.msgpack.encode(
                (reading, None if views.taught is reading else views.taught)
            )
        if (is_judged or is_product(reading)) and not is_product(views.decided):
            self.rejected.add(place.url)
        return views.decided

    def finish(self, found: Sequence[Found], known: Mapping[str, StoredProduct], linked: Linked) -> None:
        """Moves the files that were decided on, and takes them out of `linked`."""
        products = {one.product.id: one.product for one in found}
        apply_rulings(self._standing, products, linked)
        others = list(self._near_misses(found))
        assign_ids(self._site.name, others, {id: old for id, old in known.items() if id not in products})
        entries = [ReviewEntry(one, True) for one in found] + [ReviewEntry(one, False) for one in others]

        doubts = Doubts(self._lessons.name_places)
        for entry in entries:
            views = self._views(entry.found.places[0])
            doubts.add(entry, views.decided)
            if self._standing:
                self._note_rulings(entry, views)
        asker = Asker(self._site.name, self._rulings, self._views)
        self._asked = [
            *asker.ask(doubts.worth_asking()),
            *ask_about_files(self._site.name, self._rulings, products, linked),
        ]
        self._concerns.update({asked.question.id: set(asked.concerns) for asked in self._asked})
        # A product keeps its sheet, for the sake of answers that come after their question retired.
        wanted = self._had_sheet.union(*self._concerns.values())
        self._sheets = {entry.id: pack(self._sheet(entry.found)) for entry in entries if entry.id in wanted}

    def save(self, connection: Connection) -> None:
        """Last in the transaction: what was decided while the site was being settled is applied again."""
        store = Store(connection, self._site.id)
        store.replace_questions(self._asked)
        store.replace_concerns(self._concerns)
        store.replace_sheets(self._sheets)
        if late := store.touched_since(self._last_entry):
            revise(store, late)

    def _near_misses(self, found: Sequence[Found]) -> Iterator[Found]:
        """Pages that were left out. Those of one name, or of one decision, go together."""
        taken = {place for one in found for place in one.places}
        names = {one.product.name.casefold() for one in found}
        groups: dict[str, list[tuple[int, Place]]] = defaultdict(list)
        for place in self._seen:
            if place in taken:
                continue
            views = self._views(place)
            ruling = next(self._rulings.on_page(views.taught, views.key), None)
            name = max(views.decided.names, key=lambda name: name.probability).text.casefold()
            if ruling:
                groups[ruling.decision.question].append((next(iter(ruling.scope.pages)) != views.key, place))
            elif name not in names and not is_product(views.decided):
                groups[name].append((len(place.url), place))
        for group in groups.values():
            places = [place for _, place in sorted(group, key=lambda ranked: ranked[0])]
            product = choose(self._views(places[0]).decided)
            product.brand = self._site.brand or product.brand
            yield Found(product, places)

    def _note_rulings(self, entry: ReviewEntry, views: Views) -> None:
        """Undoing a decision must find the products that it bears on now."""
        on_snippets = filter(None, map(self._rulings.on_snippet, views.taught.snippets))
        for ruling in (*self._rulings.on_page(views.taught, views.key), *on_snippets):
            self._concerns[ruling.decision.question].add(entry.id)
            if ruling.decision.kind == "name" and ruling.decision.value:
                # Later steps tidy names, but not one that a person has settled.
                entry.found.product.name = ruling.decision.value

    def _sheet(self, found: Found) -> Sheet:
        views = self._views(found.places[0])
        chosen, moved = choose(views.decided), self._rulings.moved.get(views.key, {})
        return Sheet(
            found.product, found.places, self._unjudged(views), chosen.name, chosen.description, moved
        )

    def _unjudged(self, views: Views) -> Reading:
        """What has been decided gets its old score back, or its own lesson would outlast an undo."""
        taught, scored = views.taught, views.scored
        kinds = {ruling.decision.kind for ruling in self._rulings.on_page(taught, views.key)}
        names = zip(taught.names, scored.names, strict=True)
        snippets = zip(taught.snippets, scored.snippets, strict=True)
        return Reading(
            url=taught.url,
            title=taught.title,
            headings=taught.headings,
            model=taught.model,
            product_probability=(scored if "page" in kinds else taught).product_probability,
            names=[new.scored(old.probability) if "name" in kinds else new for new, old in names],
            snippets=[
                new.scored(old.probability) if self._rulings.on_snippet(new) else new for new, old in snippets
            ],
        )

    def _views(self, place: Place) -> Views:
        scored, taught = _SEEN.decode(self._seen[place])
        return self._views_of(place, scored, taught or scored)

    def _views_of(self, place: Place, scored: Reading, taught: Reading) -> Views:
        key = page_key(scored, place)
        return Views(key, scored, taught, self._rulings.apply(taught, key))
