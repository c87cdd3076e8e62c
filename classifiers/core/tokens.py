"""Cuts a batch of texts into words and symbols, in a few array operations for the whole batch."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Hashes = NDArray[np.uint64]

SPACE, SYMBOL, IDEOGRAPH, LOWER, UPPER, DIGIT = range(6)
SHAPES = 64
"""Every `Tokens.shapes` value is below this."""
BATCH_CHARACTERS = 1 << 15
"""Batches of about this size keep their arrays in the processor's cache."""

_LAST_CHARACTER = 0xFFFF
_BASE = 0x9E3779B97F4A7C15
_MIX = np.uint64(0xD6E8FEB86659FD93)
_CACHED_POWERS = 4 * BATCH_CHARACTERS


def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """Each character's kind, and its folded form: lower case, plain punctuation, and 0 for any digit."""
    folded = np.arange(_LAST_CHARACTER + 1, dtype=np.uint32)
    characters = folded.view("U1")
    kinds = np.full(len(folded), SYMBOL, np.uint8)
    kinds[np.strings.isalpha(characters)] = LOWER
    kinds[[code for code in range(0x300, 0xF00) if unicodedata.category(chr(code))[0] == "M"]] = LOWER
    kinds[0x3040:0xA000] = IDEOGRAPH
    kinds[np.strings.isupper(characters)] = UPPER
    kinds[np.strings.isdecimal(characters)] = DIGIT
    kinds[np.strings.isspace(characters)] = SPACE
    kinds[[*range(0x20), 0x200B, 0xFEFF]] = SPACE
    kinds[0xAD] = LOWER  # A soft hyphen stands inside a word.
    capitals = np.flatnonzero(kinds == UPPER)
    folded[capitals] = [ord(chr(code).lower()[0]) for code in capitals.tolist()]
    folded[kinds == DIGIT] = ord("0")
    for plain, typeset in (("'", "‘’‚´`"), ('"', "“”„«»"), ("-", "‐‑–—"), (".", "。"), (",", "、，")):
        folded[[ord(mark) for mark in typeset]] = ord(plain)
    return kinds, folded.astype(np.uint16)


def _powers(count: int) -> Hashes:
    """The hash's base and its inverse modulo 2**64, to the powers 1 to `count`."""
    bases = np.array([[_BASE], [pow(_BASE, -1, 1 << 64)]], np.uint64)
    return np.cumprod(np.broadcast_to(bases, (2, count)), axis=1, dtype=np.uint64)


_KINDS, _FOLDED = _character_tables()
_POWERS = _powers(_CACHED_POWERS)


class Characters:
    """Texts laid end to end with a space around each, and the hash of any stretch of them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = f" {' '.join(texts)} "
        encoded = self.text.encode("utf-32-le", "surrogatepass")
        codes = np.minimum(np.frombuffer(encoded, np.uint32), _LAST_CHARACTER).astype(np.intp)
        self.kinds = _KINDS.take(codes)
        self.folded = _FOLDED.take(codes)
        self.offsets: Indices = np.cumsum([1, *(len(text) + 1 for text in texts)])
        """Where each text starts, and where one more would."""
        powers, self._inverses = _POWERS if len(codes) <= _CACHED_POWERS else _powers(len(codes))
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(self.folded * powers[: len(codes)], out=self._sums[1:])

    def hashes(self, starts: Indices, ends: Indices) -> Hashes:
        """A hash of each stretch of characters. Stretches that differ only by folding get the same hash."""
        hashes: Hashes = (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)
        return hashes


def buckets(hashes: Hashes, bits: int, salt: int | Hashes = 0) -> Indices:
    """Spread hashes over `2**bits` places; another salt gives other places."""
    return (((hashes + salt) * _MIX) >> np.uint64(64 - bits)).view(np.intp)


def salts(count: int) -> Hashes:
    """A column of salts, one for each row of hashes."""
    return np.arange(count, dtype=np.uint64)[:, None] << np.uint64(32)


@dataclass(slots=True, frozen=True)
class Span:
    """`text[start:end]`, and how sure the model is of it."""

    start: int
    end: int
    probability: float


class Tokens:
    """The words and symbols of all texts in one row. Text `i` has `bounds[i]:bounds[i + 1]`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.characters = Characters(texts)
        kinds = self.characters.kinds
        in_word = kinds >= LOWER
        cut = ~(in_word[1:] & in_word[:-1])
        visible = kinds != SPACE
        self.starts: Indices = np.flatnonzero(cut & visible[1:]) + 1
        self.ends: Indices = np.flatnonzero(cut & visible[:-1]) + 1
        self.lengths = self.ends - self.starts
        self.bounds: Indices = np.searchsorted(self.starts, self.characters.offsets)
        self.counts = self.bounds[1:] - self.bounds[:-1]
        self.words = self.characters.hashes(self.starts, self.ends)
        self.first_kinds = kinds.take(self.starts)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def owners(self) -> Indices:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return self.first_kinds > SYMBOL

    @cached_property
    def is_spaced(self) -> NDArray[np.bool_]:
        """Whether a space, or the start of its text, comes before the token."""
        spaced: NDArray[np.bool_] = self.characters.kinds.take(self.starts - 1) == SPACE
        return spaced

    @cached_property
    def shapes(self) -> Indices:
        """The kind of the first character, the kinds of the others, and `is_spaced`."""
        kinds = self.characters.kinds
        present = np.array([0, 0, 0, 1, 2, 4], np.uint8).take(kinds)
        present[self.starts] = 0
        rest = np.bitwise_or.reduceat(present, self.starts)
        first = np.array([0, 0, 1, 1, 2, 3], np.intp).take(self.first_kinds)
        shapes: Indices = (first * 8 + rest) * 2 + self.is_spaced
        return shapes

    def written(self, which: Indices) -> list[str]:
        """The tokens at the indices `which`, spelled as in their texts."""
        edges = zip(self.starts[which].tolist(), self.ends[which].tolist(), strict=True)
        return [self.characters.text[start:end] for start, end in edges]

    def prefixes(self, length: int | Indices) -> Hashes:
        return self.characters.hashes(self.starts, np.minimum(self.starts + length, self.ends))

    def suffixes(self, length: int | Indices) -> Hashes:
        return self.characters.hashes(np.maximum(self.ends - length, self.starts), self.ends)

    def after_previous(self, hashes: Hashes) -> Hashes:
        """A hash of each token's value together with that of the token before it in its text."""
        previous = np.zeros(len(hashes) + 1, np.uint64)
        previous[1:] = hashes
        previous[self.bounds] = 0
        return hashes + (previous[:-1] + np.uint64(1)) * _MIX

    def totals(self, values: Floats) -> Floats:
        """The sum of the tokens' values, or rows, in each text."""
        totals = np.zeros((len(self.counts), *values.shape[1:]), np.float32)
        filled = self.counts > 0
        totals[filled] = np.add.reduceat(values, self.bounds[:-1][filled])
        return totals

    def inside(self, spans: Sequence[Sequence[Sequence[int]]]) -> NDArray[np.bool_]:
        """Whether each token starts in one of the (start, end) pairs of its text."""
        inside = np.zeros(len(self), np.bool_)
        for offset, own in zip(self.characters.offsets.tolist(), spans, strict=False):
            for start, end in own:
                first, last = np.searchsorted(self.starts, [offset + start, offset + end])
                inside[first:last] = True
        return inside

    def spans(self, chosen: NDArray[np.bool_], probabilities: Floats) -> list[list[Span]]:
        """Each text's runs of chosen tokens, with their mean probability."""
        found: list[list[Span]] = [[] for _ in self.counts]
        continues = np.zeros(len(self) + 1, np.bool_)
        continues[1:-1] = chosen[1:] & chosen[:-1]
        continues[self.bounds] = False
        firsts = np.flatnonzero(chosen & ~continues[:-1]).tolist()
        lasts = np.flatnonzero(chosen & ~continues[1:]).tolist()
        for first, last in zip(firsts, lasts, strict=True):
            owner = self.owners[first]
            offset = self.characters.offsets[owner]
            probability = float(probabilities[first : last + 1].sum()) / (last + 1 - first)
            span = Span(
                int(self.starts[first] - offset), int(self.ends[last] - offset), round(probability, 4)
            )
            found[owner].append(span)
        return found


def batches(texts: Sequence[str]) -> Iterator[Tokens]:
    """The texts in order, a few at a time, so that memory does not grow with their number."""
    first = size = 0
    for number, text in enumerate(texts, 1):
        size += len(text) + 1
        if size >= BATCH_CHARACTERS or number == len(texts):
            yield Tokens(texts[first:number])
            first, size = number, 0


def sigmoid(scores: NDArray[np.floating]) -> Floats:
    return (0.5 + 0.5 * np.tanh(0.5 * scores)).astype(np.float32, copy=False)


def logit(probabilities: NDArray[Any] | float, surest: float = 1 - 1e-6) -> NDArray[Any]:
    """The log odds. No probability counts as nearer to 0 or 1 than `surest`."""
    held = np.clip(probabilities, 1 - surest, surest)
    odds: NDArray[Any] = np.log(held / (1 - held))
    return odds
