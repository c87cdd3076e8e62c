"""Archives that lie on the server in several parts, of which a page need link only one.

A zip tool writes `a.z01`, `a.z02` and at last `a.zip`. 7-Zip cuts any archive into `a.7z.001`, `a.7z.002`.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack

from cadscout.crawler.archives.answers import ends_as_zip, open_start, text_in_its_place
from cadscout.crawler.archives.ranges import RemoteContent, RemoteFile
from cadscout.pipelines.archives.limits import MAX_PARTS, ArchiveError, UnreadableError
from cadscout.pipelines.archives.sparse import SparseFile
from cadscout.pipelines.archives.zip_directory import SPLIT_ZIP, parts_before
from cadscout.pipelines.cad.forms import Submission

_FIRST_OF_NUMBERED = re.compile(r"\.(zip|7z)\.001$", re.IGNORECASE)
_FURTHER_PART = re.compile(r"\.(z\d\d|(zip|7z)\.(?!001)\d{3})$", re.IGNORECASE)


class SplitArchive(RemoteContent):
    """Its parts, read as one file."""

    def __init__(self, parts: Sequence[RemoteFile]) -> None:
        self._parts = parts
        self.content = SparseFile.joined([part.content for part in parts])

    async def fetch(self, start: int, end: int) -> None:
        for part, first in zip(self._parts, self.content.part_starts, strict=True):
            await part.fetch(max(0, start - first), end - first)
        self.requests += 1
        self.content = SparseFile.joined([part.content for part in self._parts])


def is_further_part(name: str) -> bool:
    """Its members are listed under the part that names the archive: the `.zip` or the `.001`."""
    return bool(_FURTHER_PART.search(name))


async def with_other_parts(remote: RemoteFile, name: str, stack: ExitStack) -> RemoteContent:
    """The whole archive of which `remote` may be a part. The other parts last as long as `stack`."""
    parts = [remote]
    if _FIRST_OF_NUMBERED.search(name):
        while part := await _open_part(remote, "001", f"{len(parts) + 1:03}", stack):
            parts.append(part)
            _check_count(len(parts))
    elif ends_as_zip(remote):
        _check_count(count := parts_before(remote.content))
        for number in range(1, count + 1):
            ending = f"{'Z' if name.endswith('ZIP') else 'z'}{number:02}"
            if (part := await _open_part(remote, "zip", ending, stack)) is None:
                raise ArchiveError(f"it is {SPLIT_ZIP}, whose .{ending} is missing")
            parts.insert(-1, part)
    if len(parts) == 1:
        return remote
    for part in parts:
        if part.size is None:
            await part.fetch(0, part.content.size)
    return SplitArchive(parts)


async def _open_part(linked: RemoteFile, own: str, ending: str, stack: ExitStack) -> RemoteFile | None:
    """The file whose address has `ending` where that of the `linked` part has `own`, if there is one."""
    url, is_found = re.subn(rf"(?i)(?<=\.){own}(?=$|[?&])", ending, linked.reply.url)
    if not is_found:
        return None
    part = stack.enter_context(
        RemoteFile(linked.fetcher, Submission(url), linked.referer, ranges=linked.ranges)
    )
    await open_start(part, "part.zip")
    return part if part.reply.status in (200, 206) and await text_in_its_place(part) is None else None


def _check_count(parts: int) -> None:
    if parts > MAX_PARTS:
        raise UnreadableError(f"it is split into more than the limit of {MAX_PARTS} parts")
