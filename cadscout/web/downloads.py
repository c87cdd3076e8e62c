"""A product's files, one or all, fetched from the maker on demand.

A request names a product and one of its files, never an address, so only what is in the catalogue is fetched.
"""

import asyncio
import hashlib
import zipfile
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from cadscout.api.fetching import Bundle, Supplier, can_try, fetch_bundle, open_means
from cadscout.config import Config
from cadscout.crawler.archives.download import fetch_files
from cadscout.crawler.archives.opening import Opener
from cadscout.database.records import to_json
from cadscout.errors import CadscoutError
from cadscout.pipelines.archives.saving import safe_path
from cadscout.pipelines.cad.availability import GATED
from cadscout.pipelines.items import CadFile, Product
from cadscout.web.context import KnownProduct
from cadscout.web.faults import wants_json
from cadscout.web.rendering import render
from cadscout.web.transfers import Transfer, TransferProgress, while_connected

MAX_AT_ONCE = 16
MAX_BUNDLE_BYTES = 2 << 30
LONGEST_WAIT = 60
"""Seconds. Someone is waiting, so a host that asks for a longer pause is an error."""
CHUNK = 1 << 20
NOT_INCLUDED = "Not included.txt"
CLOSED = {
    "login": "the maker asks for a login",
    "form": "the maker asks for details or for terms to be accepted",
    "disallowed": "the maker's robots.txt forbids fetching it",
    "dead": "it was gone at the last crawl",
    "damaged": "it was damaged at the last crawl",
}
Ticket = Annotated[
    str, Query(max_length=64, description="Any name, under which `/api/downloads/{ticket}` shows progress.")
]
Work = Callable[[Opener, Path], Coroutine[None, None, tuple[str, Path]]]
"""Fetches into a scratch folder, and gives the name and the content of what to send."""


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """All downloads share one pace for each host, so that a maker sees one crawler."""
    config = Config.load(retries=1, max_wait=LONGEST_WAIT)
    async with open_means(config) as app.state.means:
        app.state.downloads, app.state.transfers = asyncio.Semaphore(MAX_AT_ONCE), {}
        yield


router = APIRouter(tags=["Products"], lifespan=_lifespan)


@dataclass(slots=True)
class OfferedFile(CadFile):
    download: str | None = None
    """Where this server gives it."""


def within_reach(request: Request, product: Product) -> Callable[[CadFile], bool]:
    """Says which of a product's files this server can try to fetch."""
    rows = (row for row in request.app.state.sites if row.site == product.site)
    return partial(can_try, row=next(rows, None))


def download_address(product: Product, file: CadFile, prefix: str = "") -> str:
    return f"{prefix}/products/{product.id}/files/{file_key(file)}"


def file_key(file: CadFile) -> str:
    """Not its position, which after a recrawl would be another file's."""
    return hashlib.sha256(to_json([file.url, file.member]).encode()).hexdigest()[:16]


def _is_barred(file: CadFile, can_fetch: Callable[[CadFile], bool]) -> bool:
    """A file that was dead or damaged may have been mended since, so a program can ask for it."""
    return file.access in GATED and not can_fetch(file)


@router.get("/api/products/{id}/files")
def list_files(request: Request, product: KnownProduct) -> list[OfferedFile]:
    """A product's CAD files, each with the address that downloads it."""
    can_fetch = within_reach(request, product)
    return [
        OfferedFile(
            **{field.name: getattr(file, field.name) for field in fields(file)},
            download=None if _is_barred(file, can_fetch) else download_address(product, file, "/api"),
        )
        for file in product.cad_files
    ]


@router.get("/products/{id}/files/{key}", include_in_schema=False)
@router.get("/api/products/{id}/files/{key}", response_class=StreamingResponse)
async def download_file(request: Request, product: KnownProduct, key: str, ticket: Ticket = "") -> Response:
    """The file itself. Of a zip, only the member's bytes are fetched, and checked before any is sent."""
    file = next((file for file in product.cad_files if file_key(file) == key), None)
    if file is None:
        return _failure(request, product, 404, "there is no such file now; it may have moved")
    can_fetch = within_reach(request, product)
    if _is_barred(file, can_fetch):
        return _failure(request, product, 403, f"{CLOSED[file.access]}; get the file at {product.url}")

    async def work(opener: Opener, scratch: Path) -> tuple[str, Path]:
        members = [file.member] if file.member else []
        [content] = (await fetch_files(opener, file.url, members, scratch, companions=False)).contents.items()
        return content

    return await _send(request, product, work, ticket)


@router.get("/products/{id}/files.zip", include_in_schema=False)
@router.get("/api/products/{id}/files.zip", response_class=StreamingResponse)
async def download_all(request: Request, product: KnownProduct, ticket: Ticket = "") -> Response:
    """All of a product's files in one zip, with their textures. A text in it names those that failed."""
    can_fetch = within_reach(request, product)
    files = list(filter(can_fetch, product.cad_files))
    if not files:
        return _failure(request, product, 404, f"{product.name} has no file that can be fetched")
    if sum(file.size or 0 for file in files) > MAX_BUNDLE_BYTES:
        cause = f"the files are past the limit of {MAX_BUNDLE_BYTES >> 30} GB together; take them one by one"
        return _failure(request, product, 413, cause)

    async def work(opener: Opener, scratch: Path) -> tuple[str, Path]:
        bundle = await fetch_bundle(opener, files, scratch)
        if not bundle.pieces:
            raise CadscoutError(bundle.problems[0])
        closed = (file for file in product.cad_files if not can_fetch(file))
        bundle.problems += [f"{file.name or file.url}: {CLOSED[file.access]}" for file in closed]
        name = f"{product.name.replace('/', '-')}.zip"
        return name, await asyncio.to_thread(_pack, bundle, scratch / "all.zip")

    return await _send(request, product, work, ticket)


@router.get("/api/downloads/{ticket}")
async def download_progress(request: Request, ticket: str) -> TransferProgress:
    """How much of a download that was given this ticket has come from the maker. Zero if none runs."""
    transfer: Transfer | None = request.app.state.transfers.get(ticket)
    return transfer.progress() if transfer else TransferProgress()


async def _send(request: Request, product: Product, work: Work, ticket: str) -> Response:
    state, transfer = request.app.state, Transfer()
    supplier = await asyncio.to_thread(Supplier.of, product, state.catalog, state.sites)
    if state.downloads.locked():
        cause = f"the limit of {MAX_AT_ONCE} downloads at once is reached; try again soon"
        return _failure(request, product, 429, cause)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        state.transfers[ticket] = transfer
        try:
            async with state.downloads:
                name, content = await while_connected(
                    request, work(supplier.opener(state.means, transfer.watch), scratch)
                )
        except CadscoutError as error:
            return _failure(request, product, 502, f"the file could not be fetched from the maker: {error}")
        finally:
            state.transfers.pop(ticket, None)
        headers = {
            "Content-Length": str(content.stat().st_size),
            "Content-Disposition": _attachment(safe_path(name).rpartition("/")[2]),
        }
        return StreamingResponse(_chunks(content, stack.pop_all()), 200, headers, "application/octet-stream")


def _failure(request: Request, product: Product, status: int, cause: str) -> Response:
    """Without scripts, a failure replaces the product's page, so it must lead back there."""
    if wants_json(request):
        raise HTTPException(status, cause)
    again = request.url.path if status in (429, 502) else None
    return render(request, "download_failed.html", status=status, product=product, cause=cause, again=again)


def _pack(bundle: Bundle, target: Path) -> Path:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, piece in bundle.pieces.items():
            archive.write(piece.content, path)
        if bundle.problems:
            archive.writestr(NOT_INCLUDED, "".join(f"{line}\r\n" for line in bundle.problems))
    return target


def _attachment(name: str) -> str:
    """Some programs know only the plain form."""
    quoted = quote(name, safe="")
    plain = "".join(letter if " " <= letter <= "~" and letter not in "%;" else "_" for letter in name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quoted}"


def _chunks(content: Path, closing: ExitStack) -> Iterator[bytes]:
    with closing, content.open("rb") as file:
        yield from iter(partial(file.read, CHUNK), b"")
