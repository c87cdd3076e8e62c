"""Chooses among the scored candidates of a Reading."""

from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product

PRODUCT_THRESHOLD = 0.5
PLAIN_PAGE = 0.06
"""A page that is less likely than this is plainly no product, and is not read in full."""
DESCRIPTION_THRESHOLD = 0.27
"""A page has a description if any snippet reaches this."""
PART_SHARE = 0.38
"""Then a snippet is part of it if it reaches this share of the best one's probability."""
SURE_PAGE = 0.7
SURE_NAME = 0.6
SURE_DESCRIPTION = 0.7
DOUBTFUL_PAGE = "doubtful product page"
DOUBTFUL_NAME = "doubtful name"
DOUBTFUL_DESCRIPTION = "undecided description"


def is_product(reading: Reading) -> bool:
    return reading.product_probability >= PRODUCT_THRESHOLD and bool(reading.names)


def choose(reading: Reading) -> Product:
    """The best guess at the page's product, even if the page is probably none."""
    best = best_name(reading)
    name, name_probability = (best.text, best.probability) if best else ("", 0.0)
    parts = description_parts(reading)
    doubts = {
        DOUBTFUL_PAGE: reading.product_probability < SURE_PAGE,
        DOUBTFUL_NAME: name_probability < SURE_NAME,
        DOUBTFUL_DESCRIPTION: description_confidence(reading) < SURE_DESCRIPTION,
    }
    reasons = [reason for reason, applies in doubts.items() if applies]
    return Product(
        url=reading.url,
        language=reading.language,
        name=name,
        model=reading.model if reading.model and reading.model in name else None,
        brand=reading.brand,
        sku=reading.skus[0] if reading.skus else None,
        variant_skus=reading.skus[1:],
        description="\n".join(part.text for part in parts) or None,
        images=list(reading.images),
        attributes=dict(reading.attributes),
        size_mm=reading.size,
        variants=list(reading.variants),
        confidence=round(reading.product_probability * name_probability, 3),
        needs_review=bool(reasons),
        review_reasons=reasons,
    )


def best_name(reading: Reading) -> Candidate | None:
    return max(reading.names, key=lambda name: name.probability, default=None)


def part_threshold(reading: Reading) -> float:
    """The probability from which a snippet is part of the description."""
    best = max((snippet.probability for snippet in reading.snippets), default=0.0)
    return PART_SHARE * best if best >= DESCRIPTION_THRESHOLD else DESCRIPTION_THRESHOLD


def _accepted(reading: Reading) -> list[Candidate]:
    threshold = part_threshold(reading)
    return [snippet for snippet in reading.snippets if snippet.probability >= threshold]


def description_parts(reading: Reading) -> list[Candidate]:
    """The snippets of the description in page order. What a longer one also says is left out."""
    accepted = _accepted(reading)
    said, kept = "", set()
    for number in sorted(range(len(accepted)), key=lambda number: -len(accepted[number].text)):
        own = words(accepted[number].text)
        # A teaser is the start of the full text, perhaps broken off within a word, and a "more" link.
        if f" {' '.join(own[:-3] if len(own) > 12 else own)} " not in said:
            said += f" {' '.join(own)} "
            kept.add(number)
    return [snippet for number, snippet in enumerate(accepted) if number in kept]


def description_confidence(reading: Reading) -> float:
    """The expected F1 of the chosen text; without one, the probability that the page has none."""
    accepted = _accepted(reading)
    if not accepted:
        return 1 - max((snippet.probability for snippet in reading.snippets), default=0.0)
    right = sum(snippet.probability * len(snippet.text) for snippet in accepted)
    present = sum(snippet.probability * len(snippet.text) for snippet in reading.snippets)
    return 2 * right / (sum(len(snippet.text) for snippet in accepted) + present)


def context_of(reading: Reading) -> Context:
    """A longer wording of the name may end in a credit, as "Borg Table by Studio Kivo" does."""
    name = best.text if (best := best_name(reading)) else ""
    longer = (other.text for other in reading.names if other.text.startswith(f"{name} "))
    return Context(reading.breadcrumb, reading.credits + [text[len(name) :].strip() for text in longer])
