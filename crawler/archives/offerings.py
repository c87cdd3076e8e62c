"""Which page offers a file, and which link of that page means the same file today."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from sqlalchemy import select

from cadscout.database.connection import Database
from cadscout.database.records import unpack
from cadscout.database.schema import files, pages
from cadscout.pipelines.cad.formats import is_file_name, name_in
from cadscout.pipelines.cad.records import File, FileLink
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import blurred, steady
from cadscout.pipelines.urls import origin

_ADDRESS_PARTS = re.compile(r"[/?&#]")


@dataclass(frozen=True, slots=True)
class Offering:
    page: str
    link: FileLink
    is_listing: bool = False
    """The page is itself what a download link led to, such as a shared folder."""
    beside: Sequence[FileLink] = ()
    """All the links that the page offered then."""


class Offerings:
    """Those of one site. What was not noted is looked up in the catalogue, if there is one."""

    def __init__(self, database: Database | None = None, site_id: int = 0) -> None:
        self._database, self._site_id = database, site_id
        self._noted: dict[str, Offering] = {}

    def note(self, page: str, links: Sequence[FileLink], is_listing: bool = False) -> None:
        for link in links:
            if link.url not in self._noted:
                self._noted[link.url] = Offering(page, link, is_listing, links)

    def noted(self, url: str) -> Offering | None:
        return self._noted.get(url)

    def look_up(self, url: str, likely: Sequence[str] = ()) -> Offering | None:
        """Search the `likely` pages and then all that are stored, which takes a moment on a large site."""
        if url in self._noted or self._database is None:
            return self.noted(url)
        stored = select(pages.c.content).where(pages.c.site_id == self._site_id, pages.c.state == "page")
        searches = [
            (stored.where(pages.c.url.in_(likely)), self._note_page),
            (stored, self._note_page),
            (select(files.c.content).where(files.c.site_id == self._site_id), self._note_listing),
        ]
        with self._database.reading() as connection:
            for query, note in searches:
                with connection.scalars(query, execution_options={"yield_per": 200}) as contents:
                    for content in contents:
                        # Decoding a record costs ten times as much as this test.
                        if url.encode() in zlib.decompress(content):
                            note(content, url)
                        if url in self._noted:
                            return self._noted[url]
        return None

    def _note_page(self, content: bytes, url: str) -> None:
        page = unpack(content, StoredPage)
        disguised = [FileLink(address, text) for address, text in page.links if address == url]
        self.note(page.reading.url, page.downloads.files + disguised)

    def _note_listing(self, content: bytes, url: str) -> None:
        file = unpack(content, File)
        self.note(file.url, file.links, is_listing=True)


def same_link(old: FileLink, links: Sequence[FileLink]) -> FileLink | None:
    """The link that takes the place of `old`: by its address less signatures, else by its words.

    None if several fit as well, since a wrong file is worse than none.
    """
    name, keys = name_in(old.url), (old.url, steady(old.url), blurred(old.url))

    def fit(link: FileLink) -> tuple[bool, ...]:
        by_address = link.url == keys[0], steady(link.url) == keys[1]
        by_words = (link.text, link.row) == (old.text, old.row), link.text == old.text
        return (*by_address, *by_words, blurred(link.url) == keys[2], link.heading == old.heading)

    def may_be_it(link: FileLink) -> bool:
        _, is_steady, same_row, same_text, is_blurred, _ = fit(link)
        is_named = is_file_name(name) and name_in(link.url) == name
        return is_steady or (same_text and (is_named or (is_blurred and same_row)))

    fitting = {link.url: link for link in sorted(filter(may_be_it, links), key=fit)}.values()
    best = max(map(fit, fitting), default=None)
    leaders = [link for link in fitting if fit(link) == best]
    leaders = leaders if len(leaders) == 1 else [link for link in leaders if link.block == old.block]
    return leaders[0] if len(leaders) == 1 else None


def link_in_its_place(offering: Offering, links: Sequence[FileLink]) -> FileLink | None:
    """For a token that nothing marks as one, such as `k=a1f`: the link with the same words, at the same
    place among as many others, whose address is new and differs in just one segment or parameter."""
    old = offering.link
    before, now = (
        list({link.url: link for link in page if (link.text, link.row) == (old.text, old.row)}.values())
        for page in (offering.beside, links)
    )
    if len(before) != len(now) or old not in before:
        return None
    new = now[before.index(old)]
    parts = _ADDRESS_PARTS.split(old.url), _ADDRESS_PARTS.split(new.url)
    changed = [part for part, other in zip_longest(*parts, fillvalue="") if part != other]
    is_new = all(link.url != new.url for link in offering.beside)
    is_token = len(changed) == 1 and changed[0] and not is_file_name(changed[0].rpartition("=")[2])
    return new if is_new and is_token and origin(new.url) == origin(old.url) else None
