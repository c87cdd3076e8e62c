"""Checks an answer against its question, and gives the value that the decision carries."""

import re

from cadscout.errors import InputError
from cadscout.pipelines.extract.cues import WORD
from cadscout.pipelines.rules import LONGEST_VALUE
from cadscout.pipelines.settle.survey import sentences
from cadscout.review.finding import Finder
from cadscout.review.records import NO_NUMBER, Answer, Question
from cadscout.review.typed import cleaned, folded
from cadscout.review.wording import FIELDS

NUMBER_KEYS = 9
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[^\W\d_\u2e80-\u9fff]+|{WORD.pattern}")


def cuttable_parts(question: Question) -> list[str]:
    """A snippet's sentences, each of which one key can cut. Those past the ninth key go together."""
    parts = sentences(question.text) if question.kind == "snippet" else []
    if parts[NUMBER_KEYS:]:
        parts[NUMBER_KEYS - 1 :] = [" ".join(parts[NUMBER_KEYS - 1 :])]
    return parts if parts[1:] else []


def can_reject(question: Question) -> bool:
    """A product's only name, and the lack of a number, can only be corrected."""
    return bool(question.options[1:]) if question.kind == "name" else question.text != NO_NUMBER


def checked(
    question: Question, answer: Answer, value: str | None, finder: Finder
) -> tuple[Answer, str | None]:
    """A correction that changes nothing counts as accepting."""
    value = cleaned(value or "")
    if answer not in ("accept", "reject", "correct"):
        raise InputError(f"{answer!r} is no answer; the answers are accept, reject and correct")
    if (answer == "correct") != bool(value):
        raise InputError("a correction needs a value" if not value else f"'{answer}' takes no value")
    if answer == "reject":
        if not can_reject(question):
            wanted = FIELDS.get(question.kind, question.kind)
            raise InputError(f"the page offers no other {wanted}; give the right one as a correction")
        return answer, None
    if question.kind in ("link", "file"):
        return _product(question, value, finder)
    if not value or value.split() == question.text.split():
        return "accept", None if question.text == NO_NUMBER else question.text
    if question.kind == "page":
        raise InputError("a page is accepted or rejected; it cannot be corrected")
    if question.kind == "snippet":
        return answer, _part_of(question.text, value)
    return answer, within_length(question.kind, " ".join(value.split()))


def within_length(field: str, value: str) -> str:
    if len(value) > LONGEST_VALUE.get(field, len(value)):
        raise InputError(
            f"the {FIELDS.get(field, field)} may have at most {LONGEST_VALUE[field]:,} characters"
        )
    return value


def _product(question: Question, typed: str, finder: Finder) -> tuple[Answer, str]:
    if typed:
        product = finder.product(typed)
        is_proposed = product == question.product and question.products == 1
        return "accept" if is_proposed else "correct", product
    if question.product is None:
        raise InputError("no product is proposed for this file; name one, or reject the file")
    return "accept", finder.product(question.product)


def _part_of(text: str, kept: str) -> str:
    """A description stays the maker's own words and figures, in their order."""
    remaining, words = iter(_TOKEN.findall(folded(text))), _TOKEN.findall(folded(kept))
    if not words:
        raise InputError("the correction keeps no word; reject the snippet instead")
    for word in words:
        if word not in remaining:
            raise InputError(f"a snippet is corrected by cutting, and it has no {word[:40]!r} at that point")
    return kept
