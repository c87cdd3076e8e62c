"""A file of which only some spans are at hand."""

import io
from bisect import bisect_right, insort
from collections.abc import Sequence
from typing import IO, Any

Span = tuple[int, int]
"""From the first byte up to, not including, the second."""


class MissingBytesError(Exception):
    """A read needs spans that are not at hand. Fetch them and read again."""

    def __init__(self, spans: list[Span]) -> None:
        super().__init__(spans)
        self.spans = spans


class SparseFile(io.RawIOBase):
    """Reads like a whole file. A window onto it, such as a stored member, is a `SparseFile` too."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.part_starts = [0]
        """Where each part begins, if it was joined from those of a split archive."""
        self._offset = self._position = 0
        self._pieces: list[tuple[int, int, IO[bytes]]] = []

    @classmethod
    def of(cls, file: IO[bytes]) -> "SparseFile":
        """A file that is at hand in full."""
        whole = cls(file.seek(0, io.SEEK_END))
        whole.add(0, file)
        return whole

    @classmethod
    def joined(cls, parts: Sequence["SparseFile"]) -> "SparseFile":
        """One file after another, with what is at hand of each now."""
        whole = cls(0)
        whole.part_starts = []
        for part in parts:
            at = whole.size
            whole.part_starts.append(at)
            whole._pieces += [(at + start, at + end, content) for start, end, content in part._pieces]
            whole.size += part.size
        return whole

    def add(self, start: int, content: IO[bytes]) -> None:
        end = start + content.seek(0, io.SEEK_END)
        if not any(first <= start and end <= last for first, last, _ in self._pieces):
            # No piece lies within another, so that the last to start before a byte reaches furthest.
            self._pieces[:] = [piece for piece in self._pieces if piece[0] < start or piece[1] > end]
            insort(self._pieces, (start, end, content), key=lambda piece: piece[0])

    @property
    def held_from_start(self) -> int:
        """How many of the first bytes are at hand."""
        try:
            self.require(0, self.size)
        except MissingBytesError as error:
            return error.spans[0][0] - self._offset
        return self.size

    def window(self, start: int, size: int) -> "SparseFile":
        view = SparseFile(max(0, min(size, self.size - start)))
        view._offset, view._pieces = self._offset + start, self._pieces
        return view

    def require(self, start: int, end: int) -> None:
        """Raise for the part of a span that is not at hand."""
        start, end = self._offset + max(0, start), self._offset + min(end, self.size)
        while start < end and (piece := self._piece_at(start)):
            start = piece[1]
        while start < end and (piece := self._piece_at(end - 1)):
            end = piece[0]
        if start < end:
            raise MissingBytesError([(start, end)])

    def at(self, start: int, count: int) -> bytes:
        self.require(start, start + count)
        start, end = self._offset + start, self._offset + min(start + count, self.size)
        parts = []
        while start < end:
            piece = self._piece_at(start)
            if piece is None:
                raise MissingBytesError([(start, end)])
            piece[2].seek(start - piece[0])
            parts.append(piece[2].read(min(end, piece[1]) - start))
            start = piece[1]
        return b"".join(parts)

    def _piece_at(self, position: int) -> tuple[int, int, IO[bytes]] | None:
        after = bisect_right(self._pieces, position, key=lambda piece: piece[0])
        return self._pieces[after - 1] if after and position < self._pieces[after - 1][1] else None

    def read(self, size: int | None = -1) -> bytes:
        data = self.at(self._position, self.size if size is None or size < 0 else size)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        memoryview(buffer).cast("B")[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
