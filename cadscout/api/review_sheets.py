"""Questions out to a spreadsheet or to JSON Lines, and their answers back in."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cadscout.api.export import export
from cadscout.api.review import BadAnswerError, GivenAnswer, Review
from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows
from cadscout.review.records import Answer, Outcome, Question

ALIASES = {"decision": "answer", "verdict": "answer", "value": "correction", "question_id": "id"}
# A spreadsheet writes TRUE and FALSE in its own language.
WORDS: dict[Answer | None, str] = {
    "accept": "accept accepted a yes y ok true wahr vrai verdadero vero waar ja j oui si sí ✓ ✔",
    "reject": "reject rejected r no n false falsch faux falso onwaar nein nee non 0",
    "correct": "correct corrected edit e",
    None: "skip skipped s ? -",
}
_MEANINGS = {word: answer for answer, words in WORDS.items() for word in words.split()}
COMPARED_LETTERS = (8, 2_000)
"""A spreadsheet may turn a shorter text into a number or a date, and may cut off a longer one."""


@dataclass(slots=True)
class Line:
    """A question as a row. `answer` and `correction` are for a person to fill in."""

    id: str
    question: str
    text: str
    product: str | None
    options: str
    answer: str
    correction: str
    reason: str
    context: str
    url: str
    site: str
    kind: str
    probability: float


def export_questions(
    review: Review, path: str | PathLike[str] | None, format: str | None = None, limit: int | None = None
) -> int:
    """Write the open questions, the most useful first, and give their number."""
    if path and Path(path).is_file() and (waiting := _not_imported(review, Path(path))):
        raise InputError(f"will not replace {path}: the answer on line {waiting} has not been imported")
    return export(map(_line, review.questions(limit)), path, format, Line)


def import_answers(review: Review, path: str | PathLike[str]) -> list[Outcome]:
    """Take every answer of a file or, if one cannot be taken, none. Rows without one are passed over."""
    rows = read_rows(Path(path), ["id", "answer"], aliases=ALIASES)
    questions = review.lookup((row.get("id") or "").strip().lower() for row in rows)
    answered: dict[str, tuple[Row, GivenAnswer]] = {}
    for row in rows:
        if reply := _reply(row, questions):
            first, earlier = answered.setdefault(reply.question, (row, reply))
            if earlier != reply:
                raise row.error(f"line {first.line} answers the same question differently")
    lines = list(answered.values())
    try:
        return review.decide_all(reply for _, reply in lines)
    except BadAnswerError as error:
        raise lines[error.position][0].error(str(error)) from None


def read_answer(question: Question, typed: str, correction: str | None) -> GivenAnswer | None:
    """A word for yes or no, an option's number, or only a correction. None for no answer."""
    word = re.sub(r"[.,]0+$|[.!]$", "", typed.strip().casefold())
    if word == "1":
        word = "accept"
    elif word.isdecimal() and len(word) < 3 and int(word):
        if correction or int(word) > len(question.options):
            raise InputError(
                "give an option or a correction, not both" if correction else f"there is no option {word}"
            )
        return GivenAnswer(question.id, "correct", question.options[int(word) - 1].value)
    if word and word not in _MEANINGS:
        raise InputError(
            f"{typed[:40]!r} is no answer; write yes, no or an option's number, or give a correction"
        )
    answer = _MEANINGS[word] if word else None
    if correction and not (answer == "reject" and question.kind in ("page", "snippet")):
        # "No, it is this one" is as natural as "yes, like this".
        answer = "correct" if answer or not word else None
    return answer and GivenAnswer(question.id, answer, correction)


def _reply(row: Row, questions: dict[str, Question]) -> GivenAnswer | None:
    typed, correction = row.get("answer") or "", (row.get("correction") or "").strip() or None
    question = questions.get((row.get("id") or "").strip().lower())
    if question and not correction and _is_edited(question.text, row.get("text")):
        raise row.error("'text' has been edited; put the new text under 'correction'")
    if not (typed.strip() or correction):
        return None
    if question is None:
        raise row.error(f"the catalogue has no question {row['id'][:40]!r}")
    try:
        return read_answer(question, typed, correction)
    except InputError as error:
        raise row.error(str(error)) from None


def _is_edited(text: str, cell: str | None) -> bool:
    """By the ASCII letters, which outlast any encoding that a spreadsheet saves in."""
    fewest, most = COMPARED_LETTERS
    before, after = (re.sub("[^a-z]", "", one.lower())[:most] for one in (text, cell or ""))
    return (
        bool(after)
        and len(before) >= fewest
        and after != before
        and text.isascii() | (len(after) < len(before))
    )


def _not_imported(review: Review, path: Path) -> int | None:
    """The first line of an earlier export that holds somebody's work."""
    try:
        rows = read_rows(path, ["id", "answer"], aliases=ALIASES)
    except InputError:
        return None
    filled = [
        row
        for row in rows
        if _MEANINGS.get(str(row.values.get("answer") or "?").lower(), "unclear")
        or row.values.get("correction")
    ]
    decided = {decision.question for decision in Review(review.catalog).decisions()} if filled else set()
    return next((row.line for row in filled if row.values.get("id") not in decided), None)


def _line(question: Question) -> Line:
    options = (
        f"{number}: {option.label} [{option.evidence}]" for number, option in enumerate(question.options, 1)
    )
    context = ("[this text]" if passage.role == "asked" else passage.text for passage in question.context)
    return Line(
        id=question.id,
        question=question.prompt,
        text=question.text,
        product=question.product_name,
        options="\n".join(options),
        answer="",
        correction="",
        reason=question.reason,
        context="\n".join(context),
        url=question.url,
        site=question.site,
        kind=question.kind,
        probability=round(question.probability, 2),
    )
