"""Finds the inspection that belongs to a file, for as long as the file's version stays."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.geometry.records import Inspection
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.linking.records import OpenFile
from cadscout.pipelines.signatures import steady

AnyFile = CadFile | OpenFile


def inspection_key(file: AnyFile) -> str:
    identity = repr((steady(file.url), file.member, file.size, file.version))
    return hashlib.blake2s(identity.encode(errors="replace"), digest_size=12).hexdigest()


def title_of(file: AnyFile | Inspection) -> str:
    """The file's own name."""
    return (file.member or getattr(file, "name", None) or name_in(file.url)).rpartition("/")[2]


class Inspected:
    """A site's inspections. `files` are all those that the site offers now."""

    def __init__(self, inspections: Iterable[Inspection], files: Iterable[AnyFile]) -> None:
        self.by_key = {one.key: one for one in inspections}
        offered = set(map(inspection_key, files)) if self.by_key else set()
        self._moved: dict[object, list[Inspection]] = defaultdict(list)
        for one in self.by_key.values():
            # A member's version is its checksum, but two loose files may share a date and a size.
            if one.version and (one.member or one.key not in offered):
                self._moved[_content(one)].append(one)

    def of(self, file: AnyFile) -> Inspection | None:
        if found := self.by_key.get(inspection_key(file)):
            return found
        moved = self._moved.get(_content(file), ())
        return moved[0] if moved and (file.member or len(moved) == 1) else None


def _content(file: AnyFile | Inspection) -> object:
    return file.member or name_in(file.url), file.size, file.version
