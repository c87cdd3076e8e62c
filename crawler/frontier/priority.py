"""The order of the frontier: when the budget runs out, the products have been fetched."""

from urllib.parse import unquote

from cadscout.pipelines.sections import sections

SECTION_WORTH = {"download": 30, "product": 30, "tab": 0, "editorial": -20, "action": -50}
PARAMETER_COST = 4
"""Each further parameter makes a filter or a sort order more likely than a page of its own."""
DEEPEST_COUNTED = 10
"""Deeper pages rank alike, so that a long pagination does not sink below the news."""


def priority(url: str, link_text: str, depth: int) -> int:
    """Higher is fetched sooner. `depth` is the number of links from the start page."""
    path, _, query = url.partition("//")[2].partition("/")[2].partition("?")
    named = sections(f"{unquote(path)} {link_text}")
    if "product" in named:
        # Filters, carts and presses are products too.
        named -= {"editorial", "action"}
    if query:
        named |= sections(query)
    parameters = query.count("=")
    worth = sum(SECTION_WORTH.get(section, 0) for section in named)
    return worth - PARAMETER_COST * parameters - min(depth, DEEPEST_COUNTED)
