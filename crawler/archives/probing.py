"""Looks at an address: is it CAD data, what is in it, and can anyone get it?"""

import re
import zlib
from email.message import Message
from functools import partial
from urllib.parse import unquote

from cadscout.crawler.archives.ranges import (
    ChangedError,
    CutOffError,
    RemoteFile,
    TooManyRequestsError,
    modified,
    stated_length,
    whole_limit,
)
from cadscout.crawler.http.exchange import DisallowedError, Fetcher, FetchError, RefusedError, Reply
from cadscout.pipelines.archives.entries import decode_name
from cadscout.pipelines.archives.limits import MAX_REQUESTS, ArchiveError, UnreadableError
from cadscout.pipelines.archives.listing import list_members
from cadscout.pipelines.archives.zips import TAIL_BYTES
from cadscout.pipelines.cad import formats
from cadscout.pipelines.cad.formats import SIGNATURE_BYTES, archive_of, format_of, name_in
from cadscout.pipelines.cad.records import File, Member
from cadscout.pipelines.cad.wording import says_login
from cadscout.pipelines.items import Access

ATTEMPTS = 3
"""How often to start again on a file that changes between two reads."""
HEAD_BYTES = 1 << 14
PAGE_BYTES = 1 << 18
"""Enough of a page to see a login form."""
CHECKSUMMED_BYTES = 1 << 18
"""Up to this size, a loose file without a validator is fetched whole, for nothing else shows a change."""
WHOLE_RATHER_THAN_RETRY = 4 << 20
"""From a server that claims ranges and ignored one, a larger archive is asked for by range again."""
_LOGIN_STATUSES = (401, 402, 403, 407)
_PLAINLY_OTHER = (
    "application/pdf",
    "audio/",
    "font/",
    "video/",
    "image/jpeg",
    "image/png",
    "image/gif",
    "image/webp",
)
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.IGNORECASE)
_TITLES = re.compile(rb"<(?:title|h1)[^>]{0,200}>([^<]{1,200})", re.IGNORECASE)


async def inspect_file(fetcher: Fetcher, url: str, known: File | None = None) -> File:
    """What lies at `url`; `known` if that has not changed. A passing failure is a `FetchError`."""
    for _ in range(ATTEMPTS):
        with RemoteFile(fetcher, url) as remote:
            try:
                return await _look(remote, known)
            except DisallowedError:
                return _unopened(
                    File(url=url, name=name_in(url)), "disallowed", "robots.txt forbids it", known
                )
            except RefusedError as error:
                return File(url=url, name=name_in(url), access="disallowed", problem=str(error))
            except ChangedError:
                continue
            except OSError as error:
                raise FetchError(f"{url}: cannot keep a temporary copy: {error.strerror}") from error
    raise FetchError(f"{url} keeps changing while it is being read")


async def open_remote(remote: RemoteFile, known: File | None = None) -> None:
    """A zip is known by its end and a loose file by its start; most opaque addresses are zips."""
    name = known.name if known else name_in(remote.url)
    from_start = format_of(name) or archive_of(name) not in ("zip", None)
    conditions = {}
    if known and known.access == "open" and not known.problem:
        validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        conditions = {header: value for header, value in validators.items() if value}
    wanted = f"0-{HEAD_BYTES - 1}" if from_start else f"-{TAIL_BYTES}"
    await remote.open(wanted, partial(_first_limit, remote.url), conditions)


def _first_limit(url: str, reply: Reply) -> int:
    content_type = reply.headers.get("content-type", "").lower()
    if reply.status not in (200, 206) or content_type.startswith(_PLAINLY_OTHER):
        return 0 if reply.status != 206 else TAIL_BYTES + 1
    if reply.status == 206 or "html" in content_type:
        return PAGE_BYTES
    if archive_of(name_of(url, reply)):
        may_range = (
            "bytes" in reply.headers.get("accept-ranges", "")
            and (stated_length(reply) or 0) > WHOLE_RATHER_THAN_RETRY
        )
        return HEAD_BYTES if may_range else whole_limit(reply)
    return TAIL_BYTES


def name_of(url: str, reply: Reply) -> str:
    """The name that the server gives the file, else the one that an address shows."""
    names = [name_in(url), name_in(reply.url)]
    if disposition := reply.headers.get("content-disposition"):
        message = Message()
        message["content-disposition"] = re.sub(
            r'(?i)filename=("[^"]*"|[^;]*);?(?=.*filename\*=)', "", disposition
        )
        if given := message.get_filename():
            if "filename*" not in disposition.lower():
                given = unquote(decode_name(given.encode("latin-1", "replace")))
            names.insert(0, re.split(r"[\\/]", given)[-1])
    return next((name for name in names if formats.is_file_name(name)), names[0])


async def _look(remote: RemoteFile, known: File | None) -> File:
    await open_remote(remote, known)
    reply = remote.reply
    if known and reply.status == 304:
        return known
    file = File(url=remote.url, name=name_of(remote.url, reply))
    if reply.status not in (200, 206):
        access: Access = "login" if reply.status in _LOGIN_STATUSES else "dead"
        return _unopened(file, access, f"the server answers {reply.status}", known)
    try:
        await _identify(remote, file, known)
    except UnreadableError as error:
        _unopened(file, "open", f"not listed: {error}")
    except ArchiveError as error:
        if isinstance(error, CutOffError) and known and known.access == "open":
            raise FetchError(f"{remote.url}: {error}") from error
        _unopened(file, "damaged", str(error))
    if file.access == "open" and not file.is_page:
        file.size, file.etag, file.last_modified = (
            remote.size,
            remote.reply.headers.get("etag"),
            modified(remote.reply),
        )
        for member in file.members:
            if member.path is None:
                member.size, member.version = remote.size, await _version(remote)
    return file


async def _identify(remote: RemoteFile, file: File, known: File | None) -> None:
    """Fill in the members, or why there are none. Bytes count for more than names and types."""
    content_type = remote.reply.headers.get("content-type", "").lower()
    named_format, named_archive = format_of(file.name), archive_of(file.name)
    is_named = bool(named_format or named_archive)
    if content_type.startswith(_PLAINLY_OTHER) or (formats.is_file_name(file.name) and not is_named):
        return None
    if remote.size == 0:
        raise ArchiveError("the file is empty")
    if not named_format and ends_as_zip(remote):
        return await _list(remote, file, "zip")
    await remote.fetch(
        0, PAGE_BYTES if "html" in content_type and remote.reply.status == 206 else SIGNATURE_BYTES
    )
    head = remote.content.at(0, SIGNATURE_BYTES)
    signed_format, signed_archive = formats.format_by_signature(head), formats.archive_by_signature(head)
    if formats.is_html(head) or (
        "html" in content_type and not (signed_format or signed_archive or b"\0" in head)
    ):
        return _judge_page(remote, file, is_named or bool(known and known.members), known)
    if (
        is_named
        and "json" in content_type
        and head.startswith(b"{")
        and "gltf" not in (named_format, signed_format)
    ):
        access: Access = "login" if says_login(head.decode(errors="replace")) else "dead"
        _unopened(file, access, "the server sends a message in its place", known)
        return None
    if signed_archive and not formats.is_container(named_format):
        return await _list(remote, file, signed_archive)
    if named_archive and not signed_format:
        return await _list(remote, file, named_archive)
    if formats.is_binary_stl(head, remote.size):
        signed_format = "stl"
    if (format_name := signed_format or named_format) and not formats.is_other_file(head):
        if remote.reply.status == 200 and not remote.reply.complete and not remote.holds(0, TAIL_BYTES):
            raise CutOffError("the download is cut off")
        file.members = [Member(None, format_name, None, None)]
    return None


def ends_as_zip(remote: RemoteFile) -> bool:
    start = max(0, remote.content.size - TAIL_BYTES)
    if not remote.holds(start, remote.content.size):
        return False
    tail = remote.content.at(start, TAIL_BYTES)
    end = tail.rfind(b"PK\x05\x06")
    return end >= 0 and end + 22 + int.from_bytes(tail[end + 20 : end + 22], "little") == len(tail)


async def _list(remote: RemoteFile, file: File, kind: str) -> None:
    file.members = [Member(None, kind, None, None)]
    try:
        file.members = await remote.read(partial(list_members, kind=kind), MAX_REQUESTS)
    except TooManyRequestsError:
        file.members = await remote.read(partial(list_members, kind=kind, fetch_inner=False), MAX_REQUESTS)


def _judge_page(remote: RemoteFile, file: File, is_named: bool, known: File | None) -> None:
    """Many ordinary pages have a login form in their header, so a form alone makes no wall."""
    size = next(
        size for size in (PAGE_BYTES, TAIL_BYTES, HEAD_BYTES, SIGNATURE_BYTES) if remote.holds(0, size)
    )
    page, landed = remote.content.at(0, size), remote.reply.url
    has_form = bool(_PASSWORD_FIELD.search(page))
    is_titled = says_login(b" ".join(_TITLES.findall(page)).decode(errors="replace"))
    was_sent = landed != remote.url and says_login(landed)
    if was_sent or (has_form and is_titled) or (is_named and (has_form or is_titled)):
        _unopened(file, "login", "the server asks for a login", known)
    elif is_named:
        _unopened(file, "dead", "the server sends a web page in its place", known)
    else:
        file.is_page = True


def _unopened(file: File, access: Access, problem: str, known: File | None = None) -> File:
    """The file stays on record with the members that it had, else as one, for its link to be judged by."""
    file.name = known.name if known else file.name
    file.access, file.problem = access, problem
    if known and known.members:
        file.members = known.members
    elif not (known and known.access == "open"):
        file.members = file.members or [
            Member(None, format_of(file.name) or archive_of(file.name), None, None)
        ]
    return file


async def _version(remote: RemoteFile) -> str:
    """The CRC of a small file, else a digest of its validator, else one of its size and first bytes."""
    validator = remote.reply.headers.get("etag", "").removeprefix("W/") or modified(remote.reply)
    if remote.size is not None and remote.size <= (HEAD_BYTES if validator else CHECKSUMMED_BYTES):
        await remote.fetch(0, remote.size)
        return f"{zlib.crc32(remote.content.at(0, remote.size)):08x}"
    sample = (
        remote.content.at(0, SIGNATURE_BYTES) if not validator and remote.holds(0, SIGNATURE_BYTES) else b""
    )
    return f"{zlib.crc32(f'{remote.size} {validator}'.encode() + sample):08x}"
