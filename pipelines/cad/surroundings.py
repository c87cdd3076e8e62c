"""The row, heading and neighbouring link that say what a download is for."""

from bisect import bisect_left
from itertools import pairwise

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.documents import names_document
from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.titles import Titles
from cadscout.pipelines.cad.wording import says_cad, says_download
from cadscout.pipelines.page.records import Kind, Page
from cadscout.pipelines.urls import normalise, resolve_page

MAX_TEXT = 200
MAX_ROW_BLOCKS = 16
MAX_ROW_CHARACTERS = 600
MAX_ROW_LINKS = 40
MAX_CLIMB = 8
_NO_ROWS = frozenset(["body", "html", "main", "table", "tbody", "ul", "ol"])


class Surroundings:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._rows: dict[int, tuple[str, list[str]]] = {}
        self._spanning: dict[int, dict[int, list[str]]] = {}
        self._titles = Titles(page)

    def describe(self, url: str, text: str, node: LexborNode) -> FileLink:
        link = FileLink(url, text[:MAX_TEXT])
        if node.tag == "script":
            return link
        link.block = self.page.block_of(node)
        box = self.page.box_of(node)
        # An icon at the end of a row has no line of its own, and the next line is another row's.
        starts, ends = self.page.layout.starts, self.page.layout.ends
        filled = next((at for at in self.page.layout.outwards(box) if starts[at] < ends[at]), None)
        link.block = link.block if filled is None else min(link.block, ends[filled] - 1)
        link.heading = self._titles.heading(link.block)[:MAX_TEXT]
        link.row, pages = self._row(box, link.block)
        link.neighbour = pages[0] if len(pages) == 1 else None
        link.neighbours = sorted({*pages, *self._reaching_in(box)})[:MAX_ROW_LINKS]
        is_named = says_something(link.row or link.text)
        link.titles = [title[:MAX_TEXT] for title in self._titles.over(node, box, link.block, is_named)]
        return link

    def _row(self, box: int, block: int) -> tuple[str, list[str]]:
        """Climb to the first small box that says more than "Download ZIP, 2 MB"."""
        layout = self.page.layout
        row: tuple[str, list[str]] = "", []
        for _ in range(MAX_CLIMB):
            node, start, end = layout.nodes[box], layout.starts[box], layout.ends[box]
            if node.tag == "dd":
                return self._definition(node, start, end), []
            if (
                node.tag in _NO_ROWS
                or not box
                or end - start > MAX_ROW_BLOCKS * (3 if node.tag == "tr" else 1)
            ):
                break
            if self._count_headings(start, end) > 1:
                break
            if start <= block < end and self._is_list_of_lines(box):
                return layout.texts[block][:MAX_TEXT], []
            if node.tag != "tr" and self._has_names_between_links(box):
                break
            if box not in self._rows:
                self._rows[box] = self._read(node, " ".join(layout.texts[start:end]))
            row = self._rows[box] if self._rows[box][0] else row
            if says_something(row[0]) and node.tag not in ("td", "th"):
                break
            box = layout.parents[box]
        return row

    def _count_headings(self, start: int, end: int) -> int:
        first, last = (
            bisect_left(self.page.headings, at, key=lambda heading: heading[0]) for at in (start, end)
        )
        return last - first

    def _is_list_of_lines(self, box: int) -> bool:
        """Lines parted by `<br>`, each with a name and a link of its own."""
        layout = self.page.layout
        lines = range(layout.starts[box], layout.ends[box])
        return (
            sum(
                layout.boxes[at] == box and layout.linked[at] > 0 and says_something(layout.texts[at])
                for at in lines
            )
            > 1
        )

    def _has_names_between_links(self, box: int) -> bool:
        """A name, its links, the next name, its links: several rows without a box of their own."""
        layout = self.page.layout
        return any(
            not layout.linked[at] and says_something(layout.texts[at])
            for first, second in pairwise(self._titles.download_blocks(box))
            for at in range(first, second)
        )

    def _definition(self, node: LexborNode, start: int, end: int) -> str:
        term = node.prev
        for _ in range(2 * MAX_ROW_BLOCKS):
            if term is None or term.tag == "dt":
                break
            term = term.prev
        name = term.text().split() if term is not None and term.tag == "dt" else []
        return " ".join([*name, *self.page.layout.texts[start:end]])[:MAX_TEXT]

    def _read(self, box: LexborNode, text: str) -> tuple[str, list[str]]:
        if len(text) > MAX_ROW_CHARACTERS or (box.tag != "tr" and box.css_first("h1")):
            return "", []
        return text[:MAX_TEXT], self._pages_in(box)

    def _reaching_in(self, box: int) -> list[str]:
        """The pages that are linked in the cells which reach down into a box's table row."""
        layout = self.page.layout
        row = next((layout.nodes[at] for at in layout.outwards(box) if layout.kinds[at] == Kind.ROW), None)
        if row is None or (section := row.parent) is None:
            return []
        if section.mem_id not in self._spanning:
            by_row = self._spanning[section.mem_id] = {}
            for cell in section.css("[rowspan]"):
                pages, span = self._pages_in(cell), (cell.attrs.get("rowspan") or "")[:3]
                below, left = cell.parent, int(span) if pages and span.isdecimal() else 0
                while below is not None and left:
                    if below.tag == "tr":
                        by_row.setdefault(below.mem_id, []).extend(pages)
                        left -= 1
                    below = below.next
        return self._spanning[section.mem_id].get(row.mem_id, [])

    def _pages_in(self, box: LexborNode) -> list[str]:
        anchors = box.css("a[href]")[:MAX_ROW_LINKS]
        urls = {
            resolve_page(self.page.base, anchor.attrs.get("href") or "")
            for anchor in anchors
            if not (says_cad(label := anchor.text()) or says_download(label) or names_document(label))
        }
        pages = {url for url in urls if url and not is_file_address(url)} - {normalise(self.page.url)}
        return sorted(pages)


def is_in_frame(node: LexborNode) -> bool:
    """Whether an element stands in the menus, the header or the footer that surround a page's content."""
    frame, current = None, node.parent
    while current is not None:
        if current.tag in ("main", "article"):
            return False
        frame = current if current.tag in ("nav", "header", "footer") else frame
        current = current.parent
    # One that was never closed holds the whole page.
    return frame is not None and not frame.css_first("main, article, h1")
