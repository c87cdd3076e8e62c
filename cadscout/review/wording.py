"""Decisions in words, for lists of them."""

from collections.abc import Mapping

from cadscout.review.records import Decision

BRIEF_LENGTH = 100
FIELDS = {"sku": "article number", "images": "pictures"}
_SAID = {
    ("page", "accept"): "is a product",
    ("page", "reject"): "is not a product",
    ("name", "accept"): "name {text} is right",
    ("name", "reject"): "name {text} is wrong",
    ("sku", "accept"): "article number {text} is right",
    ("sku", "reject"): "has no article number",
    ("snippet", "accept"): "description has {text}",
    ("snippet", "reject"): "description leaves out {text}",
    ("snippet", "correct"): "description keeps only {value}",
    ("merge", "correct"): "merged into {product}",
    ("merge", "reject"): "no longer merged",
    ("file", "accept"): "file {text} given to {product}",
    ("file", "correct"): "file {text} moved to {product}",
    ("file", "reject"): "file {text} unlinked",
}


def worded(decision: Decision, names: Mapping[str, str]) -> str:
    """What was said of the decision's product. `names` has the names of products, by id."""
    subject = "file" if decision.subject == "link" else decision.subject
    pattern = _SAID.get((subject, decision.answer), f"{FIELDS.get(subject, subject)} {{text}} → {{value}}")
    product = names.get(decision.value or "", decision.value)
    return pattern.format(text=_quoted(decision.text), value=_quoted(decision.value), product=product)


def _quoted(text: str | None) -> str:
    line = " ".join((text or "").split())
    return f"“{line[:BRIEF_LENGTH]}{'…' * bool(line[BRIEF_LENGTH:])}”" if line else "none"
