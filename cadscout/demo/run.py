"""The real spider on the sample site."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cadscout.api.crawl import crawl
from cadscout.catalog.catalog import Catalog
from cadscout.database.records import Report
from cadscout.demo.server import serving
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.records import OpenFile


@dataclass(slots=True)
class Demo:
    url: str
    catalog: Path
    report: Report
    products: list[Product]
    unlinked: list[OpenFile]


@contextmanager
def crawled_demo(on_start: Callable[[str], object] | None = None) -> Iterator[Demo]:
    """Crawl and inspect the sample site. It and its scratch catalogue last until the block ends."""
    with serving() as url, TemporaryDirectory(prefix="cadscout-demo-") as scratch, _without_proxy():
        if on_start:
            on_start(url)
        catalog, products = Path(scratch, "demo.db"), list[Product]()
        (report,) = crawl(url, products.append, catalog=catalog, delay=0, inspect=True)
        with Catalog(catalog) as opened:
            unlinked = list(opened.unlinked())
        yield Demo(url, catalog, report, sorted(products, key=lambda product: product.name), unlinked)


@contextmanager
def _without_proxy() -> Iterator[None]:
    """An office proxy cannot reach this machine's loopback."""
    before = os.environ.get("no_proxy")
    os.environ["no_proxy"] = ",".join(filter(None, [before or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    try:
        yield
    finally:
        if before is None:
            del os.environ["no_proxy"]
        else:
            os.environ["no_proxy"] = before
