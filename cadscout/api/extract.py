"""The product on one page: a string, a saved file or an address."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from cadscout.classifiers.description.detector import Detector, load_detector
from cadscout.errors import CadscoutError, InputError
from cadscout.formats.tables import read_rows
from cadscout.pipelines.cad.finding import cad_links, find_downloads
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.choice import choose, context_of, is_product
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.explanation import explain
from cadscout.pipelines.facets.labelling import label
from cadscout.pipelines.items import Product, Size, Variant
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES, read_page
from cadscout.pipelines.page.records import Page, PageRefusedError
from cadscout.pipelines.urls import resolve, typed_url

BATCH, BATCH_BYTES = 32, 3 << 20
"""So many pages are judged together, or fewer of this size in all."""
_PAGE_SUFFIXES = frozenset({".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".pdf", ".txt"})
_LIST_ALIASES = {"path": "file", "filename": "file", "link": "url", "address": "url"}


@dataclass(slots=True)
class CadLink:
    url: str
    text: str


@dataclass(slots=True, kw_only=True)
class Extraction:
    """Holds the best guesses even if `is_product` is false. The fields are those of a Product."""

    url: str
    is_product: bool = False
    product_probability: float = 0.0
    name: str | None = None
    model: str | None = None
    brand: str | None = None
    designer: str | None = None
    sku: str | None = None
    variant_skus: list[str] = field(default_factory=list)
    description: str | None = None
    category: str | None = None
    language: str | None = None
    images: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    size_mm: Size | None = None
    variants: list[Variant] = field(default_factory=list)
    cad_links: list[CadLink] = field(default_factory=list)
    cad_portals: list[str] = field(default_factory=list)
    confidence: float = 0.0
    needs_review: bool = False
    review_reasons: list[str] = field(default_factory=list)
    error: str | None = None


_Started = tuple[Extraction, Draft | None]


class PageSource(NamedTuple):
    """A page is read from `file` if there is one, and else fetched from `url`."""

    url: str | None
    file: Path | None = None


def extract(
    html: str | bytes, url: str = "", *, description_model: str = "default", category_model: str = "default"
) -> Extraction:
    """The product on a page. `url` is what relative links resolve against, and a clue in itself."""
    try:
        page = read_page(html, url)
    except PageRefusedError as error:
        raise InputError(str(error)) from error
    return _complete([_start(page)], load_detector(description_model), category_model)[0]


def extract_all(
    sources: Iterable[PageSource], description_model: str = "default", category_model: str = "default"
) -> Iterator[Extraction]:
    """One for each source, in order; with an `error` for a page that cannot be read."""
    detector = load_detector(description_model)
    for batch in _batches(sources):
        yield from _complete(batch, detector, category_model)
        batch.clear()


def typed_source(text: str, url: str | None = None) -> PageSource:
    """A file, or else an address, as a user types it. `url` is where a file was saved from."""
    path = Path(text)
    host = text.partition("/")[0]
    is_address = "://" in text or ("." in host.strip(".") and Path(host).suffix.lower() not in _PAGE_SUFFIXES)
    if (is_address or host.startswith("localhost")) and not (len(text) < 255 and path.exists()):
        return PageSource(text)
    return PageSource(url, path)


def listed_sources(listing: Path) -> list[PageSource]:
    """From rows of `url`, `file` or both, or from a plain list. Files may be relative to the list."""
    sources: list[PageSource] = []
    for row in read_rows(listing, ["url"], aliases=_LIST_ALIASES, plain=True):
        url, file = row.get("url"), row.get("file")
        if not sources and url and _LIST_ALIASES.get(url.lower(), url.lower()) == "file":
            continue  # The header of a list of files alone.
        source = PageSource(url, Path(file)) if file else typed_source(url) if url else PageSource(None)
        if source.file and not source.file.is_absolute() and (listing.parent / source.file).exists():
            source = PageSource(source.url, listing.parent / source.file)
        sources.append(source)
    if not sources:
        raise InputError(f"{listing} lists no pages")
    return sources


def load_page(source: PageSource) -> Page:
    try:
        if source.file:
            return _saved_page(source.file, source.url)
        if not source.url:
            raise InputError("neither a file nor an address is given")
        from cadscout.crawler.http.single import fetch_page

        return fetch_page(source.url)
    except PageRefusedError as error:
        raise CadscoutError(f"{source.file or source.url}: {error}") from error


def _saved_page(file: Path, url: str | None) -> Page:
    try:
        with file.open("rb") as stream:
            # Asking for the limit outright would allocate that much for every page.
            body = stream.read(min(file.stat().st_size or MAX_PAGE_BYTES, MAX_PAGE_BYTES) + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from error
    page = read_page(body, typed_url(url) if url and "://" not in url else url or "")
    if not url:
        stated = page.canonical or page.meta.get("og:url") or ""
        page.url = resolve(page.base or "file:///", stated) or file.resolve().as_uri()
        page.base = page.base or page.url
    return page


def _batches(sources: Iterable[PageSource]) -> Iterator[list[_Started]]:
    batch: list[_Started] = []
    size = 0
    for source in sources:
        try:
            batch.append(_start(page := load_page(source)))
            size += len(page.tree.raw_html)
        except CadscoutError as error:
            batch.append((Extraction(url=source.url or str(source.file or ""), error=str(error)), None))
        if len(batch) >= BATCH or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _start(page: Page) -> _Started:
    downloads = find_downloads(page, for_linking=False)
    extraction = Extraction(
        url=page.url,
        cad_links=[CadLink(link.url, link.text) for link in cad_links(downloads)],
        cad_portals=[link.url for link in downloads.portals],
    )
    return extraction, steps.survey(page)


def _complete(started: list[_Started], detector: Detector, category_model: str) -> list[Extraction]:
    drafts = [draft for _, draft in started if draft]
    steps.score(drafts, detector)
    read = list(
        zip((extraction for extraction, draft in started if draft), steps.finish(drafts), strict=True)
    )
    products = [choose(reading) for _, reading in read]
    full = [(product, one) for product, (_, one) in zip(products, read, strict=True) if not one.is_brief]
    label(
        [product for product, _ in full],
        [context_of(one) for _, one in full],
        category_model,
    )
    for (extraction, reading), product in zip(read, products, strict=True):
        extraction.is_product = is_product(reading)
        extraction.product_probability = reading.product_probability
        for name in _CHOSEN:
            setattr(extraction, name, getattr(product, name))
        extraction.name = product.name or None
        if not extraction.is_product:
            extraction.review_reasons, extraction.needs_review = [], False
    return [extraction for extraction, _ in started]


_CHOSEN = {f.name for f in fields(Extraction)} & {f.name for f in fields(Product)} - {"url", "cad_portals"}


def explain_source(source: PageSource, description_model: str = "default") -> str:
    """The page as HTML, with the chosen and rejected names and blocks and their scores."""
    draft = steps.survey(load_page(source), thorough=True)
    steps.score([draft], load_detector(description_model))
    return explain(draft, steps.finish([draft])[0])
