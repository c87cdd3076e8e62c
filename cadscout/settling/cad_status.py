"""What settling does with a site's downloads around linking: lists before it, `cad_status` after it."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace

from cadscout.pipelines.cad.availability import GATED, cad_status
from cadscout.pipelines.cad.formats import formats
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.promises import asks_for_login
from cadscout.pipelines.cad.records import Downloads, File, FileLink
from cadscout.pipelines.cad.share_hosts import is_share
from cadscout.pipelines.cad.wording import offers_cad, promises_cad, says_cad, says_other
from cadscout.pipelines.items import CadStatus
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.urls import normalise, site_of

FRAME_SHARE = 0.5
"""An offer on this share of the pages that show no product belongs to the site's menus."""


def follow_listings(
    downloads: Mapping[str, Downloads], files: Mapping[str, File], pages: Container[str]
) -> None:
    """Hang the files of shared folders and landing pages where the link to them hangs.

    A link that offers CAD data on a page outside the site's `pages`, and gave no file, becomes a portal's.
    """
    for page, own in downloads.items():
        for link in list(own.files):
            file = files.get(link.url)
            if file and file.links:
                own.files += _listed(link, files, {link.url})
            elif _is_left_to_a_visitor(link, file, page) and normalise(link.url) not in pages:
                own.files.remove(link)
                own.portals.append(link)


def _listed(outer: FileLink, files: Mapping[str, File], passed: set[str]) -> Iterator[FileLink]:
    for inner in files[outer.url].links if outer.url in files else ():
        if inner.url not in passed:
            passed.add(inner.url)
            text = inner.text if says_something(inner.text) or says_cad(inner.text) else outer.text
            link = replace(outer, url=inner.url, text=text, row=outer.row or inner.row, demand=inner.demand)
            yield link
            yield from _listed(link, files, passed)


def _is_left_to_a_visitor(link: FileLink, file: File | None, page: str) -> bool:
    if file and (file.members or not file.is_page):
        return False
    if is_share(link.url):
        return bool(promises_cad(link))
    is_elsewhere = file is not None and site_of(link.url) != site_of(page)
    return is_elsewhere and offers_cad(link.text) and not says_other(link.text)


def mark_cad_status(
    found: Sequence[Found], downloads: Mapping[str, Downloads], files: Mapping[str, File], page_count: int
) -> None:
    shown = {place.url for one in found for place in one.places}
    elsewhere = Counter(
        text
        for page, own in downloads.items()
        if page not in shown
        for text in {offer.text for offer in _unmet(own, files)}
    )
    in_frame = max(2, FRAME_SHARE * (page_count - len(shown)))
    unmet = {
        page: [offer for offer in _unmet(downloads[page], files) if elsewhere[offer.text] < in_frame]
        for page in shown & downloads.keys()
    }
    for page, link in _left_over(found, downloads, files):
        unmet.get(page, []).append(link)
    for one in found:
        offers = [
            offer
            for place in one.places
            for offer in unmet.get(place.url, ())
            if place.blocks is None or place.blocks[0] <= offer.block < place.blocks[1]
        ]
        product = one.product
        product.cad_status = cad_status(product, _status_without_files(offers, files))
        # A link is taken for open until it has been looked at, which an outage may have prevented.
        if product.cad_status == "open" and all(
            file.url not in files and not file.version for file in product.cad_files if file.access == "open"
        ):
            product.cad_status = "unreached"


def _left_over(
    found: Sequence[Found], downloads: Mapping[str, Downloads], files: Mapping[str, File]
) -> Iterator[tuple[str, FileLink]]:
    """The CAD files that just one page offers, and that linking gave to no product."""
    taken = {file.url for one in found for file in one.product.cad_files}
    pages = Counter(url for own in downloads.values() for url in {link.url for link in own.files})
    for page, own in downloads.items():
        for link in own.files:
            members = files[link.url].members if link.url in files and link.url not in taken else ()
            if pages[link.url] == 1 and any(member.format in formats() for member in members):
                yield page, link


def _unmet(downloads: Downloads, files: Mapping[str, File]) -> Iterator[FileLink]:
    """The offers of CAD data that gave no file."""
    yield from downloads.promises
    for link in downloads.files:
        file = files.get(link.url)
        if file and file.access in GATED:
            is_unmet = promises_cad(link)
        else:
            # A file that was seen has a size, or members, whatever it holds.
            gave_nothing = file is None or not (file.size or file.members)
            is_unmet = gave_nothing and (offers_cad(link.text) or (link.demand and promises_cad(link)))
        if is_unmet:
            yield link


def _status_without_files(offers: Sequence[FileLink], files: Mapping[str, File]) -> CadStatus:
    closed = (files[offer.url].access in GATED for offer in offers if offer.url in files)
    is_gated = any(closed) or any(map(asks_for_login, offers))
    return "gated" if is_gated else "unreached" if offers else "none"
