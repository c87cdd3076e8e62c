"""The features by which a page's candidate names are ranked."""

from collections import Counter
from functools import lru_cache
from itertools import chain

import numpy as np

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.pipelines.extract.codes import model_codes
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import MAX_TITLE, Draft
from cadscout.pipelines.extract.features import (
    FeatureTable,
    from_columns,
    from_matrix,
    from_rows,
    side_by_side,
)
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.name_candidates import SEPARATOR, NameSource
from cadscout.pipelines.extract.outline import MEASURES, ROLES, bits
from cadscout.pipelines.page.records import Kind
from cadscout.pipelines.sections import sections

_SOURCES = tuple(NameSource.__members__)
_MAIN_SOURCES = ("source_h1", "source_markup", "source_social", "source_name_label")
_WITNESSES = [(f"in_{name}", f"covers_{name}") for name in ("title", "slug", "h1", "markup")]
_COMPARED = ("blocks", "sources", *(name for pair in _WITNESSES for name in pair))
_SECTION_LABELS = int(Cue.DESCRIPTION | Cue.FEATURES | Cue.SPECIFICATION | Cue.DOWNLOAD | Cue.RELATED)


@lru_cache(maxsize=1 << 12)
def _spelling(text: str) -> dict[str, float]:
    """What a wording is like, wherever it stands."""
    own = words(text)
    key, spaced = "".join(own), text.split()
    return {
        "bytes": len(key.encode()),
        "words": len(own),
        "digits": sum(map(str.isdigit, key)) / len(key),
        "capitals": sum(word[0].isupper() for word in spaced) / len(spaced),
        "ends_sentence": text[-1] in ".!?:。",
        "separators": len(SEPARATOR.findall(text)),
        "has_bar": "|" in text,
        "has_code": bool(model_codes(text)),
        "cues": cues(text).bit_count(),
        "is_label": bool(cues(text) & _SECTION_LABELS) / len(spaced),
        "section_words": sum(bool(sections(word)) for word in spaced[:8]) / len(spaced),
    }


def _wording(draft: Draft) -> FeatureTable:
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
    closing = " ".join(text for text in texts[-12:] if "©" in text or "opyright" in text).lower()
    votes = Counter(
        chain.from_iterable([*set(name.words)] * name.sources.bit_count() for name in draft.names)
    )
    rows, title, most_votes = [], draft.page.title[:MAX_TITLE].lower(), max(votes.values())
    for name in draft.names:
        own, key = set(name.words), "".join(name.words)
        counts = list(map(votes.__getitem__, own))
        row = _spelling(name.text) | {
            "blocks": name.blocks,
            "sources": name.sources.bit_count(),
            "in_summary": len(own & summary) / len(own) if summary else -1,
            "is_site_name": key in site or name.text.lower() in closing,
            "has_host_name": len(label) > 2 and label in key,
            "whole_in_title": name.text.lower() in title,
            "agreement": sum(counts) / len(counts) / most_votes,
            "least_agreement": min(counts) - name.sources.bit_count(),
            "mentions": draft.outline.text.count(name.text),
        }
        for (within, covers), witness in zip(_WITNESSES, witnesses, strict=True):
            shared = len(own & witness)
            row[within], row[covers] = (shared / len(own), shared / len(witness)) if witness else (-1, -1)
        rows.append(row)
    return from_rows(rows)


def name_cover(draft: Draft) -> tuple[Indices, Floats]:
    """The boxes around the names, and how much each says of each name."""
    outline = draft.outline
    blocks = np.minimum([name.block for name in draft.names], outline.count - 1)
    order = blocks.argsort()
    boxes, cover = outline.covers(blocks[order])
    return boxes, cover[order.argsort()] * outline.nearness[boxes]


def _layout(draft: Draft, models: PageModels) -> FeatureTable:
    """All zero for a name that stands in no block."""
    outline = draft.outline
    blocks = np.array([name.block for name in draft.names])
    is_shown = blocks >= 0
    blocks = np.minimum(blocks * is_shown, outline.count - 1)
    boxes, near = name_cover(draft)
    looks, kinds = outline.looks_of(boxes.tolist()), outline.kinds[blocks]
    prose, headings = outline.before["prose"], outline.before["headings"]
    columns = {
        "is_shown": is_shown,
        "prominence": Kind.ARTICLE + 1 - kinds,
        "link_share": outline.link_shares[blocks],
        "bold_share": outline.strong_shares[blocks],
        "position": blocks / outline.count,
        "classes": near @ np.array([models.lexicons["name_classes"].of_look(look) for look in looks], "f"),
        "like_headings": (kinds[:, None] == outline.kinds[outline.is_heading]).sum(axis=1),
        "box_blocks": outline.spans[outline.wider[outline.boxes[blocks]]],
        "prose_before": prose[blocks],
        "headings_before": headings[blocks],
        "prose_share_before": prose[blocks] / (prose[-1] + 1),
        "prose_next": prose[np.minimum(blocks + 3, outline.count)] - prose[blocks],
    }
    after = outline.sums[np.minimum(blocks + 16, outline.count)] - outline.sums[blocks]
    table = side_by_side(
        from_columns(columns),
        from_matrix("following_", MEASURES, after),
        from_matrix("role_", ROLES, near @ bits([look.roles for look in looks], len(ROLES))),
    )
    return FeatureTable(table.names, table.rows * is_shown[:, None])


def name_features(draft: Draft, models: PageModels) -> FeatureTable:
    wording = _wording(draft)
    sources = from_matrix("source_", _SOURCES, bits([name.sources for name in draft.names], len(_SOURCES)))
    compared, main = wording.select(_COMPARED).rows, sources.select(_MAIN_SOURCES).rows
    return side_by_side(
        wording,
        sources,
        from_matrix("behind_", _COMPARED, compared - compared.max(axis=0)),
        from_matrix("other_", _MAIN_SOURCES, main.sum(axis=0) - main),
        _layout(draft, models),
    )


def context_features(draft: Draft) -> FeatureTable:
    """The first ranking's features, and what the description and the tagger say of each name."""
    tagged, said = set(words(" ".join(draft.tagged))), set(words(draft.opening))
    spans = {"".join(words(text)): probability for text, probability in draft.tagged.items()}
    first = max(draft.snippets, key=lambda snippet: snippet.probability).block if draft.snippets else -1
    best = max(name.probability for name in draft.names)
    shown = {word for name in draft.names if name.probability > 0.1 for word in name.words}
    rows = [
        {
            "in_description": len(said.intersection(name.words)) / len(name.words),
            "tagged_share": len(tagged.intersection(name.words)) / len(name.words),
            "covers_tagged": len(tagged.intersection(name.words)) / len(tagged) if tagged else -1,
            "tagger_probability": spans.get("".join(name.words), 0.0),
            "blocks_to_description": first - name.block if first >= 0 and name.block >= 0 else -1000,
            "best_first_ranking": best,
            "in_likely_names": len(shown.intersection(name.words)) / len(name.words),
        }
        for name in draft.names
    ]
    return side_by_side(draft.name_features, from_rows(rows))


def set_probabilities(draft: Draft, probabilities: list[float]) -> None:
    for name, probability in zip(draft.names, probabilities, strict=True):
        name.probability = probability


def place_anchor(draft: Draft) -> None:
    shown = [name for name in draft.names if name.block >= 0]
    best = max(shown, key=lambda name: name.probability, default=None)
    draft.anchor = min(best.block, draft.outline.count - 1) if best else 0
