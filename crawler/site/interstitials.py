"""Pages that stand in the way with status 200: notices, sign-in forms, and entry pages without a link."""

import re

from cadscout.crawler.http.exchange import Reply
from cadscout.crawler.phrases import QUOTED, says
from cadscout.pipelines.cad.embedded import quoted_addresses
from cadscout.pipelines.extract.choice import best_name
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.page.links import refresh_target, scripted_moves
from cadscout.pipelines.page.records import Page

NOTICE_TEXT = 1500
"""A page with more characters has something else to say."""
GATEWAY_LINKS = 50
"""A page with more links than this is more than an entry page, even if all lead to other sites."""
_MOUNTS = "#root, #app, #__next, #__nuxt, #content, app-root, main"
_LOGIN_ADDRESS = re.compile(r"log-?[io]n|sign[-_]?in|auth|account", re.IGNORECASE)
_OUTAGE_ADDRESS = re.compile(r"maintenance|wartung|unavailable|error|outage|offline|queue", re.IGNORECASE)


def is_login_address(url: str) -> bool:
    return bool(_LOGIN_ADDRESS.search(url))


def is_outage_address(url: str) -> bool:
    return bool(_OUTAGE_ADDRESS.search(url))


def needs_scripts(page: Page) -> bool:
    """An empty shell, be it with a menu around it or with a link for those who have no scripts."""
    if page.text_size > NOTICE_TEXT or not page.tree.css_first("script"):
        return False
    mounts = page.tree.css(_MOUNTS)
    is_empty = any(not (node.text(strip=True) or node.css_first("a, img")) for node in mounts)
    return page.is_shell or (is_empty and not page.headings)


def notice_on(page: Page) -> str | None:
    """The headline of a challenge, a refusal or a maintenance notice."""
    return _headline(page, "notices.txt")


def is_named_as_notice(reading: Reading) -> bool:
    """Whether the would-be product is a notice, however long the menu around it is.

    A product may be called "Oops", so a mere word of a fault counts only if the page has neither a picture
    nor attributes, or if its text is a notice too.
    """
    if reading.skus or not (name := best_name(reading)):
        return False
    if says("notices.txt", name.text) or says("not_found.txt", name.text):
        return True
    is_bare = not (reading.images or reading.attributes)
    apologies = (says("notices.txt", snippet.text) for snippet in reading.snippets)
    return says("faults.txt", name.text) and (is_bare or any(apologies))


def says_not_found(page: Page) -> bool:
    return _headline(page, "not_found.txt") is not None


def _headline(page: Page, phrases: str) -> str | None:
    return text[:QUOTED] if page.text_size <= NOTICE_TEXT and says(phrases, text := headline(page)) else None


def headline(page: Page) -> str:
    return next((text for _, level, text in page.headings if level == 1), page.title)


def ways_on(page: Page, reply: Reply) -> list[str]:
    """Where a page without links sends its visitor: by a header, a script, or a choice of countries."""
    found = [refresh_target(reply.headers.get("refresh", ""))]
    for node in page.tree.css("script, option[value*='/'], [onclick]"):
        if node.tag == "script":
            found += scripted_moves(node.text())
        else:
            found += quoted_addresses(node.attrs.get("onclick") or "") or [node.attrs.get("value") or ""]
    return list(filter(None, found))
