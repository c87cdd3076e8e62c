"""What a file is, by its name and by its first bytes."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from urllib.parse import unquote

from cadscout.pipelines.items import Kind
from cadscout.pipelines.wordlists import load_words

SIGNATURE_BYTES = 4096
ARCHIVE_EXTENSIONS = {"zip": "zip", "zipx": "zip", "7z": "7z", "rar": "rar", "tar": "tar", "tgz": "tar"}
SELF_EXTRACTING = "exe"
"""The extension of a program that may have a zip at its end."""
SHARED_WITH_SOFTWARE = frozenset({"obj", "asm", "par"})
"""Formats whose extension compilers use too."""

_NEVER_ZIPPED = frozenset(["3ds", "dwg", "dxf", "fbx", "iges", "obj", "rfa", "rvt", "sat", "step", "stl"])
_STARTS_LIKE = {
    "catdrawing": "catpart",
    "catproduct": "catpart",
    "cgr": "catpart",
    "ifc": "step",
    "sxf": "step",
}
"""Formats whose first bytes may be those of another, so that only the name tells them apart."""
_KINDS: dict[str, Kind] = {"2d": "2d", "3d": "3d", "bim": "bim"}
# "x.stp.gz" is a STEP file, Creo numbers its saves "x.prt.3", and 7-Zip its parts "x.zip.001".
_EXTENSION = re.compile(
    r"\.(\w{1,10}?)(?:\.(?:gz|bz2|xz|zst)|(?<=prt|asm|drw)\.\d+|(?<=zip|\.7z)\.\d{3})?$", re.IGNORECASE
)
_ARCHIVE_SIGNATURE = re.compile(
    rb"(?P<zip>PK(\x03\x04|\x05\x06|\x07\x08|00PK))|(?P<rar>Rar!\x1a\x07)|(?P<sevenzip>7z\xbc\xaf\x27\x1c)"
    rb"|(?P<tar>.{257}ustar)",
    re.DOTALL,
)
_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+"
    rb"<(!doctype html|html|head|body|meta|script|title|h1|div|form|p>)",
    re.DOTALL | re.IGNORECASE,
)
_OTHER_SIGNATURE = re.compile(
    rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp|MZ\x90\0", re.DOTALL
)
_DIMENSIONS = re.compile(r"(?<![0-9])([23])[ _-]?d(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    kind: Kind | None
    extensions: tuple[str, ...]
    signature: str | None


@cache
def formats() -> dict[str, Format]:
    rows = (line.split("\t") for line in load_words("cadscout.pipelines.cad", "formats.txt"))
    return {
        name: Format(name, _KINDS.get(kind), tuple(extensions.split()), signature[0] if signature else None)
        for name, kind, extensions, *signature in rows
    }


@cache
def cad_extensions() -> dict[str, str]:
    """The format's name for each extension."""
    return {extension: known.name for known in formats().values() for extension in known.extensions}


@cache
def other_extensions() -> frozenset[str]:
    return frozenset(load_words("cadscout.pipelines.cad", "other_extensions.txt"))


@lru_cache(maxsize=1024)
def extension_of(name: str) -> str:
    match = _EXTENSION.search(name, max(0, len(name) - 16)) if "." in name else None
    return match[1].lower() if match else ""


def format_of(name: str) -> str | None:
    return cad_extensions().get(extension_of(name))


def archive_of(name: str) -> str | None:
    return ARCHIVE_EXTENSIONS.get(extension_of(name))


def format_or_archive_of(name: str) -> str | None:
    return format_of(name) or archive_of(name)


@lru_cache(maxsize=256)
def name_in(url: str) -> str:
    """The file name that an address shows: a parameter's, as in `get.php?f=a.zip`, or its last segment."""
    address, _, choices = url.partition("#")
    path, _, query = address.partition("?")
    query = f"{query}&{choices}" if "=" in choices else query
    names = [
        unquote(path.rstrip("/").rpartition("/")[2].partition(";")[0])
        if path.rstrip("/").count("/") != 2 or "://" not in path
        else ""
    ]
    if query:
        values = (unquote(parameter.rpartition("=")[2].replace("+", " ")) for parameter in query.split("&"))
        names += [value.rpartition("/")[2].rstrip('"') for value in values]
    return next((name for name in names if is_file_name(name)), names[0])


def is_file_name(name: str) -> bool:
    extension = extension_of(name)
    return extension in cad_extensions() or extension in ARCHIVE_EXTENSIONS or extension in other_extensions()


def is_file_address(url: str) -> bool:
    """Whether the address plainly names a file of any kind, and so no page."""
    return is_file_name(name_in(url.partition("?")[0])) or extension_of(name_in(url)) == "pdf"


def format_by_signature(head: bytes) -> str | None:
    head = head[:SIGNATURE_BYTES]
    return next((name for name, signature in _signatures() if signature.match(head)), None)


def format_by_content(name: str, head: bytes, size: int | None) -> str | None:
    """The format of a loose file. Its first bytes count for more than its name."""
    named, signed = format_of(name), "stl" if is_binary_stl(head, size) else format_by_signature(head)
    if is_other_file(head):
        return None
    return named if signed in (None, _STARTS_LIKE.get(named or "")) else signed


@cache
def _signatures() -> list[tuple[str, re.Pattern[bytes]]]:
    return [(f.name, re.compile(f.signature.encode(), re.DOTALL)) for f in formats().values() if f.signature]


def is_binary_stl(head: bytes, size: int | None) -> bool:
    """It has no signature, but states its number of triangles."""
    triangles = int.from_bytes(head[80:84], "little")
    return triangles > 0 and size == 84 + 50 * triangles


def archive_by_signature(head: bytes) -> str | None:
    if head.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            return "tar" if zlib.decompressobj(31).decompress(head, 512)[257:262] == b"ustar" else None
    match = _ARCHIVE_SIGNATURE.match(head)
    return (match.lastgroup or "").replace("sevenzip", "7z") if match else None


def is_html(head: bytes) -> bool:
    return bool(_HTML.match(head[:SIGNATURE_BYTES]))


def is_other_file(head: bytes) -> bool:
    """A picture, a PDF, a video or a program."""
    return bool(_OTHER_SIGNATURE.match(head))


def kind_of(format_name: str | None, *labels: str) -> Kind | None:
    """A drawing format holds either 2D or 3D: the first of `labels` that says just one of them decides."""
    known = formats().get(format_name or "")
    if known is None or known.kind:
        return known.kind if known else None
    for label in labels:
        if len(said := set(_DIMENSIONS.findall(label))) == 1:
            return "2d" if "2" in said else "3d"
    return None


def is_container(format_name: str | None) -> bool:
    """Whether files of the format may be zips inside, as USDZ and 3MF are, and still be one model."""
    return format_name is not None and format_name not in _NEVER_ZIPPED
