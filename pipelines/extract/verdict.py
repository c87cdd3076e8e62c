"""The features that tell whether a page is about one product.

The first verdict needs only the page's layout and its likeliest name. The final one adds what the
description and the article number say.
"""

import re
from functools import lru_cache

import numpy as np

from cadscout.pipelines.extract.codes import PRICE
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.features import FeatureTable, from_matrix, from_rows, prefixed, side_by_side
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.outline import SHORT
from cadscout.pipelines.page.records import Kind
from cadscout.pipelines.sections import sections

NEAR_NAME = 40
"""So many blocks after the name are the top of the page's own content."""
TILE_BLOCKS, GRID_TILES = 20, 4
_FAR = 10_000
_PAGING = ("page=", "/page/", "sort")
_SECTIONS = ("product", "editorial", "guide", "action", "download")
_YEAR = re.compile(r"\b20[0-3]\d\b")
_QUANTITY = re.compile(r'\d ?(?:[cm]m|kg|k?W|V|m?A|Hz|bar|°C|℃|lbs?|[x×] ?\d|")(?![a-z])')
_STORY_TYPES = frozenset({"article", "newsarticle", "blogposting", "techarticle", "event", "jobposting"})
_LIST_TYPES = frozenset({"collectionpage", "itemlist", "searchresultspage", "offercatalog"})
_HOME = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?(?:/|$)){0,2}(?:(?:index|home|default)(?:\.\w+)?)?", re.IGNORECASE
)
_INDEX = re.compile(r"/(?:index\.\w+)?$")
_COUNTED_KINDS = {"h2": 2, "h3": 3, "rows": Kind.ROW, "articles": Kind.ARTICLE, "controls": Kind.CONTROL}
_NO_NAME = int(Cue.LISTING | Cue.STORY | Cue.COMPANY | Cue.TERMS | Cue.DOWNLOAD)
_OF_NAME = (
    *("bytes", "words", "digits", "capitals", "ends_sentence", "separators", "has_code", "section_words"),
    *("blocks", "sources", "mentions", "is_site_name", "has_host_name", "in_summary"),
    *(
        "in_title",
        "covers_title",
        "in_slug",
        "covers_slug",
        "in_h1",
        "covers_h1",
        "in_markup",
        "covers_markup",
    ),
)


def page_words(draft: Draft) -> set[str]:
    """The words of the classes around the name and after it, of the labels there, and of the folders."""
    outline, anchor = draft.outline, draft.anchor
    boxes = ((outline.starts < anchor + NEAR_NAME) & (outline.ends > anchor)).nonzero()[0][:80]
    found: set[str] = set().union(*(look.words for look in set(outline.looks_of(boxes.tolist()))))
    labels = [text for text in outline.texts[anchor + 1 : anchor + NEAR_NAME] if len(text) <= SHORT // 2]
    found.update(f"'{word}" for word in " ".join(labels).lower().split())
    found.update(f"/{word}" for word in words(draft.path.rstrip("/").rpartition("/")[0]))
    return found


@lru_cache(maxsize=1 << 10)
def _sections_of(prefix: str, text: str) -> dict[str, float]:
    return dict(zip(prefixed(prefix, _SECTIONS), map(sections(text).__contains__, _SECTIONS), strict=True))


def _address(draft: Draft) -> dict[str, float]:
    path, _, query = draft.path.partition("?")
    folder, _, slug = _INDEX.sub("", path).rpartition("/")
    return {
        "is_home": bool(_HOME.fullmatch(path)) and not query,
        "depth": bool(folder) + folder.count("/"),
        "slug_words": len(words(slug)),
        "slug_digits": sum(map(str.isdigit, slug + query)),
        "slug_is_page_number": slug.isdigit() and len(slug) < 4,
        **_sections_of("folder_", folder),
        **_sections_of("parent_", folder.rpartition("/")[2]),
        **_sections_of("slug_", f"{slug} {query}"),
    }


def _markup(draft: Draft) -> dict[str, float]:
    return {
        "has_own_claim": draft.claim is not None,
        "claims": len(draft.markup.claims),
        "social_type_product": "product" in draft.page.meta.get("og:type", "").lower(),
        "story_type": bool(draft.markup.types & _STORY_TYPES),
        "list_type": bool(draft.markup.types & _LIST_TYPES),
    }


def _content(draft: Draft) -> dict[str, float]:
    outline, anchor = draft.outline, draft.anchor
    end = min(anchor + NEAR_NAME, outline.count)
    near, rest = outline.between(anchor, end), outline.between(anchor, outline.count)
    short = [text for text in outline.texts[anchor : anchor + 4 * NEAR_NAME] if len(text) <= SHORT]
    lines = "\n".join(short)
    top = "\n".join(text for text in outline.texts[max(anchor - 3, 0) : anchor + 8] if len(text) <= SHORT)
    kinds = np.bincount(outline.box_kinds[outline.starts > anchor], minlength=Kind.ARTICLE + 1).tolist()
    return {
        "near_link_share": near["link_text"] / (near["text"] + 1),
        "near_prose_share": near["prose"] / (near["text"] + 1),
        "near_headings": near["headings"] / (end - anchor),
        "near_links": near["links"] / (end - anchor),
        "prose": rest["prose"],
        "headings": rest["headings"],
        "link_share": rest["link_text"] / (rest["text"] + 1),
        "near_prices": len(PRICE.findall("\n".join(short[:12]))),
        "prices": len(PRICE.findall(lines)),
        "quantities": len(_QUANTITY.findall(lines)),
        "years": len(_YEAR.findall(top)),
        "linked_headings": int((outline.is_heading[anchor:end] & outline.is_link[anchor:end]).sum()),
        "teasers": sum(text.endswith(("…", "...")) for text in outline.texts[anchor:end]),
        "repeated_lines": len(short) - len(set(short)),
        **{name: kinds[kind] for name, kind in _COUNTED_KINDS.items()},
    }


def _tiles(draft: Draft) -> dict[str, float]:
    """An overview has many small linked boxes side by side, soon after its name."""
    outline, anchor = draft.outline, draft.anchor
    links, text, spans = outline.before["links"], outline.before["text"], outline.spans
    is_tile = (outline.starts > anchor) & (spans > 1) & (spans <= TILE_BLOCKS)
    is_tile &= links[outline.ends] > links[np.minimum(outline.starts, outline.count)]
    counts = np.bincount(outline.parents, is_tile, len(spans))
    grids = (counts >= GRID_TILES).nonzero()[0]
    first, largest = (grids[0], counts.argmax()) if len(grids) else (None, None)
    return {
        "blocks_to_grid": _FAR if first is None else outline.starts[first] - anchor,
        "text_to_grid": _FAR if first is None else text[outline.starts[first]] - text[anchor],
        "blocks_to_largest_grid": _FAR if largest is None else outline.starts[largest] - anchor,
        "grid_tiles": 0 if first is None else counts[first],
        "most_tiles": counts.max(),
        "grid_share": 0 if largest is None else spans[largest] / (outline.count - anchor),
    }


def _links(draft: Draft) -> dict[str, float]:
    """An overview pages and sorts, and its links repeat its name; a product offers papers and pictures."""
    outline, start, hrefs = draft.outline, draft.anchor + 1, "\n".join(draft.page.hrefs)
    blocks = outline.is_link[start : start + 4 * NEAR_NAME].nonzero()[0] + start
    texts = "\n".join([outline.texts[block] for block in blocks.tolist()]).lower()
    best = draft.best_name
    own = [word for word in (best.words if best else ()) if len(word) > 2] or ["\0"]
    return {
        "links_with_first_word": texts.count(own[0]),
        "links_with_last_word": texts.count(own[-1].removesuffix("s")),
        "paging_links": sum(map(hrefs.count, _PAGING)),
        "pdf_links": hrefs.count(".pdf"),
        "picture_links": hrefs.count(".jpg") + hrefs.count(".png"),
        "anchor_links": hrefs.count("\n#"),
    }


def _name(draft: Draft) -> FeatureTable:
    best = draft.best_name
    text = best.text if best else ""
    row = {
        "name_probability": best.probability if best else 0.0,
        "name_is_plural": text.endswith("s"),
        "name_announces": bool(cues(text) & _NO_NAME),
        **_sections_of("name_", text),
    }
    at = draft.names.index(best) if best else 0
    ranked = (
        draft.name_features.take(slice(at, at + 1)).select(_OF_NAME).rows if best else [[0] * len(_OF_NAME)]
    )
    return side_by_side(from_rows([row]), from_matrix("name_", _OF_NAME, np.asarray(ranked)))


def first_features(draft: Draft, models: PageModels) -> FeatureTable:
    outline, start, found = draft.outline, draft.anchor + 1, page_words(draft)
    row = {"page_words": models.lexicons["page_words"].score(found) / (len(found) + 20) ** 0.5}
    return side_by_side(
        from_rows([row | _markup(draft) | _content(draft) | _address(draft) | _tiles(draft) | _links(draft)]),
        from_matrix("near_cue_", Cue.__members__, outline.cue_counts(start, draft.anchor + NEAR_NAME)[None]),
        from_matrix("cue_", Cue.__members__, outline.cue_counts(start)[None]),
        _name(draft),
    )


def final_features(draft: Draft) -> FeatureTable:
    outline, best = draft.outline, draft.best_name
    scored = [(s.probability, s.text_probability, outline.sizes[s.block]) for s in draft.snippets]
    likely, judged, sizes = np.array(scored or [(0.0, 0.0, 1.0)]).T
    described, word = likely @ sizes, max(best.words[:2], key=len) if best else "\n"
    naming = sum(word in snippet.text[:400].lower() for snippet in draft.snippets)
    row = {
        "sku_probability": draft.sku_probability,
        "best_snippet": likely.max(),
        "best_snippet_wording": judged[likely.argmax()],
        "description_wording": (judged * likely) @ sizes / (described + 1e-6),
        "wording": judged @ sizes / sizes.sum(),
        "description_size": described,
        "description_share": described / (outline.between(draft.anchor, outline.count)["prose"] + 1),
        "snippets_with_name": naming,
        "snippet_share_with_name": naming / (len(draft.snippets) + 1),
    }
    return side_by_side(from_rows([row]), draft.page_features)
