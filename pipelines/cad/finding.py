"""Finds everything on a page that may lead to CAD data, and the documents beside it."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.candidates import Scan
from cadscout.pipelines.cad.consent import Terms, demand_around, is_consent
from cadscout.pipelines.cad.documents import document_kind, may_be_document
from cadscout.pipelines.cad.download_forms import FormOffer, form_offers
from cadscout.pipelines.cad.formats import (
    SELF_EXTRACTING,
    archive_of,
    extension_of,
    format_of,
    format_or_archive_of,
    is_file_address,
    is_file_name,
    name_in,
)
from cadscout.pipelines.cad.name_words import says_something, telling_words
from cadscout.pipelines.cad.promises import find_promises
from cadscout.pipelines.cad.records import Demand, Downloads, FileLink
from cadscout.pipelines.cad.share_hosts import is_share
from cadscout.pipelines.cad.surroundings import Surroundings, is_in_frame
from cadscout.pipelines.cad.wording import (
    MAX_LABEL,
    format_named,
    is_cad_link,
    is_other_service,
    is_portal,
    offers_cad,
    promises_cad,
    says,
    says_cad,
    says_download,
    says_other,
)
from cadscout.pipelines.controls import purpose_of
from cadscout.pipelines.page.links import method_of
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import path_of, resolve, site_of

MAX_FILES_A_PAGE = 20_000
OFFER_LINES = 6
"""How many lines above a bare link to a share host the words that offer CAD data may stand."""
_NAMES_ONE_THING = re.compile(r"\?.*=|\d{2}|/\d+(/|$)|[0-9a-f]{8}")
_PAGE_EXTENSION = re.compile(r"\.html?$", re.IGNORECASE)
_PAGING = re.compile(r"[?&/](page|paged|p|lang|sort|filter|category)[=/][\w-]*/?$", re.IGNORECASE)


def find_downloads(page: Page, *, for_linking: bool = True) -> Downloads:
    """Files include addresses that only may be files, such as `download?id=7`: a look settles those.

    Only linking needs documents, promises, and the text around a file whose name shows its format.
    """
    scan = Scan(page)
    finder = _Finder(scan, for_linking)
    for href, text, node in scan.candidates():
        if len(finder.files) + len(finder.documents) >= MAX_FILES_A_PAGE:
            break
        if (url := resolve(page.base, href)) and url != page.url and method_of(node) == "get":
            finder.add(url, text, node)
    if scan.may_have_forms:
        for offer in form_offers(page, scan.offering)[: MAX_FILES_A_PAGE - len(finder.files)]:
            finder.add_form(offer)
    files = list(finder.files.values())
    unanswered = scan.cad_blocks - {link.block for link in files} if for_linking else set()
    documents = list(finder.documents.values())
    return Downloads(files, list(finder.portals.values()), documents, find_promises(page, unanswered))


def cad_links(downloads: Downloads) -> list[FileLink]:
    """The links that lead to CAD data as far as their page shows, each address once."""
    return list({link.url: link for link in downloads.files if is_cad_link(link)}.values())


def form_link(offer: FormOffer, around: Surroundings) -> FileLink:
    link = around.describe(offer.address, offer.label, offer.node)
    link.demand = offer.demand if "#" in offer.address else None
    return link


class _Finder:
    def __init__(self, scan: Scan, for_linking: bool) -> None:
        self._scan, self._around, self._for_linking = scan, Surroundings(scan.page), for_linking
        self._seen: set[str] = set()
        self._terms = Terms(scan.page)
        self.files: dict[tuple[str, str], FileLink] = {}
        """By address and row, since one file may stand in several products' rows."""
        self.documents: dict[tuple[str, str], FileLink] = {}
        self.portals: dict[str, FileLink] = {}

    def add(self, url: str, text: str, node: LexborNode) -> None:
        if url in self._seen and node.tag != "a":
            return
        scan, line = self._scan, self._scan.page.layout.anchors.get(node.mem_id)
        needs_a_look = _is_button(node) or (
            offers_cad(text) and _is_pages_own_offer(url, scan.page.url) and not is_in_frame(node)
        )
        roles = _roles(url, text, "download" in node.attrs, needs_a_look, line in scan.by_documents)
        if "portal" in roles:
            self.portals.setdefault(url, self._around.describe(url, text, node))
        if "document" in roles and self._add_document(url, text, node):
            return
        is_file = "file" in roles or self._accepts_download(url, text, node, line)
        # A share host may as well hold source code or press photos, so the words around the link decide.
        if is_file or ("share" in roles and not scan.cad_blocks.isdisjoint(_lines_before(line))):
            is_plain = not self._for_linking and format_of(name_in(url))
            link = FileLink(url, text) if is_plain else self._around.describe(url, text, node)
            if demand := self._demand(text, node):
                link.url, link.demand = f"{url}#accept", demand
            if is_file or promises_cad(link):
                self._seen.add(url)
                self._add_file(link)

    def add_form(self, offer: FormOffer) -> None:
        link = form_link(offer, self._around)
        # A form that will not be sent can only be judged by its words.
        if offer.demand != "details" or promises_cad(link):
            self._add_file(link)

    def _add_document(self, url: str, text: str, node: LexborNode) -> bool:
        """True if it is a document and nothing else. An archive of specifications may hold drawings too."""
        if not self._for_linking or is_in_frame(node):
            return False
        link = self._around.describe(url, text, node)
        if not (kind := document_kind(link)):
            return False
        self.documents.setdefault((url, link.row), link)
        return not says_cad(text) and (kind == "photometry" or not archive_of(name_in(url)))

    def _accepts_download(self, url: str, text: str, node: LexborNode, line: int | None) -> bool:
        """A link such as "I accept" on a page that offers downloads, with no word of cookies above it."""
        if not (self._scan.offers_here and is_consent(url, text)) or is_in_frame(node):
            return False
        texts = self._scan.page.layout.texts
        return not any("cookie" in texts[at].lower() for at in _lines_before(line) if 0 <= at < len(texts))

    def _demand(self, text: str, node: LexborNode) -> Demand | None:
        """What a visitor must do before a link or a button gives its file."""
        if len(text) <= MAX_LABEL and says("accept_words", text) and not is_file_name(text):
            return "terms"
        if "disabled" in node.attrs and self._terms.bind(node):
            return "terms"
        return demand_around(node) if _is_button(node) else None

    def _add_file(self, link: FileLink) -> None:
        if promises_cad(link) is not False or not says_other(f"{link.text} {name_in(link.url)}"):
            first = self.files.setdefault((link.url, link.row), link)
            first.text = first.text or link.text


def _is_button(node: LexborNode) -> bool:
    return node.tag != "script" and (node.attrs.get("href") or "#").startswith(("#", "javascript:"))


def _is_pages_own_offer(url: str, page: str) -> bool:
    """Whether it leads to another site or to a page for this one alone, and not to a download area."""
    if site_of(url) != site_of(page) or "?" in url:
        return True
    return not telling_words(name_in(page)).isdisjoint(telling_words(path_of(url)))


def _lines_before(line: int | None) -> range:
    return range(0) if line is None else range(line - OFFER_LINES, line + 2)


@lru_cache(maxsize=1 << 13)
def _roles(url: str, text: str, says_file: bool, needs_a_look: bool, is_named: bool) -> frozenset[str]:
    """What a link may be. Menus repeat theirs on every page, so the answer is kept.

    `says_file` is for a `download` attribute, and `is_named` for a row that names a document.
    `needs_a_look` is for a button or an offer whose files would else be missed, or lose their page.
    """
    if is_portal(url) and not is_file_address(url):
        return frozenset({"portal"})
    is_file = _may_be_file(url, text, says_file, needs_a_look)
    roles = {
        "file": is_file,
        "share": not is_file and not is_file_address(url) and is_share(url),
        "document": may_be_document(url, text, says_file, is_named),
    }
    return frozenset(role for role, holds in roles.items() if holds)


def _may_be_file(url: str, text: str, says_file: bool, needs_a_look: bool) -> bool:
    name = name_in(url)
    if format_or_archive_of(name) or (extension_of(name) == SELF_EXTRACTING and offers_cad(text)):
        return True
    names_format = bool(format_named(text)) and not says_something(text)
    is_page = _PAGE_EXTENSION.search(url) and not (names_format or (needs_a_look and offers_cad(text)))
    if is_page or is_file_address(url):
        return False
    if is_other_service(url) or purpose_of(text) == "cart":
        return False
    if says_file or format_or_archive_of(text):
        return True
    address, is_label = path_of(url), len(text) <= MAX_LABEL
    if not _NAMES_ONE_THING.search(address) or _PAGING.search(url):
        # The crawl follows any other link as a page, and so finds out if it is a file.
        is_offer = is_label and (offers_cad(text) or says_download(text))
        return bool(address) and (names_format or (is_offer and (needs_a_look or is_share(url))))
    return says_download(address) or (is_label and (says_cad(text) or says_download(text)))
