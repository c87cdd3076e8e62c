"""Which part of a page is about its own product."""

from cadscout.pipelines.extract.cues import Cue, Role
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.outline import landmark_roles
from cadscout.pipelines.page.records import Kind

_FOREIGN = int(Role.RELATED | Role.REVIEW | Role.FOOTER | Role.NAVIGATION | Role.OVERLAY) | landmark_roles(
    Kind.NAVIGATION, Kind.FOOTER
)
_FOREIGN_HEADINGS = int(Cue.RELATED | Cue.REVIEW | Cue.COMPANY)


class Region:
    def __init__(self, draft: Draft) -> None:
        self.outline, self.anchor = draft.outline, draft.anchor
        own = [draft.anchor, *(snippet.block for snippet in draft.snippets if snippet.probability > 0.7)]
        self.is_foreign = {0: False}
        # Whatever its classes say, a box that holds the name or the description is not foreign.
        for block in {own[0], own[-1]}:
            self.is_foreign |= dict.fromkeys(draft.outline.around(block), False)
        self.heading_above = draft.page.heading_above

    def holds_box(self, box: int) -> bool:
        chain = []
        while box not in self.is_foreign:
            chain.append(box)
            box = self.outline.layout.parents[box]
        is_foreign = self.is_foreign[box]
        for box in reversed(chain):
            is_foreign = is_foreign or bool(self.outline.looks[box].roles & _FOREIGN)
            self.is_foreign[box] = is_foreign
        return not is_foreign

    def is_under_foreign_heading(self, block: int) -> bool:
        heading = self.heading_above(block)
        if heading is None or not self.anchor < heading[0] < self.outline.count:
            return False
        return bool(self.outline.cues.item(heading[0]) & _FOREIGN_HEADINGS)

    def holds(self, block: int) -> bool:
        return self.holds_box(self.outline.boxes.item(block)) and not self.is_under_foreign_heading(block)
