"""What the tagger finds: names in the description, and "Aero" as the model of "Aero Lounge Chair"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.tokens import Span, Tokens
from cadscout.classifiers.names.tagger import Tagger
from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.memo import Memo

TAGGED_CHARACTERS = 200
"""The tagger reads this much of the description."""
_CAPITALS = re.compile(r"[A-ZÀ-Þ][A-ZÀ-Þ\d-]{3,}(?: [A-ZÀ-Þ][A-ZÀ-Þ\d-]{3,})*\b")


@lru_cache(maxsize=8)
def _remembering(tagger: Tagger) -> Memo[list[Span]]:
    return Memo(tagger.spans)


def tag_descriptions(drafts: Sequence[Draft], tagger: Tagger) -> None:
    """Have the tagger read the start of each page's best snippets."""
    for draft in drafts:
        best = sorted(draft.snippets, key=lambda snippet: -snippet.probability)[:3]
        best.sort(key=lambda snippet: (snippet.probability < 0.5, snippet.block))
        draft.opening = " ".join(snippet.text[:TAGGED_CHARACTERS] for snippet in best)[:TAGGED_CHARACTERS]
    for draft, spans in zip(drafts, _remembering(tagger)([draft.opening for draft in drafts]), strict=True):
        draft.tagged = {draft.opening[span.start : span.end]: span.probability for span in spans}


def find_models(drafts: Sequence[Draft], tagger: Tagger) -> None:
    """Capitals among lower case, else what the tagger marks, else the one word beside the kind of product."""
    undecided = []
    for draft in drafts:
        if best := draft.best_name:
            if (capitals := _CAPITALS.match(best.text)) and not best.text.isupper():
                draft.model = capitals[0]
            else:
                undecided.append((draft, best.text))
    for (draft, name), spans in zip(undecided, _remembering(tagger)([n for _, n in undecided]), strict=True):
        marked = [name[span.start : span.end] for span in spans if span.probability > 0.5]
        draft.model = _model(name, marked or list(draft.tagged))


def _model(name: str, marked: list[str]) -> str | None:
    spaced = f" {name.replace(',', ' ')} "
    if part := next((part for part in marked if f" {part} " in spaced and len(part) > 1), None):
        trimmed = _without_kind(part)
        return trimmed if trimmed and part.startswith(trimmed) else part
    rest = _without_kind(name) if name.count(" ") < 3 else ""
    return rest if rest and " " not in rest and len(words(name)) <= 3 else None


@lru_cache(maxsize=1 << 10)
def _without_kind(name: str) -> str:
    """Less the words at either end that name a kind of product."""
    pieces = name.split()
    if not 1 < len(pieces) <= 4:
        return name
    tokens = Tokens(pieces)
    is_kind = load_lexicon().are_product_types(tokens.words) & (tokens.counts[tokens.owners] == 1)
    own = sorted(set(range(len(pieces))).difference(tokens.owners[is_kind].tolist()))
    return " ".join(pieces[own[0] : own[-1] + 1]) if own else ""
