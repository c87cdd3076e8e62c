"""One file of a product, fetched from the maker on demand.

A request names a product and one of its files, never an address, so only what is in the catalogue is fetched.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import asdict, dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from cadscout.config import Config
from cadscout.crawler.archives.download import fetch_member
from cadscout.crawler.http.fetcher import SiteFetcher, open_web
from cadscout.database.records import to_json
from cadscout.errors import CadscoutError
from cadscout.pipelines.archives.saving import safe_path
from cadscout.pipelines.items import CadFile, Product
from cadscout.web.context import KnownProduct, OpenCatalog

MAX_AT_ONCE = 16
LONGEST_WAIT = 60
"""Seconds. Someone is waiting, so a host that asks for a longer pause is an error."""
CHUNK = 1 << 20
BARRED = {
    "login": "the maker asks for a login",
    "disallowed": "the maker's robots.txt forbids fetching it",
}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """All downloads share one pace for each host, so that a maker sees one crawler."""
    async with open_web(Config.load(retries=1, max_wait=LONGEST_WAIT)) as web:
        app.state.web, app.state.downloads = web, asyncio.Semaphore(MAX_AT_ONCE)
        yield


router = APIRouter(tags=["Products"], lifespan=_lifespan)


@dataclass(slots=True, kw_only=True)
class OfferedFile(CadFile):
    download: str | None
    """Where this server gives it."""


def download_address(product: Product, file: CadFile, prefix: str = "") -> str | None:
    return None if file.access in BARRED else f"{prefix}/products/{product.id}/files/{_key(file)}"


def _key(file: CadFile) -> str:
    """Not its position, which after a recrawl would be another file's."""
    return hashlib.sha256(to_json([file.url, file.member]).encode()).hexdigest()[:16]


@router.get("/api/products/{id}/files")
async def list_files(product: KnownProduct) -> list[OfferedFile]:
    """A product's CAD files, each with the address that downloads it."""
    return [
        OfferedFile(**asdict(file), download=download_address(product, file, "/api"))
        for file in product.cad_files
    ]


@router.get("/products/{id}/files/{key}", include_in_schema=False)
@router.get("/api/products/{id}/files/{key}", response_class=StreamingResponse)
async def download_file(request: Request, catalog: OpenCatalog, product: KnownProduct, key: str) -> Response:
    """The file itself. Of a zip, only the member's bytes are fetched, and checked before any is sent."""
    file = next((file for file in product.cad_files if _key(file) == key), None)
    if file is None:
        raise HTTPException(
            404, f"{product.name} has no such file; it may have moved since the page was loaded"
        )
    if file.access in BARRED:
        raise HTTPException(403, f"{BARRED[file.access]}; get the file at {product.url}")
    site = await asyncio.to_thread(catalog.site, product.site)
    state = request.app.state
    if state.downloads.locked():
        raise HTTPException(429, f"the limit of {MAX_AT_ONCE} downloads at once is reached; try again soon")
    with ExitStack() as stack:
        content = stack.enter_context(TemporaryFile())
        try:
            async with state.downloads:
                name = await fetch_member(
                    SiteFetcher(state.web, site.opened, [product.url]), file.url, file.member, content
                )
        except CadscoutError as error:
            raise HTTPException(502, f"the file could not be fetched from the maker: {error}") from error
        headers = {
            "Content-Length": str(content.tell()),
            "Content-Disposition": _attachment(safe_path(name).rpartition("/")[2]),
        }
        return StreamingResponse(_chunks(content, stack.pop_all()), 200, headers, "application/octet-stream")


def _attachment(name: str) -> str:
    """Some programs know only the plain form."""
    quoted = quote(name, safe="")
    plain = "".join(letter if " " <= letter <= "~" and letter not in "%;" else "_" for letter in name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quoted}"


def _chunks(content: IO[bytes], closing: ExitStack) -> Iterator[bytes]:
    with closing:
        content.seek(0)
        yield from iter(partial(content.read, CHUNK), b"")
