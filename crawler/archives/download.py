"""Fetches a file, or just some members of an archive, and checks what came."""

import asyncio
import posixpath
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from urllib.parse import unquote

from cadscout.crawler.archives.probing import ATTEMPTS, ends_as_zip, name_of, open_remote
from cadscout.crawler.archives.ranges import ChangedError, RemoteFile, whole_limit
from cadscout.crawler.http.exchange import Fetcher
from cadscout.errors import CadscoutError
from cadscout.pipelines.archives.companions import MAX_COMPANIONS, references
from cadscout.pipelines.archives.limits import ArchiveError
from cadscout.pipelines.archives.unpacking import Unpacking, to_scratch
from cadscout.pipelines.archives.zips import CHUNK
from cadscout.pipelines.cad.formats import (
    SIGNATURE_BYTES,
    archive_by_signature,
    archive_of,
    extension_of,
    format_by_signature,
    formats,
    is_file_name,
    is_html,
)
from cadscout.pipelines.urls import origin, resolve

_REFER_BY_ADDRESS = ("dae", "gltf", "mtl", "obj", "wrl", "x3d")


@dataclass(slots=True)
class Fetched:
    name: str
    """Of the file or the archive, as the server gives it. Like the paths, it is not safe to write to."""
    contents: dict[str, Path]
    """Scratch files, by member or, beside a loose file, by relative path."""


async def fetch_member(fetcher: Fetcher, url: str, member: str | None, into: IO[bytes]) -> str:
    """Write one member or, for None, the file itself, once it has been checked. Gives its base name."""
    with TemporaryDirectory() as scratch:
        fetched = await fetch_files(
            fetcher, url, [] if member is None else [member], Path(scratch), companions=False
        )
        [(path, content)] = fetched.contents.items()
        with content.open("rb") as file:
            await asyncio.to_thread(shutil.copyfileobj, file, into)
    return posixpath.basename(path)


async def fetch_files(
    fetcher: Fetcher, url: str, members: Collection[str], scratch: Path, *, companions: bool = True
) -> Fetched:
    """The `members` of the archive at `url` or, with none, the file itself."""
    for _ in range(ATTEMPTS):
        try:
            if members:
                return await _members(fetcher, url, members, scratch, companions)
            return await _loose(fetcher, url, scratch, companions)
        except ChangedError:
            continue
        except ArchiveError as error:
            raise CadscoutError(f"{url}: {error}") from error
        except OSError as error:
            raise CadscoutError(f"{url}: cannot keep a temporary copy: {error.strerror}") from error
    raise CadscoutError(f"{url} keeps changing while it is being read")


async def _members(
    fetcher: Fetcher, url: str, members: Collection[str], scratch: Path, companions: bool
) -> Fetched:
    with RemoteFile(fetcher, url) as remote:
        await open_remote(remote)
        _check_status(remote)
        name = name_of(url, remote.reply)
        kind = "zip" if ends_as_zip(remote) else archive_by_signature(await _head(remote)) or archive_of(name)
        if kind is None:
            raise ArchiveError("it is no longer an archive; crawl the site again")
        return Fetched(name, await remote.read(Unpacking(kind, members, scratch, companions=companions).run))


async def _loose(fetcher: Fetcher, url: str, scratch: Path, companions: bool) -> Fetched:
    name, content, landed = await _whole(fetcher, url, scratch)
    contents, queue = {name: content}, [(name, landed)] if companions else []
    tried = {url}
    for path, address in queue:
        written = references(path, contents[path]) if extension_of(path) in _REFER_BY_ADDRESS else []
        for reference in written:
            target = resolve(address, reference)
            if (
                target
                and target not in tried
                and origin(target) == origin(landed)
                and len(tried) <= MAX_COMPANIONS
            ):
                tried.add(target)
                relative = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(reference)))
                # Makers often publish a model without the textures that it names.
                with suppress(ArchiveError):
                    _, contents[relative], _ = await _whole(fetcher, target, scratch)
                    queue.append((relative, target))
    return Fetched(name, contents)


async def _whole(fetcher: Fetcher, url: str, scratch: Path) -> tuple[str, Path, str]:
    """Name, content, and address after redirects."""
    with RemoteFile(fetcher, url) as remote:
        await remote.open(None, whole_limit, {})
        _check_status(remote)
        await remote.fetch(0, remote.content.size)
        if not (head := await _head(remote)):
            raise ArchiveError("the file is empty")
        name = name_of(url, remote.reply) or "download"
        if not is_file_name(name) and (signed := format_by_signature(head)):
            name = f"{posixpath.splitext(name)[0]}.{formats()[signed].extensions[0]}"
        chunks = iter(partial(remote.content.read, CHUNK), b"")
        return (
            name,
            await asyncio.to_thread(to_scratch, chunks, scratch),
            remote.reply.url,
        )


def _check_status(remote: RemoteFile) -> None:
    if remote.reply.status not in (200, 206):
        raise ArchiveError(f"the server answers {remote.reply.status}")


async def _head(remote: RemoteFile) -> bytes:
    await remote.fetch(0, SIGNATURE_BYTES)
    if is_html(head := remote.content.at(0, SIGNATURE_BYTES)):
        raise ArchiveError("the server sends a web page in its place; it may want a login")
    return head
