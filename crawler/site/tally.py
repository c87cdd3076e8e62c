"""Counts what each address of a crawl gave, into the crawl's report."""

import logging
from collections import Counter

from cadscout.database.records import TROUBLE, UNREAD, Outcome, Report, Task
from cadscout.pipelines.extract.choice import is_product
from cadscout.pipelines.settle.records import StoredPage

logger = logging.getLogger(__name__)

TROUBLE_IN_A_ROW = 100
"""So many blocked or failed pages in a row end the site's crawl."""


class Tally:
    def __init__(self, report: Report) -> None:
        """Starts from nothing, since a crawl that goes on counts its finished addresses again."""
        self._report = report
        report.pages, report.files, report.products, report.outcomes = 0, 0, 0, Counter()
        report.kept, report.first_pages = Counter(), {}
        report.files_failed = 0
        self.is_troubled = False
        """Something did not answer, so parts of the site may have been missed."""
        self.trouble_in_a_row = 0

    def add(self, task: Task, page: StoredPage | None, is_known: bool) -> None:
        """`page` is what the address holds, or last held. `is_known` says that the catalogue has it."""
        outcome = task.outcome or "failed"
        if task.kind == "page":
            self._add_page(task, outcome, page)
        elif task.kind == "file":
            self._add_file(task, outcome)
        if task.kind != "file":
            # Most sites link a page that is closed to all, and many answer /sitemap.xml with an error.
            is_missed = outcome in TROUBLE and is_known
            self.is_troubled |= is_missed or (task.kind == "page" and outcome == "failed")
        is_usual = outcome == "disallowed" or (task.kind == "sitemap" and outcome != "refused")
        if outcome in UNREAD and (is_known or not is_usual):
            logger.info("%s: %s (%s)", task.url, outcome, task.note or "by robots.txt")

    def _add_file(self, task: Task, outcome: Outcome) -> None:
        report = self._report
        report.files += 1
        if outcome == "failed":
            report.files_failed += 1
            report.examples.setdefault("file", task.note or task.url)

    def _add_page(self, task: Task, outcome: Outcome, page: StoredPage | None) -> None:
        report = self._report
        report.pages += outcome != "disallowed"
        report.outcomes[outcome] += 1
        if task.note:
            report.examples.setdefault(outcome, task.note)
        if outcome in UNREAD:
            report.first_pages.setdefault(outcome, task.url)
        if page and is_product(page.reading):
            report.products += 1
            if outcome in UNREAD:
                report.kept[outcome] += 1
        self.trouble_in_a_row = self.trouble_in_a_row + 1 if outcome in ("blocked", "failed") else 0
        if self.trouble_in_a_row >= TROUBLE_IN_A_ROW:
            report.failure = f"gave up after {TROUBLE_IN_A_ROW} {outcome} pages in a row ({task.note})"
