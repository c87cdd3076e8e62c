"""Gathers a site's CAD files, each with the links that offer it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from cadscout.pipelines.cad.formats import archive_of, format_of, name_in
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.cad.unopened import cad_member
from cadscout.pipelines.urls import normalise

MAX_BEHIND_A_DOOR = 12
"""A page with more files is a download area, whoever links to it."""
_UPLOAD_DATE = re.compile(r"/(19|20)\d\d/\d\d(?=/)")


@dataclass(slots=True)
class Offer:
    file: File
    members: list[Member] = field(default_factory=list)
    links: list[tuple[str, FileLink]] = field(default_factory=list)
    """(page, link), by page."""

    def path_of(self, member: Member) -> str:
        return self.file.name if member.path is None else f"{self.file.name}/{member.path}"

    @property
    def folders(self) -> str:
        """Of its address, with a closing slash."""
        path = _UPLOAD_DATE.sub("", urlsplit(self.file.url).path.rstrip("/"))
        return unquote(path[1 : path.rfind("/") + 1])


def gather_offers(downloads: Mapping[str, Downloads], files: Mapping[str, File]) -> list[Offer]:
    """The files that hold CAD data or, where that could not be seen, that a link says do. By address."""
    offers: dict[str, Offer] = {}
    for page in sorted(downloads):
        for link in downloads[page].files:
            if link.url not in offers:
                offers[link.url] = Offer(files.get(link.url) or _by_address(link.url))
            offers[link.url].links.append((page, link))
    for door in [offer for offer in offers.values() if offer.file.is_page]:
        _open_door(door, downloads, offers)
    for offer in offers.values():
        file, links = offer.file, [link for _, link in offer.links]
        kept = (cad_member(member, file, links, file.url in files) for member in file.members)
        offer.members = list(filter(None, kept))
    return [offers[url] for url in sorted(offers) if offers[url].members]


def gather_links(by_page: Mapping[str, Sequence[FileLink]], *, by_name: bool) -> list[Offer]:
    """Links that nobody looked behind. Their addresses count as names if `by_name`."""
    offers: dict[str, Offer] = {}
    for page in sorted(by_page):
        for link in by_page[page]:
            if link.url not in offers:
                name = name_in(link.url).rsplit(".", 1)[0] if by_name else ""
                offers[link.url] = Offer(File(url=link.url, name=name), [Member(None, None, None, None)])
            offers[link.url].links.append((page, link))
    return [offers[url] for url in sorted(offers)]


def _open_door(door: Offer, downloads: Mapping[str, Downloads], offers: Mapping[str, Offer]) -> None:
    """A download link of one page led to a page, such as "Your download begins": its files hang on both."""
    url = normalise(door.file.url)
    behind = [link for link in downloads.get(url, Downloads()).files if not offers[link.url].file.is_page]
    if len({page for page, _ in door.links} - {url}) == 1:
        page, outer = next(hanging for hanging in door.links if hanging[0] != url)
        # A folder's listing has a copy for each order that it can be sorted in.
        own = [
            link
            for link in behind
            if all(url in (at, at.partition("?")[0]) for at, _ in offers[link.url].links)
        ]
        for link in own if len(own) <= MAX_BEHIND_A_DOOR else ():
            moved = replace(link, block=outer.block, neighbours=link.neighbours or outer.neighbours)
            offers[link.url].links.append((page, moved))


def _by_address(url: str) -> File:
    name = name_in(url)
    return File(url=url, name=name, members=[Member(None, format_of(name) or archive_of(name), None, None)])
