"""Tells whether a word is an English one. The lexicon lacks rarer words, such as "harp" and "altar".

The table holds a checksum of each lower-case word of SCOWL (copyright Kevin Atkinson and others, free to use
and distribute), as Debian's packages wamerican and wbritish have it. To make it again, install those and run
this module with their two files in /usr/share/dict as arguments.
"""

import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.storage import WEIGHTS, read_table

TABLE = WEIGHTS / "english-words.npy"


def is_english(word: str) -> bool:
    """`word` is in lower case."""
    table, wanted = _table(), np.uint32(zlib.crc32(word.encode("utf-8", "replace")))
    return bool(table.take(table.searchsorted(wanted), mode="clip") == wanted)


@cache
def _table() -> NDArray[np.uint32]:
    return read_table(TABLE)


if __name__ == "__main__":
    words = [word for path in sys.argv[1:] for word in Path(path).read_text("utf-8").split()]
    plain = (word for word in words if word.isascii() and word.isalpha() and word.islower())
    np.save(TABLE, np.unique(np.array([zlib.crc32(word.encode()) for word in plain], np.uint32)))
