"""Gathers the wordings that could be the product's name, and ranks them."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.classifiers.names.tagger import Tagger
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import MAX_TITLE, Draft, Name
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.outline import ROLE_COUNT, bits
from cadscout.pipelines.page.records import Kind

MAX_NAME = 220
TAGGED_CHARACTERS = 200
"""The tagger reads this much of the description."""
_SEPARATOR = re.compile(r"\s+[-–—·•»>/~]+\s+|\s*(?:[|｜]|::)\s*|:\s+")
_ORNAMENTS = " ›»>|–—•·■◆●▶"
_NO_BLOCK = -1
_CUE_COUNT = len(Cue)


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


_TAGGED = len(NameSource)
"""The place of a name that only the tagger found."""


class _Gatherer:
    def __init__(self) -> None:
        self.names: dict[str, Name] = {}

    def add(self, text: str, source: NameSource, block: int = _NO_BLOCK) -> None:
        if len(text) > MAX_NAME or not (own := words(text)):
            return
        text = " ".join(text.split()).strip(_ORNAMENTS)
        name = self.names.setdefault("".join(own), Name(text, own, source))
        name.sources |= 1 << source
        if block != _NO_BLOCK:
            name.blocks += 1
            # Blocks come most prominent first, and the page's spelling beats the head's.
            if name.block == _NO_BLOCK:
                name.block, name.text = block, text

    def add_title(
        self, title: str, whole: NameSource, parts: tuple[NameSource, NameSource, NameSource, NameSource]
    ) -> None:
        self.add(title, whole)
        if cuts := list(_SEPARATOR.finditer(title)):
            first, *middle, last = _SEPARATOR.split(title)
            self.add(first, parts[0])
            for part in middle[:2]:
                self.add(part, parts[1])
            self.add(last, parts[2])
            self.add(title[: cuts[-1].start()], parts[3])


def gather_names(draft: Draft) -> list[Name]:
    page, found = draft.page, _Gatherer()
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
    return list(found.names.values())


def _add_headings(draft: Draft, found: _Gatherer) -> None:
    """The first few of each level."""
    outline, left = draft.outline, [0, 5, 5, 3, 1, 1, 1]
    boxes = np.flatnonzero(outline.box_kinds <= Kind.H6)
    for box in boxes[outline.box_kinds[boxes].argsort(kind="stable")].tolist():
        level, start, end = outline.layout.kinds[box], outline.layout.starts[box], outline.layout.ends[box]
        if not left[level] or (level > 1 and start < end and outline.is_link[start]):
            continue
        left[level] -= 1
        lines = outline.texts[start:end]
        found.add(" ".join(lines), NameSource.H1 if level == 1 else NameSource.HEADING, start)
        if not lines and (picture := outline.layout.nodes[box].css_first("img[alt]")):
            found.add(picture.attrs.get("alt") or "", NameSource.PICTURE, min(start, outline.count - 1))
        elif len(lines) > 1 and level <= 2:
            for block, line in enumerate(lines[:3], start):
                found.add(line, NameSource.HEADING_PART, block)


def _add_lines(draft: Draft, found: _Gatherer) -> None:
    """Lines that the title or the address repeats, and, without a clear heading, the first that stand out."""
    outline = draft.outline
    title = f"{draft.page.title[:MAX_TITLE]}\n{draft.claim.name if draft.claim else ''}".lower()
    title += "\n" + re.sub(r"[-_/+]", " ", draft.path.lower())
    lines = "\n".join(outline.texts).lower().split("\n")
    echoes = [block for block, line in enumerate(lines) if line in title and len(line) > 2]
    is_clear = any(outline.kinds[block] == Kind.H1 for block in echoes)
    echoes.sort(key=lambda block: (outline.is_link[block], -len(lines[block])))
    chosen = echoes[:6]
    if not is_clear:
        plain = ~outline.is_link & (outline.lengths > 2) & (outline.lengths < MAX_NAME // 2)
        chosen += np.flatnonzero(plain & (outline.strong_shares > 0.8))[:3].tolist()
        chosen += np.flatnonzero(plain & (outline.cues == 0))[:3].tolist()
        longest = int((outline.sizes * ~outline.is_link).argmax())
        chosen += np.flatnonzero(plain[:longest])[-2:].tolist()
    for block in dict.fromkeys(chosen):
        is_link = outline.is_link[block]
        found.add(outline.texts[block], NameSource.LINK if is_link else NameSource.LINE, block)


def _wording_rows(draft: Draft) -> list[list[float]]:
    meta, texts = draft.page.meta, draft.outline.texts
    h1 = next((name.words for name in draft.names if name.sources >> NameSource.H1 & 1), [])
    slug = draft.path.rstrip("/").removesuffix("/index.html").rpartition("/")[2]
    witnesses = [
        set(words(draft.page.title[:MAX_TITLE])),
        set(words(slug)) - {"html", "htm", "php"},
        set(h1),
        set(words(draft.claim.name[:MAX_TITLE] if draft.claim else "")),
    ]
    summary = set(words((meta.get("description") or meta.get("og:description") or "")[:MAX_TITLE]))
    site = "".join(words(f"{draft.host} {meta.get('og:site_name', '')}"))
    label = max(draft.host.removeprefix("www.").split(".")[:-1], key=len, default="").replace("-", "")
    body, rows = "\n".join(texts), []
    closing = " ".join(text for text in texts[-12:] if "©" in text or "opyright" in text).lower()
    for name in draft.names:
        text, own, key = name.text, set(name.words), "".join(name.words)
        row: list[float] = [
            len(key.encode()),
            len(name.words),
            name.blocks,
            name.sources.bit_count(),
        ]
        for witness in witnesses:
            shared = len(own & witness)
            row += (shared / len(own), shared / len(witness)) if witness else (-1, -1)
        row += (
            len(own & summary) / len(own) if summary else -1,
            key in site or text.lower() in closing,
            len(label) > 2 and label in key,
            body.count(text),
            sum(map(str.isdigit, key)) / len(key),
            sum(word[0].isupper() for word in text.split()) / (text.count(" ") + 1),
            text[-1] in ".!?:。",
            len(_SEPARATOR.findall(text)),
            "|" in text,
        )
        rows.append(row)
    return rows


def name_cover(draft: Draft) -> tuple[Indices, Floats]:
    """The boxes around the names, and how much each says of each name."""
    outline = draft.outline
    blocks = np.minimum([name.block for name in draft.names], outline.count - 1)
    order = blocks.argsort()
    boxes, cover = outline.covers(blocks[order])
    return boxes, cover[order.argsort()] * nearness(outline.spans[boxes], outline.count)


def _layout_rows(draft: Draft, models: PageModels) -> Floats:
    """All zero for a name that stands in no block."""
    outline = draft.outline
    blocks = np.array([name.block for name in draft.names])
    is_shown = blocks >= 0
    blocks = np.minimum(blocks * is_shown, outline.count - 1)
    boxes, near = name_cover(draft)
    looks = outline.looks_of(boxes.tolist())
    before, total = outline.sums[blocks], outline.sums[-1] + 1
    after = outline.sums[np.minimum(blocks + 16, outline.count)] - before
    columns = [
        is_shown,
        Kind.ARTICLE + 1 - outline.kinds[blocks],
        outline.link_shares[blocks],
        outline.strong_shares[blocks],
        blocks / outline.count,
        near @ np.array([models.lexicons["name_classes"].of_look(look) for look in looks], np.float32),
        (outline.kinds[blocks][:, None] == outline.kinds[outline.is_heading]).sum(axis=1),
        outline.spans[outline.wider[outline.boxes[blocks]]],
    ]
    roles = near @ bits([look.roles for look in looks], ROLE_COUNT)
    rows = np.concatenate(
        [np.array(columns).T, before[:, 2:4], before[:, 2:3] / total[2], after, roles], axis=1
    )
    return (rows * is_shown[:, None]).astype(np.float32)


def nearness(spans: Indices, count: int) -> Floats:
    """How much a box says about each block in it: less the more it holds, nothing if it is the page."""
    weights: Floats = ((spans < 0.8 * count + 2) / np.log2(spans + 3)).astype(np.float32)
    return weights


def name_rows(draft: Draft, models: PageModels) -> Floats:
    names = draft.names
    wording = np.array(_wording_rows(draft), np.float32)
    sources = bits([name.sources for name in names], len(NameSource))
    announced = bits([cues(name.text) for name in names], _CUE_COUNT).sum(axis=1, keepdims=True)
    behind = wording[:, 2:12] - wording[:, 2:12].max(axis=0)
    others = (sources.sum(axis=0) - sources)[:, [NameSource.H1, NameSource.MARKUP, NameSource.SOCIAL]]
    parts: list[NDArray[Any]] = [wording, sources, announced, behind, others, _layout_rows(draft, models)]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def set_probabilities(draft: Draft, probabilities: Floats) -> None:
    for name, probability in zip(draft.names, probabilities.tolist(), strict=True):
        name.probability = probability


def place_anchor(draft: Draft) -> None:
    shown = [name for name in draft.names if name.block >= 0]
    best = max(shown, key=lambda name: name.probability, default=None)
    draft.anchor = min(best.block, draft.outline.count - 1) if best else 0


def tag_descriptions(drafts: Sequence[Draft], tagger: Tagger) -> None:
    """Have the tagger read each page's best snippets, and its likeliest name for the proper-name part."""
    for draft in drafts:
        best = sorted(draft.snippets, key=lambda snippet: -snippet.probability)[:3]
        draft.opening = " ".join(snippet.text[:TAGGED_CHARACTERS] for snippet in best)[:TAGGED_CHARACTERS]
    leaders = [name.text if (name := draft.best_name) else "" for draft in drafts]
    spans = tagger.spans([draft.opening for draft in drafts] + leaders)
    for draft, leader, in_text, in_name in zip(drafts, leaders, spans, spans[len(drafts) :], strict=False):
        draft.tagged = {draft.opening[span.start : span.end]: span.probability for span in in_text}
        draft.tagged_in_name = [leader[span.start : span.end] for span in in_name if span.probability > 0.5]


def context_rows(draft: Draft) -> Floats:
    """The first ranking's features, and what the description says of each name."""
    tagged, said = set(words(" ".join(draft.tagged))), set(words(draft.opening))
    first = max(draft.snippets, key=lambda snippet: snippet.probability).block if draft.snippets else -1
    rows = [
        (
            len(said.intersection(name.words)) / len(name.words),
            len(tagged.intersection(name.words)) / len(name.words),
            len(tagged.intersection(name.words)) / len(tagged) if tagged else -1,
            first - name.block if first >= 0 and name.block >= 0 else -1000,
        )
        for name in draft.names
    ]
    return np.concatenate([draft.name_rows, np.array(rows)], axis=1, dtype=np.float32)


def add_tagged_name(draft: Draft) -> None:
    """A name that stands only in running text is right if the tagger is, and the best other is not."""
    text = max(draft.tagged, key=draft.tagged.__getitem__, default="")
    own, best = words(text), draft.best_name
    others = (name for name in draft.names if name.text[:40] not in draft.opening)
    if own and not any(own[0] in name.words for name in others):
        probability = draft.tagged[text] * (1 - (best.probability if best else 0)) ** 2
        # It may lead only against a name that the page does not show. Settling can still raise it.
        if best and best.block >= 0:
            probability = min(probability, best.probability / 2)
        draft.names.append(Name(text, own, _TAGGED, probability=probability))
