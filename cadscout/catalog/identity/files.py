"""Knows a file again after its archive was packed anew, its address was signed anew, or it was edited."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Generic, TypeVar

from cadscout.pipelines.cad.formats import is_file_name, name_in
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.linking.records import OpenFile
from cadscout.pipelines.signatures import blurred, steady

AnyFile = CadFile | OpenFile
F = TypeVar("F", bound=AnyFile)
FileKey = tuple[str, str | None, str | None]
Sign = Callable[[AnyFile], Hashable]


def file_key(file: AnyFile) -> FileKey:
    """Tells apart the files of one crawl. Mirrors of an archive share their members' keys.

    To go from one crawl to another, use a `FileIndex`.
    """
    return "" if file.member and file.version else steady(file.url), file.member, file.version


def file_name(file: AnyFile) -> str:
    """Its own name without folders, or "" if the address shows none and the server gave none."""
    if file.member:
        return file.member.rpartition("/")[2]
    return shown if is_file_name(shown := name_in(file.url)) else getattr(file, "name", None) or ""


def _content(file: AnyFile) -> Hashable:
    """Too weak a sign for all files of a site, where two products may have the same drawing."""
    return file.version and (file.format, file.size, file.version)


# The signs by which a file is known again, the surest first. A false value is no sign.
_SAME_CONTENT: tuple[Sign, ...] = (
    file_key,
    lambda file: file.version and (name := file_name(file)) and (name.casefold(), file.version),
    lambda file: (blurred(file.url), file.member, file.version),
)
_EDITED: tuple[Sign, ...] = (
    lambda file: (steady(file.url), file.member),
    lambda file: file.member,
    lambda file: file_name(file).casefold(),
    lambda file: (blurred(file.url), file.member),
)


class FileIndex(Generic[F]):
    """The files of one crawl, in which to look for those of another."""

    def __init__(self, files: Iterable[F]) -> None:
        self._files = list(files)
        self._groups: dict[Sign, dict[Hashable, list[F]]] = {}

    def find(self, old: AnyFile, *, edited: bool = False) -> F | None:
        """The file that `old` is now; None if there is none, or several fit equally well.

        With `edited`, a file of the same place or name counts although its content differs.
        """
        signs = _SAME_CONTENT + _EDITED * edited
        return next(filter(None, (self.by_sign(old, sign) for sign in signs)), None)

    def find_renamed(self, old: AnyFile) -> F | None:
        """The one file that has its content, under any name."""
        return self.by_sign(old, _content)

    def by_sign(self, old: AnyFile, sign: Sign) -> F | None:
        if sign not in self._groups:
            self._groups[sign] = defaultdict(list)
            for file in self._files:
                self._groups[sign][sign(file)].append(file)
        fitting = self._groups[sign].get(key, []) if (key := sign(old)) else []
        if len(fitting) > 1:
            ranks = [_nearness(old, file) for file in fitting]
            best = max(ranks)
            fitting = [file for file, rank in zip(fitting, ranks, strict=True) if rank == best]
        return fitting[0] if len(set(map(file_key, fitting))) == 1 else None


def pair_files(old: Sequence[F], new: Sequence[F]) -> Iterator[tuple[F | None, F | None]]:
    """Each file of a product before and after. One side is None for a file that came or went."""
    before, after = (list({(file_key(f), f.access): f for f in files}.values()) for files in (old, new))
    for sign in (*_SAME_CONTENT, _EDITED[0], _content, *_EDITED[1:]):
        index, paired, unpaired = FileIndex(after), set(), []
        for file in before:
            if (match := index.by_sign(file, sign)) and id(match) not in paired:
                paired.add(id(match))
                yield file, match
            else:
                unpaired.append(file)
        before, after = unpaired, [file for file in after if id(file) not in paired]
    yield from ((file, None) for file in before)
    yield from ((None, file) for file in after)


def _nearness(old: AnyFile, new: AnyFile) -> tuple[int, bool]:
    """How many folders the two paths share at their ends, and whether they lie at one address."""
    ours, theirs = (reversed((file.member or steady(file.url)).split("/")) for file in (old, new))
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    return len(list(shared)), steady(old.url) == steady(new.url)
