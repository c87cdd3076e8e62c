"""Reads the page or the JSON that a download link gave in the place of a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import islice

import msgspec

from cadscout.pipelines.cad.consent import is_consent
from cadscout.pipelines.cad.download_forms import form_offers
from cadscout.pipelines.cad.embedded import addresses_in
from cadscout.pipelines.cad.finding import find_downloads, form_link
from cadscout.pipelines.cad.formats import format_or_archive_of, is_file_name, name_in
from cadscout.pipelines.cad.forms import Submission
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.share_hosts import is_share
from cadscout.pipelines.cad.surroundings import Surroundings, is_in_frame
from cadscout.pipelines.cad.wording import (
    offers_cad,
    promises_cad,
    says_cad,
    says_download,
    says_other,
)
from cadscout.pipelines.page.links import link_text, refresh_target, scripted_moves
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import origin, path_of, resolve

MAX_ON_A_LANDING = 12
"""A page on another site with more files is a catalogue of its own, and none of them is taken."""
MAX_JSON_VALUES = 100_000
_GATE = re.compile(rb"<form|refresh|location|open\(|<iframe|accept|agree", re.IGNORECASE)
_NO_FILE_KEY = re.compile(r"ima?ge?|thumb|icon|preview|next|prev|self", re.IGNORECASE)
_FILE_KEY = re.compile(r"download|file|signed|^(data)?(url|link)$", re.IGNORECASE)


@dataclass(slots=True)
class Landing:
    url: str
    links: list[FileLink] = field(default_factory=list)
    """Its files and forms, and where it sends the browser by itself."""
    automatic: set[str] = field(default_factory=set)
    """The addresses of the links that need no click."""
    forms: dict[str, Submission] = field(default_factory=dict)
    """By the address that stands for each."""
    in_frame: set[str] = field(default_factory=set)
    """The addresses in its menus, header and footer."""
    plain: set[str] = field(default_factory=set)
    """The addresses that count as downloads on any page."""
    anchors: list[FileLink] = field(default_factory=list)
    """Its other links, one of which may be a file that looks like a page."""
    is_data: bool = False

    @property
    def content(self) -> list[FileLink]:
        return [link for link in self.links if link.url not in self.in_frame]

    def request_for(self, link: FileLink) -> Submission:
        return self.forms.get(link.url) or Submission(link.url.partition("#")[0])


@dataclass(frozen=True, slots=True)
class Arrival:
    """How a visitor came to a landing page."""

    link: FileLink
    name: str
    """Of the file that the address seemed to name."""
    is_crawled: bool
    """The page is the site's own, and the crawl reads it like any other."""
    is_answer: bool
    """It answers a form, or comes after another landing page."""


def may_lead_on(link: FileLink, body: bytes) -> bool:
    """A quick test for a page of the site itself: whether it may be a gate, a share or a waiting page."""
    if is_file_name(name_in(link.url)) or is_share(link.url):
        return True
    is_download = says_download(link.text) or says_download(path_of(link.url))
    return (
        (offers_cad(link.text) or is_download)
        and promises_cad(link) is not False
        and bool(_GATE.search(body))
    )


def ways_on(page: Landing, arrival: Arrival) -> list[FileLink]:
    """The links that lead on to the file that was asked for, or to the files of a folder."""
    links = page.content
    if page.is_data or is_share(arrival.link.url) or (is_share(page.url) and not arrival.is_crawled):
        return [] if arrival.is_crawled and page.plain else links
    direct = [link for link in links if link.url in page.automatic or link.url in page.forms]
    if format_or_archive_of(arrival.name):
        # A dead link may lead to the home page or a "not found" page, whose other files are not its own.
        same = [link for link in links if name_in(link.url) == arrival.name]
        return same[:1] or (direct if page.url.count("/") > 3 or not page.url.endswith("/") else [])
    if arrival.is_crawled:
        return [] if any(link.url in page.plain for link in links) else direct
    if automatic := [link for link in links if link.url in page.automatic]:
        return automatic[:1]
    is_trusted = arrival.is_answer or promises_cad(arrival.link) or not arrival.link.text
    return links if is_trusted and len(links) <= MAX_ON_A_LANDING else direct[:MAX_ON_A_LANDING]


def read_answer(body: bytes, url: str, content_type: str | None) -> Page:
    """A page as it is, and JSON as a page that lists its addresses."""
    if body.lstrip()[:1] in (b"{", b"[", b'"'):
        try:
            lines = islice(_as_html(msgspec.json.decode(body)), MAX_JSON_VALUES)
            return read_page(f"<ul>{''.join(lines)}</ul>", url)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            pass
    return read_page(body, url, content_type)


def files_in_json(body: bytes, url: str) -> list[FileLink]:
    return find_downloads(read_answer(body, url, None)).files


def read_landing(page: Page, is_data: bool = False) -> Landing:
    """A page that a download link led to needs fewer signs that its links and forms give the file."""
    links = find_downloads(page).files
    around, landing = (
        Surroundings(page),
        Landing(page.url, plain={link.url for link in links}, is_data=is_data),
    )
    for offer in form_offers(page):
        if not says_other(offer.label) or offer.address in landing.plain:
            landing.forms[offer.address] = offer.submission
            links.append(form_link(offer, around))
            landing.in_frame |= {offer.address} if is_in_frame(offer.node) else set()
    for node, href in zip(page.anchors, page.hrefs, strict=True):
        if (url := resolve(page.base, href)) and url != page.url:
            landing.anchors.append(link := FileLink(url, link_text(node)))
            if url in landing.plain and is_in_frame(node):
                landing.in_frame.add(url)
            elif _is_shared_folder(link, page):
                links.append(link)
            elif is_consent(link.url, link.text) and not is_in_frame(node):
                links.append(FileLink(f"{url}#accept", link.text, demand="terms"))
                landing.forms[f"{url}#accept"] = Submission(url)
    for href in _automatic(page):
        url = resolve(page.base, href)
        if url and url != page.url and (url in landing.plain or says_download(path_of(url))):
            links.append(FileLink(url))
            landing.automatic.add(url)
    first: dict[str, FileLink] = {}
    for link in links:
        first.setdefault(link.url, link)
    landing.links = list(first.values())
    return landing


def _is_shared_folder(link: FileLink, page: Page) -> bool:
    """A shared folder lists its folders by their names alone."""
    return (
        is_share(link.url)
        and not (is_file_name(link.text) or says_other(link.text))
        and (origin(link.url) == origin(page.url))
    )


def _automatic(page: Page) -> Iterator[str]:
    yield refresh_target(page.meta.get("refresh", "")) or ""
    for node in page.tree.css("script, iframe"):
        yield from scripted_moves(node.text()) if node.tag == "script" else [node.attrs.get("src") or ""]


def _as_html(value: object, key: str = "") -> Iterator[str]:
    """An object becomes a list item whose plain values label its addresses. Markup stays as it is."""
    if isinstance(value, list):
        for entry in value:
            yield from _as_html(entry, key)
    elif isinstance(value, dict):
        texts = [one for one in value.values() if isinstance(one, str) and not re.search("[/<]", one)]
        label = next(filter(is_file_name, texts), " ".join(texts))
        yield "<li>"
        for name, entry in value.items():
            if isinstance(entry, list | dict):
                yield f"<b>{escape(label)}</b><ul>"
                yield from _as_html(entry, name)
                yield "</ul>"
            elif isinstance(entry, str):
                yield _text_as_html(entry, label or name, key + name)
        yield "</li>"
    elif isinstance(value, str):
        yield _text_as_html(value, key, key or "file")


def _text_as_html(address: str, label: str, key: str) -> str:
    if "</" in address:
        return address
    if _NO_FILE_KEY.search(key) or addresses_in(address) != [address]:
        return ""
    if _FILE_KEY.search(key):
        is_telling = says_cad(label) or says_other(label) or is_file_name(label)
        return f'<a href="{escape(address)}" download>{escape(label if is_telling else "Download")}</a>'
    return f'<a href="{escape(address)}">{escape(label)}</a>'
