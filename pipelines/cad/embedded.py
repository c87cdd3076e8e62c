"""Addresses of files inside scripts, JSON and attribute values."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import parse_qsl, quote

from cadscout.pipelines.cad.formats import ARCHIVE_EXTENSIONS, cad_extensions, is_file_name, name_in
from cadscout.pipelines.cad.keyword_scan import Sieve
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.wording import cad_words, offers_cad, says_cad, says_download, says_other
from cadscout.pipelines.page.links import refresh_target

MAX_ADDRESS = 2000
MAX_NAMES = 40_000
OBJECT_REACH = 1000
"""How far from an address its JSON object may begin and end."""
_END_OF_NAME = rb"""(?:\.(?:gz|\d+))?(?:["'`?#&\\]|%22|(?<=\w{3})(?:>|\s+[\w-]+=))"""
# These also end keys, properties and the numbers of drawn paths: "error.zip", `range.max`, "l3 5.7z".
_COMMON = re.compile(rb"7z|zip|max|step|obj|par|asm|sat|blend|ply|tar|jt|usd|dft", re.IGNORECASE)
_ESCAPE = re.compile(r"""\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([/"']))""")
_STRING = re.compile(r'"([^"\n]*)"(\s*:)?|\'([^\'\n]*)\'(\s*:)?')
_NAME_OR_BRACE = re.compile(r'''[{}]|\b(?:name|title|productName)"?\s*:\s*"([^"\n]{1,100})"''')
_QUERY = re.compile(r"\?\w[^\s<>{}]*=[^\s<>{}]+")
_JOINED = re.compile(r"""(["'])\s*\+\s*\1""")
_JOINED_NUMBER = re.compile(r"""(["'])\s*\+\s*(\d+)""")
_CALL = re.compile(r"""\b([A-Za-z_]\w*)\(((?:\s*(?:\d++|'[^',]*'|"[^",]*")\s*+,?)++)\)""")
_BASE64_ADDRESS = re.compile(r"(?:aHR0c|L[23])[\w+/-]{8,}={0,2}")
_DOWNLOAD_PATH = re.compile(rb"/(?:download|getfile|dl\b)")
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
    code = _JOINED.sub("", _JOINED_NUMBER.sub(r"\2\1", _unescape(code)))
    # What a script goes on to lengthen is only the start of an address.
    values = (value for value in _values(code) if not re.search(rf"{re.escape(value)}.\s*\+", code))
    return [value for value in values if _is_address(value) or _QUERY.fullmatch(value)]


def wrapped_address(tag: str | None, value: str) -> str:
    """A refresh gives its file after `url=`, and a viewer's frame as a parameter."""
    if tag == "meta":
        return refresh_target(value) or value
    parameters = parse_qsl(value.partition("?")[2]) if tag in ("iframe", "embed") else []
    return next((inner for _, inner in parameters if "/" in inner and is_file_name(name_in(inner))), value)


def labelled_downloads(code: str) -> Iterator[tuple[str, str]]:
    """(address, label) of flat JSON objects such as `{"label": "DWG", "url": "/api/assets/7"}`."""
    data = code.encode(errors="replace") + b"    "
    marks = [*_cad_values().find(data), *(match.start() for match in _DOWNLOAD_PATH.finditer(data))]
    for at in sorted(marks)[:MAX_NAMES]:
        before, after = (
            _unescape(part.decode(errors="ignore"))
            for part in (data[max(0, at - OBJECT_REACH) : at], data[at : at + OBJECT_REACH])
        )
        values = _object_values(before, after)
        label = " ".join(value for value in values if not _is_address(value))
        if says_cad(label) and not says_other(label):
            addresses = [value for value in values if _is_address(value)]
            is_sure = len(addresses) == 1 and offers_cad(label)
            yield from ((value, label) for value in addresses if is_sure or says_download(value))


@cache
def _cad_values() -> Sieve:
    """For quoted texts that begin with a format's name."""
    return Sieve([f"{word} " for word in (*cad_words(), "step") if word not in ("2d", "3d", "cad")], '"')


def addresses_in(value: str) -> list[str]:
    """The addresses in any attribute: its value, the same in base64, or those that a handler quotes."""
    if _BASE64_ADDRESS.fullmatch(value):
        with suppress(ValueError):
            value = base64.b64decode(value + "==", b"-_").decode()
    if "/" not in value and "?" not in value:
        return []
    if _is_address(value) or _QUERY.fullmatch(value):
        # Other values are written with slashes too, such as "multipart/form-data".
        return [value] if re.match(r"https?:|[./?]", value) or re.search(r"\?|\.\w+$", value) else []
    return quoted_addresses(value[:MAX_ADDRESS])


def built_addresses(handler: str, scripts: Callable[[], str]) -> list[str]:
    """For `onclick="get(7)"` beside `function get(id) { open("/download?id=" + id) }`: "/download?id=7"."""
    if not (call := _CALL.search(handler)):
        return []
    definition = rf"{call[1]}\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?)?\(([\w\s,$]*)\)\s*(?:{{|=>)"
    if not (function := re.search(definition, code := scripts())):
        return []
    arguments = (argument.strip().strip("'\"") for argument in call[2].split(","))
    body = code[function.end() : function.end() + OBJECT_REACH].partition("function ")[0]
    if re.search(r"""["']post["']|\.post\(""", body, re.IGNORECASE):
        return []
    for parameter, argument in zip(re.findall(r"[\w$]+", function[1]), arguments, strict=False):
        use = rf"(?:encodeURIComponent\({re.escape(parameter)}\)|{re.escape(parameter)}\b)"
        literal = quote(argument, safe="/")
        body = re.sub(rf"\$\{{{use}\}}", literal, body)
        body = re.sub(rf"""(["'])\s*\+\s*{use}""", rf"{literal}\g<1>", body)
    return quoted_addresses(body.replace("`", '"'))[:1]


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
    return bool(_ADDRESS.fullmatch(text)) and not (is_media_type(text) or re.fullmatch(r"\w+/\w+", text))


def is_media_type(text: str) -> bool:
    """Such as "image/vnd.dwg", which reads like the address of a file."""
    return bool(re.fullmatch(r"(application|audio|drawing|image|model|text)/(vnd\.[\w.+-]+|[\w+-]+)", text))


def _unescape(code: str) -> str:
    if "\\" in code:
        code = _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), code)
        code = code.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return code.replace("&amp;", "&").replace("&quot;", '"')
