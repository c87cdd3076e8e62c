"""Finds terms that bind a download although they stand beside its form, or are enforced by a script."""

from functools import cached_property

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.records import Demand
from cadscout.pipelines.cad.surroundings import is_in_frame
from cadscout.pipelines.cad.wording import MAX_LABEL, says, says_download
from cadscout.pipelines.page.blocks import spaced_text
from cadscout.pipelines.page.records import Page

NEAR_LINES = 2
"""Terms that do not speak of downloading must stand so close to a form."""


class Terms:
    """The lines of a page, outside its forms and its frame, by which a visitor accepts terms."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def bind(self, control: LexborNode) -> bool:
        """Whether sending a form or pressing a button would accept them."""
        page, box = self._page, self._page.box_of(control)
        start, end = page.layout.starts[box], page.layout.ends[box]
        heading = page.heading_above(start)
        # Screens and booths are named for privacy, so that word makes no heading one of terms.
        if heading and says("terms_words", heading[2].lower().replace("privacy", "")):
            return True
        return any(
            start - NEAR_LINES <= line < end + NEAR_LINES
            or (says_download(page.layout.texts[line]) and page.heading_above(line) == heading)
            for line in self._lines
        )

    @cached_property
    def _lines(self) -> list[int]:
        layout = self._page.layout
        found = (at for at, text in enumerate(layout.texts) if _accepts_terms(text))
        nodes = ((at, layout.nodes[layout.boxes[at]]) for at in found)
        return [at for at, node in nodes if not (_form_around(node) or is_in_frame(node.first_child or node))]


def is_consent(url: str, text: str) -> bool:
    """A link such as "I accept", unless that answers a notice about cookies."""
    if "?" not in url or len(text) > MAX_LABEL or not says("accept_words", text):
        return False
    return "cookie" not in f"{text} {url}".lower() and not says("decline_words", text)


def demand_around(control: LexborNode) -> Demand | None:
    """What a form wants before its button's script may use the address that the button holds."""
    form = _form_around(control)
    if form is None:
        return None
    if form.css_first("input[type=email], input[type=text][required], input[required]:not([type])"):
        return "details"
    has_box = form.css_first("input[type=checkbox]")
    return "terms" if has_box and says("accept_words", spaced_text(form)) else None


def _accepts_terms(text: str) -> bool:
    return says("accept_words", text) and says("terms_words", text) and "cookie" not in text.lower()


def _form_around(node: LexborNode | None) -> LexborNode | None:
    """A form around the whole page does not count."""
    while node is not None and node.tag != "form":
        node = node.parent
    return None if node is None or node.css_first("h1") else node
