"""The row, heading and neighbouring link that say what a download is for."""

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.wording import says_cad, says_download
from cadscout.pipelines.linking.names import says_something
from cadscout.pipelines.page.records import Page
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
        self._rows: dict[int, tuple[str, str | None]] = {}

    def describe(self, url: str, text: str, node: LexborNode) -> FileLink:
        link = FileLink(url, text[:MAX_TEXT])
        if node.tag == "script":
            return link
        link.block = self.page.block_of(node)
        if heading := self.page.heading_above(link.block):
            link.heading = heading[2][:MAX_TEXT]
        link.row, link.neighbour = self._row(node)
        return link

    def _row(self, node: LexborNode) -> tuple[str, str | None]:
        """Climb to the first small box that says more than "Download ZIP, 2 MB"."""
        layout, found = self.page.layout, ("", None)
        row: tuple[str, str | None] = found
        current = node.parent
        for _ in range(MAX_CLIMB):
            if current is None or current.tag in _NO_ROWS:
                break
            if (box := self.page.box_numbers.get(current.mem_id)) is not None:
                start, end = layout.starts[box], layout.ends[box]
                if end - start > MAX_ROW_BLOCKS * (3 if current.tag == "tr" else 1):
                    break
                if box not in self._rows:
                    self._rows[box] = self._read(current, " ".join(layout.texts[start:end]))
                if self._rows[box][0]:
                    row = self._rows[box]
                if says_something(row[0]) and current.tag not in ("td", "th"):
                    break
            current = current.parent
        return row

    def _read(self, box: LexborNode, text: str) -> tuple[str, str | None]:
        if len(text) > MAX_ROW_CHARACTERS or (box.tag != "tr" and box.css_first("h1")):
            return "", None
        anchors = box.css("a[href]")[:MAX_ROW_LINKS]
        urls = {
            resolve_page(self.page.base, anchor.attrs.get("href") or "")
            for anchor in anchors
            if not says_cad(label := anchor.text()) and not says_download(label)
        }
        pages = {url for url in urls if url and not is_file_address(url)} - {normalise(self.page.url)}
        return text[:MAX_TEXT], pages.pop() if len(pages) == 1 else None
