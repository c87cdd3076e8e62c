"""Addresses of files inside scripts, JSON and attribute values."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import parse_qsl

from cadscout.pipelines.cad.formats import ARCHIVE_EXTENSIONS, cad_extensions, is_file_name, name_in
from cadscout.pipelines.cad.keyword_scan import Sieve
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.wording import says_cad, says_download, says_other

MAX_ADDRESS = 2000
MAX_NAMES = 40_000
OBJECT_REACH = 1000
"""How far from an address its JSON object may begin and end."""
_END_OF_NAME = rb"""(?:\.(?:gz|\d+))?(?:["'`?#&\\]|%22|(?<=\w{3})(?:>|\s+[\w-]+=))"""
# These also end keys, properties and the numbers of drawn paths: "error.zip", `range.max`, "l3 5.7z".
_COMMON = re.compile(rb"7z|zip|max|step|obj|par|asm|sat|blend|ply|tar|jt", re.IGNORECASE)
_ESCAPE = re.compile(r"""\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([/"']))""")
_STRING = re.compile(r'"([^"\n]*)"(\s*:)?|\'([^\'\n]*)\'(\s*:)?')
_REFRESH = re.compile(r"^[\d\s.]*[;,]\s*url\s*=\s*", re.IGNORECASE)
_NAME_OR_BRACE = re.compile(r'''[{}]|\b(?:name|title|productName)"?\s*:\s*"([^"\n]{1,100})"''')
_ADDRESS = re.compile(r"(?:https?:/|\.\.?)?/[^\s<>{}*$|^][^<>{}*$|^\n]*|[\w.-]+[/?][^\s<>{}*$|^]+")


@cache
def _extensions() -> Sieve:
    return Sieve([f"{name} " for name in (*cad_extensions(), *ARCHIVE_EXTENSIONS)], ".", _END_OF_NAME)


def extension_positions(data: bytes) -> list[int]:
    """Where the extension of a CAD file or an archive ends a name."""
    return [
        at
        for at in _extensions().find(data)[:MAX_NAMES]
        if not _COMMON.match(data, at) or _is_in_address(data, at)
    ]


def _is_in_address(data: bytes, position: int) -> bool:
    before = data[max(0, position - 200) : position]
    opening = max(before.rfind(b'"'), before.rfind(b"'"))
    return (
        b"/" in before[opening + 1 :]
        or b"u002F" in before[opening + 1 :]
        or before[: max(0, opening)].endswith((b"href=", b"src=", b"url=", b"open("))
    )


def named_files(code: str) -> Iterator[tuple[str, str]]:
    """(address, label) of each quoted file name with a known extension."""
    data = code.encode(errors="replace") + b"  "
    for at in extension_positions(data):
        start = max(0, at - MAX_ADDRESS)
        before, after = (
            _unescape(part.decode(errors="ignore")) for part in (data[start:at], data[at : at + MAX_ADDRESS])
        )
        opening = max(map(before.rfind, "\"'`"))
        # An apostrophe within a name must not cut it short.
        if before[opening : opening + 1] == "'" and before[opening - 1 : opening].isalnum():
            opening = before.rfind('"')
        closing = after.find(before[opening]) if opening >= 0 else -1
        if closing < 0:
            continue
        value = before[opening + 1 :] + after[:closing]
        others = _object_values(before[:opening], after[closing + 1 :])
        if "/" not in value:
            # A bare name beside an opaque address labels that address.
            addresses = [other for other in others if _is_address(other) and "." not in name_in(other)]
            if len(addresses) == 1:
                yield addresses[0], value
        elif _is_address(value):
            label = " ".join(other for other in others if not _is_address(other))
            yield value, label if says_something(label) else f"{_owner(before[:opening])} {label}".strip()


def quoted_addresses(code: str) -> list[str]:
    """The addresses that a handler such as `window.open('/get?id=7')` quotes."""
    return [value for value in _values(_unescape(code)) if _is_address(value)]


def wrapped_address(tag: str | None, value: str) -> str:
    """A refresh gives its file after `url=`, and a viewer's frame as a parameter."""
    if tag == "meta":
        return _REFRESH.sub("", value)
    parameters = parse_qsl(value.partition("?")[2]) if tag in ("iframe", "embed") else []
    return next((inner for _, inner in parameters if "/" in inner and is_file_name(name_in(inner))), value)


def labelled_downloads(code: str) -> Iterator[tuple[str, str]]:
    """(address, label) of flat JSON objects such as `{"label": "DWG", "url": "/download/7"}`."""
    for match in re.finditer(r"/(?:download|getfile|dl\b)", code):
        before = _unescape(code[max(0, match.start() - OBJECT_REACH) : match.start()])
        values = _object_values(before, _unescape(code[match.start() : match.start() + OBJECT_REACH]))
        label = " ".join(value for value in values if not _is_address(value))
        if says_cad(label) and not says_other(label):
            yield from ((value, label) for value in values if _is_address(value) and says_download(value))


def _object_values(before: str, after: str) -> list[str]:
    before, after = before[-OBJECT_REACH:], after[:OBJECT_REACH]
    start, end = before.rfind("{"), after.find("}")
    if start < 0 or end < 0 or "}" in before[start:] or "{" in after[:end] or "<" in before[start:]:
        return []
    return _values(before[start:] + after[:end])


def _owner(before: str) -> str:
    """The name of the object that lists a file, as in `{"name": "Aero", "files": [{"url": …`."""
    depth, opened = 0, 0
    for token in reversed(list(_NAME_OR_BRACE.finditer(before))):
        if token[0] == "}":
            depth += 1
        elif token[0] == "{":
            depth, opened = max(0, depth - 1), opened + (not depth)
            if opened > 1:
                break
        elif not depth and says_something(token[1]) and not is_file_name(token[1]):
            return token[1]
    return ""


def _values(code: str) -> list[str]:
    found = _STRING.findall(code)
    return [
        double or single
        for double, key, single, other_key in found
        if (double or single) and not key + other_key
    ]


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text)) and not re.match(
        r"(application|model|image|text)/[\w.+-]+$|\w+/\w+$", text
    )


def _unescape(code: str) -> str:
    if "\\" in code:
        code = _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), code)
        code = code.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return code.replace("&amp;", "&").replace("&quot;", '"')
