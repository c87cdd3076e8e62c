"""Gathers a site's CAD files, each with the links that offer it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from cadscout.pipelines.cad.formats import archive_of, format_of, formats, name_in
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.cad.wording import format_named, is_cad_link, promises_cad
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
        offer.members = [
            kept for member in offer.file.members if (kept := _if_cad(member, offer, offer.file.url in files))
        ]
    return [offers[url] for url in sorted(offers) if offers[url].members]


def _open_door(door: Offer, downloads: Mapping[str, Downloads], offers: Mapping[str, Offer]) -> None:
    """A download link of one page led to a page, such as "Your download begins": its files hang on both."""
    url = normalise(door.file.url)
    behind = [link for link in downloads.get(url, Downloads()).files if not offers[link.url].file.is_page]
    if len({page for page, _ in door.links} - {url}) == 1:
        page, outer = next(hanging for hanging in door.links if hanging[0] != url)
        own = [link for link in behind if all(at == url for at, _ in offers[link.url].links)]
        for link in own if len(own) <= MAX_BEHIND_A_DOOR else ():
            moved = replace(link, block=outer.block, neighbour=link.neighbour or outer.neighbour)
            offers[link.url].links.append((page, moved))


def _by_address(url: str) -> File:
    name = name_in(url)
    return File(url=url, name=name, members=[Member(None, format_of(name) or archive_of(name), None, None)])


def _if_cad(member: Member, offer: Offer, was_seen: bool) -> Member | None:
    if member.format in formats():
        return member
    links = [link for _, link in offer.links]
    if member.format is None:
        label = next((link.text for link in links if is_cad_link(link, was_refused=was_seen)), None)
        return None if label is None else Member(None, format_named(label), None, None)
    # An archive whose content is unknown counts unless its link says that it holds something else.
    promises = {promises_cad(link) for link in links}
    return member if True in promises or (was_seen and False not in promises) else None
