"""Reads a product's width, depth and height from labelled values. What is not stated clearly stays null."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from cadscout.classifiers.core.folding import fold
from cadscout.pipelines.items import Size
from cadscout.pipelines.sizes.lengths import (
    FOOT,
    INCH,
    Length,
    Sign,
    Token,
    iter_tokens,
    read_lengths,
    tokenise,
)
from cadscout.pipelines.sizes.words import Axis, size_words

AGREEMENT = 0.03
"""Two statements of one length, as in inches and centimetres, may differ by this share."""
MAX_MM = 200_000
MAX_TEXT = 240

Stated = list[tuple[str, Length]]
"""Lengths, each with the word for its axis."""


def read_size(pairs: Iterable[tuple[str, str]], language: str | None = None) -> Size | None:
    """From (label, value) pairs, such as attributes. A line without a label has "" for one."""
    words = size_words()
    values: defaultdict[Axis, list[Length]] = defaultdict(list)
    sized = [(label, value) for label, value in pairs if is_size_label(label)]
    stated = [_stated(label, value) for label, value in sized if len(value) <= MAX_TEXT]
    if not any(stated):
        return None
    if sum(map(len, stated)) == 1 and _is_of_a_part(max(stated, key=len)[0][1], sized):
        return None
    # Rows that are labelled "L", "P" and "A" explain each other, as the letters of one line do.
    for group in [*(one for one in stated if len(one) > 1), [one[0] for one in stated if len(one) == 1]]:
        axes = words.read_axes([word for word, _ in group], language)
        for word, length in group:
            if word in axes:
                values[axes[word]].append(length)
    mm = {axis: _agreed(lengths) for axis, lengths in values.items()}
    # A length is whichever of width and depth the page does not state.
    if "length" in mm:
        mm.setdefault("depth" if "width" in mm else "width", mm["length"])
    if "diameter" in mm:
        if "length" in mm and "depth" not in mm:
            mm["depth"] = mm["diameter"]
        elif "width" not in mm:
            mm["width"] = mm["diameter"]
            mm.setdefault("depth", mm["diameter"])
    size = Size(mm.get("width"), mm.get("depth"), mm.get("height"))
    return size if size != Size() else None


@lru_cache(maxsize=1 << 12)
def is_size_label(label: str) -> bool:
    """True for "Overall width (cm)" and "Size, W x H", and false for "Seat height" and "Carton size"."""
    return not any(token.sign in (Sign.OTHER, Sign.NUMBER) for token in iter_tokens(label))


@lru_cache(maxsize=1 << 12)
def names_size(label: str) -> bool:
    """As `is_size_label`, but false for a label that says nothing, such as "Product"."""
    return is_size_label(label) and any(token.sign in (Sign.AXIS, Sign.SIZE) for token in tokenise(label))


@lru_cache(maxsize=1 << 12)
def names_other_size(text: str) -> bool:
    """Whether a heading or a line speaks of the packaging, the inside or a cut-out."""
    other, text = size_words().other, fold(text)
    return any(word.lstrip("(").startswith(other) for word in text.split()) or (
        not text.isascii() and any(stem in text for stem in other if stem >= "\u2e80")
    )


def _is_of_a_part(length: Length, sized: list[tuple[str, str]]) -> bool:
    """Whether the page's "Size: 38 x 22 mm" lacks the only length that has a direction."""
    whole = [one for label, value in sized if label for one in read_lengths(tokenise(value[:MAX_TEXT]))]
    joined = [at for at, one in enumerate(whole) if one.is_joined and one.mm]
    sides = [whole[side].mm or 0 for at in joined for side in (at - 1, at)]
    return bool(sides) and all(abs(side - (length.mm or 0)) > AGREEMENT * side for side in sides)


def _agreed(lengths: list[Length]) -> float | None:
    """The metric one of several that agree."""
    values = [length.mm or 0 for length in sorted(lengths, key=lambda length: length.unit in (INCH, FOOT))]
    is_clear = all(length.is_exact for length in lengths) and min(values) >= (1 - AGREEMENT) * max(values)
    return values[0] if is_clear and 0 < values[0] <= MAX_MM else None


@lru_cache(maxsize=1 << 10)
def _stated(label: str, value: str) -> Stated:
    """The products of a site share many statements, so the result is kept, and must not be changed."""
    heads, tokens = tokenise(label), tokenise(value)
    if not any(token.sign == Sign.AXIS for token in heads + tokens) or names_other_size(value):
        return []
    first = next((at for at, token in enumerate(tokens) if token.sign == Sign.NUMBER), 0)
    if any(token.sign == Sign.OTHER or token.text in "±+<>≤≥" for token in tokens[:first]):
        return []
    units = {size_words().units[token.text] for token in _loose_units(heads + tokens)}
    lengths = read_lengths(tokens, units.pop() if len(units) == 1 else None)
    order = _order(heads) or _order(tokens)
    named = [token.text for token in heads if token.sign == Sign.AXIS]
    # Among other words, a letter may be anything: "06H is the status register".
    remarks = [token.start for token in tokens if token.sign == Sign.OTHER]
    plain = [one for one in lengths if one.start < min(remarks, default=MAX_TEXT) or len(one.axis or "") > 2]
    pairs = [(length.axis, length) for length in plain if length.axis]
    if not heads and len(remarks) >= len(pairs) and not order:
        return []
    if len(named) == 1:
        pairs += [(named[0], length) for length in _alone(lengths, tokens)]
    elif order and len(pairs) < 2:
        chains = _chains(lengths)
        pairs = [pair for chain in chains if len(chain) == len(order) for pair in _paired(order, chain)]
    return [(word, length) for word, length in pairs if length.unit]


def _loose_units(tokens: list[Token]) -> Iterator[Token]:
    """Units that follow no number, as in "Width (cm)". In "Breite in cm", "in" is none."""
    for at, token in enumerate(tokens):
        is_word = token.text == "in" and any(later.sign == Sign.UNIT for later in tokens[at + 1 : at + 2])
        if token.sign == Sign.UNIT and not is_word and (not at or tokens[at - 1].sign != Sign.NUMBER):
            yield token


def _order(tokens: list[Token]) -> list[str]:
    """The axes of a legend such as "W x D x H" or "B/H/T"."""
    order: list[str] = []
    for at, token in enumerate(tokens):
        if token.sign == Sign.AXIS:
            if not (order and tokens[at - 1].sign in (Sign.BY, Sign.SPAN, Sign.STOP, Sign.AXIS)):
                order = []
            order.append(token.text)
        elif token.sign not in (Sign.BY, Sign.SPAN, Sign.STOP, Sign.UNIT):
            if len(order) > 1:
                break
            order = []
    # In the French "L x l x H", the first is the length.
    if order[:2] == ["l", "l"]:
        order[:2] = "longueur", "largeur"
    return order if len(order) > 1 else []


def _alone(lengths: list[Length], tokens: list[Token]) -> list[Length]:
    """The lengths after a label such as "Height", up to a remark such as "seat 45 cm"."""
    remark = next((token.start for token in tokens if token.sign == Sign.OTHER), MAX_TEXT)
    own = list(takewhile(lambda length: length.start < remark and not length.axis, lengths))
    return [] if any(length.is_joined for length in own) else own


def _chains(lengths: list[Length]) -> list[list[Length]]:
    """Lengths that an "x" joins, or a stroke as in "80/45/50"."""
    chains: list[list[Length]] = []
    for length in lengths:
        if chains and (length.is_joined or not (length.is_exact or chains[-1][-1].is_exact)):
            chains[-1].append(length)
        else:
            chains.append([length])
    return chains


def _paired(order: list[str], chain: list[Length]) -> Iterator[tuple[str, Length]]:
    is_stroked = len(chain) > 2 and not any(length.is_joined for length in chain)
    for word, length in zip(order, chain, strict=True):
        length.is_exact |= is_stroked
        yield word, length
