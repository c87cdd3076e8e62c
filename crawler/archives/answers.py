"""The first request for a file, and what its answer shows: a name, and whether a page came instead."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from functools import partial
from urllib.parse import unquote

from cadscout.crawler.archives.ranges import RemoteFile, stated_length, whole_limit
from cadscout.crawler.http.exchange import Reply
from cadscout.crawler.phrases import says
from cadscout.pipelines.archives.code_pages import decode_name
from cadscout.pipelines.archives.limits import ArchiveError
from cadscout.pipelines.archives.streams import can_read
from cadscout.pipelines.archives.zip_directory import TAIL_BYTES
from cadscout.pipelines.cad import formats
from cadscout.pipelines.cad.formats import (
    SIGNATURE_BYTES,
    archive_of,
    format_of,
    format_or_archive_of,
    is_file_name,
    name_in,
)

HEAD_BYTES = 1 << 18
"""What is read of a page, and of a large loose file."""
CHECKSUMMED_BYTES = 1 << 20
"""A loose file up to this size is read whole, so that its version follows its content."""
ARCHIVE_HEAD_BYTES = 1 << 14
REFUSAL_BYTES = 1 << 14
"""What is read of a 403, to tell a firewall from a login."""
MAX_EXCUSE = 200
WHOLE_RATHER_THAN_RETRY = 4 << 20
"""From a server that claims ranges and ignored one, a larger archive is asked for by range again."""
_PLAINLY_OTHER = re.compile(r"application/pdf|audio/|font/|video/|image/(jpeg|png|gif|webp)")
_PLAIN_NAME = re.compile(r'filename\s*=\s*("[^"]*"|[^;]*);?', re.IGNORECASE)
_JSON = re.compile(rb'\s*(\{\s*"|\[\s*[{"\]])')


async def open_start(remote: RemoteFile, name: str, conditions: dict[str, str] | None = None) -> None:
    """A zip is known by its end and other files by their start; most opaque addresses are zips."""
    if format_of(name):
        wanted = f"0-{HEAD_BYTES - 1}"
    else:
        wanted = f"-{TAIL_BYTES}" if archive_of(name) in ("zip", None) else f"0-{ARCHIVE_HEAD_BYTES - 1}"
    await remote.open(wanted, partial(_first_limit, remote), conditions or {})


def _first_limit(remote: RemoteFile, reply: Reply) -> int:
    name, length = name_of(remote.url, reply), stated_length(reply) or 0
    if reply.status == 206:
        return HEAD_BYTES + 1
    if reply.status == 403:
        return REFUSAL_BYTES
    if reply.status != 200 or is_plainly_other(reply, name):
        return 0
    if format_of(name):
        return (CHECKSUMMED_BYTES if length <= CHECKSUMMED_BYTES else HEAD_BYTES) + 1
    if not can_read(archive_of(name) or "zip"):
        return ARCHIVE_HEAD_BYTES
    # A form's answer, or a link that works once, may not come a second time.
    is_last_chance = not remote.ranges or (remote.request.body is not None and reply.url == remote.url)
    if is_last_chance:
        return whole_limit(reply)
    if "html" in reply.headers.get("content-type", "").lower():
        return HEAD_BYTES
    if archive_of(name):
        may_range = "bytes" in reply.headers.get("accept-ranges", "") and length > WHOLE_RATHER_THAN_RETRY
        return ARCHIVE_HEAD_BYTES if may_range else whole_limit(reply)
    return TAIL_BYTES


def is_plainly_other(reply: Reply, name: str) -> bool:
    """A name counts for more than a type, which servers guess: they take an Archicad object for sound."""
    content_type = reply.headers.get("content-type", "").lower()
    if format_or_archive_of(name) or formats.extension_of(name) == formats.SELF_EXTRACTING:
        return False
    return bool(_PLAINLY_OTHER.match(content_type)) or (is_file_name(name) and "json" not in content_type)


def name_of(url: str, reply: Reply) -> str:
    """The name that the server gives the file, else the one that an address shows."""
    names = [name_in(url), name_in(reply.url)]
    if given := _name_given(reply.headers.get("content-disposition", "")):
        names.insert(0, re.split(r"[\\/]", given)[-1])
    return next((name for name in names if is_file_name(name)), names[0])


def _name_given(disposition: str) -> str:
    """Download scripts write the header in more ways than its standard allows."""
    line = next((line for line in disposition.splitlines() if "filename" in line.lower()), "")
    message, is_encoded = Message(), "filename*" in line.lower()
    # The encoded name counts, wherever it stands. The plain one is a fallback for old browsers.
    names = line[max(0, line.lower().find("filename")) :]
    message["content-disposition"] = f"attachment; {_PLAIN_NAME.sub('', names) if is_encoded else names}"
    given = (message.get_filename() or "").strip("'\" ")
    if "=?" in given:
        with suppress(HeaderParseError, LookupError, UnicodeError):
            return str(make_header(decode_header(given)))
    return given if is_encoded else unquote(decode_name(given.encode("latin-1", "replace")))


def ends_as_zip(remote: RemoteFile) -> bool:
    start = max(0, remote.content.size - TAIL_BYTES)
    if not remote.holds(start, remote.content.size):
        return False
    tail = remote.content.at(start, TAIL_BYTES)
    end = tail.rfind(b"PK\x05\x06")
    return end >= 0 and end + 22 + int.from_bytes(tail[end + 20 : end + 22], "little") == len(tail)


async def head_of(remote: RemoteFile, name: str) -> bytes:
    """The bytes that tell its format. A request for them also brings what is likely to be wanted next."""
    if not remote.holds(0, SIGNATURE_BYTES):
        is_wanted = format_of(name) or re.search("html|json", remote.reply.headers.get("content-type", ""))
        await remote.fetch(0, HEAD_BYTES if is_wanted else SIGNATURE_BYTES)
    return remote.content.at(0, SIGNATURE_BYTES)


async def text_in_its_place(remote: RemoteFile) -> bytes | None:
    """The start of the page or the JSON message that the server sent, if that is what it sent."""
    reply, name = remote.reply, name_of(remote.url, remote.reply)
    if reply.status not in (200, 206) or not remote.content.size or is_plainly_other(reply, name):
        return None
    if ends_as_zip(remote):
        return None
    try:
        head = await head_of(remote, name)
    except ArchiveError:
        return None
    is_signed = formats.format_by_signature(head) or formats.archive_by_signature(head)
    is_html = "html" in reply.headers.get("content-type", "").lower() and not (is_signed or b"\0" in head)
    is_message = not is_signed and ((is_json(head) and format_of(name) != "gltf") or _is_excuse(head))
    return remote.start(CHECKSUMMED_BYTES) if is_html or is_message or formats.is_html(head) else None


def _is_excuse(head: bytes) -> bool:
    """A line such as "File not found", with which a script gives up after it has sent status 200."""
    text = head.decode(errors="replace").strip()
    return (
        len(head) <= MAX_EXCUSE
        and "\0" not in text
        and (says("not_found.txt", text) or says("notices.txt", text))
    )


def is_json(head: bytes) -> bool:
    return bool(_JSON.match(head))
