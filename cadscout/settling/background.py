"""Passes decisions on to similar pages in the background, while a person goes on deciding."""

import logging
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field

from cadscout.catalog.catalog import Catalog
from cadscout.errors import CadscoutError
from cadscout.review.effects import Revision
from cadscout.review.records import Effect
from cadscout.settling.site import settle_aside

PAUSE_SECONDS = 0.1
RETRY_SECONDS = 30.0
REST = 0.5
"""After settling, it rests this many times as long, so that a large site does not hog a processor."""
REMEMBERED = 200
"""The lessons of so many of the latest decisions can be asked for."""

logger = logging.getLogger(__name__)

Lesson = Future[list[Effect] | None]
"""What settling changed. None if the site cannot be settled now, as during a crawl."""


@dataclass
class _Waiting:
    lesson: Lesson = field(default_factory=Future)
    decided: set[str] = field(default_factory=set)


class Learner:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._waiting: dict[str, _Waiting] = {}
        self._lessons: dict[int, Lesson] = {}
        self._guard, self._closing = threading.Lock(), threading.Event()
        self._news = threading.Event()
        self._thread: threading.Thread | None = None

    def notice(self, site: str, decisions: Iterable[int] = (), products: Iterable[str] = ()) -> Lesson:
        """The site has decisions that were made or undone, and that have changed these products."""
        with self._guard:
            waiting = self._waiting.setdefault(site, _Waiting())
            waiting.decided.update(products)
            for decision in decisions:
                self._lessons.pop(decision, None)
                self._lessons[decision] = waiting.lesson
            self._lessons = dict(list(self._lessons.items())[-REMEMBERED:])
            self._news.set()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
                self._thread.start()
            return waiting.lesson

    def lesson_of(self, decision: int) -> Lesson | None:
        """It is shared by the decisions that the site was settled for at once."""
        return self._lessons.get(decision)

    def close(self) -> None:
        """Finishes what is waiting. A site that is being crawled learns when it is next settled."""
        self._closing.set()
        self._news.set()
        if thread := self._thread:
            thread.join()

    def _run(self) -> None:
        pause = PAUSE_SECONDS
        while True:
            is_last = self._closing.wait(pause)
            with self._guard:
                sites, self._waiting = self._waiting, {}
                self._news.clear()
                if not sites:
                    self._thread = None
                    return
            began = time.monotonic()
            busy = [site for site in sorted(sites) if not self._learn(site, sites[site])]
            pause = max(PAUSE_SECONDS, REST * (time.monotonic() - began))
            if busy and not is_last:
                with self._guard:
                    self._waiting = {site: _Waiting() for site in busy} | self._waiting
                self._news.wait(0 if self._closing.is_set() else RETRY_SECONDS)

    def _learn(self, site: str, waiting: _Waiting) -> bool:
        revision: Revision | None = None
        try:
            revision = settle_aside(self._catalog, site)
        except CadscoutError as error:
            logger.warning("%s has not learned from its decisions yet: %s", site, error)
        except Exception:
            logger.exception("%s could not learn from its decisions", site)
        waiting.lesson.set_result(None if revision is None else revision.effects(waiting.decided))
        return revision is not None
