"""Gives a product what was measured in its files, and flags a model that contradicts its page."""

from cadscout.pipelines.geometry.lookup import Inspected, title_of
from cadscout.pipelines.geometry.records import PREVIEWS
from cadscout.pipelines.geometry.sizes import in_words, misfit, sizes_of
from cadscout.pipelines.geometry.stated_sizes import best_fitting, stated_sizes, variant_size
from cadscout.pipelines.items import Geometry, Product

CONTRADICTION = "a model's size contradicts the page"
CONTRADICTS_FROM = 0.15
"""The misfit from which a model is flagged."""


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
        options = {
            variant.sku: [variant_size(product, variant)] for variant in product.variants if variant.sku
        }
        file.variant = file.variant or (best_fitting(size, options) if len(options) > 1 else None)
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
