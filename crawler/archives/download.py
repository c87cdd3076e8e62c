"""Fetches a file, or just some members of an archive, and checks what came."""

import asyncio
import posixpath
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from cadscout.crawler.archives.answers import ends_as_zip, head_of, name_of, open_start
from cadscout.crawler.archives.opening import FormError, Opened, Opener
from cadscout.crawler.archives.probing import CONFIRMED_BYTES
from cadscout.crawler.archives.ranges import BadRangeError, RemoteFile, whole_limit, with_attempts
from cadscout.crawler.archives.split import with_other_parts
from cadscout.errors import CadscoutError
from cadscout.pipelines.archives.companions import MAX_COMPANIONS, references
from cadscout.pipelines.archives.limits import ArchiveError
from cadscout.pipelines.archives.unpacking import DamagedMemberError, Unpacking, to_scratch
from cadscout.pipelines.archives.zips import CHUNK
from cadscout.pipelines.cad.formats import (
    SIGNATURE_BYTES,
    archive_by_signature,
    archive_of,
    extension_of,
    format_by_signature,
    formats,
    is_file_name,
    name_in,
)
from cadscout.pipelines.urls import origin, resolve

_REFER_BY_ADDRESS = ("dae", "gltf", "mtl", "obj", "wrl", "x3d")


@dataclass(slots=True)
class Fetched:
    name: str
    """Of the file or the archive, as the server gives it. Like the paths, it is not safe to write to."""
    contents: dict[str, Path]
    """Scratch files, by member or, beside a loose file, by relative path."""


async def fetch_files(
    opener: Opener, url: str, members: Collection[str], scratch: Path, *, companions: bool = True
) -> Fetched:
    """The `members` of the archive at `url` or, with none, the file itself."""
    if members:
        work = partial(_members, opener, url, members, scratch, companions)
    else:
        work = partial(_loose, opener, url, scratch, companions)
    try:
        return await with_attempts(url, work)
    except (ArchiveError, FormError) as error:
        raise CadscoutError(f"{url}: {error}") from error
    except OSError as error:
        raise CadscoutError(f"{url}: cannot keep a temporary copy: {error.strerror}") from error


async def _members(
    opener: Opener, url: str, members: Collection[str], scratch: Path, companions: bool, ranges: bool
) -> Fetched:
    async def start(remote: RemoteFile, is_direct: bool) -> None:
        await open_start(remote, name_in(remote.url))

    with ExitStack() as stack:
        remote = _file_of(await opener.open(url, start, stack, ranges))
        name = name_of(remote.url, remote.reply)
        kind = "zip" if ends_as_zip(remote) else archive_by_signature(await head_of(remote, name))
        if (kind := kind or archive_of(name)) is None:
            raise ArchiveError("it is no longer an archive; crawl the site again")
        try:
            archive = await with_other_parts(remote, name, stack)
            return Fetched(
                name, await archive.read(Unpacking(kind, members, scratch, companions=companions).run)
            )
        except DamagedMemberError as error:
            if remote.reply.status == 206 and remote.content.size <= CONFIRMED_BYTES:
                raise BadRangeError(f"{url}: {error}") from error
            raise


async def _loose(opener: Opener, url: str, scratch: Path, companions: bool, ranges: bool) -> Fetched:
    name, content, landed = await _whole(opener, url, scratch, ranges)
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
                with suppress(ArchiveError, FormError):
                    _, contents[relative], _ = await _whole(Opener(opener.fetcher), target, scratch, ranges)
                    queue.append((relative, target))
    return Fetched(name, contents)


async def _whole(opener: Opener, url: str, scratch: Path, ranges: bool) -> tuple[str, Path, str]:
    """Name, content, and address after redirects."""
    with ExitStack() as stack:
        opened = await opener.open(url, lambda remote, _: remote.open(None, whole_limit, {}), stack, ranges)
        remote = _file_of(opened)
        await remote.fetch(0, remote.content.size)
        if not (head := remote.start(SIGNATURE_BYTES)):
            raise ArchiveError("the file is empty")
        names = name_of(remote.url, remote.reply), name_in(url)
        name = next(filter(is_file_name, names), names[0]) or "download"
        if not is_file_name(name) and (signed := format_by_signature(head)):
            name = f"{posixpath.splitext(name)[0]}.{formats()[signed].extensions[0]}"
        chunks = iter(partial(remote.content.read, CHUNK), b"")
        return name, await asyncio.to_thread(to_scratch, chunks, scratch), remote.reply.url


def _file_of(opened: Opened) -> RemoteFile:
    if opened.remote.reply.status not in (200, 206):
        raise ArchiveError(f"the server answers {opened.remote.reply.status}")
    if opened.text is not None:
        raise ArchiveError("the server sends a web page in its place; it may want a login")
    return opened.remote
