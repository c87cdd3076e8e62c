"""Finds everything on a page that may lead to CAD data."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad import embedded
from cadscout.pipelines.cad.formats import archive_of, format_of, is_file_address, name_in
from cadscout.pipelines.cad.keyword_scan import FOLD, Sieve
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import Downloads, FileLink
from cadscout.pipelines.cad.surroundings import MAX_ROW_CHARACTERS, Surroundings
from cadscout.pipelines.cad.wording import (
    cad_words,
    format_named,
    is_cad_link,
    is_portal,
    promises_cad,
    says_cad,
    says_download,
    says_other,
    words,
)
from cadscout.pipelines.page.links import link_text
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve

MAX_FILES_A_PAGE = 20_000
MAX_LABEL = 80
"""A longer link text is a teaser that mentions CAD, not the label of a download."""

Offer = tuple[str, str, LexborNode]
"""An address as written, its label, and the element that holds it."""

_CONTROLS = (
    "[onclick], [data-url], [data-href], [data-download], [data-file], [data-link], "
    "[data-download-url], [data-download-link], [data-file-url], "
    "option[value*='/'], option[value*='?']"
)
_ADDRESSES = frozenset({"href", "src", "data-url", "data-href", "data-src"})
_NO_ADDRESSES = frozenset({"class", "style", "title", "alt", "download", "id", "aria-label"})
_TAG = re.compile(rb"<([a-zA-Z][\w-]*)")
_NAMES_ONE_THING = re.compile(r"\?.*=|\d{2}|/\d+(/|$)|[0-9a-f]{8}")
_PAGE_EXTENSION = re.compile(r"\.html?$", re.IGNORECASE)
_PAGING = re.compile(r"[?&/](page|paged|p|lang|sort|filter|category)[=/][\w-]*/?$", re.IGNORECASE)


def find_downloads(page: Page, *, for_linking: bool = True) -> Downloads:
    """Files include addresses that only may be files, such as `download?id=7`: a look settles those.

    Only linking needs the text around a file whose name shows its format.
    """
    around = Surroundings(page)
    files: dict[tuple[str, str | None], FileLink] = {}
    portals: dict[str, FileLink] = {}
    seen: set[str] = set()
    for href, text, node in _offers(page):
        if len(files) >= MAX_FILES_A_PAGE:
            break
        url = resolve(page.base, href)
        if url is None or url == page.url or (url in seen and node.tag != "a"):
            continue
        if is_portal(url) and not is_file_address(url):
            portals.setdefault(url, around.describe(url, text, node))
        elif _may_be_file(url, text, node):
            is_plain = not for_linking and format_of(name_in(url))
            link = FileLink(url, text) if is_plain else around.describe(url, text, node)
            if promises_cad(link) is not False or not says_other(f"{link.text} {name_in(url)}"):
                seen.add(url)
                # One file may stand in several products' rows.
                first = files.setdefault((url, link.row), link)
                first.text = first.text or link.text
    return Downloads(list(files.values()), list(portals.values()))


def cad_links(downloads: Downloads) -> list[FileLink]:
    """The links that lead to CAD data as far as their page shows, each address once."""
    return list({link.url: link for link in downloads.files if is_cad_link(link)}.values())


def _may_be_file(url: str, text: str, node: LexborNode) -> bool:
    name = name_in(url)
    if format_of(name) or archive_of(name):
        return True
    names_format = bool(format_named(text)) and not says_something(text)
    if is_file_address(url) or (_PAGE_EXTENSION.search(url) and not names_format):
        return False
    address = url.split("/", 3)[-1]
    if "download" in node.attrs or format_of(text) or archive_of(text):
        return True
    is_label = len(text) <= MAX_LABEL
    if not _NAMES_ONE_THING.search(address) or _PAGING.search(url):
        return names_format and bool(address)
    return says_download(address) or (is_label and (says_cad(text) or says_download(text)))


def _offers(page: Page) -> Iterator[Offer]:
    """Sieves pick the few elements worth a look: touching them all would cost more than the parse."""
    raw, texts = page.tree.raw_html, page.layout.texts
    positions = embedded.extension_positions(raw)
    blocks = {block for block in _lines_with(_sieves()[1], texts) if len(texts[block]) <= MAX_ROW_CHARACTERS}
    mentions_cad = any(says_cad(texts[block]) for block in blocks)
    yield from _in_anchors(page, blocks, icons=mentions_cad)
    tags = {_tag_at(raw, at) for at in positions}
    endings = {raw[at - 1 : at + 2].decode() for at in positions}
    for tag in sorted(tags - {"script", "style", "path"}):
        yield from _in_attributes(page.anchors if tag == "a" else page.tree.tags(tag), endings)
    if mentions_cad or any(not page.layout.linked[block] for block in blocks):
        yield from _in_controls(page)
        yield from _in_forms(page)
    elif page.menus:
        yield from _in_controls(page, "option[value*='/'], option[value*='?']")
    if tags - {"a"}:
        yield from _in_scripts(page, embedded.named_files)
    if mentions_cad:
        yield from _in_scripts(page, embedded.labelled_downloads)


def _in_anchors(page: Page, blocks: set[int], *, icons: bool) -> Iterator[Offer]:
    """Those whose address offers a file, those in `blocks`, whose text does, and `icons` that do."""
    anchors = page.anchors
    nodes = [anchors[number] for number in sorted(_lines_with(_sieves()[0], page.hrefs))]
    if blocks:
        layout = page.layout
        nodes += [node for node in anchors if layout.anchors.get(node.mem_id) in blocks]
        # A tile is one link around several blocks.
        holders = (
            layout.nodes[layout.boxes[block]].parent for block in sorted(blocks) if layout.linked[block]
        )
        nodes += [node for node in holders if node is not None and node.tag == "a"]
    if icons:
        nodes += [node for node in anchors if not node.text(strip=True) and says_cad(link_text(node))]
    for node in {node.mem_id: node for node in nodes}.values():
        href = node.attrs.get("href") or ""
        for address in embedded.quoted_addresses(href) if href.startswith("javascript:") else [href]:
            yield address, link_text(node), node


@cache
def _sieves() -> tuple[Sieve, Sieve]:
    """For addresses and for text. In an address, "3D" is mostly the end of an escape."""
    whole = [f"{word} " for word in (*cad_words(), "step", "zip", "rar", "7z")]
    in_address = [word for word in whole if word not in ("2d ", "3d ", "step ")]
    return Sieve([*in_address, *words("download_words"), *words("portals")], " "), Sieve(
        [*whole, *words("download_words")], " "
    )


def _lines_with(sieve: Sieve, lines: Sequence[str]) -> set[int]:
    """The numbers of the lines in which the sieve finds a word."""
    data = (" " + "\0".join(lines) + "    ").encode(errors="replace")
    found, line, last = set(), 0, 0
    for at in sieve.find(data.translate(FOLD)):
        line, last = line + data.count(0, last, at), at
        found.add(min(line, len(lines) - 1))
    return found if lines else set()


def _tag_at(raw: bytes, position: int) -> str:
    match = _TAG.match(raw, max(0, raw.rfind(b"<", max(0, position - 100_000), position)))
    return match[1].decode().lower() if match else "script"


def _in_attributes(nodes: list[LexborNode], endings: set[str]) -> Iterator[Offer]:
    """`endings` are how the extensions of the files on the page start."""
    has_ending = re.compile("|".join(map(re.escape, sorted(endings)))).search
    for node in nodes:
        attributes = node.attributes
        if "download" in attributes and node.tag == "a":
            yield attributes.get("href") or "", link_text(node) or attributes["download"] or "", node
        for name, value in attributes.items():
            if not value or name in _NO_ADDRESSES or not has_ending(value):
                continue
            if (
                '"' in value
                or ("'" in value and name not in ("href", "src"))
                or value.startswith("javascript:")
            ):
                for address, label in embedded.named_files(value):
                    yield address, label or _label(node), node
            elif ("/" in value or name in _ADDRESSES or node.tag == "option") and (
                format_of(file := name_in(value)) or archive_of(file)
            ):
                yield embedded.wrapped_address(node.tag, value), _label(node), node


def _in_forms(page: Page) -> Iterator[Offer]:
    """A form of hidden fields and one button, sent by GET, is a link."""
    for form in page.tree.tags("form"):
        if (form.attrs.get("method") or "get").lower() != "get" or not (action := form.attrs.get("action")):
            continue
        fields = [node.attributes for node in form.css("input, select, textarea")]
        hidden = [
            (field.get("name") or "", field.get("value") or "")
            for field in fields
            if field.get("type") == "hidden"
        ]
        buttons = [field.get("value") or "" for field in fields if field.get("type") == "submit"]
        if hidden and len(hidden) + len(buttons) == len(fields):
            yield (
                f"{action.partition('?')[0]}?{urlencode(hidden)}",
                " ".join(buttons) or link_text(form),
                form,
            )


def _in_controls(page: Page, selector: str = _CONTROLS) -> Iterator[Offer]:
    for node in page.tree.css(selector):
        for name, value in node.attributes.items():
            if value and name == "onclick":
                yield from ((address, _label(node), node) for address in embedded.quoted_addresses(value))
            elif (
                value and (name == "value" or f"[{name}]" in _CONTROLS) and re.match(r"[^\s{\[]*[/?]", value)
            ):
                yield value, _label(node), node


def _in_scripts(page: Page, search: Callable[[str], Iterator[tuple[str, str]]]) -> Iterator[Offer]:
    for node in page.tree.tags("script"):
        if code := node.text():
            yield from ((address, label, node) for address, label in search(code))


def _label(node: LexborNode) -> str:
    return link_text(node) or node.attrs.get("alt") or ""
