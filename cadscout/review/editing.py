"""Checks an edit, and logs a decision for each thing that it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cadscout.catalog.identity import file_key
from cadscout.catalog.identity.products import fresh_ids
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.database.records import Site, StoredProduct, now
from cadscout.errors import InputError
from cadscout.pipelines.extract.choice import SURE_PAGE, choose
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.settle.records import Place
from cadscout.review.edit_values import choices, stored_value
from cadscout.review.edits import VALUES, as_text
from cadscout.review.files import path_of
from cadscout.review.finding import Finder, listed
from cadscout.review.records import Answer, Decision, Field, Scope, Sheet, question_id
from cadscout.review.rulings import with_name
from cadscout.review.store import Store
from cadscout.review.teaching.lessons import snapshot
from cadscout.review.teaching.snippets import examples_of
from cadscout.review.typed import one_line

_Draft = tuple[Decision, Scope, set[str]]
"""A decision to log, with the other products that it concerns."""


@dataclass(slots=True, kw_only=True)
class Edit:
    """What to change on one product. None leaves a field as it is, and an empty value empties it."""

    name: str | None = None
    sku: str | None = None
    description: str | None = None
    category: str | None = None
    type: str | None = None
    images: Sequence[str] | None = None
    is_product: bool | None = None
    merge_into: str | None = None
    """The product to keep in place of this one."""
    add_files: Sequence[str] = field(default_factory=list)
    move_files: Sequence[str] = field(default_factory=list)
    """These are added, and taken from every other product."""
    remove_files: Sequence[str] = field(default_factory=list)
    only: bool = False
    """Teach the site's other pages nothing."""

    def check(self) -> None:
        changes_more = any(getattr(self, name) is not None for name in VALUES)
        changes_more |= bool(self.add_files or self.move_files or self.remove_files)
        if not changes_more and self.is_product is None and self.merge_into is None:
            raise InputError("there is nothing to change; give a name, an article number or another field")
        if self.is_product is False and (changes_more or self.merge_into is not None):
            raise InputError("a page that is no product cannot be given anything else")
        if self.merge_into is not None and (changes_more or self.is_product):
            raise InputError("a merge changes nothing else; edit the product that is kept afterwards")


class Editor:
    """Edits one product, named by its `id` or else by the stored page at `url`, within one transaction."""

    def __init__(self, store: Store, site: Site, reviewer: str | None, id: str | None, url: str = "") -> None:
        self._store, self._site, self._reviewer = store, site, reviewer
        self._data, self._finder = SiteData(store.connection, site.id), Finder(store)
        self._shown = list(self._data.products([id]).values()) if id else self._finder.shown_at(url)
        self._is_by_page, self._url = not id, url or self._shown[0].product.url
        self._host: str | None = None

    def log(self, edit: Edit) -> list[Decision]:
        """The new decisions. One that the log already has is not added again."""
        stored = self._target(edit)
        self._sheet = self._sheet_of(stored) if stored else self._new_sheet()
        self._product = stored.product if stored else self._sheet.product
        self._standing = {r.decision.question: r for r in self._store.rulings_on([], [self._product.id])}
        drafts = [*self._verdict(edit), *self._values(edit), *self._files(edit)]
        return [
            decision for decision, scope, others in drafts if self._log(decision, scope, others, edit.only)
        ]

    def _target(self, edit: Edit) -> StoredProduct | None:
        """None for a page that has no product of its own yet."""
        shown = self._shown
        if edit.is_product and not self._store.page(self._url):
            raise InputError(f"the site no longer has the page {self._url}")
        if edit.is_product and self._is_by_page:
            # Neither one of several products on the page, nor one that has the page as a copy, is its own.
            shown = [one for one in shown if self._url in one.places]
            shown = sorted(shown, key=lambda one: one.product.url != self._url)[:1]
            if shown and shown[0].product.url != self._url and shown[0].product.status != "removed":
                self._host, shown = shown[0].product.id, []
        if shown[1:]:
            ids = listed([one.product.id for one in shown])
            raise InputError(f"the page shows {len(shown)} products; give one's id: {ids}")
        if edit.is_product is None and not (shown and shown[0].product.status != "removed"):
            raise InputError(f"{self._url} is no product now; say that it is one, with --product")
        return next(iter(shown), None)

    def _log(self, decision: Decision, scope: Scope, others: set[str], only: bool) -> bool:
        decision.only = only
        if earlier := self._standing.get(decision.question):
            was = earlier.decision
            is_latest = was.id == max(
                r.decision.id for r in self._standing.values() if _rivals(r.decision, was)
            )
            if is_latest and (was.answer, was.value, was.only) == (decision.answer, decision.value, only):
                return False
            scope.host = scope.host or earlier.scope.host
        self._store.log(decision, scope)
        self._store.replace_concerns({decision.question: {self._product.id, *others}})
        self._store.retire(self._product.id, decision.subject)
        return True

    def _verdict(self, edit: Edit) -> Iterator[_Draft]:
        product = self._product
        merge = self._standing.get(self._subject("merge"))
        if edit.merge_into is not None:
            kept = self._finder.product(one_line(edit.merge_into))
            if kept == product.id:
                raise InputError("a product cannot be merged into itself")
            self._sheet_of(self._data.products([kept])[kept])
            yield self._decision("merge", product.name, "correct", kept), Scope(), {kept}
        elif edit.is_product and merge and merge.decision.value:
            yield self._decision("merge", product.name, "reject"), Scope(), {merge.decision.value}
        elif edit.is_product is not None:
            answer: Answer = "accept" if edit.is_product else "reject"
            # An added page stays whatever it shows later, while a rejected address may be reused.
            pages = dict.fromkeys(self._pages(), "") if edit.is_product else self._titled_pages()
            scope = Scope(pages, snapshot=snapshot(self._store.page(product.url)), host=self._host)
            if self._host:
                self._sheet_of(self._data.products([self._host])[self._host])
            yield self._decision("page", product.name, answer), scope, {self._host} if self._host else set()

    def _values(self, edit: Edit) -> Iterator[_Draft]:
        values: dict[Any, Any] = {name: getattr(edit, name) for name in VALUES}
        if (edit.type or "").strip() and edit.category is None:
            # A type belongs to one category.
            category = load_taxonomy().types[stored_value("type", edit.type, self._product)].category
            values["category"] = (
                category if category in {*choices("category")} - {self._product.category} else None
            )
        for name, typed in values.items():
            if typed is not None:
                scope = Scope(dict.fromkeys(self._pages()[:1], self._sheet.product.name))
                scope.original = as_text(self._sheet.product, name)
                if name in ("name", "sku"):
                    scope.snapshot = snapshot(self._store.page(self._product.url))
                elif name == "description" and (page := self._store.page(self._product.url)):
                    scope.examples = [] if "#" in self._pages()[0] else examples_of(page.reading)
                value = stored_value(name, typed, self._product) or None
                yield self._decision(name, as_text(self._product, name), "correct", value), scope, set()

    def _files(self, edit: Edit) -> Iterator[_Draft]:
        wanted: list[tuple[Answer, Sequence[str], list[CadFile] | None]] = [
            ("reject", edit.remove_files, self._product.cad_files),
            ("accept", edit.add_files, None),
            ("correct", edit.move_files, None),
        ]
        for answer, names, among in wanted:
            for file in (file for name in names for file in self._finder.files(one_line(name), among)):
                value = None if answer == "reject" else self._product.id
                decision = self._decision("file", path_of(file), answer, value, file_key(file))
                holdings = self._finder.holdings(file)
                scope = Scope(dict.fromkeys(self._pages()[:1], self._sheet.product.name), files=holdings)
                scope.is_unlisted = not self._finder.is_offered(file)
                yield decision, scope, {holding.product for holding in holdings if holding.product}

    def _decision(
        self, field: Field, text: str, answer: Answer, value: str | None = None, *key: object
    ) -> Decision:
        return Decision(
            question=self._subject(field, *key),
            site=self._site.name,
            kind="edit",
            field=field,
            product=self._product.id,
            product_name=self._product.name,
            text=text,
            answer=answer,
            value=value,
            reviewer=self._reviewer,
            time=now(),
        )

    def _subject(self, field: Field, *key: object) -> str:
        return question_id(self._site.name, "edit", field, self._product.id, *key)

    def _pages(self) -> list[str]:
        heading = self._sheet.reading.title
        return [f"{place.url}#{heading}" if place.blocks else place.url for place in self._sheet.places]

    def _titled_pages(self) -> dict[str, str]:
        """Each of the product's pages with a text by which it is known again."""
        shown = {}
        for key in self._pages():
            url, _, heading = key.partition("#")
            page = None if heading else self._store.page(url)
            shown[key] = (page.reading.title or choose(page.reading).name) if page else ""
        return shown

    def _sheet_of(self, stored: StoredProduct) -> Sheet:
        """A product that was never in doubt has none yet."""
        product = stored.product
        if sheet := next(self._store.sheets([product.id]), None):
            return sheet
        page = self._store.page(product.url)
        reading = Reading(url=product.url, title=page.reading.title if page else "")
        rivals = page.reading.names if page else []
        reading.names = [Candidate(product.name, 1.0, 0), *(rival.scored(0.0) for rival in rivals)]
        reading.product_probability = max(product.confidence, SURE_PAGE) * (product.status != "removed")
        sheet = Sheet(product, [Place(key) for key in stored.places], reading, product.name, None)
        self._store.add_sheet(sheet)
        return sheet

    def _new_sheet(self) -> Sheet:
        page = self._store.page(self._url)
        reading = replace(
            with_name(page.reading if page else Reading(url=self._url)), product_probability=0.0
        )
        product = choose(reading)
        product.site, product.brand = self._site.name, self._site.brand or product.brand
        # The id that its address gives may be that of a product which once had this address.
        product.id = next(id for id in fresh_ids(self._site.name, self._url) if not self._data.products([id]))
        sheet = Sheet(product, [Place(self._url)], reading, product.name, product.description)
        self._store.add_sheet(sheet)
        return sheet


def _rivals(one: Decision, other: Decision) -> bool:
    """Whether the later of two decisions on a product overrules the earlier."""
    files = {"file", "link"}
    return one.subject == other.subject or {one.subject, other.subject} <= files
