"""Questions, answers and edits in the API."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel, Field

from cadscout.api.edit import Edited, apply_edit
from cadscout.api.review import GivenAnswer, Review
from cadscout.review.editing import Edit
from cadscout.review.effects import taught_summary
from cadscout.review.finding import UnknownError
from cadscout.review.records import Answer, Decision, Effect, Kind, Outcome, Question
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, paged

LONGEST_WAIT_SECONDS = 60
MOST_FILES = 500
router = APIRouter(tags=["Review"])


def _queue(
    catalog: OpenCatalog,
    site: Annotated[str | None, Query(description="Only this site's.")] = None,
    kind: Annotated[Kind | None, Query(description="Only this kind.")] = None,
    product: Annotated[str | None, Query(description="Only those on the product with this id.")] = None,
) -> Review:
    return Review(catalog, site=site, kind=kind, product=product)


Queue = Annotated[Review, Depends(_queue)]
Files = Annotated[list[str], Field(max_length=MOST_FILES)]


class NewDecision(BaseModel, extra="forbid"):
    """`value` goes with `correct`: the name, the part of the snippet to keep, or the file's product.

    A request with a `receipt` of your choosing may be sent again, and is taken once. With `seen`, the
    highest number in the log when the question was read, the answer overrules no later decision.
    """

    question: str
    answer: Answer
    value: str | None = None
    reviewer: str | None = None
    receipt: Annotated[str | None, Field(pattern=r"^[\w-]{1,64}$")] = None
    seen: int | None = None


class NewEdit(BaseModel, extra="forbid"):
    """`product` is an id, an address, an article number or a name. An empty value empties its field."""

    product: str
    name: str | None = None
    sku: str | None = None
    description: str | None = None
    category: str | None = None
    type: str | None = None
    images: list[str] | None = None
    is_product: bool | None = None
    merge_into: str | None = None
    add_files: Files = []
    move_files: Files = []
    remove_files: Files = []
    only: bool = False
    reviewer: str | None = None


@dataclass(slots=True)
class Learned:
    """What else changed when the site was settled. Decisions that were made close together share this."""

    has_learned: bool
    effects: list[Effect]
    summary: str


@router.get("/api/review")
def list_questions(request: Request, queue: Queue, limit: Limit = 50, offset: Offset = 0) -> Paged[Question]:
    """The open questions, the most useful first."""
    return paged(request, list(queue.questions(limit, offset)), sum(queue.counts().values()), offset)


@router.get("/api/review/questions/{question}")
def get_question(catalog: OpenCatalog, question: str) -> Question:
    """One question, also if it is no longer open."""
    with _or_not_found():
        return Review(catalog).question(question)


@router.get("/api/review/decisions")
def list_decisions(
    request: Request, catalog: OpenCatalog, site: str | None = None, limit: Limit = 100, offset: Offset = 0
) -> Paged[Decision]:
    """The log of decisions, oldest first."""
    log = Review(catalog, site=site).decisions()
    return paged(request, log[offset : offset + limit], len(log), offset)


@router.post("/api/review/decisions")
def decide(request: Request, catalog: OpenCatalog, decision: NewDecision) -> Outcome:
    """Answer a question. Its products have changed when this returns; similar ones follow in seconds."""
    review = Review(catalog, reviewer=decision.reviewer)
    with _or_not_found():
        review.question(decision.question)
    (outcome,) = review.decide_all([GivenAnswer(**decision.model_dump(exclude={"reviewer"}))])
    _pass_on(request, review, [outcome.decision])
    return outcome


@router.post("/api/edits")
def edit(request: Request, catalog: OpenCatalog, edit: NewEdit) -> Edited:
    """Change a product or a page. It has changed when this returns; similar ones follow in seconds."""
    review = Review(catalog, reviewer=edit.reviewer)
    with _or_not_found():
        decisions = apply_edit(review, edit.product, Edit(**edit.model_dump(exclude={"product", "reviewer"})))
    return Edited(decisions, _pass_on(request, review, decisions), has_learned=not decisions)


@router.post("/api/review/decisions/{decision}/undo")
def undo(request: Request, catalog: OpenCatalog, decision: int, reviewer: str | None = None) -> Outcome:
    """Take a decision or an edit back, with what it taught. It stays in the log, marked as undone."""
    review = Review(catalog, reviewer=reviewer)
    with _or_not_found():
        outcome = review.undo(decision)
    _pass_on(request, review, [outcome.decision])
    return outcome


@router.get("/api/review/decisions/{decision}/effects")
async def effects(request: Request, decision: int) -> Learned:
    """Waits until the site has learned from a recent decision or its undoing. Removals come first."""
    lesson = request.app.state.learner.lesson_of(decision)
    if lesson is None:
        raise HTTPException(404, f"decision {decision} was not made or undone on this server lately")
    found = None
    with suppress(TimeoutError):
        found = await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(lesson)), LONGEST_WAIT_SECONDS)
    return Learned(found is not None, found or [], taught_summary(found))


def _pass_on(request: Request, review: Review, decisions: list[Decision]) -> list[Effect]:
    """Has the site learn in the background. Gives what has changed so far."""
    products = review.decided
    for site in review.unlearned:
        request.app.state.learner.notice(site, [decision.id for decision in decisions], products)
    return review.effects()


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except UnknownError as error:
        raise HTTPException(404, str(error)) from None
