"""Review's part in settling a site: apply what was decided and taught, and draw up what to ask."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from sqlalchemy import Connection

from cadscout.catalog.changes import REJECTED
from cadscout.catalog.identity import Moves, assign_ids
from cadscout.database.records import Site, StoredProduct, pack
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.extract.choice import best_name, choose, context_of, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.facets.labelling import label
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.records import Linked
from cadscout.pipelines.rules import as_ruled
from cadscout.pipelines.settle.records import Found, Place, StoredPage
from cadscout.review.asking import Asker
from cadscout.review.doubts import SLIGHT, Doubts
from cadscout.review.edits import Edits, untouched
from cadscout.review.entries import ReviewEntry, Views
from cadscout.review.file_questions import ask_about_files
from cadscout.review.files import apply_rulings
from cadscout.review.records import Asked, Sheet, page_key
from cadscout.review.revising import revise
from cadscout.review.rulings import Rulings
from cadscout.review.store import Store
from cadscout.review.teaching.lessons import Lessons
from cadscout.review.teaching.spots import PageTexts

LIKE_REJECTED = "it is like a page that was rejected in review"
_SEEN = msgspec.msgpack.Decoder(tuple[Reading, Reading | None])


class SiteReview:
    """Its methods are called in the order in which they stand, the first three by `find_products`."""

    def __init__(
        self,
        connection: Connection,
        site: Site,
        known: Mapping[str, StoredProduct],
        moves: Moves,
        category_model: str,
    ) -> None:
        store = Store(connection, site.id)
        self._site, self._moves, self._category_model = site, moves, category_model
        self._last_entry, self._had_sheet = store.last_entry(), store.sheet_ids()
        self._standing = standing = store.rulings()
        self._rulings, self._lessons = Rulings(standing, moves), Lessons(standing, moves)
        self._edits = Edits(standing, moves)
        self._known = self._edits.as_read(known)
        self._old_names = {old.places[0]: old.product.name for old in self._known.values() if old.places}
        self._same_pages: set[str] = set()
        """Those that still show the name that their product had, although another is chosen now."""
        added = (r for r in standing if (r.decision.field, r.decision.answer) == ("page", "accept"))
        self.whole_pages = {moves.present(page) for ruling in added for page in ruling.scope.pages}
        """These were declared to show one product, and are not split into several."""
        offered = {name: old.product for name, old in known.items() if old.product.status != "removed"}
        self.leading = {offered[name].url for name in offered.keys() - store.ever_separated()}
        """These go on standing for the products that they do, whatever copies turn up."""
        self._page: StoredPage | None = None
        self._has_ruled_product = False
        self._brief: set[str] = set()
        self._seen: dict[Place, bytes] = {}
        self._identified: list[Found] = []
        self._unedited: dict[str, dict[str, Any]] = {}
        self._asked: list[Asked] = []
        self._concerns: defaultdict[str, set[str]] = defaultdict(set)
        self._sheets: dict[str, bytes] = {}
        self.removals: dict[str, str] = {}
        """By a product's id or page, why a decision or its lesson removes it. That is proof enough."""

    def note(self, page: StoredPage) -> StoredPage:
        """Every page passes through here, just before its reading comes to `see`."""
        self._page = page
        self._has_ruled_product |= page.ruled.get("page", "no") != "no"
        return page

    def preview(self, pages: Iterable[StoredPage]) -> None:
        self._lessons.preview(pages)

    def see(self, reading: Reading, place: Place) -> Reading:
        taught = self._lessons.apply(reading, None if place.blocks else self._page)
        is_like_rejected = is_product(reading) and not is_product(taught)
        if self._page and self._page.ruled:
            taught = as_ruled(taught, self._ruled(self._page.ruled, place))
        views = self._views_of(place, reading, taught)
        is_judged = any(self._rulings.on_page(views.taught, views.key))
        if views.decided.names and (is_judged or views.decided.product_probability >= SLIGHT):
            # As bytes, a page takes a fifth of the memory.
            self._seen[place] = msgspec.msgpack.encode((reading, None if taught is reading else taught))
        if (is_judged or is_like_rejected) and not is_product(views.decided):
            self.removals[place.url] = REJECTED if is_judged else LIKE_REJECTED
        old_name = self._old_names.get(place.url)
        is_renamed = old_name and (best := best_name(views.decided)) and best.text != old_name
        if is_renamed and self._page and PageTexts(self._page).shows(str(old_name)):
            self._same_pages.add(place.url)
        if reading.is_brief and is_product(views.decided):
            self._brief.add(place.url)
        return views.decided

    def identify(self, found: list[Found], is_reread: bool) -> None:
        """Gives the products their ids and their edited values, and takes the rejected ones out of `found`.

        A page shows the product that it did, whatever a lesson or a rule now calls that, if it has not been
        read again or still has the old name on it.
        """
        found += [self._own_product(Place(url), host) for host, url in self._edits.separate(found)]
        names = {one.places[0].url: one.product.name for one in found if not one.places[0].blocks}
        earlier = dict(self._known)
        for name, old in self._known.items():
            page = old.places[0] if old.places else ""
            if names.get(page, old.product.name) != old.product.name and (
                not is_reread or page in self._same_pages
            ):
                earlier[name] = replace(old, product=replace(old.product, name=names[page]))
        assign_ids(self._site.name, found, earlier, self._moves)
        self._identified = list(found)
        self._edits.locate(found)
        for one in found if self._standing else ():
            self._decide_values(one)
        found[:] = self._edits.without_rejected(found)

    def finish(self, found: list[Found], linked: Linked, files: Mapping[str, File]) -> None:
        """After linking: merges products, moves the files that were decided on, and asks about the rest."""
        found[:] = self._edits.merged(found)
        self.removals |= self._edits.removed
        products = {one.product.id: one.product for one in found}
        if self._standing:
            apply_rulings(self._standing, products, self._edits.heir_of, linked, files)
            for file in (*linked.unlinked, *linked.close_calls):
                file.rivals = [rival for rival in file.rivals if rival.product in products]
        ids, others = {one.product.id for one in self._identified}, list(self._near_misses())
        vanished = {name: old for name, old in self._known.items() if name not in ids}
        assign_ids(self._site.name, others, vanished, self._moves)
        entries = [ReviewEntry(one, True) for one in found] + [ReviewEntry(one, False) for one in others]
        self._ask(entries, products, linked)
        for one in others if self._standing else ():
            self._note_rulings(one, self._views(one.places[0]))
        # A product keeps its sheet, for the sake of answers that come after their question retired.
        wanted = self._had_sheet.union(*self._concerns.values())
        self._sheets = {
            one.product.id: pack(self._sheet(one))
            for one in (*self._identified, *others)
            if one.product.id in wanted
        }

    def save(self, connection: Connection) -> None:
        """Last in the transaction: what was decided while the site was being settled is applied again."""
        store = Store(connection, self._site.id)
        late = store.touched_since(self._last_entry)
        latest = [
            sheet for sheet in store.sheets(store.concerned(late)) if sheet.product.id not in self._sheets
        ]
        store.have_read_again(self._brief)
        store.replace_questions(self._asked)
        store.replace_concerns(self._concerns)
        store.replace_sheets(self._sheets)
        found = {one.product.id: one for one in self._identified} if latest else {}
        for sheet in latest:
            store.add_sheet(self._sheet(one) if (one := found.get(sheet.product.id)) else sheet)
        if late:
            revise(store, late)

    def _ruled(self, ruled: Mapping[str, str], place: Place) -> dict[str, str]:
        """A pattern that matches no page at all is out of date, and must not cost the site its products."""
        verdict = ruled.get("page", "") if self._has_ruled_product else ""
        return {**({} if place.blocks else ruled), "page": verdict}

    def _own_product(self, place: Place, host: Found) -> Found:
        reading = self._views(place).decided
        found = Found(choose(reading), [place], context_of(reading))
        label([found.product], [found.context], self._category_model, host.product.brand)
        found.product.brand = host.product.brand
        return found

    def _decide_values(self, found: Found) -> None:
        product, edits = found.product, self._edits.by_product.get(found.product.id, ())
        views = self._views(found.places[0])
        self._note_rulings(found, views)
        self._unedited[product.id] = untouched(product)
        for ruling in edits:
            merged_into = {ruling.decision.value or ""} if ruling.decision.field == "merge" else set()
            holders = {holding.product or "" for holding in ruling.scope.files}
            self._concerns[ruling.decision.question] |= {product.id, *merged_into, *holders} - {""}
        later_name, name = self._rulings.last_name_answer(views.taught, views.key), product.name
        self._edits.set_values(product, later_name)
        if product.name != name:
            # The category and the type follow from the name, unless they are edited too.
            labelled = replace(product)
            label([labelled], [found.context], self._category_model, product.brand)
            product.category, product.type = labelled.category, labelled.type
            self._edits.set_values(product, later_name)

    def _note_rulings(self, found: Found, views: Views) -> None:
        """Undoing a decision must find the products that it bears on now."""
        on_snippets = filter(None, map(self._rulings.on_snippet, views.taught.snippets))
        for ruling in (*self._rulings.on_page(views.taught, views.key), *on_snippets):
            self._concerns[ruling.decision.question] |= {found.product.id, ruling.scope.host or ""} - {""}
            if ruling.decision.kind == "name" and ruling.decision.value:
                # Later steps tidy names, but not one that a person has settled.
                found.product.name = ruling.decision.value

    def _ask(self, entries: Sequence[ReviewEntry], products: Mapping[str, Product], linked: Linked) -> None:
        doubts = Doubts()
        for entry in entries:
            views = self._views(entry.found.places[0])
            answers = (r for r in self._rulings.on_page(views.taught, views.key) if r.decision.kind == "page")
            rulings = *self._edits.by_product.get(entry.id, ()), *answers
            doubts.add(entry, views.decided, {ruling.decision.subject for ruling in rulings})
        asker = Asker(self._site.name, self._rulings, self._views)
        self._asked = [
            *asker.ask(doubts.worth_asking()),
            *ask_about_files(self._site.name, self._rulings, products, linked),
        ]
        self._concerns.update({asked.question.id: set(asked.concerns) for asked in self._asked})

    def _near_misses(self) -> Iterator[Found]:
        """Pages that were left out. Those of one name, or of one decision, go together."""
        taken = {place for one in self._identified for place in one.places}
        names = {one.product.name.casefold() for one in self._identified}
        groups: dict[str, list[tuple[int, Place]]] = defaultdict(list)
        for place in self._seen:
            if place in taken:
                continue
            views = self._views(place)
            ruling = next(self._rulings.on_page(views.taught, views.key), None)
            name = max(views.decided.names, key=lambda name: name.probability).text.casefold()
            if ruling:
                leader = self._moves.present(next(iter(ruling.scope.pages)))
                groups[ruling.decision.question].append((leader != views.key, place))
            elif name not in names and not is_product(views.decided):
                groups[name].append((len(place.url), place))
        for group in groups.values():
            places = [place for _, place in sorted(group, key=lambda ranked: ranked[0])]
            product = choose(self._views(places[0]).decided)
            product.brand = self._site.brand or product.brand
            yield Found(product, places)

    def _sheet(self, found: Found) -> Sheet:
        views = self._views(found.places[0])
        taught, chosen = views.taught, choose(views.decided)
        reading = Reading(
            url=taught.url,
            title=taught.title,
            headings=taught.headings,
            model=taught.model,
            product_probability=taught.product_probability,
            names=taught.names,
            snippets=taught.snippets,
        )
        product = replace(found.product, **self._unedited.get(found.product.id, {}))
        moved = dict.fromkeys(self._moves.former(taught.url), taught.url)
        return Sheet(product, found.places, reading, chosen.name, chosen.description, moved)

    def _views(self, place: Place) -> Views:
        scored, taught = _SEEN.decode(self._seen[place])
        return self._views_of(place, scored, taught or scored)

    def _views_of(self, place: Place, scored: Reading, taught: Reading) -> Views:
        key = page_key(scored, place)
        return Views(key, scored, taught, self._rulings.apply(taught, key))
