"""Chooses by a model's size between the products that its file may belong to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cadscout.pipelines.cad.formats import format_of, kind_of
from cadscout.pipelines.cad.name_words import telling_words, without_extension
from cadscout.pipelines.geometry.lookup import AnyFile, Inspected, title_of
from cadscout.pipelines.geometry.sizes import in_words, sides, size_of
from cadscout.pipelines.geometry.stated_sizes import best_fitting, stated_sizes
from cadscout.pipelines.items import CadFile, Product, Size
from cadscout.pipelines.linking.records import Linked, OpenFile
from cadscout.pipelines.linking.site import CLOSE_CALL, CLOSE_CALL_BELOW

CHOSEN_CONFIDENCE = 0.95
MOST_SIBLINGS = 30
"""A name that fits more products says too little about the file."""


def claimants_of(products: Sequence[Product], linked: Linked) -> Iterator[tuple[OpenFile, set[str]]]:
    """Each file in doubt with the ids of its rivals, or else of all that have each word of its name."""
    ids, by_word = {product.id for product in products}, defaultdict[str, set[str]](set)
    for product in products if linked.unlinked else ():
        for word in telling_words(product.name):
            by_word[word].add(product.id)
    for file in (*linked.unlinked, *linked.close_calls):
        claimants = {rival.product for rival in file.rivals} & ids
        if len(claimants) < 2:
            # A letter or a number that tells the files apart may mean nothing to the pages.
            words = [
                word
                for word in telling_words(without_extension(title_of(file)))
                if word.isalpha() and word[2:]
            ]
            named = set.intersection(*(by_word[word] for word in words)) if words else set()
            claimants |= named if len(named) <= MOST_SIBLINGS else set()
        yield file, claimants


def choose_siblings(products: Sequence[Product], linked: Linked, inspected: Inspected) -> bool:
    """A file that several products may own goes to the one whose size it has. True if any file moved."""
    by_id = {product.id: product for product in products}
    # Files of one name in one place show one thing, so a drawing follows the model beside it.
    groups: dict[tuple[str, str], dict[tuple[str, str | None], AnyFile]] = defaultdict(dict)
    claims: dict[tuple[str, str], set[str]] = defaultdict(set)
    doubtful = set()
    for product in products:
        for file in product.cad_files:
            groups[_stem(file)][file.url, file.member] = file
            claims[_stem(file)].add(product.id)
    for unsure, claimants in claimants_of(products, linked):
        groups[_stem(unsure)].setdefault((unsure.url, unsure.member), unsure)
        claims[_stem(unsure)] |= claimants
        doubtful.add(_stem(unsure))
    close = set(map(_stem, linked.close_calls))
    verdicts = {
        stem: verdict
        for stem, files in groups.items()
        if (len(claims[stem]) > 1 or stem in close)
        and (
            verdict := _verdict(list(files.values()), [by_id[one] for one in sorted(claims[stem])], inspected)
        )
    }
    served = {owner for owner, _ in verdicts.values()}
    # A family's one model stays with all its members, unless each has a model of its own size.
    moved = {stem for stem in verdicts if stem in doubtful or claims[stem] <= served}
    for stem in sorted(moved):
        owner, size = verdicts[stem]
        for claimant in map(by_id.__getitem__, claims[stem]):
            claimant.cad_files = [file for file in claimant.cad_files if _stem(file) != stem]
            if claimant.id == owner:
                claimant.cad_files += [_chosen(file, size) for file in groups[stem].values()]
            if all(file.confidence >= CLOSE_CALL_BELOW for file in claimant.cad_files):
                claimant.review_reasons = [
                    reason for reason in claimant.review_reasons if reason != CLOSE_CALL
                ]
                claimant.needs_review = bool(claimant.review_reasons)
    linked.unlinked = [file for file in linked.unlinked if _stem(file) not in moved]
    linked.close_calls = [file for file in linked.close_calls if _stem(file) not in moved]
    return bool(moved)


def _verdict(files: list[AnyFile], claimants: list[Product], inspected: Inspected) -> tuple[str, Size] | None:
    """The claimant that the files' model fits, and the model's size."""
    for one in filter(None, map(inspected.of, files)):
        options = {product.id: stated_sizes(product) for product in claimants}
        if len(options) == 1:
            # With no sibling to tell it from, only all three sides confirm a link.
            options = {
                key: [size for size in sizes if len(sides(size)) == 3] for key, sizes in options.items()
            }
        size = size_of(one.findings, [size for sizes in options.values() for size in sizes]).size_mm
        if size and size.height and (owner := best_fitting(size, options)):
            return owner, size
    return None


def _stem(file: AnyFile) -> tuple[str, str]:
    if file.member:
        return file.url, file.member.rpartition(".")[0]
    return ("", file.url) if "?" in file.url or not format_of(file.url) else ("", file.url.rpartition(".")[0])


def _chosen(file: AnyFile, size: Size) -> CadFile:
    evidence = f"Its model measures {in_words(size)}, which is this product's size."
    if isinstance(file, OpenFile):
        name = title_of(file)
        kind = kind_of(file.format, name)
        file = CadFile(
            file.url, file.member, file.format, kind, file.size, file.version, file.access, 0, "", name
        )
    return replace(file, confidence=CHOSEN_CONFIDENCE, evidence=evidence, variant=None)
