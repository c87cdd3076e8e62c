"""Cuts a footer off a description that runs into it within one block."""

import re

from cadscout.classifiers.description.window import Window
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.descriptions import MIN_SIZE
from cadscout.pipelines.extract.draft import Draft, Snippet
from cadscout.pipelines.extract.outline import Outline

RUN_ON_SIZE = 200
"""A block of this size with nothing after it on the page may have the footer run into it."""
_COPYRIGHT = re.compile(r"(?<=[.!。]) ?(?:©|Copyright\b)")
_FOOTER_SIGN = re.compile(r"©|[Cc]opyright|[Cc]ookies")


def split_run_ons(draft: Draft, window: Window) -> None:
    """Cut the description out of blocks where other text runs into it. The rest stays, as rejected."""
    outline = draft.outline
    suspects = [
        snippet
        for snippet in draft.snippets
        if snippet.probability > 0.05
        and outline.sizes[snippet.block] >= RUN_ON_SIZE
        and (_FOOTER_SIGN.search(snippet.text) or _ends_page(outline, snippet))
    ][:3]
    if not suspects:
        return
    for snippet, spans in zip(suspects, window.spans([s.text[:20_000] for s in suspects]), strict=True):
        if not spans:
            continue
        start, end = spans[0].start, spans[-1].end
        # A copyright line names the maker, and so reads to the window like a product's text.
        if notice := _COPYRIGHT.search(snippet.text, start + MIN_SIZE, end):
            end = notice.start()
        before, after = snippet.text[:start].strip(), snippet.text[end:].strip()
        at = draft.snippets.index(snippet)
        if _is_footer(after):
            draft.snippets.insert(at + 1, Snippet(snippet.block, after, text_probability=0.0, is_cut=True))
            snippet.text = snippet.text[:end]
        if _is_footer(before):
            draft.snippets.insert(at, Snippet(snippet.block, before, text_probability=0.0, is_cut=True))
            snippet.text = snippet.text[start:]


def _ends_page(outline: Outline, snippet: Snippet) -> bool:
    return snippet.block == outline.count - 1


def _is_footer(text: str) -> bool:
    """The window alone would also trim plain sentences from true descriptions."""
    return len(words(text)) > 2 and bool(
        _FOOTER_SIGN.search(text) or cues(text[:600]) & (Cue.COMPANY | Cue.TERMS)
    )
