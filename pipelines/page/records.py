"""What one parse of a page yields."""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import count
from operator import attrgetter, itemgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

SHELL_TEXT = 200
"""A page with scripts and fewer characters than this, and no links, is an empty shell."""
_SIBLINGS = 50
"""How far back a node without a block of its own looks for one."""


class PageRefusedError(Exception):
    """The body is no page, or is past a limit. The message is the reason that gets recorded."""


class Kind(IntEnum):
    """What sort of element a box is. A heading's kind is its level."""

    H1 = 1
    H6 = 6
    PARAGRAPH = 7
    OTHER = 8
    ITEM = 9
    CELL = 10
    TERM = 11
    ROW = 12
    CONTROL = 13
    CAPTION = 14
    NAVIGATION = 15
    HEADER = 16
    FOOTER = 17
    ASIDE = 18
    FORM = 19
    MAIN = 20
    ARTICLE = 21


@dataclass(slots=True, kw_only=True)
class Layout:
    """Blocks (lines of text) and boxes (the elements that hold them), as columns in page order.

    Box 0 is the body.
    """

    texts: list[str] = field(default_factory=list)
    boxes: list[int] = field(default_factory=list)
    """The innermost box of each block."""
    linked: list[int] = field(default_factory=list)
    """How many characters of each block are link text."""
    strong: list[int] = field(default_factory=list)
    """How many are bold."""
    nodes: list[LexborNode]
    kinds: list[int]
    parents: list[int]
    starts: list[int]
    ends: list[int]
    """Box `b` holds the blocks from `starts[b]` up to, not including, `ends[b]`."""
    anchors: dict[int, int] = field(default_factory=dict)
    """The block of each link, by the `mem_id` of its node."""

    def outwards(self, box: int) -> list[int]:
        """A box and those that hold it, the body last."""
        boxes = [box]
        while boxes[-1]:
            boxes.append(self.parents[boxes[-1]])
        return boxes


@dataclass(kw_only=True)
class Page:
    """What only some callers need is worked out on first use."""

    url: str
    base: str
    """What relative addresses resolve against: the `<base>` tag, else `url`."""
    tree: LexborHTMLParser
    layout: Layout
    encoding: str = "utf-8"
    """The codec in which a browser sends this page's queries and forms."""
    title: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    """The first content of each meta tag, by its lower-cased name or property."""
    robots: frozenset[str] = frozenset()
    """Lower-cased directives of the meta tags addressed to all robots or to cadscout."""

    @cached_property
    def anchors(self) -> list[LexborNode]:
        return self.tree.tags("a")

    @cached_property
    def hrefs(self) -> list[str]:
        """Of `anchors`, as written; empty for one that has none."""
        return [node.attrs.get("href") or "" for node in self.anchors]

    @cached_property
    def menus(self) -> list[LexborNode]:
        return self.tree.tags("select")

    @cached_property
    def relations(self) -> list[dict[str, str | None]]:
        """The attributes of the `link` elements."""
        return [node.attributes for node in self.tree.tags("link")]

    @property
    def canonical(self) -> str | None:
        """As written."""
        own = (link for link in self.relations if "canonical" in (link.get("rel") or "").lower().split())
        return next((link["href"] for link in own if link.get("href")), None)

    @cached_property
    def text_size(self) -> int:
        """The characters of all blocks."""
        return sum(map(len, self.layout.texts))

    @cached_property
    def is_shell(self) -> bool:
        """Scripts and next to no text: the page needs a browser."""
        return self.text_size < SHELL_TEXT and not any(self.hrefs) and bool(self.tree.css_first("script"))

    @cached_property
    def has_password_field(self) -> bool:
        return any((node.attrs.get("type") or "").lower() == "password" for node in self.tree.tags("input"))

    @cached_property
    def headings(self) -> list[tuple[int, int, str]]:
        """(first block, level, text) of each heading that has text."""
        layout, lowest = self.layout, int(Kind.H6)
        return [
            (start, level, " ".join(layout.texts[start:end]))
            for level, start, end in zip(layout.kinds, layout.starts, layout.ends, strict=True)
            if level <= lowest and start < end
        ]

    @cached_property
    def box_numbers(self) -> dict[int, int]:
        """Each box's number, by the `mem_id` of its node."""
        return dict(zip(map(attrgetter("mem_id"), self.layout.nodes), count()))

    def box_of(self, node: LexborNode) -> int:
        """The innermost box that is or holds a node."""
        current: LexborNode | None = node
        while current is not None and current.mem_id not in self.box_numbers:
            current = current.parent
        return 0 if current is None else self.box_numbers[current.mem_id]

    def block_of(self, node: LexborNode) -> int:
        """The block in which a node stands; for a node without text, the next one. -1 in the head."""
        current: LexborNode | None = node
        while current is not None:
            if (block := self.layout.anchors.get(current.mem_id)) is not None:
                return block
            if (box := self.box_numbers.get(current.mem_id)) is not None:
                return self.layout.starts[box] if current.mem_id == node.mem_id else self._after(node, box)
            node, current = current, current.parent
        return -1

    def _after(self, child: LexborNode, box: int) -> int:
        """The block that follows what comes before `child` in its box."""
        sibling = child.prev
        for _ in range(_SIBLINGS):
            if sibling is None:
                return self.layout.starts[box]
            if (before := self.box_numbers.get(sibling.mem_id)) is not None:
                return self.layout.ends[before]
            if (block := self.layout.anchors.get(sibling.mem_id)) is not None:
                return block
            sibling = sibling.prev
        return max(self.layout.ends[box] - 1, 0)

    def heading_above(self, block: int) -> tuple[int, int, str] | None:
        """The last of `headings` that starts at or before a block."""
        after = bisect_right(self.headings, block, key=itemgetter(0))
        return self.headings[after - 1] if after else None
