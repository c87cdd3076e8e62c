"""The real spider on the sample site."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cadscout.crawling import crawl
from cadscout.demo.server import serving
from cadscout.pipelines.catalog.records import Report
from cadscout.pipelines.items import Product


@dataclass(slots=True)
class Demo:
    url: str
    catalog: Path
    report: Report
    products: list[Product]


@contextmanager
def crawled_demo(on_start: Callable[[str], object] | None = None) -> Iterator[Demo]:
    """Serve and crawl the sample site. The site and its scratch catalogue last until the block ends."""
    with serving() as url, TemporaryDirectory(prefix="cadscout-demo-") as scratch:
        if on_start:
            on_start(url)
        catalog, products = Path(scratch, "demo.db"), list[Product]()
        (report,) = crawl(url, products.append, catalog=catalog, delay=0)
        yield Demo(url, catalog, report, sorted(products, key=lambda product: product.name))
