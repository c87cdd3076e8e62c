"""Decides whether what an address shows today may replace what the catalogue has of it.

Sign-in forms, challenges, faults and maintenance notices often come with status 200. They replace nothing.
"""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.phrases import QUOTED
from cadscout.crawler.site import interstitials
from cadscout.crawler.site.records import Visit
from cadscout.crawler.site.stand_ins import find_stand_in, is_destination
from cadscout.crawler.site.substance import NEW_LINKS, links_of
from cadscout.database.records import PageRow, now, timestamp, unpack
from cadscout.pipelines.extract.choice import is_product
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import StoredPage

BELIEVED_AFTER = timedelta(days=27)
"""What has stood in for a page through four weeks of crawls is the page itself."""


def judged(visit: Visit, asked: str, last: PageRow | None, known: PageRow | None, log: CrawlLog) -> Visit:
    """The visit, or what is to be recorded in its place.

    `last` is the page that the address `asked` led to last time, and `known` the row of where it led today.
    """
    is_redirected = visit.url != asked
    if visit.page and last and last.content and (is_redirected or visit.outcome != "unchanged"):
        before = unpack(last.content, StoredPage)
        if not is_redirected and (target := _forwarded_to(visit)):
            moved = PageRow(asked, "moved", target)
            return Visit("moved", url=asked, page=visit.page, rows=[moved], changed=moved != known)
        if visit.outcome != "unchanged" and (wall := _wall(visit, visit.page, before, last.url)):
            return wall
        # Once one address has led to a notice, the notice is a known page, and others may lead there too.
        is_astray = known and is_redirected and visit.url != last.url and not _says_not_found(visit)
        if is_astray and not is_destination(before, visit.page):
            return doubted(last, f"it leads to {visit.url}") or visit
    row = known if known and known.content else last
    return _unless_standing_in(visit, row, log) if row else visit


def doubted(last: PageRow, note: str) -> Visit | None:
    """Keeps the page as it was. None if the address has shown something else for too long."""
    if last.doubted and last.doubted < timestamp(datetime.now(UTC) - BELIEVED_AFTER):
        return None
    return Visit("blocked", note, rows=[] if last.doubted else [replace(last, doubted=now())])


def _unless_standing_in(visit: Visit, row: PageRow, log: CrawlLog) -> Visit:
    if not (visit.shown and visit.page and row.content) or visit.gate or row.state == "sitemap":
        return visit
    before = unpack(row.content, StoredPage)
    # Settling or a reviewer may have made a product of a page that does not look like one by itself.
    had_product = is_product(before.reading) or row.remark == "dead" or row.url in log.product_pages
    if not (stand_in := find_stand_in(before, visit.page, visit.shown, had_product)):
        return visit
    if stand_in.kind == "content" and _is_part_of_site(visit.page, log):
        return visit
    if stand_in.kind == "empty":
        held = doubted(row, "it lists no downloads now")
        return replace(held, missing_files=[link.url for link in before.downloads.files]) if held else visit
    note = f"it says “{stand_in.text[:QUOTED]}”"
    if stand_in.kind == "farewell" or row.remark == "dead":
        # The row keeps what the page showed, so that the next crawl can tell that it is still gone.
        gone = PageRow(row.url, "other", remark="dead", content=row.content)
        return Visit("dead", note, row.url, rows=[gone], changed=gone != row)
    return Visit("blocked", note) if stand_in.kind == "notice" else doubted(row, note) or visit


def _is_part_of_site(page: StoredPage, log: CrawlLog) -> bool:
    """Whether it leads to several pages that are new, or has the title of a page in the folders above it."""
    url = page.reading.url
    above = {url[: slash.start()] + end for slash in re.finditer("/", url) for end in ("", "/")} - {url}
    stored = (row.content for row in map(log.page, above) if row and row.state == "page")
    if page.reading.title in {unpack(content, StoredPage).reading.title for content in stored if content}:
        return True
    return sum(log.page(link) is None for link in links_of(page)) >= NEW_LINKS


def _forwarded_to(visit: Visit) -> str | None:
    """Where a page has moved that sends its visitors on by a refresh or a script, as static sites must.

    It may lead to a notice, so it has to name the new address as its own, or end as that does.
    """
    page, links = visit.shown, visit.page.links if visit.page else []
    if not (page and len(links) == 1 and ("refresh" in page.meta or not page.anchors)):
        return None
    target = links[0][0]
    address = Address.parse(target)
    is_own = target == page.canonical or address.slug == Address.parse(page.url).slug
    return target if is_own and target != page.url and not address.is_home else None


def _says_not_found(visit: Visit) -> bool:
    """Such a page is stored without a reading."""
    return visit.outcome in ("read", "unchanged") and not (visit.page and visit.page.reading.title)


def _wall(visit: Visit, after: StoredPage, before: StoredPage, last_url: str) -> Visit | None:
    lost_product = is_product(before.reading) and not is_product(after.reading)
    lost_much = lost_product or len(after.links) < len(before.links) / 2
    led_to_login = visit.url != last_url and interstitials.is_login_address(visit.url or "")
    if visit.outcome == "form" and (led_to_login or lost_much):
        return Visit("login", "it asks for a password now")
    if visit.gate and (lost_much or before.downloads.files):
        return Visit("blocked", "it asks for a country now", gate=visit.gate)
    if not after.links and not visit.hides_links and (before.links or lost_product):
        cause = "it needs a browser now" if visit.outcome == "shell" else "it shows only a notice now"
        return Visit("blocked", cause)
    return None
