"""The proper-name part of a product's name: "Aero" of "Aero Lounge Chair"."""

import re

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.tokens import Tokens
from cadscout.pipelines.extract.draft import Draft

_CAPITALS = re.compile(r"[A-ZÀ-Þ][A-ZÀ-Þ\d-]{3,}(?: [A-ZÀ-Þ][A-ZÀ-Þ\d-]{3,})*\b")


def find_model(draft: Draft) -> str | None:
    """Capitals among lower case, else what the tagger marks, else the one word beside the kind of product."""
    if (best := draft.best_name) is None:
        return None
    if (capitals := _CAPITALS.match(best.text)) and not best.text.isupper():
        return capitals[0]
    spaced = f" {best.text.replace(',', ' ')} "
    parts = [part for part in draft.tagged_in_name or draft.tagged if f" {part} " in spaced and len(part) > 1]
    if parts:
        trimmed = _without_kind(parts[0])
        return trimmed if trimmed and parts[0].startswith(trimmed) else parts[0]
    rest = _without_kind(best.text)
    return rest if rest and " " not in rest and len(best.words) <= 3 else None


def _without_kind(name: str) -> str:
    """Less the words at either end that name a kind of product."""
    pieces = name.split()
    if not 1 < len(pieces) <= 4:
        return name
    tokens = Tokens(pieces)
    is_kind = load_lexicon().are_product_types(tokens.words) & (tokens.counts[tokens.owners] == 1)
    own = sorted(set(range(len(pieces))).difference(tokens.owners[is_kind].tolist()))
    return " ".join(pieces[own[0] : own[-1] + 1]) if own else ""
