"""How well settling finds a labelled site's products."""

from statistics import fmean

from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.figures import description_f1
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.products import find_products
from cadscout.pipelines.settle.scores import SiteScores
from cadscout.pipelines.settle.training.sites import KnownPage


def site_figures(site: list[KnownPage], scores: SiteScores) -> dict[str, float]:
    """A second item for a product counts as wrong, and a product that is missed counts as misnamed."""
    by_url = {page.stored.reading.url: page for page in site}
    matched: dict[int, tuple[Product, LabelledPage]] = {}
    outcomes = []
    for found in find_products(lambda: (page.stored for page in site), scores=scores):
        if not (page := by_url[found.product.url]).is_unsure:
            is_new = page.product is not None and page.product not in matched
            if is_new and page.product is not None:
                matched[page.product] = found.product, page.label
            outcomes.append((found.product.confidence, is_new and _is_named(found.product, page.label)))
    present, pairs = len({page.product for page in site} - {None}), matched.values()
    values: dict[str, list[float]] = {
        "product_f1": [2 * len(matched) / (len(outcomes) + present)],
        "name_accuracy": [sum(_is_named(*pair) for pair in pairs) / present],
        "description_f1": [
            description_f1(product.description, label)
            for product, label in pairs
            if len(words(label.description or "")) >= 3
        ],
        "sku_accuracy": [words(one.sku or "") == words(label.skus[0]) for one, label in pairs if label.skus],
        "mean_confidence": [confidence for confidence, _ in outcomes],
        "share_right": [is_right for _, is_right in outcomes],
    }
    return {name: fmean(own) for name, own in values.items() if own}


def mean_figures(sites: list[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for figures in sites for name in figures)
    return {name: fmean(figures[name] for figures in sites if name in figures) for name in names}


def _is_named(product: Product, label: LabelledPage) -> bool:
    return words(product.name) in map(words, label.names)
