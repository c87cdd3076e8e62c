"""Walks an archive, and the archives within it, for CAD files."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

from cadscout.pipelines.archives.entries import ArchiveEntry
from cadscout.pipelines.archives.limits import (
    IN_MEMORY_BYTES,
    MAX_NESTED_BYTES,
    MAX_NESTING,
    ArchiveError,
    check_count,
)
from cadscout.pipelines.archives.sparse import MissingBytesError, Span, SparseFile
from cadscout.pipelines.archives.streams import stream_entries
from cadscout.pipelines.archives.zips import zip_entries
from cadscout.pipelines.cad.formats import SHARED_WITH_SOFTWARE, archive_of, extension_of, format_of
from cadscout.pipelines.cad.records import Member

WINDOW_FROM_BYTES = 256 << 10
"""A smaller stored inner archive is fetched whole, which takes one request instead of two."""
_SOFTWARE = frozenset(["c", "cpp", "dll", "h", "sys"])


def entries(file: SparseFile, kind: str) -> Iterator[ArchiveEntry]:
    """The files of an archive, less the shadows and scraps that desktops leave."""
    found = zip_entries(file) if kind == "zip" else stream_entries(file, kind)
    return (entry for entry in found if not is_clutter(entry.path))


def is_clutter(path: str) -> bool:
    return "__MACOSX/" in path or path.rpartition("/")[2].startswith(("._", "~$", ".DS_Store"))


def open_inner(entry: ArchiveEntry, stack: ExitStack) -> SparseFile:
    """An inner archive as a file, which lasts as long as `stack`."""
    if entry.size > WINDOW_FROM_BYTES and (window := entry.window()):
        return window
    unpacked = stack.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
    for chunk in entry.chunks():
        unpacked.write(chunk)
    return SparseFile.of(unpacked)


def list_members(file: SparseFile, kind: str, *, fetch_inner: bool = True) -> list[Member]:
    """The CAD files in an archive, by path.

    Raises `MissingBytesError` with all that is needed to get further. Without `fetch_inner`, an
    inner archive that is not at hand stays one member.
    """
    listing = _Listing(fetch_inner)
    members = listing.walk(file, kind, "", 1)
    if listing.missing:
        raise MissingBytesError(listing.missing)
    # Of two members with one path, unpacking leaves the later.
    by_path = {member.path or "": member for member in members}
    return [by_path[path] for path in sorted(by_path)]


class _Listing:
    def __init__(self, fetch_inner: bool) -> None:
        self.fetch_inner = fetch_inner
        self.missing: list[Span] = []
        self.count = self.unpacked = 0

    def walk(self, file: SparseFile, kind: str, prefix: str, depth: int) -> list[Member]:
        members, holds_software = [], False
        for entry in entries(file, kind):
            self.count += 1
            check_count(self.count)
            if not entry.size:
                continue
            if format_name := format_of(entry.path):
                members.append(
                    Member(prefix + entry.path, format_name, entry.size, entry.version(), entry.encrypted)
                )
            elif inner_kind := archive_of(entry.path):
                members += self._inner(entry, inner_kind, prefix + entry.path, depth + 1)
            else:
                holds_software |= extension_of(entry.path) in _SOFTWARE
        return [m for m in members if not (holds_software and m.format in SHARED_WITH_SOFTWARE)]

    def _inner(self, entry: ArchiveEntry, kind: str, path: str, depth: int) -> list[Member]:
        try:
            cost = 0 if entry.size > WINDOW_FROM_BYTES and kind == "zip" and entry.window() else entry.size
            if depth <= MAX_NESTING and self.unpacked + cost <= MAX_NESTED_BYTES:
                self.unpacked += cost
                with ExitStack() as stack:
                    return self.walk(open_inner(entry, stack), kind, f"{path}/", depth)
        except MissingBytesError as error:
            self.missing += error.spans if self.fetch_inner else []
        except ArchiveError:
            check_count(self.count)
        return [Member(path, kind, entry.size, entry.version(), entry.encrypted)]
