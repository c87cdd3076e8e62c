"""A page's scores, corrected by what only the whole site shows."""

from dataclasses import replace

import numpy as np

from cadscout.classifiers.names.style import Style
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.settle.boilerplate import Repeats
from cadscout.pipelines.settle.columns import distinct, plain
from cadscout.pipelines.settle.hierarchy import told_by
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.numbering import NumberScores
from cadscout.pipelines.settle.page_types import product_probabilities
from cadscout.pipelines.settle.scores import SiteScores
from cadscout.pipelines.settle.survey import Survey
from cadscout.pipelines.settle.tabs import find_tabs

LABEL_PAGES = 3
"""A heading on this many differently named pages is a label of the template, not a name."""


class Rescorer:
    def __init__(self, survey: Survey, style: Style | None, scores: SiteScores) -> None:
        self._survey = survey
        self.names = NameScores(survey, scores)
        self.tabs = find_tabs(survey, self.names)
        self._products = np.round(product_probabilities(survey, self.names, self.tabs, scores), 4)
        self.names.compare_siblings(self._products, style)
        self._numbers = NumberScores(survey, self.names, self._products, scores)
        self._repeats = Repeats(survey, self.names, self._products, scores)
        self._product_names = {
            plain(self.names.texts[page]) for page in np.flatnonzero(self._products >= PRODUCT_THRESHOLD)
        }
        labels = survey.labels
        pages = distinct(labels.keys, self.names.numbers[labels.pages])
        self._labels = set(labels.hashes[pages >= LABEL_PAGES].tolist())

    def rescore(self, page: int, reading: Reading) -> Reading:
        if len(self._survey) == 1:
            return reading
        skus, sku_probability = self._numbers.rescored(page, reading)
        return replace(
            reading,
            language=self._survey.languages[page],
            product_probability=float(self._products[page]),
            names=self.names.rescored(page, reading.names),
            snippets=self._repeats.snippets(page, reading.snippets),
            images=self._repeats.images(reading.images),
            skus=self._repeats.skus(skus),
            sku_probability=sku_probability,
        )

    def may_split(self, page: int) -> bool:
        """News and references offer files under headings too."""
        told = told_by(self._survey.addresses[page].segments)
        return "editorial" not in told or "product" in told

    def may_be_name(self, page: int, heading: str) -> bool:
        """Not a label, and not a product of another page. A page may go by the first thing that it shows."""
        is_taken = plain(heading) in self._product_names and plain(heading) != plain(self.names.texts[page])
        return hash(heading) not in self._labels and not is_taken
