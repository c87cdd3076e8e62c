"""Names under which fetched files are safe to write, whatever a server or an archive calls them."""

import posixpath
import re
import unicodedata
from collections.abc import Collection

MAX_NAME_BYTES = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_path(path: str) -> str:
    """A relative path that stays in its folder, is not hidden, and is valid on Windows too."""
    parts = (_safe_name(part) for part in re.split(r"[\\/]", path) if part.strip(". "))
    return "/".join(parts) or "unnamed"


def _safe_name(name: str) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)).strip(". ")
    if len(name.encode()) > MAX_NAME_BYTES:
        extension = posixpath.splitext(name)[1][:12]
        name = name.encode()[: MAX_NAME_BYTES - 50].decode(errors="ignore") + extension
    return f"_{name}" if _DEVICE.match(name) or name.startswith("-") else name


def without_shared_folders(paths: Collection[str]) -> list[str]:
    """Safe paths, less the folders that all are in. They keep their places relative to each other."""
    safe = [safe_path(path) for path in paths]
    shared = posixpath.commonpath([posixpath.dirname(path) for path in safe])
    return [path[len(shared) :].lstrip("/") for path in safe]


def numbered(path: str, number: int) -> str:
    stem, extension = posixpath.splitext(path)
    return path if number == 1 else f"{stem} ({number}){extension}"
