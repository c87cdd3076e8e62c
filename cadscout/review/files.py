"""What decisions on files do to the products' `cad_files`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cached_property
from itertools import chain
from typing import Any

from cadscout.catalog.changes import REJECTED
from cadscout.catalog.identity import FileIndex, FileKey, file_key
from cadscout.catalog.identity.files import file_name
from cadscout.pipelines.cad import labels
from cadscout.pipelines.cad.formats import kind_of
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.linking.records import Linked, OpenFile
from cadscout.pipelines.linking.site import CLOSE_CALL, CLOSE_CALL_BELOW
from cadscout.review.records import Holding, Ruling

DECIDED = "Decided in review."
_SHARED = {field.name for field in fields(CadFile)} & {field.name for field in fields(OpenFile)}


class Holders:
    """Replays decisions on which products have which file.

    A decision follows its file through new addresses, new archives and new content. It lapses when the
    file, or the product that it named, is gone. `others` gives the site's files that no product has;
    without it, every file that a decision names is taken to exist.
    """

    def __init__(
        self,
        products: Mapping[str, Product],
        heir_of: Callable[[str], str],
        others: Iterable[CadFile] | None = None,
    ) -> None:
        self._products, self._heir_of, self._given = products, heir_of, others
        self._changed: dict[FileKey, dict[str, CadFile]] = {}
        self.decided: dict[FileKey, CadFile] = {}

    def reset(self, rulings: Iterable[Ruling]) -> None:
        """Gives the files of these decisions back to the products that had them before the first."""
        for ruling in reversed(list(rulings)):
            for file, holdings in self._files_of(ruling):
                holders = self._holders_of(file)
                named = {ruling.decision.value, ruling.decision.product}
                for product in filter(None, named):
                    holders.pop(self._heir_of(product), None)
                for holding in holdings:
                    if holding.product:
                        grounds = holding.file
                        restored = replace(file, confidence=grounds.confidence, evidence=grounds.evidence)
                        holders[self._heir_of(holding.product)] = restored

    def decide(self, rulings: Iterable[Ruling]) -> None:
        for ruling in rulings:
            for file, holdings in self._files_of(ruling):
                self._apply(ruling, file, holdings)
        self._write()

    def has_holder(self, key: FileKey) -> bool:
        return bool(self._changed[key])

    def _apply(self, ruling: Ruling, file: CadFile, holdings: list[Holding]) -> None:
        decision, holders = ruling.decision, self._holders_of(file)
        if decision.kind == "edit" and decision.answer == "reject":
            holders.pop(self._heir_of(decision.product or ""), None)
        else:
            named = {self._heir_of(product) for product in _owners(ruling, holdings)}
            if named and named.isdisjoint(self._products):
                return
            is_added = decision.kind == "edit" and decision.answer == "accept"
            for product in set() if is_added else holders.keys() - named:
                del holders[product]
            for product in named & self._products.keys():
                holders[product] = replace(holders.get(product, file), confidence=1.0, evidence=DECIDED)
        self.decided[file_key(file)] = file

    def _files_of(self, ruling: Ruling) -> Iterator[tuple[CadFile, list[Holding]]]:
        """Each file of a decision as it is today, with who had it then."""
        by_file = defaultdict(list)
        for holding in ruling.scope.files:
            by_file[file_key(holding.file)].append(holding)
        for holdings in by_file.values():
            then = holdings[0].file
            if self._given is None:
                # Only a few products are at hand, and one of their other files may have the same name.
                yield self._index.find(then) or then, holdings
            elif today := self._index.find(then, edited=True) or self._unheld.find_renamed(then):
                yield today, holdings

    @cached_property
    def _held(self) -> dict[FileKey, dict[str, CadFile]]:
        held: defaultdict[FileKey, dict[str, CadFile]] = defaultdict(dict)
        for product in self._products.values():
            for file in product.cad_files:
                held[file_key(file)].setdefault(product.id, file)
        return held

    @cached_property
    def _index(self) -> FileIndex[CadFile]:
        # What one product's page says of a file, such as its variant, is not true for another product.
        own = (replace(file, variant=None) for holders in self._held.values() for file in holders.values())
        return FileIndex(chain(own, self._others))

    @cached_property
    def _unheld(self) -> FileIndex[CadFile]:
        return FileIndex(file for file in self._others if file_key(file) not in self._held)

    @cached_property
    def _others(self) -> list[CadFile]:
        return list(self._given or ())

    def _holders_of(self, file: CadFile) -> dict[str, CadFile]:
        key = file_key(file)
        return self._changed.setdefault(key, dict(self._held.get(key, {})))

    def _write(self) -> None:
        gained: defaultdict[str, dict[FileKey, CadFile]] = defaultdict(dict)
        for key, holders in self._changed.items():
            for holder, file in holders.items():
                gained[holder][key] = file
        affected = {product for key in self._changed for product in self._held.get(key, ())} | gained.keys()
        for product in (self._products[name] for name in affected if name in self._products):
            own, had = gained[product.id], [(file_key(file), file) for file in product.cad_files]
            # Mirrors of one archive share their members' keys, and each keeps its address.
            kept = [
                replace(own[key], url=file.url) if key in own else file
                for key, file in had
                if key in own or key not in self._changed
            ]
            keys = {key for key, _ in had}
            product.cad_files = kept + [file for key, file in own.items() if key not in keys]
            flag_close_calls(product)


def _owners(ruling: Ruling, holdings: list[Holding]) -> set[str]:
    """The products that a decision gives a file to. A link that was never in doubt stays."""
    decision = ruling.decision
    if decision.kind == "edit":
        return {decision.product or ""}
    kept = (
        holding.product
        for holding in holdings
        if decision.answer == "accept"
        or (decision.answer == "reject" and holding.file.confidence >= CLOSE_CALL_BELOW)
    )
    return set(filter(None, (decision.value, *kept)))


def flag_close_calls(product: Product) -> None:
    is_close = any(file.confidence < CLOSE_CALL_BELOW for file in product.cad_files)
    product.review_reasons = [r for r in product.review_reasons if r != CLOSE_CALL] + [CLOSE_CALL] * is_close
    product.needs_review = bool(product.review_reasons)


def apply_rulings(
    rulings: Iterable[Ruling],
    products: Mapping[str, Product],
    heir_of: Callable[[str], str],
    linked: Linked,
    files: Mapping[str, File],
) -> None:
    """After linking. Takes the files that were decided on out of `linked`, or lists them as rejected."""
    stored = (one for file in files.values() for one in members_of(file))
    holders = Holders(products, heir_of, chain(map(as_cad_file, linked.unlinked), stored))
    pages = {file.url: product.url for product in products.values() for file in product.cad_files}
    holders.decide(rulings)
    if not holders.decided:
        return
    pages |= {file.url: file.page for file in (*linked.unlinked, *linked.close_calls)}
    linked.close_calls = [file for file in linked.close_calls if file_key(file) not in holders.decided]
    linked.unlinked = [file for file in linked.unlinked if file_key(file) not in holders.decided] + [
        OpenFile(**_facts(file), page=pages.get(file.url, file.url), reason=REJECTED, rivals=[])
        for key, file in holders.decided.items()
        if not holders.has_holder(key)
    ]


def members_of(file: File) -> Iterator[CadFile]:
    """The CAD files at an address, as a product would have them."""
    for member in file.members:
        name = labels.file_name(file.name, member.path, member.format)
        kind = kind_of(member.format, *reversed((member.path or file.name).split("/")))
        facts = member.path, member.format, kind, member.size, member.version, file.access
        yield CadFile(file.url, *facts, confidence=0.0, evidence="", name=name)


def path_of(file: OpenFile | CadFile) -> str:
    return file.member or file_name(file) or file.url


def as_cad_file(file: OpenFile) -> CadFile:
    kind = kind_of(file.format, *reversed(path_of(file).split("/")))
    return CadFile(
        **{"name": file_name(file) or None, **_facts(file)}, kind=kind, confidence=0.0, evidence=""
    )


def _facts(file: OpenFile | CadFile) -> dict[str, Any]:
    return {name: getattr(file, name) for name in _SHARED}
