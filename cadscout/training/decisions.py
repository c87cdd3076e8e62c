"""Adapts the shipped description model to the decisions of a whole catalogue."""

from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.description.adaptation import Adaptation, adapt
from cadscout.classifiers.description.detector import load_detector
from cadscout.database import schema
from cadscout.formats.output import replacing
from cadscout.review.store import read_rulings
from cadscout.review.teaching.snippets import cut_ends

STEADY_PAGES = 100
SURE_SNIPPET = 0.9


def train_from_decisions(
    catalog: Catalog, path: str | PathLike[str], *, site: str | None = None, model: str = "default"
) -> Adaptation:
    """Write the adapted `model` to `path`, but only if it is better on decisions that were set aside."""
    own = schema.decisions.c.site_id == catalog.site(site).id if site else None
    with catalog.database.reading() as connection:
        decisions = [ruling.decision for ruling in read_rulings(connection, own)]
    snippets: dict[str, bool] = {}
    for decision in decisions:
        if decision.kind == "snippet":
            snippets |= dict.fromkeys(cut_ends(decision.text, decision.value), False)
            snippets[decision.value or decision.text] = decision.value is not None
    adapted, adaptation = adapt(load_detector(model), snippets, _beyond_doubt(catalog))
    if adaptation.kept:
        with replacing(Path(path)) as file:
            file.write(adapted.to_bytes())
    return adaptation


def _beyond_doubt(catalog: Catalog) -> Iterator[str]:
    """Snippets of each site's first pages. They stand in for the data that the model was trained on."""
    for site in catalog.sites():
        with catalog.database.reading() as connection:
            pages = list(islice(SiteData(connection, site.id).pages(), STEADY_PAGES))
        for snippet in (snippet for page in pages for snippet in page.reading.snippets):
            if max(snippet.probability, 1 - snippet.probability) >= SURE_SNIPPET:
                yield snippet.text
