"""Finds any of many words in a large text, some ten times faster than a regular expression."""

import re
import string
from collections.abc import Iterable

import numpy as np

_WORD_BYTES = (string.ascii_lowercase + string.digits).encode() + bytes(range(128, 256))
FOLD = bytes(byte if byte in _WORD_BYTES else 32 for byte in bytes(range(256)).lower())
"""For `bytes.translate`: letters to lower case, separators to spaces."""
_HASH_BITS = 16
_MULTIPLIER = np.uint32(2654435761)


class Sieve:
    """Looks up the first four bytes after each marker in a table, and checks only those that pass."""

    def __init__(self, words: Iterable[str], marker: str, ending: bytes = b"") -> None:
        """A word that ends in a space must stand whole. `ending` is a pattern for what follows any word."""
        self.marker = ord(marker)
        folded = sorted({word.encode().translate(FOLD) for word in words})
        choices = b"|".join(
            re.sub(b" $", b"(?![a-z0-9])", word).replace(b" ", b"[^a-z0-9]") for word in folded
        )
        self.check = re.compile(b"(?:%s)%s" % (choices, ending), re.IGNORECASE).match
        starts = {(word.rstrip() + b" ")[:4] for word in folded}
        full = [
            start + last
            for start in starts
            for last in ([b""] if len(start) == 4 else [bytes([byte]) for byte in set(FOLD)])
        ]
        self.table = np.zeros(1 << _HASH_BITS, bool)
        self.table[_hashes(b"".join(full))] = True

    def find(self, data: bytes) -> list[int]:
        """The positions, each just after a marker, at which one of the words starts."""
        if len(data) < 5:
            return []
        markers = np.flatnonzero(np.frombuffer(data, np.uint8, len(data) - 4) == self.marker)
        quads = np.ndarray(len(data) - 4, np.uint32, data, 1, (1,))[markers]
        passed = self.table.take(_hashes(quads.tobytes().translate(FOLD)))
        return [at for at in (markers[passed] + 1).tolist() if self.check(data, at)]


def _hashes(quads: bytes) -> np.ndarray:
    return (np.frombuffer(quads, np.uint32) * _MULTIPLIER) >> (32 - _HASH_BITS)
