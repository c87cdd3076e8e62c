"""Mirrored sites with their labelled products, read as a crawl would reach them."""

import json
import random
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.page.links import find_links
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.page.records import Page, PageRefusedError
from cadscout.pipelines.urls import resolve_page

ORIGIN = "https://mirror.example"
SAMPLE = 12
"""So many products of a site and so many other pages are trained on. More would only teach the site."""
WEIGHT = 0.6
WRITTEN = Path(__file__).parent
"""It holds `sites/`, made-up makers that a language model wrote, in the same form as the real mirrors."""
WRITTEN_SHARE = 0.4
"""A written site counts as this share of a real one."""
_INDEX = re.compile(r"(/index)?\.html?$|/$")


@dataclass(slots=True)
class SitePage:
    example: LabelledPage
    page: Page
    links: list[tuple[str, str]]
    product: int | None
    """The number of its product within the site. Copies and translations have the same."""
    is_unsure: bool = False


def mirror_names(data: Path, split: str = "train") -> list[str]:
    listings = sorted((data / "sites").glob("*.json"))
    return [path.stem for path in listings if json.loads(path.read_text("utf-8"))["split"] == split]


def training_sites(data: Path) -> dict[str, Path]:
    """The real sites and the written ones, each with the folder that it is read from."""
    return {site: folder for folder in (data, WRITTEN) for site in mirror_names(folder)}


def weight_of(folder: Path) -> float:
    return WRITTEN_SHARE if folder == WRITTEN else 1.0


def own_links(page: Page) -> list[tuple[str, str]]:
    """The distinct (address, text) of a page's links to its own host."""
    origin = page.url[: page.url.index("/", 8) + 1]

    def target(href: str) -> str | None:
        url = resolve_page(page.base, href)
        return url if url and url.startswith(origin) else None

    return list(dict.fromkeys(find_links(page, target)))


def read_mirror(data: Path, site: str) -> Iterator[SitePage]:
    """The pages that links lead to from the start page, and then those that only a sitemap lists."""
    truth = json.loads((data / "sites" / f"{site}.json").read_text("utf-8"))
    bodies = _bodies(data / "sites" / f"{site}.tar.xz", truth["hosts"])
    numbers = {_key(path): n for n, product in enumerate(truth["products"]) for path in product["paths"]}
    unsure, has_skus = set(map(_key, truth["unsure"])), any(p.get("sku") for p in truth["products"])
    queue, unread = [ORIGIN + truth["start"]], dict.fromkeys(sorted(bodies))
    queued = set(queue)
    while queue or unread:
        url = queue.pop(0) if queue else ORIGIN + quote(unread.popitem()[0]).replace("/index.html", "/")
        path = unquote(urlsplit(url).path)
        file = next(
            (own for own in (path, f"{path.rstrip('/')}/index.html", f"{path}.html") if own in bodies), None
        )
        if file is None or urlsplit(url).query:
            continue
        unread.pop(file, None)
        queued.add(url)
        try:
            page = read_page(bodies[file], url)
        except PageRefusedError:
            continue
        links, number = own_links(page), numbers.get(_key(path))
        queue += [link for link in dict(links) if link not in queued]
        queued.update(dict(links))
        example = LabelledPage(body=bodies[file], url=url, site=site, is_product=False, form="mirror")
        if number is not None:
            _label(example, truth["products"][number], _key(path), has_skus)
        yield SitePage(example, page, links, number, number is None and _key(path) in unsure)


def sampled_examples(data: Path, site: str, chance: random.Random) -> Iterator[LabelledPage]:
    """The folders take turns, so that a rare kind of page is not crowded out."""
    pages = {_key(one.example.url): one.example for one in read_mirror(data, site) if not one.is_unsure}
    for is_product in (True, False):
        folders = defaultdict(list)
        own = [(key, example) for key, example in pages.items() if example.is_product == is_product]
        for key, example in chance.sample(own, len(own)):
            folders[key.rpartition("/")[0]].append(example)
        in_turn = list(filter(None, chain.from_iterable(zip_longest(*folders.values()))))
        in_turn.sort(key=lambda example: example.description is None)
        yield from (
            replace(example, weight=WEIGHT * weight_of(data), is_written=data == WRITTEN)
            for example in in_turn[:SAMPLE]
        )


def _label(example: LabelledPage, product: dict[str, Any], key: str, has_skus: bool) -> None:
    """Only a product's first page has its description labelled, since the others may be translations."""
    example.is_product, example.names = True, product["names"]
    if key == _key(product["paths"][0]):
        example.description, example.optional = product.get("description"), product.get("optional", "")
    if has_skus:
        example.skus = [product["sku"]] if product.get("sku") else []


def _key(path: str) -> str:
    return _INDEX.sub("", path)


def _bodies(archive: Path, hosts: list[str]) -> dict[str, bytes]:
    """By path, with links to the site's real hosts turned into links to the mirror."""
    own_hosts = re.compile(rf"(https?:)?//({'|'.join(map(re.escape, hosts or ['-']))})".encode())
    with tarfile.open(archive) as entries:
        files = ((entry.name, entries.extractfile(entry)) for entry in entries)
        return {
            f"/{name}": own_hosts.sub(ORIGIN.encode(), file.read())
            for name, file in files
            if file and name.endswith((".html", ".htm"))
        }
