"""Finds the CAD files among local files, folders and archives, and loads them one at a time."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from cadscout.pipelines.archives.companions import references
from cadscout.pipelines.archives.limits import ArchiveError
from cadscout.pipelines.archives.listing import is_clutter, list_members
from cadscout.pipelines.archives.sparse import SparseFile
from cadscout.pipelines.archives.unpacking import Unpacking
from cadscout.pipelines.cad.formats import SIGNATURE_BYTES, archive_by_signature, archive_of, format_of
from cadscout.pipelines.cad.records import Member
from cadscout.pipelines.geometry.limits import MAX_FILE_BYTES
from cadscout.pipelines.geometry.records import Examination, Order
from cadscout.pipelines.geometry.sandbox import TOO_LARGE, failed, format_in

Loaded = Order | Examination
"""What to read, or already the answer that it cannot be read."""
MEMBERS_AT_ONCE = 200
_OPENERS: dict[bytes, Callable[[Path], gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile]] = {
    b"\x1f\x8b\x08": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7z": lzma.LZMAFile,
}


def load_all(paths: Iterable[Path]) -> Iterator[tuple[str, Loaded]]:
    """Each file with the name to show for it. A member's name follows its archive's, after a slash."""
    for path in paths:
        inside = sorted(_walk(path)) if path.is_dir() else [path]
        if not inside:
            yield str(path), failed(None, "it holds no CAD file")
        for file in inside:
            try:
                yield from _load(file, is_named=file == path)
            except OSError as error:
                yield str(file), failed(format_of(file.name), f"it cannot be opened: {error.strerror}")
            except ArchiveError as error:
                yield str(file), failed(archive_of(file.name), str(error))


def order_for(path: Path, name: str, companions: Iterable[tuple[str, Path]] = ()) -> Loaded:
    """`name` is the file's own. `companions` are the files that it may refer to, by their names."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if opener := _OPENERS.get(content[:3]):
        try:
            with opener(path) as packed:
                content = packed.read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error, lzma.LZMAError):
            return failed(format_of(name), "it is compressed, and damaged")
    order = Order(format_in(content, name), content)
    buffers = [pair for pair in companions if order.format == "gltf" and pair[0].lower().endswith(".bin")]
    if len(content) + sum(other.stat().st_size for _, other in buffers) > MAX_FILE_BYTES:
        return failed(order.format, TOO_LARGE)
    order.companions = {other.rpartition("/")[2]: buffer.read_bytes() for other, buffer in buffers}
    return order


def load_file(path: Path) -> Loaded:
    """A glTF file gets the buffers that it names, if they lie beside it. No reference leads anywhere else."""
    names = references(path.name, path) if format_of(path.name) == "gltf" else []
    beside = {other.name: other for other in path.parent.iterdir()} if names else {}
    wanted = {form.rpartition("/")[2] for name in names for form in (name, unquote(name))}
    return order_for(path, path.name, [(name, beside[name]) for name in wanted & beside.keys()])


def _walk(folder: Path) -> Iterator[Path]:
    for root, _, names in os.walk(folder):
        paths = (Path(root, name) for name in names if format_of(name) or archive_of(name))
        yield from (path for path in paths if path.is_file() and not is_clutter(path.as_posix()))


def _load(path: Path, is_named: bool) -> Iterator[tuple[str, Loaded]]:
    if not archive_of(path.name):
        yield str(path), load_file(path)
        return
    with path.open("rb") as file:
        kind = archive_by_signature(file.read(SIGNATURE_BYTES)) or archive_of(path.name) or "zip"
        archive = SparseFile.of(file)
        members = list_members(archive, kind)
        if is_named and not members:
            raise ArchiveError("it holds no CAD file")
        for start in range(0, len(members), MEMBERS_AT_ONCE):
            for member, loaded in _unpacked(archive, kind, members[start : start + MEMBERS_AT_ONCE]):
                yield f"{path}/{member}", loaded


def _unpacked(archive: SparseFile, kind: str, members: list[Member]) -> Iterator[tuple[str, Loaded]]:
    with TemporaryDirectory() as scratch:
        sizes = {member.path or "": member.size or 0 for member in members}
        small = [name for name, size in sizes.items() if size <= MAX_FILE_BYTES]
        has_gltf = any(member.format == "gltf" for member in members)
        # Some kinds of archive can only be read from their start, so all are taken in one pass.
        together = Unpacking(kind, small, Path(scratch), companions=has_gltf)
        with suppress(ArchiveError):
            together.run(archive)
        for name, size in sizes.items():
            try:
                if size > MAX_FILE_BYTES:
                    raise ArchiveError(TOO_LARGE)
                alone = Unpacking(kind, [name], Path(scratch), companions=has_gltf)
                done = together.done if name in together.done else alone.run(archive)
                yield name, order_for(done[name], name, beside(name, done))
            except ArchiveError as error:
                yield name, failed(format_of(name), str(error).removeprefix(f"{name}: "))


def beside(name: str, contents: Mapping[str, Path]) -> list[tuple[str, Path]]:
    """The unpacked files in a member's folder and below, the nearest last."""
    folder = name[: name.rfind("/") + 1]
    return sorted(
        (pair for pair in contents.items() if pair[0].startswith(folder)), key=lambda pair: -len(pair[0])
    )
