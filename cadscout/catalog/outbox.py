"""Hands out the products of finished sites, and marks them as delivered once they are safely written."""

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
        """Mark the products as delivered. Until then, a rerun gives them again with the same statuses."""
        for report in self._sent:
            if report.was_crawled:
                self._catalog.confirm(self._catalog.site(report.site), report)

    def _products(self, report: Report) -> Iterator[Product]:
        if report.was_crawled:
            return self._catalog.send(self._catalog.site(report.site))
        # Another crawl may have this site. Give its stored products, and leave its changes to that crawl.
        is_known = any(site.name == report.site for site in self._catalog.sites())
        return self._catalog.products(report.site) if is_known else iter(())
