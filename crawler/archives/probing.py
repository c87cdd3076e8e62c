"""Looks at an address: is it CAD data, what is in it, and can anyone get it?"""

import re
import zlib
from contextlib import ExitStack
from functools import partial

from cadscout.crawler.archives.answers import (
    CHECKSUMMED_BYTES,
    HEAD_BYTES,
    MAX_EXCUSE,
    REFUSAL_BYTES,
    ends_as_zip,
    head_of,
    is_json,
    is_plainly_other,
    name_of,
    open_start,
)
from cadscout.crawler.archives.opening import FormError, Opened, Opener
from cadscout.crawler.archives.ranges import (
    BadRangeError,
    CutOffError,
    RemoteFile,
    TooManyRequestsError,
    modified,
    with_attempts,
)
from cadscout.crawler.archives.split import is_further_part, with_other_parts
from cadscout.crawler.http.exchange import DisallowedError, FetchError, RefusedError
from cadscout.crawler.phrases import QUOTED, says
from cadscout.pipelines.archives.limits import MAX_REQUESTS, ArchiveError, UnreadableError
from cadscout.pipelines.archives.listing import list_members
from cadscout.pipelines.archives.streams import NO_LIBRARY
from cadscout.pipelines.archives.zip_directory import SPLIT_ZIP, TAIL_BYTES
from cadscout.pipelines.cad import formats
from cadscout.pipelines.cad.formats import (
    SIGNATURE_BYTES,
    archive_of,
    format_of,
    format_or_archive_of,
    name_in,
)
from cadscout.pipelines.cad.records import File, Member
from cadscout.pipelines.cad.share_hosts import is_share, shared_folder
from cadscout.pipelines.cad.wording import format_named, says_login
from cadscout.pipelines.items import Access

CONFIRMED_BYTES = 256 << 20
"""Up to this size, a file that looks damaged in ranges is fetched whole before it is called so."""
_LOGIN_STATUSES = (401, 402, 403, 407)
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_CHALLENGE_CODE = re.compile(rb"_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?CWUDNSAI")
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.IGNORECASE)
_TITLES = re.compile(rb"<(?:title|h1)[^>]{0,200}>([^<]{1,200})", re.IGNORECASE)


async def inspect_file(opener: Opener, url: str, known: File | None = None) -> File:
    """What lies at `url`; `known` if that has not changed. A passing failure is a `FetchError`."""
    bare = File(url=url, name=name_in(url))
    try:
        return await with_attempts(url, partial(_look, opener, url, known))
    except FormError as error:
        bare.is_page = error.is_page
        return _unopened(bare, "form", str(error), known)
    except DisallowedError:
        return _unopened(bare, "disallowed", "robots.txt forbids it", known)
    except RefusedError as error:
        bare.access, bare.problem = "disallowed", str(error)
        return bare
    except OSError as error:
        raise FetchError(f"{url}: cannot keep a temporary copy: {error.strerror}") from error


async def _start(known: File | None, remote: RemoteFile, is_direct: bool) -> None:
    conditions = {}
    # An archive that lacked a library or a part is looked at again, since that may be there now.
    is_waiting = known and any(lack in (known.problem or "") for lack in (NO_LIBRARY, SPLIT_ZIP))
    if is_direct and known and known.access in ("open", "damaged") and not is_waiting:
        validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        conditions = {header: value for header, value in validators.items() if value}
    await open_start(remote, known.name if known else name_in(remote.url), conditions)


async def _look(opener: Opener, url: str, known: File | None, ranges: bool) -> File:
    with ExitStack() as stack:
        opened = await opener.open(url, partial(_start, known), stack, ranges)
        remote, reply = opened.remote, opened.remote.reply
        if known and reply.status == 304:
            return known
        if _is_challenge(remote):
            raise FetchError(f"{url}: a firewall sends a challenge in its place")
        name = name_of(remote.url, reply)
        file = File(url=url, name=name if formats.is_file_name(name) else name_in(url))
        if reply.status not in (200, 206):
            access: Access = "login" if reply.status in _LOGIN_STATUSES else "dead"
            return _unopened(file, access, f"the server answers {reply.status}", known)
        if opened.text is not None:
            return _judge_page(opened, opened.text, file, known)
        offering = opener.offerings.noted(url)
        if await _examine(remote, file, known, offering.link.text if offering else "") and opened.is_direct:
            file.etag, file.last_modified = remote.reply.headers.get("etag"), modified(remote.reply)
        return file


def _is_challenge(remote: RemoteFile) -> bool:
    """A firewall's test for a browser says nothing of the file. Not all firewalls mark it with a header."""
    if any(header in remote.reply.headers for header in _CHALLENGE_HEADERS):
        return True
    page = remote.start(REFUSAL_BYTES) if remote.reply.status == 403 else b""
    is_tested = any(says("challenges.txt", title) for title in _titles(page)) or _CHALLENGE_CODE.search(page)
    return bool(is_tested) and not _PASSWORD_FIELD.search(page)


def _titles(page: bytes) -> list[str]:
    return [title.decode(errors="replace").strip() for title in _TITLES.findall(page)]


async def _examine(remote: RemoteFile, file: File, known: File | None, label: str) -> bool:
    """Fill in the members, or why there are none. False if only the transfer failed."""
    try:
        await _identify(remote, file, label)
    except UnreadableError as error:
        _unopened(file, "open", f"not listed: {error}")
    except CutOffError as error:
        if known and known.access == "open":
            raise FetchError(f"{remote.url}: {error}") from error
        _unopened(file, "damaged", str(error), known)
        return False
    except ArchiveError as error:
        if remote.reply.status == 206 and remote.content.size <= CONFIRMED_BYTES:
            raise BadRangeError(f"{remote.url}: {error}") from error
        _unopened(file, "damaged", str(error), known)
        return True
    file.size = remote.size
    if folder := shared_folder(file.url):
        file.members = [one for one in file.members if (one.path or "").partition("/")[2].startswith(folder)]
    for member in file.members:
        if member.path is None:
            member.size, member.version = remote.size, await _version(remote, known)
    return True


async def _identify(remote: RemoteFile, file: File, label: str) -> None:
    """Bytes count for more than names and types, and those for more than the `label` of the link."""
    named_format, named_archive = format_of(file.name), archive_of(file.name)
    if is_plainly_other(remote.reply, file.name) or is_further_part(file.name):
        return None
    if remote.size == 0:
        raise ArchiveError("the file is empty")
    if not named_format and ends_as_zip(remote):
        return await _list(remote, file, "zip")
    head = await head_of(remote, file.name)
    if (signed_archive := formats.archive_by_signature(head)) and not formats.is_container(named_format):
        return await _list(remote, file, signed_archive)
    if named_archive and not formats.format_by_signature(head):
        if named_archive == "rar":
            raise ArchiveError("it is not the rar that it claims to be")
        return await _list(remote, file, named_archive)
    if format_name := formats.format_by_content(file.name, head, remote.size) or _by_label(label, head):
        if (
            remote.reply.status == 200
            and not remote.reply.complete
            and not remote.holds(0, SIGNATURE_BYTES * 16)
        ):
            raise CutOffError("the download is cut off")
        await remote.fetch(0, remote.size if remote.size and remote.size <= CHECKSUMMED_BYTES else 0)
        file.members = [Member(None, format_name, None, None)]
    return None


def _by_label(label: str, head: bytes) -> str | None:
    """For a nameless file in the container that Revit, SolidWorks and others share, or in an unknown one."""
    known = formats.formats().get(format_of(label) or format_named(label) or "")
    is_opaque = b"\0" in head and not formats.is_other_file(head)
    return known.name if known and not known.signature and is_opaque else None


async def _list(remote: RemoteFile, file: File, kind: str) -> None:
    file.members = [Member(None, kind, None, None)]
    with ExitStack() as stack:
        archive = await with_other_parts(remote, file.name, stack)
        try:
            file.members = await archive.read(partial(list_members, kind=kind), MAX_REQUESTS)
        except TooManyRequestsError:
            file.members = await archive.read(
                partial(list_members, kind=kind, fetch_inner=False), MAX_REQUESTS
            )


def _judge_page(opened: Opened, page: bytes, file: File, known: File | None) -> File:
    """Many ordinary pages have a login form in their header, so a form alone makes no wall."""
    if opened.links:
        file.links = opened.links
        return file
    is_named = bool(format_or_archive_of(file.name) or (known and known.members))
    is_named &= not (known and known.access == "form")
    if is_json(page):
        message = page[:SIGNATURE_BYTES].decode(errors="replace")
        access: Access = "login" if says_login(message) else "dead"
        if is_named and access == "dead":
            _raise_if_notice(file, [message])
        return _unopened(file, access, "the server sends a message in its place", known) if is_named else file
    has_form, landed = bool(_PASSWORD_FIELD.search(page)), opened.remote.reply.url
    titles = _titles(page)
    is_titled = says_login(" ".join(titles))
    was_sent = landed != opened.remote.url and says_login(landed)
    if was_sent or (has_form and is_titled) or (is_named and (has_form or is_titled)):
        return _unopened(file, "login", "the server asks for a login", known)
    if is_named:
        _raise_if_notice(file, titles or [page[:MAX_EXCUSE].decode(errors="replace").strip()])
    if is_named and not is_share(file.url):
        return _unopened(file, "dead", "the server sends a web page in its place", known)
    file.is_page = "#" not in file.url
    return file


def _raise_if_notice(file: File, texts: list[str]) -> None:
    """A notice of maintenance or of a fault is an outage, though it comes with status 200."""
    notice = next((text for text in texts if says("notices.txt", text)), None)
    if notice and not any(says("not_found.txt", text) for text in texts):
        raise FetchError(f"{file.url}: the server says “{notice[:QUOTED]}”")


def _unopened(file: File, access: Access, problem: str, known: File | None = None) -> File:
    """The file stays on record with the members that it had, else as one, for its link to be judged by."""
    file.name = known.name if known else file.name
    file.access, file.problem = access, problem
    if known and (known.members or known.links):
        file.members, file.links = known.members, known.links
    elif not (known and known.access == "open" and not known.is_page):
        file.members = file.members or [Member(None, format_or_archive_of(file.name), None, None)]
    return file


async def _version(remote: RemoteFile, known: File | None) -> str:
    """The CRC of a small file, else one of its size and start, and one of its end. Never of its ETag."""
    size = remote.size
    old = next((one.version for one in known.members if one.path is None), None) if known else None
    if old:
        # Release 0.1 took the version of a large file from its validator. It holds while that does.
        validator = remote.reply.headers.get("etag", "").removeprefix("W/") or modified(remote.reply)
        if old == _crc(
            f"{size} {validator}".encode() + (b"" if validator else remote.start(SIGNATURE_BYTES))
        ):
            return old
    if size is not None and size <= CHECKSUMMED_BYTES and remote.holds(0, size):
        return _crc(remote.start(size))
    end = ""
    if size and remote.can_range and remote.reply.status == 206:
        await remote.fetch(0, HEAD_BYTES)
        await remote.fetch(last := max(0, size - TAIL_BYTES), size)
        end = _crc(remote.content.at(last, TAIL_BYTES))
    version = _crc(f"{size} ".encode() + remote.start(HEAD_BYTES)) + end
    # A cache may serve ranges one week and not the next, so the end counts only if both looks had it.
    return old if old and (old.startswith(version) or version.startswith(old)) else version


def _crc(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"
