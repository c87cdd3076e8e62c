"""Hands out finished sites' products, and records it only once they are safely written."""

from collections import deque
from collections.abc import Iterator

from cadscout.catalog.catalog import Catalog
from cadscout.database.records import Report
from cadscout.pipelines.items import Product


class Outbox(Iterator[Product]):
    """An iterator that has more to give after each `add`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._waiting: deque[tuple[Report, Iterator[Product] | None]] = deque()
        self._sent: list[Report] = []

    def add(self, report: Report) -> None:
        self._waiting.append((report, None))

    def __next__(self) -> Product:
        while self._waiting:
            report, products = self._waiting[0]
            products = products or self._products(report)
            self._waiting[0] = (report, products)
            if (product := next(products, None)) is not None:
                return product
            self._sent.append(self._waiting.popleft()[0])
        raise StopIteration

    def confirm(self) -> None:
        """Until this is called, the same command gives the same products and statuses again."""
        for report in self._sent:
            if report.was_crawled:
                self._catalog.confirm(self._catalog.site(report.site), report)

    def _products(self, report: Report) -> Iterator[Product]:
        if report.was_crawled:
            return self._catalog.send(self._catalog.site(report.site))
        # The site stays in the output as it stands. Its news are for the crawl that has the site to deliver.
        is_known = any(site.name == report.site for site in self._catalog.sites())
        return self._catalog.products(report.site) if is_known else iter(())
