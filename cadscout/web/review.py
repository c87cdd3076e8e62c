"""The review page and the review API."""

import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from cadscout.api.review import Review
from cadscout.review.answers import cuttable_parts
from cadscout.review.finding import UnknownError
from cadscout.review.records import Answer, Decision, Kind, Outcome, Question
from cadscout.settling.background import Learner
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, paged
from cadscout.web.rendering import render

CARDS = 3
"""The page holds this many questions, so that the next one shows without waiting for the server."""
HOLD_SECONDS = 60
MOST_SKIPPED = 2_000
MOST_PICKS = 6
KINDS = {
    "page": "Pages",
    "name": "Names",
    "snippet": "Snippets",
    "link": "Close links",
    "file": "Unlinked files",
}


class Desk:
    """Keeps reviewers off each other's questions for as long as there are others."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[float, list[str]]] = {}
        self._guard = threading.Lock()

    def deal(self, review: Review, tab: str, shown: list[str], skip: list[str]) -> list[Question]:
        with self._guard:
            now = time.monotonic()
            self._held = {one: held for one, held in self._held.items() if held[0] > now and one != tab}
            taken = [question for _, questions in self._held.values() for question in questions]
            cards = list(review.questions(CARDS, skip=[*shown, *skip, *taken[:MOST_SKIPPED]]))
            cards = cards or list(review.questions(CARDS, skip=[*shown, *skip]))
            self._held[tab] = now + HOLD_SECONDS, [*shown, *(card.id for card in cards)]
        return cards


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.learner, app.state.desk = Learner(app.state.catalog), Desk()
    yield
    await run_in_threadpool(app.state.learner.close)


router = APIRouter(tags=["Review"], lifespan=_lifespan)


def _queue(
    catalog: OpenCatalog,
    site: Annotated[str | None, Query(description="Only this site's.")] = None,
    kind: Annotated[Kind | None, Query(description="Only this kind.")] = None,
    product: Annotated[str | None, Query(description="Only those on the product with this id.")] = None,
) -> Review:
    return Review(catalog, site=site, kind=kind, product=product)


Queue = Annotated[Review, Depends(_queue)]


class NewDecision(BaseModel, extra="forbid"):
    """`value` goes with `correct`: the name, the part of the snippet to keep, or the file's product."""

    question: str
    answer: Answer
    value: str | None = None
    reviewer: str | None = None


@router.get("/review", include_in_schema=False)
def review_page(
    request: Request,
    queue: Queue,
    site: str | None = None,
    kind: str | None = None,
    product: str | None = None,
) -> Response:
    catalog = queue.catalog
    return render(
        request,
        "review.html",
        cards=list(queue.questions(CARDS)),
        counts=Review(catalog, site=site, product=product).counts(),
        parts_of=cuttable_parts,
        kinds=KINDS,
        kind=kind,
        scope={name: value for name, value in {"site": site, "product": product}.items() if value},
        has_sites=bool(catalog.sites()),
    )


@router.post("/review/cards", include_in_schema=False)
def cards(
    request: Request,
    queue: Queue,
    tab: Annotated[str, Body(max_length=40)],
    shown: Annotated[list[str], Body(max_length=CARDS)],
    skip: Annotated[list[str], Body(max_length=MOST_SKIPPED)],
    site: str | None = None,
    product: str | None = None,
) -> Response:
    return render(
        request,
        "review_cards.html",
        cards=request.app.state.desk.deal(queue, tab, shown, skip),
        counts=Review(queue.catalog, site=site, product=product).counts(),
        parts_of=cuttable_parts,
    )


@router.get("/review/picks", include_in_schema=False)
def picks(request: Request, catalog: OpenCatalog, site: str, q: str) -> Response:
    return render(request, "review_picks.html", products=list(catalog.search(q, site=site, limit=MOST_PICKS)))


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
    with _or_not_found():
        review = Review(catalog, reviewer=decision.reviewer)
        outcome = review.decide(decision.question, decision.answer, decision.value)
    request.app.state.learner.notice(outcome.decision.site)
    return outcome


@router.post("/api/review/decisions/{decision}/undo")
def undo(request: Request, catalog: OpenCatalog, decision: int, reviewer: str | None = None) -> Outcome:
    """Take a decision back. It stays in the log, marked as undone."""
    with _or_not_found():
        outcome = Review(catalog, reviewer=reviewer).undo(decision)
    request.app.state.learner.notice(outcome.decision.site)
    return outcome


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except UnknownError as error:
        raise HTTPException(404, str(error)) from None
