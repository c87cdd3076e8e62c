"""Geometry as a witness: gives products what was measured, flags contradictions, and chooses by size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from cadscout.pipelines.cad.formats import format_of, kind_of
from cadscout.pipelines.geometry.lookup import AnyFile, Inspected, title_of
from cadscout.pipelines.geometry.records import PREVIEWS
from cadscout.pipelines.geometry.sizes import in_words, misfit, sides, size_of, sizes_of
from cadscout.pipelines.items import CadFile, Geometry, Product, Size, Variant
from cadscout.pipelines.linking.records import Linked, OpenFile
from cadscout.pipelines.linking.site import CLOSE_CALL, CLOSE_CALL_BELOW
from cadscout.pipelines.sizes.statements import read_size

T = TypeVar("T")
CONTRADICTION = "a model's size contradicts the page"
CONTRADICTS_FROM = 0.15
"""The misfit from which a model is flagged."""
CLOSE_FIT, CLEAR_LEAD = 0.04, 0.04
"""To be chosen, a size must have at most the first misfit, and every other size the second more."""
CHOSEN_CONFIDENCE = 0.95


def add_geometry(product: Product, inspected: Inspected) -> None:
    """Sets the geometry of each inspected file, and the product's flag. Repeating it changes nothing."""
    known = [(file, one) for file in product.cad_files if (one := inspected.of(file))]
    stated, reasons = stated_sizes(product) if known else [], []
    sizings = sizes_of([(title_of(file), one.findings) for file, one in known], stated, product.type)
    for (file, one), sizing in zip(known, sizings, strict=True):
        if one.findings.error and not one.preview:
            continue
        preview = one.preview and f"{PREVIEWS}{one.preview}.png"
        file.geometry = Geometry(sizing.size_mm, sizing.basis, one.findings.triangles, preview)
        file.kind = one.findings.kind or file.kind
        if not (size := sizing.size_mm) or not size.height:
            continue
        options = {variant.sku: [_size_of(product, variant)] for variant in product.variants if variant.sku}
        file.variant = file.variant or (_fitting(size, options) if len(options) > 1 else None)
        # A link that a person has confirmed has a confidence of 1, and is not asked about again.
        if stated and file.confidence < 1 and min(misfit(size, one) for one in stated) > CONTRADICTS_FROM:
            reasons.append(f"{title_of(file)} measures {in_words(size)}, not {in_words(stated[0])}")
    others = [reason for reason in product.review_reasons if not reason.startswith(CONTRADICTION)]
    product.review_reasons = others + [f"{CONTRADICTION}: {reason}" for reason in reasons[:1]]
    product.needs_review = bool(product.review_reasons)


def best_previews(product: Product) -> list[str]:
    """Drawn models first, then embedded thumbnails, then drawings."""
    shown = [(file.geometry, file.kind) for file in product.cad_files if file.geometry]
    shown.sort(key=lambda pair: (pair[1] == "2d", not pair[0].triangles, not pair[0].size_mm))
    return list(dict.fromkeys(geometry.preview for geometry, _ in shown if geometry.preview))


def stated_sizes(product: Product) -> list[Size]:
    sizes = [product.size_mm, *(_size_of(product, variant) for variant in product.variants)]
    return [size for size in sizes if size and sides(size)]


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
    for unsure in (*linked.unlinked, *linked.close_calls):
        groups[_stem(unsure)].setdefault((unsure.url, unsure.member), unsure)
        claims[_stem(unsure)] |= {rival.product for rival in unsure.rivals} & by_id.keys()
        doubtful.add(_stem(unsure))
    verdicts = {
        stem: verdict
        for stem, files in groups.items()
        if len(claims[stem]) > 1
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
        size = size_of(one.findings, [size for sizes in options.values() for size in sizes]).size_mm
        if size and size.height and (owner := _fitting(size, options)):
            return owner, size
    return None


def _fitting(model: Size, options: Mapping[T, Sequence[Size | None]]) -> T | None:
    """The option whose sizes fit clearly best. One without a size might fit as well, so then none is."""
    misfits = {
        option: min((misfit(model, size) for size in sizes if size), default=None)
        for option, sizes in options.items()
    }
    known = sorted(value for value in misfits.values() if value is not None)
    if len(known) < len(options) or known[0] > CLOSE_FIT or known[1] < known[0] + CLEAR_LEAD:
        return None
    return next(option for option, value in misfits.items() if value == known[0])


def _size_of(product: Product, variant: Variant) -> Size | None:
    return read_size(variant.attributes.items(), product.language)


def _stem(file: AnyFile) -> tuple[str, str]:
    if file.member:
        return file.url, file.member.rpartition(".")[0]
    return ("", file.url) if "?" in file.url or not format_of(file.url) else ("", file.url.rpartition(".")[0])


def _chosen(file: AnyFile, size: Size) -> CadFile:
    evidence = f"Its model measures {in_words(size)}, which is this product's size and not its siblings'."
    if isinstance(file, OpenFile):
        name = title_of(file)
        kind = kind_of(file.format, name)
        file = CadFile(
            file.url, file.member, file.format, kind, file.size, file.version, file.access, 0, "", name
        )
    return replace(file, confidence=CHOSEN_CONFIDENCE, evidence=evidence, variant=None)
