"""Finds any of many words in a large text, some ten times faster than a regular expression."""

import re
import string
from collections.abc import Iterable, Sequence

import numpy as np

_ASCII_WORD = (string.ascii_lowercase + string.digits).encode()
_WORD_BYTES = _ASCII_WORD + bytes(range(128, 256))
FOLD = bytes(byte if byte in _WORD_BYTES else 32 for byte in bytes(range(256)).lower())
"""For `bytes.translate`: letters to lower case, separators to spaces."""
_AFTER_A_WORD = b" " + bytes(range(0xE3, 0xEA))
"""A separator, or the first byte of a Chinese or Japanese character."""
_LONGEST = 64
_LONG, _SHORT = 1, 2
"""In the table of first bytes: only words of eight bytes or more start so, or a shorter one does."""
_FEW = 8
KEPT_CHARACTERS = 1 << 19
_HASH_BITS = 18
_MULTIPLIER = np.uint32(2654435761)


class Sieve:
    """Looks up the first four bytes after each marker in a table, and checks only those that pass."""

    def __init__(self, words: Iterable[str], marker: str, ending: bytes = b"") -> None:
        """A word that ends in a space must stand whole. `ending` is a pattern for what follows any word."""
        self.marker, self._ending = ord(marker), re.compile(ending, re.IGNORECASE).match
        self._words: dict[bytes, list[tuple[bytes, bool]]] = {}
        """(word, whether it must stand whole), by the four bytes with which it may start."""
        for word in sorted({word.encode().translate(FOLD) for word in words}):
            stem = word.rstrip()
            # Each entry of the table lets a few other words pass too, so a short word gets as few as it can.
            lasts = _AFTER_A_WORD + (_ASCII_WORD if word == stem or len(stem) < 3 else b"")
            for start in [stem[:4]] if len(stem) > 3 else [stem.ljust(3) + bytes([last]) for last in lasts]:
                self._words.setdefault(start, []).append((stem, word != stem))
        self._firsts, self._seconds = np.zeros((2, 1 << _HASH_BITS), np.uint8)
        stems = [stem for entries in self._words.values() for stem, _ in entries if len(stem) >= 8]
        self._firsts[_hashes(b"".join(stem[:4] for stem in stems))] = _LONG
        self._seconds[_hashes(b"".join(stem[4:8] for stem in stems))] = 1
        short = (start for start, entries in self._words.items() if any(len(stem) < 8 for stem, _ in entries))
        self._firsts[_hashes(b"".join(short))] = _SHORT

    def find(self, data: bytes) -> list[int]:
        """The positions, each just after a marker, at which one of the words starts."""
        if len(data) < 5:
            return []
        markers = (np.frombuffer(data, np.uint8, len(data) - 4) == self.marker).nonzero()[0]
        quads = np.ndarray(len(data) - 4, np.uint32, data, 1, (1,))
        firsts = self._firsts.take(_hashes(quads[markers].tobytes().translate(FOLD)))
        passed = firsts.nonzero()[0]
        markers = markers[passed]
        if len(passed) > _FEW:
            # "products" starts like "product sheet", and is in most addresses.
            seconds = quads[np.minimum(markers + 4, len(quads) - 1)].tobytes().translate(FOLD)
            markers = markers[firsts[passed] + self._seconds.take(_hashes(seconds)) > _LONG]
        return [at for at in (markers + 1).tolist() if self._is_word(data, at)]

    def _is_word(self, data: bytes, at: int) -> bool:
        text = data[at : at + _LONGEST].translate(FOLD) + b" "
        for word, is_whole in self._words.get(text[:4], ()):
            is_there = text.startswith(word) and not (is_whole and text[len(word)] in _ASCII_WORD)
            if is_there and self._ending(data, at + len(word)):
                return True
        return False


class LineSieve:
    """Finds the lines in which a word starts. The pages of a site repeat most, so the answers are kept."""

    def __init__(self, words: Iterable[str]) -> None:
        self._sieve = Sieve(words, " ")
        self._kept: tuple[set[str], set[str]] = set(), set()
        """The lines without a word, and those with one."""
        self._size = 0

    def numbers_in(self, lines: Sequence[str]) -> list[int]:
        if self._size > KEPT_CHARACTERS:
            self._kept, self._size = (set(), set()), 0
        plain, worded = self._kept
        others = set(lines) - plain
        if new := others - worded:
            found = self._with_word(list(new))
            worded |= found
            plain |= new - found
            self._size += sum(map(len, new))
        found = others & worded
        return [number for number, line in enumerate(lines) if line in found] if found else []

    def _with_word(self, lines: list[str]) -> set[str]:
        # With two separators, no phrase can run on from one line into the next.
        data = (" " + "\0 ".join(lines) + "    ").encode(errors="replace")
        found, line, last = set(), 0, 0
        for at in self._sieve.find(data.translate(FOLD)):
            line, last = line + data.count(0, last, at), at
            found.add(lines[min(line, len(lines) - 1)])
        return found


def _hashes(quads: bytes) -> np.ndarray:
    return (np.frombuffer(quads, np.uint32) * _MULTIPLIER) >> (32 - _HASH_BITS)
