"""Pages such as /chair/specifications, which belong to the page above them."""

from collections import Counter

from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.naming import Names
from cadscout.pipelines.settle.survey import Survey

FEWEST_PARENTS = 3
"""Pages that must have a page of the same slug under them."""


def find_tabs(survey: Survey, names: Names) -> dict[int, int]:
    """Each tab with its parent. Repeating is not enough: /fenn/chair and /loam/chair are products."""
    pages = {address: page for page, address in enumerate(survey.addresses)}
    slugs = Counter(address.slug for address in pages if address.parent in pages)
    tabs = {}
    for page, address in enumerate(survey.addresses):
        if address.parameters or slugs[address.slug] < FEWEST_PARENTS or address.parent.is_home:
            continue
        parent = pages.get(address.parent)
        if parent is not None and (
            names.numbers[page] == names.numbers[parent]
            or sections(address.segments[-1]) & {"tab", "download"}
        ):
            tabs[page] = parent
    return tabs
