"""What stands over a download: a heading, or what a download area has in a heading's place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.wording import says_cad, says_download
from cadscout.pipelines.page.blocks import spaced_text
from cadscout.pipelines.page.records import Kind, Page

MAX_TITLE = 100
MAX_STEPS = 40
"""How many rows, or headings, back a title is looked for."""
MAX_LINKS = 40
_TITLE_KINDS = frozenset([Kind.TERM, Kind.CONTROL, Kind.CAPTION])
_TITLE_CLASS = re.compile(r"title|head|name|group", re.IGNORECASE)


class Titles:
    def __init__(self, page: Page) -> None:
        self._page, self._layout = page, page.layout
        self._reaches: dict[int, int] = {}
        self._downloads: dict[int, list[int]] = {}

    def heading(self, block: int) -> str:
        return next(self._headings(block), "")

    def over(self, node: LexborNode, box: int, block: int, is_named: bool) -> list[str]:
        """The nearest first. `is_named` says that the link or its row holds more than "DWG, 2 MB"."""
        ancestors = self._layout.outwards(box)
        cell = next((at for at in ancestors if self._layout.nodes[at].tag == "td"), None)
        group = node.parent.attrs.get("label") if node.tag == "option" and node.parent else None
        # "3D models" and "Downloads" only subdivide what the heading above them names.
        subjects = (text for text in self._headings(block) if says_something(text) and not _is_offer(text))
        heading = self.heading(block)
        titles = [
            group,
            *(self._in_table(self._layout.nodes[cell]) if cell else ()),
            *self._lines_before(block, set(ancestors), is_named),
            heading,
            next(subjects, None),
        ]
        return list(dict.fromkeys(filter(None, titles)))

    def download_blocks(self, box: int) -> list[int]:
        """The blocks of the first links in a box that look like downloads."""
        if box not in self._downloads:
            anchors = self._layout.nodes[box].css("a[href]")[:MAX_LINKS]
            self._downloads[box] = [
                self._page.block_of(anchor)
                for anchor in anchors
                if is_file_address(href := anchor.attrs.get("href") or "")
                or _is_offer(anchor.text())
                or says_download(href)
            ]
        return self._downloads[box]

    def _headings(self, block: int) -> Iterator[str]:
        """The heading that governs a block, then those that govern that one."""
        headings, lowest = self._page.headings, Kind.H6 + 1
        after = bisect_right(headings, block, key=lambda heading: heading[0])
        for start, level, text in reversed(headings[max(0, after - MAX_STEPS) : after]):
            if level < lowest:
                if block >= self._reach(start, level):
                    return
                lowest = level
                yield text

    def _reach(self, start: int, level: int) -> int:
        """Where a heading stops governing: the last teaser's heading says nothing of the footer."""
        if start not in self._reaches:
            layout, headings = self._layout, self._page.headings
            before = bisect_left(headings, start, key=lambda heading: heading[0])
            earlier = next(
                (headings[at][0] for at in range(before - 1, -1, -1) if headings[at][1] <= level), -1
            )
            box = layout.boxes[start]
            while box and layout.starts[box] > earlier:
                box = layout.parents[box]
            self._reaches[start] = layout.ends[box] if box else len(layout.texts) + 1
        return self._reaches[start]

    def _in_table(self, cell: LexborNode) -> Iterator[str]:
        """The cells that reach down into its row, and the head of its column."""
        row = cell.parent
        if row is None or row.parent is None:
            return
        for distance, above in enumerate(islice(_before(row), MAX_STEPS), 1):
            first = next(above.iter(), None)
            if first and (span := first.attrs.get("rowspan") or "").isdecimal():
                yield from [spaced_text(first)] * (distance < int(span[:4]))
                return
        table = row.parent.parent
        section = table and next((part for part in table.iter() if part.tag in ("thead", "tbody")), None)
        head = section and next(section.iter(), None)
        if head and head.mem_id != row.mem_id and len(heads := list(head.iter())) == len(list(row.iter())):
            column = heads[sum(1 for _ in _before(cell))]
            if column.tag == "th":
                yield spaced_text(column)

    def _lines_before(self, block: int, ancestors: set[int], is_named: bool) -> list[str]:
        """The plain line before a bare link, and the line that opens its group."""
        layout, heading = self._layout, self._page.heading_above(block)
        floor, at = heading[0] if heading else -1, min(block, len(layout.texts)) - 1
        lines: list[str] = []
        for _ in range(MAX_STEPS):
            if at <= floor:
                break
            sibling = self._outermost(at, ancestors)
            start = at if sibling is None else layout.starts[sibling]
            text = " ".join(layout.texts[start : at + 1][:MAX_TITLE])
            offers = layout.linked[at] if sibling is None else self.download_blocks(sibling)
            if start > floor and says_something(text[:MAX_TITLE]):
                if not offers and start == at and len(text) <= MAX_TITLE and self._is_title(at, sibling):
                    return [*lines, text]
                is_line = not offers and len(text) <= MAX_TITLE and layout.kinds[sibling or 0] != Kind.ROW
                if is_line and not is_named and not self._links_come_first(at, sibling, floor):
                    lines.append(text)
                is_named = True
            at = start - 1
        return lines

    def _outermost(self, block: int, ancestors: set[int]) -> int | None:
        """The largest box around a block that does not hold the link; None if all of them do."""
        found, box = None, self._layout.boxes[block]
        while box not in ancestors:
            found, box = box, self._layout.parents[box]
        return found

    def _is_title(self, block: int, sibling: int | None) -> bool:
        layout = self._layout
        box = layout.boxes[block]
        if 2 * layout.strong[block] > len(layout.texts[block]) or layout.kinds[box] in _TITLE_KINDS:
            # In a row of its own, unless the row is one of a product that has no files.
            return not (sibling and layout.kinds[sibling] == Kind.ROW and _has_cells(layout.nodes[sibling]))
        if sibling is None:
            return layout.kinds[box] == Kind.ITEM and block == layout.starts[box]
        node = layout.nodes[box]
        is_alone = layout.kinds[sibling] == Kind.ROW and not _has_cells(layout.nodes[sibling])
        opens = block == layout.starts[layout.parents[sibling]]
        return is_alone or (opens and bool(_TITLE_CLASS.search(node.attrs.get("class") or "")))

    def _links_come_first(self, block: int, sibling: int | None, floor: int) -> bool:
        """Then the line before a link names the link before that."""
        layout = self._layout
        parent = layout.boxes[block] if sibling is None else layout.parents[sibling]
        first = max(layout.starts[parent], floor + 1)
        return bool(layout.linked[first]) and not says_something(layout.texts[first])


def _is_offer(text: str) -> bool:
    return says_cad(text) or says_download(text)


def _has_cells(row: LexborNode) -> bool:
    return len(list(islice(row.iter(), 2))) > 1


def _before(node: LexborNode) -> Iterator[LexborNode]:
    current = node.prev
    while current is not None:
        if current.is_element_node:
            yield current
        current = current.prev
