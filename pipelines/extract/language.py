"""The language of a page: what it declares, unless its text plainly says otherwise."""

import re
from collections import Counter

from cadscout.pipelines.extract.cues import load_table
from cadscout.pipelines.page.records import Page

SAMPLE = 1000
MIN_WORDS = 4
"""So many different frequent words of another language overrule the declared one."""
_FREQUENT = {language: frozenset(text.split()) for language, text in load_table("languages.toml").items()}
# Kana come before ideographs, which Japanese has too. The other languages listed share the script.
_SCRIPTS = {
    "ja": ("\u3040-\u30ff", ()),
    "ko": ("\uac00-\ud7af", ()),
    "zh": ("\u4e00-\u9fff", ("ja",)),
    "ar": ("\u0600-\u06ff", ("fa", "ur")),
    "he": ("\u0590-\u05ff", ()),
    "el": ("\u0370-\u03ff", ()),
    "th": ("\u0e00-\u0e7f", ()),
    "hi": ("\u0900-\u097f", ("mr", "ne")),
}
_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_SAME = {"nb": "no", "nn": "no", "jp": "ja", "cn": "zh", "cz": "cs", "dk": "da"}


def find_language(page: Page, text: str) -> str | None:
    """An ISO 639 code. `text` is the page's own, such as its description."""
    declared, text = _declared(page), text[:SAMPLE]
    if len(text.encode()) > 1.3 * len(text):
        for language, (letters, others) in _SCRIPTS.items():
            if sum(map(len, re.findall(f"[{letters}]+", text))) > len(text) / 12:
                return declared if declared in others else language
    present = set(text.lower().split())
    counts = Counter({language: len(present & frequent) for language, frequent in _FREQUENT.items()})
    (best, count), (_, second) = counts.most_common(2)
    if declared is None:
        return best if count > max(second, 1) else None
    is_comparable = declared in _FREQUENT or count > 2 * MIN_WORDS
    return best if is_comparable and count >= max(MIN_WORDS, 2 * counts[declared] + 1) else declared


def _declared(page: Page) -> str | None:
    get = (page.tree.root.attributes if page.tree.root else {}).get
    tag = get("lang") or get("xml:lang") or page.meta.get("content-language") or page.meta.get("og:locale")
    match = _TAG.match((tag or "").lower())
    return _SAME.get(match[1], match[1]) if match and match[1] not in ("und", "zxx") else None
