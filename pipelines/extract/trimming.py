"""Takes out of a description what is no part of it: its heading, and paragraphs that are never shown."""

import re

from selectolax.lexbor import LexborNode

from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.outline import SHORT

WORTH_A_LOOK = 0.1
"""Less likely snippets are not worth a closer look."""
LABEL_WORDS = 4
_HEADINGS = int(Cue.DESCRIPTION | Cue.FEATURES | Cue.SPECIFICATION | Cue.DOWNLOAD)
_DESCRIPTION = int(Cue.DESCRIPTION)
_LEADING_LABEL = re.compile(r"([^\W\d]+(?: [^\W\d]+)?)(?: ?[:：] ?| [-–] )|([^\W\d]+) (?=[A-Z][a-z])")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "is-hidden", "ng-hide", "sr-only", "visually-hidden"}
)
_SHOWN_LATER = re.compile(r"more|full|long|rest|expand|collaps|toggle|tab|pane|content|block|flex|inline")


def without_heading(text: str) -> str:
    """Less a label such as "Description:" at its start. Empty if the text is only such a label."""
    if len(text) <= SHORT and _is_label(text):
        return ""
    label = _LEADING_LABEL.match(text)
    is_labelled = label and label.end() < len(text) and _is_label(label[1] or label[2])
    return text[label.end() :] if label and is_labelled else text


def trim_snippets(draft: Draft) -> None:
    likely = [snippet for snippet in draft.snippets if snippet.probability >= WORTH_A_LOOK]
    outline = draft.outline
    hidden = [one for one in likely if _is_hidden(outline.layout.nodes[outline.boxes[one.block]])]
    # A page that hides all its text shows it by a script.
    for snippet in hidden if len(hidden) < len(likely) else ():
        snippet.probability = 0.0
    for snippet in likely:
        is_title = outline.is_heading[snippet.block] or outline.strong_shares[snippet.block] > 0.8
        is_short = len(snippet.text) <= SHORT and snippet.text.count(" ") < LABEL_WORDS
        rest = (
            "" if is_title and is_short and cues(snippet.text) & _HEADINGS else without_heading(snippet.text)
        )
        snippet.text, snippet.probability = rest or snippet.text, snippet.probability * bool(rest)


def _is_label(text: str) -> bool:
    """A word such as "Description", alone or after "Product". In an unspaced script, a few characters."""
    if not cues(text) & _DESCRIPTION:
        return False
    own = words(text)
    if own and not text.isascii() and len("".join(own)) == len(own):
        return len(own) <= LABEL_WORDS
    return len(own) == 1 or (len(own) == 2 and own[0].startswith("produ"))


def _is_hidden(node: LexborNode) -> bool:
    """A hidden paragraph that no tab, "read more" button or screen width seems to bring out."""
    attributes = node.attributes
    if not attributes or attributes.keys() - {"class", "style", "hidden", "aria-hidden"}:
        return False
    classes = (attributes.get("class") or "").lower()
    is_marked = "hidden" in attributes or not _HIDING_CLASSES.isdisjoint(classes.split())
    return bool(is_marked or _HIDING_STYLE.search(attributes.get("style") or "")) and not _SHOWN_LATER.search(
        classes
    )
