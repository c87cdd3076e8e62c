"""How well the models do on sites that they were not trained on."""

from statistics import fmean

from cadscout.pipelines.extract.choice import choose, is_product
from cadscout.pipelines.extract.codes import plain
from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.summary import summarise
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.labels import name_labels


def _covered(text: list[str], reference: list[str]) -> set[int]:
    runs = set(zip(reference, reference[1:], reference[2:], strict=False))
    starts = [at for at in range(len(text) - 2) if tuple(text[at : at + 3]) in runs]
    return {at + step for at in starts for step in range(3)}


def _f1(right: float, found: float, present: float) -> float:
    return 2 * right / (found + present) if right else 0.0


def description_f1(text: str | None, example: LabelledPage) -> float:
    """Over words in shared three-word runs. Optional text counts neither way."""
    found, right = words(text or ""), words(example.description or "")
    good = _covered(found, right)
    judged = len(found) - len(_covered(found, words(example.optional)) - good)
    precision, recall = len(good) / max(judged, 1), len(_covered(right, found)) / len(right)
    return _f1(precision * recall, precision, recall)


def figures(drafts: list[tuple[LabelledPage, Draft]]) -> dict[str, float]:
    readings = [(example, summarise(draft)) for example, draft in drafts]
    products = [(example, choose(reading)) for example, reading in readings if example.is_product]
    found = [example.is_product for example, reading in readings if is_product(reading)]
    numbered = [(set(map(plain, e.skus)), product.sku) for e, product in products if e.skus is not None]
    # A page's model is known where a name that is marked in its description is part of its own name.
    modelled = [([m for m in e.models if m in product.name], product.model) for e, product in products]
    return {
        "page_f1": _f1(sum(found), len(found), len(products)),
        "name_accuracy": fmean(
            name_labels(example.names, [product.name])[0] for example, product in products
        ),
        "description_f1": fmean(
            description_f1(product.description, example)
            for example, product in products
            if len(words(example.description or "")) >= 3
        ),
        "model_accuracy": fmean([model in right for right, model in modelled if right] or [0]),
        "sku_f1": _f1(
            sum(plain(sku or "") in right for right, sku in numbered),
            sum(bool(sku) for _, sku in numbered),
            sum(bool(right) for right, _ in numbered),
        ),
    }
