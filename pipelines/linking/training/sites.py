"""Real sites to learn link placement from, and harder versions of them."""

import json
import random
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from zlib import crc32

from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.cad.formats import format_of, name_in
from cadscout.pipelines.cad.records import Downloads, File, Member
from cadscout.pipelines.extract.training.mirrors import mirror_names, read_mirror
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.records import Found, Place

Pair = tuple[str, str, str | None]
"""A product's id, a file's address, and the member."""


@dataclass(slots=True)
class LabelledSite:
    source: str
    """The real site or catalogue that it was made from."""
    found: list[Found] = field(default_factory=list)
    downloads: dict[str, Downloads] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)
    right: set[Pair] = field(default_factory=set)
    optional: set[Pair] = field(default_factory=set)
    """Pairs that are neither right nor wrong."""


def real_sites(data: Path) -> Iterator[LabelledSite]:
    """The training mirrors that have CAD files, with their products as they are labelled."""
    for name in mirror_names(data):
        labelled = json.loads((data / "sites" / f"{name}.json").read_text("utf-8"))["products"]
        if any(product.get("cad") for product in labelled):
            yield _read(data, name, labelled)


def _read(data: Path, name: str, labelled: list[dict[str, Any]]) -> LabelledSite:
    site, found = LabelledSite(name), dict[int, Found]()
    for page in read_mirror(data, name):
        url = page.page.url
        site.downloads[url] = find_downloads(page.page)
        if page.product is not None:
            product = Product(id=str(page.product), url=url, name=labelled[page.product]["names"][0])
            found.setdefault(page.product, Found(product, [])).places.append(Place(url))
    site.found = list(found.values())
    archives = _cad_members(data / "sites" / f"{name}.tar.xz")
    for url in {link.url for own in site.downloads.values() for link in own.files}:
        path, served_as = unquote(urlsplit(url).path), name_in(url)
        owners = {
            key: [n for n in found if path in labelled[n].get(key, ())] for key in ("cad", "cad_optional")
        }
        # A mirror may lack a labelled archive. Then one member stands for its content.
        stand_in = [f"{served_as.rpartition('.')[0]}.stp"] * any(owners.values())
        paths: list[str | None] = [None] if format_of(served_as) else [*archives.get(path, stand_in)]
        members = [Member(member, format_of(member or served_as), None, None) for member in paths]
        site.files[url] = File(url=url, name=served_as, members=members)
        for key, pairs in (("cad", site.right), ("cad_optional", site.optional)):
            pairs.update((str(number), url, member) for number in owners[key] for member in paths)
    return site


def _cad_members(mirror: Path) -> dict[str, list[str]]:
    members = {}
    with tarfile.open(mirror) as entries:
        for entry in entries:
            file = entries.extractfile(entry) if entry.name.lower().endswith(".zip") else None
            if file and zipfile.is_zipfile(body := BytesIO(file.read())):
                members[f"/{entry.name}"] = list(filter(format_of, zipfile.ZipFile(body).namelist()))
    return members


def varied(site: LabelledSite, seed: int) -> LabelledSite:
    """With some products missed, and perhaps with file names that say nothing."""
    chance = random.Random(seed)
    share = chance.choice([0.5, 0.85])
    found = [one for one in site.found if chance.random() < share]
    kept = {one.product.id for one in found}
    files = site.files
    if seed % 2:
        files = {url: replace(file, name=str(crc32(url.encode()))) for url, file in files.items()}
    return replace(site, found=found, files=files, right={pair for pair in site.right if pair[0] in kept})
