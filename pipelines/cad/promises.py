"""Lines of a page that offer CAD data. They tell a product whose files we missed from one that has none."""

from collections.abc import Collection

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.surroundings import is_in_frame
from cadscout.pipelines.cad.wording import MAX_LABEL, offers_cad, says, says_download, says_login, says_other
from cadscout.pipelines.page.records import Kind, Page

MAX_PROMISES = 500


def find_promises(page: Page, blocks: Collection[int]) -> list[FileLink]:
    """Among `blocks`: buttons, links and headings that name CAD data, and lines that say how to get it.

    A promise has no address. Its row is the line that follows, if that asks for a login.
    """
    layout, promises = page.layout, []
    for block in sorted(blocks):
        text, box = layout.texts[block], layout.boxes[block]
        if len(text) > 2 * MAX_LABEL or not offers_cad(text) or layout.kinds[box] == Kind.H1:
            continue
        following = " ".join(layout.texts[block + 1 : block + 2])[: 2 * MAX_LABEL]
        if says("absence_words", text) or (len(following) <= MAX_LABEL and says("absence_words", following)):
            continue
        is_prominent = (
            layout.linked[block] or layout.kinds[box] <= Kind.H6 or layout.kinds[box] == Kind.CONTROL
        )
        says_how = says_download(text) or says("request_words", text) or says_login(text)
        is_offer = says_how or (is_prominent and len(text) <= MAX_LABEL and not says_other(text))
        if is_offer and not is_in_frame(layout.nodes[box].first_child or layout.nodes[box]):
            promises.append(FileLink("", text, following if says_login(following) else "", block=block))
    return promises[:MAX_PROMISES]


def asks_for_login(promise: FileLink) -> bool:
    return says_login(f"{promise.text} {promise.row}")
