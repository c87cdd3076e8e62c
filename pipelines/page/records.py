"""What one parse of a page yields."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser


class PageRefusedError(Exception):
    """The body is no page, or is past a limit. The message is the reason that gets recorded."""


@dataclass(slots=True)
class Page:
    url: str
    base: str
    """What relative addresses resolve against: the `<base>` tag, else `url`."""
    tree: LexborHTMLParser
    title: str = ""
    robots: frozenset[str] = frozenset()
    """Lower-cased directives of the meta tags addressed to all robots or to cadscout."""
    links: list[tuple[str, str]] = field(default_factory=list)
    """(href as written, link text) of anchors, image maps, frames, translations and refreshes."""
    is_shell: bool = False
    """Scripts and next to no text: the page needs a browser."""
    has_password_field: bool = False
