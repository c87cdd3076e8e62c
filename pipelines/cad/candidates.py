"""The addresses on a page that are worth a look as files: in links, attributes, handlers and scripts.

Sieves pick the few elements to look at, since touching them all would cost more than the parse.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from cadscout.pipelines.cad import embedded
from cadscout.pipelines.cad.documents import PHOTOMETRY_EXTENSIONS, names_document
from cadscout.pipelines.cad.formats import format_or_archive_of, name_in
from cadscout.pipelines.cad.keyword_scan import LineSieve
from cadscout.pipelines.cad.share_hosts import share_marks
from cadscout.pipelines.cad.surroundings import MAX_ROW_CHARACTERS
from cadscout.pipelines.cad.wording import cad_words, is_portal, offers_cad, says_cad, says_download, words
from cadscout.pipelines.page.links import link_text, method_of
from cadscout.pipelines.page.records import Page

MAX_NODES_IN_A_LINE = 30
ROW_LINES = 4
"""How many lines after the name of a document its link may stand."""
_MENU_ENTRIES = "option[value*='/'], option[value*='?']"
_ICONS = "[onclick], [class*=download], [data-url], [data-href]"
"""Controls that may have no words of their own."""
_ADDRESSES = frozenset({"href", "src", "data-url", "data-href", "data-src"})
_NO_ADDRESSES = frozenset({"class", "style", "title", "alt", "download", "id", "aria-label", "type"})
_NEVER_ASKED_FOR = re.compile(
    r"^(?:href|src|(?:form)?action|item.*|about|cite|content|resource|typeof|vocab|xmlns.*)$"
    r"|srcset|post|delete|remove|track|analytic"
)
_MAY_HOLD_ADDRESS = re.compile(r"[/?(]|^aHR0c|^L[23]")
_TAG = re.compile(rb"<([a-zA-Z][\w-]*)")


class LinkCandidate(NamedTuple):
    href: str
    """As written."""
    label: str
    node: LexborNode


class Scan:
    """What the words of one page point to."""

    def __init__(self, page: Page) -> None:
        self.page, texts = page, page.layout.texts
        found = _sieves()[1].numbers_in(texts)
        blocks = {block for block in found if len(texts[block]) <= MAX_ROW_CHARACTERS}
        self.cad_blocks = {block for block in blocks if says_cad(texts[block])}
        self.offering = self.cad_blocks | {block for block in blocks if says_download(texts[block])}
        """The lines that speak of CAD data or of downloads."""
        naming = {block for block in blocks if names_document(texts[block])}
        self.by_documents = {block + step for block in naming for step in range(ROW_LINES + 1)}
        self._blocks = (blocks - naming) | self.offering
        self._blocks |= {at for at in self.by_documents if at < len(texts) and page.layout.linked[at]}
        # A menu's link to "Downloads" is on every page, and is no reason to look closer.
        self.offers_here = bool(self.cad_blocks) or any(not page.layout.linked[at] for at in self.offering)

    @property
    def may_have_forms(self) -> bool:
        if self.offers_here or (self.offering and self.page.tree.css_first("form a[href^='javascript:']")):
            return True
        if any(method_of(node) == "post" for node in self._anchors):
            return True
        # The label of an `input` is no text of the page.
        inputs = (node.attrs for node in self.page.tree.tags("input"))
        labels = (one.get("value") or "" for one in inputs if (one.get("type") or "").lower() == "submit")
        return any(says_download(label) or says_cad(label) for label in labels)

    def candidates(self) -> Iterator[LinkCandidate]:
        page, raw = self.page, self.page.tree.raw_html
        positions = embedded.extension_positions(raw)
        yield from self._in_anchors()
        tags = {_tag_at(raw, at) for at in positions}
        endings = {raw[at - 1 : at + 2].decode() for at in positions}
        for tag in sorted(tags - {"script", "style", "path"}):
            yield from _named_in_attributes(page.anchors if tag == "a" else page.tree.tags(tag), endings)
        yield from self._in_controls()
        yield from self._in_frames()
        if "a" in tags:
            yield from _in_templates(page)
        searches = [embedded.named_files] * bool(tags - {"a"}) + [
            embedded.labelled_downloads
        ] * self.offers_here
        if searches and (script := page.tree.css_first("script")):
            yield from (
                LinkCandidate(*found, script) for search in searches for found in search(self._scripts)
            )

    @cached_property
    def _anchors(self) -> list[LexborNode]:
        """Those whose address offers a file, those whose line does, and icons that do."""
        layout, anchors, blocks = self.page.layout, self.page.anchors, self._blocks
        nodes = [anchors[number] for number in _sieves()[0].numbers_in(self.page.hrefs)]
        if blocks:
            wanted = {key for key, block in layout.anchors.items() if block in blocks}
            nodes += [node for node in anchors if node.mem_id in wanted] if wanted else []
            # A tile is one link around several blocks.
            holders = (layout.nodes[layout.boxes[at]].parent for at in sorted(blocks) if layout.linked[at])
            nodes += [node for node in holders if node is not None and node.tag == "a"]
        if self.cad_blocks:
            nodes += [node for node in anchors if not node.text(strip=True) and says_cad(link_text(node))]
        return list({node.mem_id: node for node in nodes}.values())

    def _in_anchors(self) -> Iterator[LinkCandidate]:
        for node in self._anchors:
            href = node.attrs.get("href") or ""
            for address in self._handled(href) if href.startswith("javascript:") else [href]:
                yield LinkCandidate(address, link_text(node), node)

    def _in_frames(self) -> Iterator[LinkCandidate]:
        """A portal's catalogue or a download area, set into the page under words that offer CAD data."""
        for node in self.page.tree.tags("iframe") if self.cad_blocks else ():
            source, line = node.attrs.get("src") or node.attrs.get("data-src") or "", self.page.block_of(node)
            above = (self.page.layout.texts[at] for at in (line - 1, line - 2) if at in self.cad_blocks)
            is_player = "allowfullscreen" in node.attrs and not is_portal(source)
            if (label := next(filter(offers_cad, above), None)) and not is_player:
                yield LinkCandidate(embedded.wrapped_address("iframe", source), label, node)

    def _in_controls(self) -> Iterator[LinkCandidate]:
        """Any attribute of a button, a menu's entry, or an element around the words of an offer."""
        page, layout = self.page, self.page.layout
        nodes = [*self._anchors, *(option for menu in page.menus for option in menu.css(_MENU_ENTRIES))]
        if self.offers_here:
            nodes += [*page.tree.css(_ICONS), *page.tree.tags("button")]
            for box in sorted({layout.boxes[block] for block in self.offering} - {0}):
                inner = islice(layout.nodes[box].traverse(), MAX_NODES_IN_A_LINE)
                nodes += [layout.nodes[layout.parents[box]], *inner]
        for node in {node.mem_id: node for node in nodes}.values():
            for name, value in node.attributes.items():
                if value and _is_asked_for(name) and _MAY_HOLD_ADDRESS.search(value):
                    yield from self._in_attribute(node, name, value)

    def _in_attribute(self, node: LexborNode, name: str, value: str) -> Iterator[LinkCandidate]:
        if value.startswith(("{", "[")) and "/" in value:
            yield from (LinkCandidate(*found, node) for found in embedded.labelled_downloads(value))
        elif "click" in name or "change" in name:
            is_plain_link = node.tag == "a" and "/" in (node.attrs.get("href") or "")
            # The handler of an ordinary link mostly counts the click.
            if not is_plain_link or re.search(r"location|open\(", value):
                yield from (LinkCandidate(address, _label(node), node) for address in self._handled(value))
        elif node.tag != "input" or name != "value":
            yield from (
                LinkCandidate(address, _label(node), node) for address in embedded.addresses_in(value)
            )

    def _handled(self, code: str) -> list[str]:
        return embedded.quoted_addresses(code) or embedded.built_addresses(code, lambda: self._scripts)

    @cached_property
    def _scripts(self) -> str:
        return "\n</script>\n".join(node.text() for node in self.page.tree.tags("script"))


@cache
def _sieves() -> tuple[LineSieve, LineSieve]:
    """For addresses and for text. In an address, "3D" is mostly the end of an escape."""
    whole = [f"{word} " for word in (*cad_words(), "step", "zip", "rar", "7z", *PHOTOMETRY_EXTENSIONS)]
    in_address = [word for word in whole if word not in ("2d ", "3d ", "step ")]
    documents = [*words("datasheet_words"), *(f"{word} " for word in words("photometry_words"))]
    return (
        LineSieve([*in_address, *documents, *words("download_words"), *words("portals"), *share_marks()]),
        LineSieve([*whole, *words("download_words"), *words("accept_words"), *documents]),
    )


def _in_templates(page: Page) -> Iterator[LinkCandidate]:
    """A script shows these links later. The parser keeps them out of the page's tree."""
    for template in page.tree.tags("template"):
        markup = (template.html or "").replace("<template", "<div").replace("</template", "</div")
        for node in LexborHTMLParser(markup).tags("a"):
            if _is_file_address(node, "href", href := node.attrs.get("href") or "") and "{" not in href:
                yield LinkCandidate(href, link_text(node), template)


def _tag_at(raw: bytes, position: int) -> str:
    match = _TAG.match(raw, max(0, raw.rfind(b"<", max(0, position - 100_000), position)))
    return match[1].decode().lower() if match else "script"


def _named_in_attributes(nodes: list[LexborNode], endings: set[str]) -> Iterator[LinkCandidate]:
    """`endings` are how the extensions of the files on the page start."""
    has_ending = re.compile("|".join(map(re.escape, sorted(endings)))).search
    for node in nodes:
        attributes = node.attributes
        if "download" in attributes and node.tag == "a":
            label = link_text(node) or attributes["download"] or ""
            yield LinkCandidate(attributes.get("href") or "", label, node)
        for name, value in attributes.items():
            if not value or name in _NO_ADDRESSES or not has_ending(value) or _is_sent_by_form(node, name):
                continue
            is_code = '"' in value or ("'" in value and name not in ("href", "src"))
            if is_code or value.startswith("javascript:"):
                for address, label in embedded.named_files(value):
                    yield LinkCandidate(address, label or _label(node), node)
            elif _is_file_address(node, name, value):
                yield LinkCandidate(embedded.wrapped_address(node.tag, value), _label(node), node)


def _is_sent_by_form(node: LexborNode, name: str) -> bool:
    """Taking the address out of a form would get around what the form demands."""
    if name in ("action", "formaction"):
        return True
    current = node.parent if node.tag == "input" and name == "value" and "name" in node.attrs else None
    while current is not None and current.tag != "form":
        current = current.parent
    return current is not None


def _is_file_address(node: LexborNode, name: str, value: str) -> bool:
    if name in _ADDRESSES or ("/" in value and not embedded.is_media_type(value)) or _is_jump(node):
        return bool(format_or_archive_of(name_in(value)))
    return False


def _is_jump(node: LexborNode) -> bool:
    """Whether it is an entry of a menu that no form sends, whose value may be a bare file name."""
    menu = node.parent if node.tag == "option" else None
    return menu is not None and ("name" not in menu.attrs or "onchange" in menu.attrs)


@lru_cache(maxsize=1024)
def _is_asked_for(attribute: str) -> bool:
    return attribute not in _NO_ADDRESSES and not _NEVER_ASKED_FOR.search(attribute)


def _label(node: LexborNode) -> str:
    return link_text(node) or node.attrs.get("alt") or (node.tag == "input" and node.attrs.get("value")) or ""
