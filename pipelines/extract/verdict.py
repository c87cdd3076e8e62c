"""Whether a page is about one product."""

import re

import numpy as np

from cadscout.classifiers.core.tokens import Floats
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.outline import SHORT
from cadscout.pipelines.page.records import Kind
from cadscout.pipelines.sections import sections

NEAR_NAME = 40
"""So many blocks after the name are the top of the page's own content."""
TILE_BLOCKS, GRID_TILES = 20, 4
_FAR = 10_000
_PAGING = ("page=", "/page/", "sort")
_SECTIONS = ("product", "editorial", "action", "download")
_PRICE = re.compile(r"[$€£¥₹₽円元]|\d[,.]\d\d\b")
_YEAR = re.compile(r"\b20[0-3]\d\b")
_STORY_TYPES = frozenset({"article", "newsarticle", "blogposting", "techarticle", "event", "jobposting"})
_LIST_TYPES = frozenset({"collectionpage", "itemlist", "searchresultspage", "offercatalog"})
_HOME = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?(?:/|$)){0,2}(?:(?:index|home|default)(?:\.\w+)?)?", re.IGNORECASE
)
_INDEX = re.compile(r"/(?:index\.\w+)?$")
_COUNTED_KINDS = [2, 3, int(Kind.ROW), int(Kind.ARTICLE)]
_NAME_COLUMNS = 21


def page_words(draft: Draft) -> set[str]:
    """The words of the classes around the name and after it, and of the labels there."""
    outline, anchor = draft.outline, draft.anchor
    boxes = np.flatnonzero((outline.starts < anchor + NEAR_NAME) & (outline.ends > anchor))[:80]
    found: set[str] = set().union(*(look.words for look in outline.looks_of(boxes.tolist())))
    labels = [text for text in outline.texts[anchor + 1 : anchor + NEAR_NAME] if len(text) <= SHORT // 2]
    found.update(f"'{word}" for word in " ".join(labels).lower().split())
    found.update(f"/{word}" for word in words(draft.path.rstrip("/").rpartition("/")[0]))
    return found


def _address_features(draft: Draft) -> list[float]:
    path, _, query = draft.path.partition("?")
    folder, _, slug = _INDEX.sub("", path).rpartition("/")
    parent = folder.rpartition("/")[2]
    said = [sections(part) for part in (folder, parent, f"{slug} {query}")]
    return [
        bool(_HOME.fullmatch(path)) and not query,
        bool(folder) + folder.count("/"),
        len(words(slug)),
        sum(map(str.isdigit, slug + query)),
        slug.isdigit() and len(slug) < 4,
        *(section in found for found in said for section in _SECTIONS),
    ]


def _markup_features(draft: Draft) -> list[float]:
    kind, types = draft.page.meta.get("og:type", "").lower(), draft.markup.types
    return [
        len(draft.markup.claims),
        "product" in kind,
        bool(types & _STORY_TYPES),
        bool(types & _LIST_TYPES),
    ]


def _content_features(draft: Draft) -> list[float]:
    outline, anchor, snippets = draft.outline, draft.anchor, draft.snippets
    end = min(anchor + NEAR_NAME, outline.count)
    near = outline.sums[end] - outline.sums[anchor]
    rest = outline.sums[-1] - outline.sums[anchor]
    short = [text for text in outline.texts[anchor : anchor + 4 * NEAR_NAME] if len(text) <= SHORT]
    likely = np.array([s.probability for s in snippets] or [0.0])
    judged = np.array([s.text_probability for s in snippets] or [0.0])
    sizes = np.array([outline.sizes[s.block] for s in snippets] or [1.0])
    linked_headings = outline.is_heading & outline.is_link
    top = "\n".join(text for text in outline.texts[max(anchor - 3, 0) : anchor + 8] if len(text) <= SHORT)
    return [
        likely.max(),
        judged[likely.argmax()],
        (judged * likely) @ sizes / (likely @ sizes + 1e-6),
        judged @ sizes / sizes.sum(),
        *(near[1:3] / (near[0] + 1)).tolist(),
        *(near[3:] / (end - anchor)).tolist(),
        *rest[2:4].tolist(),
        rest[1] / (rest[0] + 1),
        likely @ sizes / (rest[2] + 1),
        likely @ sizes,
        len(_PRICE.findall("\n".join(short[:12]))),
        len(_PRICE.findall("\n".join(short))),
        len(_YEAR.findall(top)),
        linked_headings[anchor:end].sum(),
        sum(text.endswith(("…", "...")) for text in outline.texts[anchor:end]),
        len(short) - len(set(short)),
        *outline.cue_counts(anchor + 1, end).tolist(),
        *outline.cue_counts(anchor + 1).tolist(),
    ]


def _element_features(draft: Draft) -> list[float]:
    """A product's page has tables, and names its subject often."""
    outline, best = draft.outline, draft.best_name
    kinds = np.bincount(outline.box_kinds[outline.starts > draft.anchor], minlength=Kind.ARTICLE + 1)
    word = max(best.words[:2], key=len) if best else "\n"
    naming = [word in snippet.text[:400].lower() for snippet in draft.snippets]
    return [*kinds[_COUNTED_KINDS].tolist(), sum(naming), sum(naming) / (len(naming) + 1)]


def _tile_features(draft: Draft) -> list[float]:
    """An overview has many small linked boxes side by side, soon after its name."""
    outline, anchor = draft.outline, draft.anchor
    links, spans = outline.sums[:, 4], outline.spans
    is_tile = (outline.starts > anchor) & (spans > 1) & (spans <= TILE_BLOCKS)
    is_tile &= links[outline.ends] > links[np.minimum(outline.starts, outline.count)]
    counts = np.bincount(outline.parents, is_tile, len(spans))
    grids = (counts >= GRID_TILES).nonzero()[0]
    if not len(grids):
        return [_FAR, _FAR, _FAR, 0, 0, 0]
    first, largest = outline.starts[grids[0]], counts.argmax()
    return [
        first - anchor,
        outline.sums[first, 0] - outline.sums[anchor, 0],
        outline.starts[largest] - anchor,
        counts[grids[0]],
        counts[largest],
        spans[largest] / (outline.count - anchor),
    ]


def _link_features(draft: Draft) -> list[float]:
    """An overview pages and sorts, and its links repeat its name; a product offers papers and pictures."""
    outline, start, hrefs = draft.outline, draft.anchor + 1, "\n".join(draft.page.hrefs)
    blocks = outline.is_link[start : start + 4 * NEAR_NAME].nonzero()[0] + start
    texts = "\n".join([outline.texts[block] for block in blocks.tolist()]).lower()
    best = draft.best_name
    own = [word for word in (best.words if best else ()) if len(word) > 2] or ["\0"]
    return [
        texts.count(own[0]),
        texts.count(own[-1].removesuffix("s")),
        sum(map(hrefs.count, _PAGING)),
        hrefs.count(".pdf"),
        hrefs.count(".jpg") + hrefs.count(".png"),
        hrefs.count("\n#"),
    ]


def _name_features(draft: Draft) -> list[float]:
    best = draft.best_name
    if best is None or not len(draft.name_rows):
        return [0.0] * (_NAME_COLUMNS + len(_SECTIONS) + 3)
    said = sections(best.text)
    return [
        best.probability,
        best.words[-1].endswith("s"),
        bool(cues(best.text) & (Cue.LISTING | Cue.STORY | Cue.COMPANY | Cue.TERMS | Cue.DOWNLOAD)),
        *(section in said for section in _SECTIONS),
        # A name that only the tagger found has no row.
        *draft.name_rows[draft.names.index(best) :][:1, :_NAME_COLUMNS].sum(axis=0).tolist(),
    ]


def page_row(draft: Draft, models: PageModels) -> Floats:
    row = [
        models.lexicons["page_words"].score(found := page_words(draft)) / (len(found) + 20) ** 0.5,
        draft.sku_probability,
        draft.claim is not None,
        *_content_features(draft),
        *_address_features(draft),
        *_markup_features(draft),
        *_element_features(draft),
        *_tile_features(draft),
        *_link_features(draft),
        *_name_features(draft),
    ]
    return np.array([row], np.float32)
