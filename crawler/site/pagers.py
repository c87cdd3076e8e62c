"""Lists whose pager sends a form, as ASP.NET's do, so that no link leads to their further pages."""

import re
from collections.abc import AsyncIterator

from selectolax.lexbor import LexborNode

from cadscout.crawler.http.exchange import Fetcher, FetchError
from cadscout.crawler.http.replies import check_whole
from cadscout.pipelines.cad.forms import Submission, button_label, read_form
from cadscout.pipelines.controls import purpose_of
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES, read_page
from cadscout.pipelines.page.records import Page

_CONTROLS = "a[href*='PostBack'], button, input[type=submit]"
_TURNS_PAGE = re.compile(r"pag(e|in)|offset|start|seite|skip|cursor|__EVENTTARGET", re.IGNORECASE)
"""A form without such a field is no pager, but perhaps one step of an order."""


async def further_pages(page: Page, fetcher: Fetcher, most: int) -> AsyncIterator[Page]:
    """The second page of the list and those after it, all under the first one's address."""
    url = page.url
    for number in range(2, most + 2):
        if (request := _turn_to(page, number)) is None:
            return
        reply = await fetcher.get(
            request.url, limit=MAX_PAGE_BYTES, headers=request.headers, referer=url, form=request.body
        )
        if reply.status != 200:
            raise FetchError(f"the server answers {reply.status} for page {number} of its list")
        check_whole(reply, MAX_PAGE_BYTES)
        yield (page := read_page(reply.body, url, reply.headers.get("content-type")))


def _turn_to(page: Page, number: int) -> Submission | None:
    for node in page.tree.tags("form"):
        control = next((one for one in node.css(_CONTROLS) if _leads_to(one, number)), None)
        form = control and read_form(page, node, control.parent)
        if control and form and form.demand == "nothing" and not form.is_forbidden:
            for button in form.buttons:
                names = " ".join(name for name, _ in (*form.fields, *button.fields))
                if button.node.mem_id == control.mem_id and _TURNS_PAGE.search(names):
                    return form.submission(button)
    return None


def _leads_to(control: LexborNode, number: int) -> bool:
    label = button_label(control)
    if label == str(number) or f"Page${number}'" in (control.attrs.get("href") or ""):
        return True
    return not label.isdigit() and purpose_of(label) in ("next", "more")
