"""The review page, and the list of past decisions."""

import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from cadscout.api.review import Review
from cadscout.review.answers import can_reject, cuttable_parts
from cadscout.review.records import NO_NUMBER, Question
from cadscout.settling.background import Learner
from cadscout.web import review_api
from cadscout.web.context import OpenCatalog, PageNumber, Pager
from cadscout.web.rendering import render
from cadscout.web.review_api import Queue

CARDS = 3
"""The page holds this many questions, so that the next one shows without waiting for the server."""
HOLD_SECONDS = 60
MOST_SKIPPED = 2_000
MOST_PICKS = 6
DECISIONS_A_PAGE = 50
KINDS = {
    "page": "Pages",
    "name": "Names",
    "sku": "Numbers",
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


router = APIRouter(lifespan=_lifespan)
router.include_router(review_api.router)


@router.get("/review", include_in_schema=False)
def review_page(
    request: Request,
    queue: Queue,
    site: str | None = None,
    kind: str | None = None,
    product: str | None = None,
) -> Response:
    catalog, open_by_site = queue.catalog, Review(queue.catalog).counts_by_site()
    return render(
        request,
        "review.html",
        **_dealing(queue, site, product),
        cards=list(queue.questions(CARDS)),
        kinds=KINDS,
        kind=kind,
        scope={name: value for name, value in {"site": site, "product": product}.items() if value},
        site=catalog.site(site).name if site else None,
        sites={one.name: open_by_site.get(one.name, 0) for one in catalog.sites()},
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
    dealing = _dealing(queue, site, product)
    return render(
        request, "review_cards.html", **dealing, cards=request.app.state.desk.deal(queue, tab, shown, skip)
    )


@router.get("/review/cards/{question}", include_in_schema=False)
def card(request: Request, catalog: OpenCatalog, question: str) -> Response:
    """For a question that comes back by an undo."""
    review = Review(catalog)
    dealing = _dealing(review, None, None)
    return render(request, "review_cards.html", **dealing, cards=list(review.lookup([question]).values()))


def _dealing(queue: Review, site: str | None, product: str | None) -> dict[str, Any]:
    """Call it before the questions are read, so that `seen` covers no decision that they miss."""
    counts = Review(queue.catalog, site=site, product=product).counts()
    return {
        "seen": queue.last_entry(),
        "counts": counts,
        "parts_of": cuttable_parts,
        "can_reject": can_reject,
        "no_number": NO_NUMBER,
    }


@router.get("/review/picks", include_in_schema=False)
def picks(request: Request, catalog: OpenCatalog, site: str, q: str) -> Response:
    products = list(catalog.search(q, site=site, limit=MOST_PICKS)) if any(map(str.isalnum, q)) else None
    return render(request, "review_picks.html", products=products)


@router.get("/review/decisions", include_in_schema=False)
def decisions_page(
    request: Request, catalog: OpenCatalog, site: str | None = None, page: PageNumber = 1
) -> Response:
    review = Review(catalog, site=site)
    decisions, total = review.latest(DECISIONS_A_PAGE, (page - 1) * DECISIONS_A_PAGE)
    return render(
        request,
        "review_decisions.html",
        decisions=review.worded(decisions),
        pager=Pager(request, page, DECISIONS_A_PAGE, total),
        site=catalog.site(site).name if site else None,
        sites=[one.name for one in catalog.sites()],
    )
