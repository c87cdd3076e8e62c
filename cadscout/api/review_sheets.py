"""Questions out to a spreadsheet or to JSON Lines, and their answers back in."""

import re
import secrets
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from cadscout.api.export import export
from cadscout.api.review import BadAnswerError, GivenAnswer, Review
from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows
from cadscout.review.numbering import list_options, option_meant
from cadscout.review.records import Answer, Asked, Outcome, Question

ALIASES = {"decision": "answer", "verdict": "answer", "value": "correction", "question_id": "id"}
# A spreadsheet writes TRUE and FALSE in its own language.
WORDS: dict[Answer | None, str] = {
    "accept": "accept accepted a yes y ok true wahr vrai verdadero vero waar ja j oui si sí ✓ ✔",
    "reject": "reject rejected r no n false falsch faux falso onwaar nein nee non 0",
    "correct": "correct corrected edit e",
    None: "skip skipped s ? -",
}
_MEANINGS = {word: answer for answer, words in WORDS.items() for word in words.split()}
USED = {"id", "answer", "correction", "sheet"}
"""A fault in any other column is no reason to refuse a file."""
UNSTAMPED = "sheet"
"""The receipt of answers from a file without a `sheet` column."""
_STAMP = re.compile(r"s(\d{1,10})-[0-9a-f]{8}")
_QUESTION_ID = re.compile(rb"q[0-9a-f]{16}")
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
    sheet: str
    """Names the export, and says how long the log was then."""


def export_questions(
    review: Review, path: str | PathLike[str] | None, format: str | None = None, limit: int | None = None
) -> int:
    """Write the open questions, the most useful first, and give their number."""
    if path and Path(path).is_file() and (cause := _work_in(review, Path(path))):
        raise InputError(f"will not replace {path}: {cause}; import it, delete it or choose another name")
    stamp = f"s{review.last_entry()}-{secrets.token_hex(4)}"
    return export((_line(question, stamp) for question in review.questions(limit)), path, format, Line)


def import_answers(review: Review, path: str | PathLike[str]) -> list[Outcome]:
    """Take every answer of a file or, if one cannot be taken, none. Rows without one are passed over.

    An answer does not overrule a decision that was made since its export: its outcome `is_late`.
    """
    rows = read_rows(Path(path), ["id", "answer"], aliases=ALIASES, used=USED)
    asked = review.asked(map(_id, rows))
    answered: dict[str, tuple[Row, GivenAnswer]] = {}
    for row in rows:
        if reply := _reply(row, asked.get(_id(row))):
            first, earlier = answered.setdefault(reply.question, (row, reply))
            if (earlier.answer, earlier.value) != (reply.answer, reply.value):
                raise row.error(f"line {first.line} answers the same question differently")
    lines = list(answered.values())
    try:
        return review.decide_all(reply for _, reply in lines)
    except BadAnswerError as error:
        raise lines[error.position][0].error(str(error)) from None


def read_answer(asked: Asked, typed: str, correction: str | None, shown: object = None) -> GivenAnswer | None:
    """A word for yes or no, an option's number, or only a correction. None for no answer.

    `shown` are the options as a sheet listed them, which a later crawl may have changed. None means today's.
    """
    question, word = asked.question, re.sub(r"[.,]0+$|[.!]$", "", typed.strip().casefold())
    if word == "1":
        word = "accept"
    elif word.isdecimal() and len(word) < 3 and int(word):
        if correction:
            raise InputError("give an option or a correction, not both")
        return GivenAnswer(question.id, "correct", option_meant(asked, int(word), shown))
    if word and word not in _MEANINGS:
        raise InputError(
            f"{typed[:40]!r} is no answer; write yes, no or an option's number, or give a correction"
        )
    answer = _MEANINGS[word] if word else None
    if correction and not (answer == "reject" and question.kind in ("page", "snippet")):
        # "No, it is this one" is as natural as "yes, like this".
        answer = "correct" if answer or not word else None
    elif answer == "accept" and question.kind in ("link", "file") and (question.options or shown):
        proposed = option_meant(asked, 1, shown)
        if proposed != question.product:
            answer, correction = "correct", proposed
    return answer and GivenAnswer(question.id, answer, correction)


def _id(row: Row) -> str:
    return (row.get("id") or "").strip().lower()


def _reply(row: Row, asked: Asked | None) -> GivenAnswer | None:
    typed, correction = row.get("answer") or "", (row.get("correction") or "").strip() or None
    if asked and not correction and _is_edited(asked.question.text, row.get("text")):
        raise row.error("'text' has been edited; put the new text under 'correction'")
    if correction and "??" in correction and not (asked and "??" in asked.question.text):
        raise row.error("the correction has '??' where letters were lost; type it again, and save as UTF-8")
    if not (typed.strip() or correction):
        return None
    if asked is None:
        raise row.error(f"the catalogue has no question {row['id'][:40]!r}")
    shown = row.values.get("options") or ""
    try:
        reply = read_answer(asked, typed, correction, shown)
    except InputError as error:
        raise row.error(str(error)) from None
    stamp = _STAMP.fullmatch((row.get("sheet") or "").strip().lower())
    return reply and replace(
        reply, receipt=stamp[0] if stamp else UNSTAMPED, seen=int(stamp[1]) if stamp else 0
    )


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


def _work_in(review: Review, path: Path) -> str | None:
    """What would be lost with an earlier export, if anything."""
    try:
        rows = read_rows(path, ["id", "answer"], aliases=ALIASES, used=USED)
    except InputError as error:
        # Without its zero bytes, UTF-16 reads as ASCII does.
        is_sheet = _QUESTION_ID.search(path.read_bytes().replace(b"\0", b""))
        return f"it may hold answers, and cannot be read ({error})" if is_sheet else None
    asked = review.asked(map(_id, rows))
    for row in rows:
        try:
            is_safe = (reply := _reply(row, asked.get(_id(row)))) is None or review.has_logged(reply)
        except InputError:
            is_safe = False
        if not is_safe:
            return f"the answer on line {row.line} has not been imported"
    return None


def _line(question: Question, stamp: str) -> Line:
    context = ("[this text]" if passage.role == "asked" else passage.text for passage in question.context)
    return Line(
        id=question.id,
        question=question.prompt,
        text=question.text,
        product=question.product_name,
        options=list_options(question.options, question.kind in ("link", "file")),
        answer="",
        correction="",
        reason=question.reason,
        context="\n".join(context),
        url=question.url,
        site=question.site,
        kind=question.kind,
        probability=round(question.probability, 2),
        sheet=stamp,
    )
