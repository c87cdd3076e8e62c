"""Crawls manufacturers' sites into products linked to their CAD files.

Public names are imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Addon": "cadscout.addon",
    "CadscoutError": "cadscout.errors",
    "Catalog": "cadscout.pipelines.catalog.catalog",
    "classify_category": "cadscout.classifiers.category.model",
    "classify_description": "cadscout.classifiers.answers",
    "find_descriptions": "cadscout.classifiers.answers",
    "find_names": "cadscout.classifiers.answers",
    "train_description": "cadscout.training",
    "train_names": "cadscout.training",
    "train_naming": "cadscout.training",
    "evaluate_description": "cadscout.evaluation",
    "evaluate_names": "cadscout.evaluation",
    "evaluate_naming": "cadscout.evaluation",
    "evaluate_paper": "cadscout.evaluation",
    "train_category": "cadscout.facet_training",
    "train_party": "cadscout.facet_training",
    "train_topics": "cadscout.facet_training",
    "evaluate_category": "cadscout.facet_training",
    "evaluate_party": "cadscout.facet_training",
    "evaluate_topics": "cadscout.facet_training",
    "rebuild": "cadscout.rebuilding",
    "classify_party": "cadscout.classifiers.party.model",
    "copy_catalog": "cadscout.pipelines.catalog.copying",
    "crawl": "cadscout.crawling",
    "download": "cadscout.downloading",
    "link": "cadscout.linking",
    "export": "cadscout.exporting",
    "extract": "cadscout.extraction",
    "export_questions": "cadscout.review_files",
    "import_answers": "cadscout.review_files",
    "train_from_decisions": "cadscout.pipelines.review.training",
    "Review": "cadscout.pipelines.review.queue",
    "settle": "cadscout.pipelines.settle.site",
    "similar": "cadscout.pipelines.facets.similar",
    "topics": "cadscout.pipelines.facets.similar",
    "Listing": "cadscout.classifiers.listings",
    "update_index": "cadscout.pipelines.indexers.updating",
    "IndexPipeline": "cadscout.pipelines.indexers.feeding",
    "item_schema": "cadscout.exports.json_schema",
    "Product": "cadscout.pipelines.items",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cadscout' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
