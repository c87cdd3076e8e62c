"""Gathers the wordings that could be the product's name."""

import re
from enum import IntEnum
from functools import lru_cache

from cadscout.pipelines.extract.cues import UNSPACED, Cue, cues, words
from cadscout.pipelines.extract.draft import MAX_TITLE, Draft, Name
from cadscout.pipelines.extract.outline import PROSE
from cadscout.pipelines.page.records import Kind

MAX_NAME = 220
NO_BLOCK = -1
SEPARATOR = re.compile(
    rf"\s+[-–—·•»>/~]+\s+|\s*(?:[|｜：]|::)\s*|:\s+|(?<=[{UNSPACED}])_|[-_](?=[{UNSPACED}]{{3}})"
)
"""What stands between the parts of a title."""
_ORNAMENTS = " ›»>|–—•·■◆●▶¶"
_ICON = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\u200b\ufeff]")
"""Icon fonts draw their pictures in the private areas of Unicode."""
_LABELLED = re.compile(r"([^:：]{2,24}?) ?[:：] ?(.+)")
_LABELS = int(Cue.NAME | Cue.SKU | Cue.MODEL_NUMBER)
_HEADINGS_OF_LEVEL = (0, 5, 5, 3, 2, 1, 1)


class NameSource(IntEnum):
    TITLE = 0
    TITLE_START = 1
    TITLE_MIDDLE = 2
    TITLE_END = 3
    TITLE_BUT_END = 4
    SOCIAL = 5
    SOCIAL_PART = 6
    MARKUP = 7
    BREADCRUMB = 8
    H1 = 9
    HEADING = 10
    HEADING_PART = 11
    PICTURE = 12
    LINE = 13
    LINK = 14
    RUNNING_TEXT = 15
    NAME_LABEL = 16
    CODE_LABEL = 17
    LOGO = 18


@lru_cache(maxsize=1 << 12)
def _tidied(text: str) -> tuple[str, list[str], int]:
    """The text without icons and without a label such as "Model:", its words, and that label as a source."""
    text, label = " ".join(_ICON.sub("", text).split()).strip(_ORNAMENTS), 0
    if (labelled := _LABELLED.fullmatch(text)) and labelled[1].count(" ") < 2:
        # "Model 3: lounge chair" has no label.
        announced = 0 if any(map(str.isdigit, labelled[1])) else cues(labelled[1]) & _LABELS
        if announced:
            text = labelled[2]
            label = 1 << (NameSource.NAME_LABEL if announced & Cue.NAME else NameSource.CODE_LABEL)
    return text, words(text), label


class _Gatherer:
    def __init__(self, names: list[Name]) -> None:
        self.names = {"".join(name.words): name for name in names}

    def add(self, text: str, source: NameSource, block: int = NO_BLOCK) -> None:
        if len(text) > MAX_NAME:
            return
        text, own, label = _tidied(text)
        if not own:
            return
        name = self.names.setdefault("".join(own), Name(text, own, source))
        name.sources |= 1 << source | label
        if block != NO_BLOCK:
            name.blocks += 1
            # Blocks come most prominent first, and the page's spelling beats the head's.
            if name.block == NO_BLOCK:
                name.block, name.text = block, text

    def add_title(
        self, title: str, whole: NameSource, parts: tuple[NameSource, NameSource, NameSource, NameSource]
    ) -> None:
        self.add(title, whole)
        if cuts := list(SEPARATOR.finditer(title)):
            first, *middle, last = SEPARATOR.split(title)
            self.add(first, parts[0])
            for part in dict.fromkeys(middle[:2] + middle[-1:]):
                self.add(part, parts[1])
            self.add(last, parts[2])
            self.add(title[: cuts[-1].start()], parts[3])


def gather_names(draft: Draft) -> list[Name]:
    page, found = draft.page, _Gatherer([])
    parts = (NameSource.TITLE_START, NameSource.TITLE_MIDDLE, NameSource.TITLE_END, NameSource.TITLE_BUT_END)
    found.add_title(page.title[:MAX_TITLE], NameSource.TITLE, parts)
    social = page.meta.get("og:title") or page.meta.get("twitter:title") or ""
    found.add_title(social[:MAX_TITLE], NameSource.SOCIAL, (NameSource.SOCIAL_PART,) * 4)
    if draft.claim:
        found.add(draft.claim.name, NameSource.MARKUP)
    if draft.markup.breadcrumb:
        found.add(draft.markup.breadcrumb[-1], NameSource.BREADCRUMB)
    _add_headings(draft, found)
    _add_lines(draft, found)
    _add_labelled(draft, found)
    return list(found.names.values())


def add_tagged_names(draft: Draft) -> None:
    """The two likeliest names that the tagger found in the description become candidates too."""
    found = _Gatherer(draft.names)
    for text in sorted(draft.tagged, key=lambda text: -draft.tagged[text])[:2]:
        found.add(text, NameSource.RUNNING_TEXT)
    draft.names = list(found.names.values())


def _add_headings(draft: Draft, found: _Gatherer) -> None:
    """The first few of each level."""
    outline, left = draft.outline, list(_HEADINGS_OF_LEVEL)
    boxes = (outline.box_kinds <= int(Kind.H6)).nonzero()[0]
    for box in boxes[outline.box_kinds[boxes].argsort(kind="stable")].tolist():
        level, start, end = outline.layout.kinds[box], outline.layout.starts[box], outline.layout.ends[box]
        if not left[level] or (level > 1 and start < min(end, outline.count) and outline.is_link[start]):
            continue
        left[level] -= 1
        lines = outline.texts[start:end]
        found.add(text := " ".join(lines), NameSource.H1 if level == 1 else NameSource.HEADING, start)
        if not lines and (picture := outline.layout.nodes[box].css_first("img[alt]")):
            is_logo = "logo" in (outline.layout.nodes[box].html or "")[:1000].lower()
            source = NameSource.LOGO if is_logo else NameSource.PICTURE
            found.add(picture.attrs.get("alt") or "", source, min(start, outline.count - 1))
        elif len(lines) > 1 and level <= 2:
            for block, line in enumerate(lines[:3], start):
                found.add(line, NameSource.HEADING_PART, block)
        elif level <= 2 and len(path := SEPARATOR.split(text[:MAX_TITLE])) > 2:
            found.add(path[-1], NameSource.HEADING_PART, start)


def _add_lines(draft: Draft, found: _Gatherer) -> None:
    """Lines that the title or the address repeats, and, without a clear heading, the first that stand out."""
    outline = draft.outline
    title = f"{draft.page.title[:MAX_TITLE]}\n{draft.claim.name if draft.claim else ''}".lower()
    title += "\n" + re.sub(r"[-_/+]", " ", draft.path.lower())
    lines = outline.text.lower().split("\n")
    echoes = [block for block, line in enumerate(lines) if line in title and len(line) > 2]
    is_clear = any(outline.kinds.item(block) == Kind.H1 and not outline.cues[block] for block in echoes)
    echoes.sort(key=lambda block: (outline.is_link[block], -len(lines[block])))
    chosen = echoes[:6]
    if not is_clear:
        plain = ~outline.is_link & (outline.lengths > 2) & (outline.lengths < MAX_NAME // 2)
        chosen += (plain & (outline.strong_shares > 0.8)).nonzero()[0][:3].tolist()
        plain &= outline.cues == 0
        for start in {0, draft.trail.block + 1}:
            chosen += (plain[start:].nonzero()[0][:3] + start).tolist()
        sizes = outline.sizes * ~outline.is_link
        for text in (int(sizes.argmax()), int((sizes >= PROSE).argmax())):
            chosen += plain[:text].nonzero()[0][-2:].tolist()
    for block in dict.fromkeys(block for block in chosen if block != draft.trail.block):
        found.add(outline.texts[block], NameSource.LINK if outline.is_link[block] else NameSource.LINE, block)


def _add_labelled(draft: Draft, found: _Gatherer) -> None:
    """What follows a label such as "Product name", in the same block or in the next."""
    outline = draft.outline
    for block in (outline.cues & int(Cue.NAME)).nonzero()[0][:2].tolist():
        if _tidied(outline.texts[block])[2]:
            found.add(outline.texts[block], NameSource.NAME_LABEL, block)
        elif block + 1 < outline.count and not outline.cues[block + 1]:
            found.add(outline.texts[block + 1], NameSource.NAME_LABEL, block + 1)
