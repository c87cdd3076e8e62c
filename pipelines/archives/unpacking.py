"""Takes chosen members out of an archive, into scratch files with names of our own."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile

from cadscout.pipelines.archives.companions import Neighbours, references
from cadscout.pipelines.archives.entries import ArchiveEntry
from cadscout.pipelines.archives.limits import MAX_NESTING, ArchiveError, UnreadableError, check_expansion
from cadscout.pipelines.archives.listing import entries, open_inner
from cadscout.pipelines.archives.sparse import MissingBytesError, Span, SparseFile
from cadscout.pipelines.cad.formats import archive_of


class DamagedMemberError(ArchiveError):
    """A member's bytes are not what the archive's directory says."""


def to_scratch(chunks: Iterable[bytes], scratch: Path) -> Path:
    with NamedTemporaryFile(dir=scratch, delete=False) as file:
        file.writelines(chunks)
    return Path(file.name)


class Unpacking:
    """`run` can be called again after a `MissingBytesError`; it keeps what it has."""

    def __init__(self, kind: str, members: Iterable[str], scratch: Path, *, companions: bool) -> None:
        self.kind, self.scratch, self.companions = kind, scratch, companions
        self.wanted = set(members)
        self.done: dict[str, Path] = {}
        self._missing: list[Span] = []

    def run(self, file: SparseFile) -> dict[str, Path]:
        """The checked content of each member, and of its companions, by path."""
        followed: set[str] = set()
        while self.wanted - self.done.keys():
            self._missing = []
            paths = self._walk(file, self.kind, "", 1)
            if not self._missing and (gone := self.wanted - self.done.keys()):
                self.wanted = self.wanted - gone | _moved(gone, paths)
            if self.companions:
                neighbours = Neighbours(paths)
                for path in self.done.keys() - followed:
                    self.wanted |= neighbours.needed_by(path, references(path, self.done[path]))
                    followed.add(path)
            if self._missing:
                raise MissingBytesError(self._missing)
        return self.done

    def _walk(self, file: SparseFile, kind: str, prefix: str, depth: int) -> list[str]:
        paths, pending = [], self.wanted - self.done.keys()
        for entry in entries(file, kind):
            paths.append(path := prefix + entry.path)
            try:
                if path in pending:
                    self._take(entry, path, file.size)
                elif (
                    depth < MAX_NESTING
                    and (inner := archive_of(path))
                    and any(p.startswith(f"{path}/") for p in pending)
                ):
                    with ExitStack() as stack:
                        paths += self._walk(open_inner(entry, stack), inner, f"{path}/", depth + 1)
            except MissingBytesError as error:
                self._missing += error.spans
        return paths

    def _take(self, entry: ArchiveEntry, path: str, packed: int) -> None:
        # Members may overlap in the archive, so their sum is checked as well as each alone.
        check_expansion(entry.size + sum(done.stat().st_size for done in self.done.values()), packed)
        try:
            self.done[path] = to_scratch(entry.chunks(), self.scratch)
        except UnreadableError as error:
            raise UnreadableError(f"{path}: {error}") from error
        except ArchiveError as error:
            raise DamagedMemberError(f"{path}: {error}") from error


def _moved(gone: set[str], paths: list[str]) -> set[str]:
    """Where members lie after a maker has packed them into other folders."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    found = set()
    for member in sorted(gone):
        namesakes = by_name.get(member.rpartition("/")[2], [])
        if len(namesakes) > 1:
            namesakes = [path for path in namesakes if path.split("/")[-2:] == member.split("/")[-2:]]
        if len(namesakes) != 1 or namesakes[0] in gone:
            raise ArchiveError(f"it no longer holds {member}; crawl the site again")
        found.add(namesakes[0])
    return found
