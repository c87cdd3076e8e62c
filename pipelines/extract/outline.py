"""A page's layout as arrays, shared by all the models."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.pipelines.extract.cues import Cue, Role, class_words, cues
from cadscout.pipelines.page.records import Kind, Layout

MAX_BLOCKS = 4000
"""The models see this many blocks from the start of a page."""
SHORT = 60
"""A heading, a label or a button has at most this many characters."""
PROSE = 80
"""A block of this size, unless it is a link, is running text."""
LINK_SHARE = 0.6
"""A block is a link if at least this share of its characters is link text."""
PLACE_DEPTH = 4
MAX_CLASSES = 5
_LANDMARKS = (Kind.NAVIGATION, Kind.HEADER, Kind.FOOTER, Kind.ASIDE, Kind.FORM, Kind.MAIN, Kind.ARTICLE)
_KIND_ROLES = {int(kind): 1 << bit for bit, kind in enumerate((*_LANDMARKS, Kind.ITEM, Kind.ROW), len(Role))}
ROLES = (*Role.__members__, *(f"{Kind(kind).name}_element" for kind in _KIND_ROLES))
"""The name of each bit of `Look.roles`."""
MEASURES = ("text", "link_text", "prose", "headings", "links")
"""What `Outline.sums` adds up: the size of all text, of link text and of prose, and two counts of blocks."""


def landmark_roles(*kinds: Kind) -> int:
    return sum(_KIND_ROLES[kind] for kind in kinds)


@dataclass(slots=True, eq=False)
class Look:
    """What an element's tag, classes and id say. Elements that look alike share one."""

    words: tuple[str, ...]
    roles: int
    """`Role` flags, and above them one for each kind of landmark."""
    hash: int
    """Of the kind and the first class only: later classes and ids often name the product."""


@lru_cache(maxsize=1 << 14)
def _look(kind: int, classes: str | None, name: str | None) -> Look:
    names = classes.split()[:MAX_CLASSES] if classes else []
    first = names[0].rstrip("0123456789") if names else ""
    found, roles = class_words(name) if name else ((), 0)
    for own, flags in map(class_words, names):
        found += own
        roles |= flags
    return Look(found, roles | _KIND_ROLES.get(kind, 0), crc32(first.encode(), kind))


class _Looks(dict[int, Look]):
    """By box, each worked out when it is first asked for."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def __missing__(self, box: int) -> Look:
        get = self._layout.nodes[box].attributes.get
        look = self[box] = _look(self._layout.kinds[box], get("class"), get("id"))
        return look


def bits(flags: Any, count: int) -> NDArray[np.uint8]:
    """A row of `count` zeros and ones for each value of `flags`."""
    packed = np.asarray(flags, "<u4").reshape(-1, 1).view(np.uint8)
    return np.unpackbits(packed, axis=1, count=count, bitorder="little")


def _as_arrays(count: int, *columns: list[int]) -> list[Indices]:
    """The first `count` values of each column. An empty page counts as one empty block."""
    return [np.fromiter(column or [0], np.intp, count) for column in columns]


class Outline:
    """Sizes are in characters, scaled so that a sentence weighs about the same in any script."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.texts = texts = layout.texts[:MAX_BLOCKS] or [""]
        self.count = count = len(texts)
        self.text = "\n".join(texts)
        self.boxes, linked, strong = _as_arrays(count, layout.boxes, layout.linked, layout.strong)
        self.lengths = np.fromiter(map(len, texts), np.intp, count)
        self.sizes = self.lengths.astype(np.float64)
        sample = "".join(texts[:: count // 40 + 1])
        if len(sample.encode()) > 1.2 * len(sample):
            # An ideograph takes three bytes, and says about as much as two letters.
            extra = np.fromiter((len(text.encode()) for text in texts), np.intp, count) - self.lengths
            self.sizes = np.maximum(self.sizes, 1.1 * extra)
        self.link_shares, self.strong_shares = np.minimum((linked, strong) / np.maximum(self.lengths, 1), 1)
        self._read_boxes()
        self.kinds = self.box_kinds[self.boxes]
        self.is_heading = self.kinds <= int(Kind.H6)
        self.is_link = self.link_shares >= LINK_SHARE
        is_plain = ~self.is_link
        self.cues = np.zeros(count, np.intp)
        labels = ((self.lengths <= SHORT) & (is_plain | self.is_heading)).nonzero()[0]
        self.cues[labels] = [cues(texts[block]) for block in labels.tolist()]
        is_prose = is_plain & (self.sizes >= PROSE)
        measures = {
            "text": self.sizes,
            "link_text": self.sizes * self.link_shares,
            "prose": self.sizes * is_prose,
            "headings": self.is_heading,
            "links": self.is_link,
        }
        self.sums = np.zeros((count + 1, len(MEASURES)), np.float32)
        """For each block, the `MEASURES` of all blocks before it. The last row has those of the page."""
        np.cumsum(np.array([measures[name] for name in MEASURES]).T, axis=0, out=self.sums[1:])
        self.before = dict(zip(MEASURES, self.sums.T, strict=True))
        """The columns of `sums` by name."""
        self.looks = _Looks(layout)

    def _read_boxes(self) -> None:
        layout = self.layout
        count = int(self.boxes.max()) + 1
        columns = (layout.kinds, layout.parents, layout.starts, layout.ends)
        self.box_kinds, self.parents, self.starts, ends = _as_arrays(count, *columns)
        self.parents[0] = 0
        self.ends = np.minimum(ends, self.count)
        self.ends[0] = self.count
        self.spans = self.ends - self.starts
        # Wrappers around the same blocks follow one another, once the empty boxes are left out.
        is_outermost = (self.spans != self.spans[self.parents]) & (self.spans > 0)
        self.outermost = np.maximum.accumulate(np.arange(count) * is_outermost)
        self.wider = self.parents[self.outermost]
        """For each box, the nearest one around it that holds more blocks."""
        spans = np.maximum(self.spans, 0)
        self.nearness = ((spans < 0.8 * self.count + 2) / np.log2(spans + 3)).astype(np.float32)
        """How much each box says about a block in it: less the more it holds, nothing if it is the page."""

    def looks_of(self, boxes: list[int]) -> list[Look]:
        return list(map(self.looks.__getitem__, boxes))

    def around(self, block: int) -> list[int]:
        """The boxes that hold a block, outermost first."""
        return self.layout.outwards(self.boxes.item(block))[::-1]

    def covers(self, blocks: Indices) -> tuple[Indices, Floats]:
        """The boxes that hold any of the ascending `blocks`, and a row for each block of which do."""
        boxes = (blocks.searchsorted(self.starts) < blocks.searchsorted(self.ends)).nonzero()[0]
        column = blocks[:, None]
        return boxes, ((self.starts[boxes] <= column) & (column < self.ends[boxes])).astype(np.float32)

    def between(self, starts: Indices | int, ends: Indices | int) -> dict[str, Any]:
        """The `MEASURES` of the blocks from each start up to its end, by name."""
        within = self.sums.take(ends, axis=0) - self.sums.take(starts, axis=0)
        return dict(zip(MEASURES, within.T, strict=True))

    def place(self, block: int) -> int:
        """A hash of where a block stands that is equal on pages of one template."""
        box, place = self.boxes.item(block), int(self.strong_shares.item(block) > 0.8)
        for _ in range(PLACE_DEPTH):
            place = (place * 1_000_003 + self.looks[box].hash) & 0xFFFFFFFF
            if (box := self.layout.parents[box]) <= 0:
                break
        return place

    def cue_counts(self, start: int = 0, end: int | None = None) -> NDArray[Any]:
        flags = self.cues[start:end]
        counts: NDArray[Any] = bits(flags[flags > 0], len(Cue)).sum(axis=0)
        return counts
