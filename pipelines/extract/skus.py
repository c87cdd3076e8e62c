"""The features by which the codes on a page are ranked as its product's article number."""

from cadscout.pipelines.extract.code_candidates import SkuSource
from cadscout.pipelines.extract.codes import PRICE, model_codes, plain
from cadscout.pipelines.extract.cues import NUMBER_LABELS, cues
from cadscout.pipelines.extract.draft import Code, Draft
from cadscout.pipelines.extract.features import FeatureTable, from_matrix, from_rows, side_by_side
from cadscout.pipelines.extract.outline import SHORT, bits
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.sections import sections


def code_features(draft: Draft, codes: list[Code]) -> FeatureTable:
    address, title = plain(draft.path[:300]), plain(draft.page.title[:300])
    keys, texts = [plain(code.text) for code in codes], draft.outline.texts
    name = plain(best.text) if (best := draft.best_name) else ""
    region = Region(draft)
    is_series = best is not None and "product" in sections(best.text)
    prices = len(PRICE.findall("\n".join(text[:SHORT] for text in texts[draft.anchor : draft.anchor + 30])))
    rows = [
        {
            "sources": code.sources.bit_count(),
            "in_address": key in address,
            "in_title": key in title,
            "share_of_name": len(key) / len(name) if key in name else 0,
            "names_a_series": is_series,
            "length": len(key),
            "digits": sum(map(str.isdigit, key)) / len(key),
            "is_model_code": bool(model_codes(code.text)),
            "is_barcode": key.isdigit() and len(key) in (12, 13),
            "rest_of_block": len(texts[code.block]) - len(code.text) if 0 <= code.block < len(texts) else -1,
            "from_name": abs(code.block - draft.anchor) if code.block >= 0 else -1,
            "is_in_region": not 0 <= code.block < len(texts) or region.holds(code.block),
            "is_link": 0 <= code.block < len(texts) and draft.outline.is_link[code.block],
            "has_other_label": bool(cues(code.label) & ~NUMBER_LABELS),
            "starts_with_letter": code.text[0].isalpha(),
            "spaces": code.text.count(" "),
            "mentions": draft.outline.text.count(code.text),
            "rivals": len(codes) - 1,
            "within_others": sum(key in other for other in keys) - 1,
            "earlier_alike": sum(earlier.sources & code.sources > 0 for earlier in codes[:number]),
            "prices": prices,
        }
        for number, (code, key) in enumerate(zip(codes, keys, strict=True))
    ]
    sources = bits([code.sources for code in codes], len(SkuSource))
    return side_by_side(
        from_rows(rows),
        from_matrix("source_", SkuSource.__members__, sources),
        from_matrix("other_source_", SkuSource.__members__, sources.sum(axis=0) - sources),
    )
