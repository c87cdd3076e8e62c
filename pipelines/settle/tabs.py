"""Pages such as /chair/specifications, which belong to the page above them."""

from collections import Counter

from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.naming import NameScores
from cadscout.pipelines.settle.survey import Survey

FEWEST_PARENTS = 3
"""Pages that must have a page of the same slug under them, unless it is one word such as "cad"."""


def find_tabs(survey: Survey, names: NameScores) -> dict[int, int]:
    """Each tab with its parent. Repeating is not enough: /fenn/chair and /loam/chair are products."""
    pages = {address: page for page, address in enumerate(survey.addresses)}
    slugs = Counter(address.slug for address in pages if address.parent in pages)
    tabs = {}
    for page, address in enumerate(survey.addresses):
        parent = pages.get(address.parent)
        if parent is None or address.parameters or address.parent.is_home:
            continue
        said = sections(slug := address.segments[-1])
        if slugs[address.slug] < FEWEST_PARENTS:
            is_tab = "download" in said and slug.partition(".")[0].isalnum()
        else:
            is_tab = names.numbers[page] == names.numbers[parent] or bool(said & {"tab", "download"})
        if is_tab:
            tabs[page] = parent
    return tabs
