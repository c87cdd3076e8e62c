"""Labelled sites as settling gets them, read by page models that have not seen them."""

from dataclasses import dataclass, replace
from pathlib import Path

from cadscout.classifiers.description.detector import Detector
from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.specifications import add_download_listings
from cadscout.pipelines.extract.summary import add_site_clues
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.mirrors import read_mirror
from cadscout.pipelines.settle.records import StoredPage


@dataclass(slots=True)
class KnownPage:
    stored: StoredPage
    label: LabelledPage
    product: int | None
    """The number of its product within the site. Copies and translations have the same."""
    is_unsure: bool = False


def read_site(data: Path, site: str, detector: Detector, models: PageModels) -> list[KnownPage]:
    """In the order of their addresses."""
    pages = sorted({one.page.url: one for one in read_mirror(data, site)}.items())
    drafts = [steps.survey(one.page) for _, one in pages]
    steps.score(drafts, detector, models)
    known = []
    for (_, one), draft, reading in zip(pages, drafts, steps.finish(drafts, models), strict=True):
        downloads = find_downloads(one.page)
        add_site_clues(reading, draft)
        add_download_listings(reading, draft, downloads.files)
        stored = StoredPage(reading, downloads, one.links)
        known.append(KnownPage(stored, replace(one.example, body=""), one.product, one.is_unsure))
    return known
