"""Passes decisions on to similar pages in the background, while a person goes on deciding."""

import logging
import threading
import time

from cadscout.catalog.catalog import Catalog
from cadscout.errors import CadscoutError
from cadscout.settling.site import settle_aside

PAUSE_SECONDS = 0.3
RETRY_SECONDS = 30.0
REST = 2.0
"""After settling, it rests this many times as long, so that a large site does not hog a processor."""

logger = logging.getLogger(__name__)


class Learner:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._waiting: set[str] = set()
        self._guard, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None

    def notice(self, site: str) -> None:
        """The site has a new decision."""
        with self._guard:
            self._waiting.add(site)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="learner", daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Finishes what is waiting. A site that is being crawled learns when it is next settled."""
        self._closing.set()
        if thread := self._thread:
            thread.join()

    def _run(self) -> None:
        pause = PAUSE_SECONDS
        while True:
            is_last = self._closing.wait(pause)
            with self._guard:
                sites, self._waiting = self._waiting, set()
                if not sites:
                    self._thread = None
                    return
            began = time.monotonic()
            busy = {site for site in sorted(sites) if not self._learn(site)}
            pause = RETRY_SECONDS if busy == sites else max(PAUSE_SECONDS, REST * (time.monotonic() - began))
            with self._guard:
                self._waiting |= set() if is_last else busy

    def _learn(self, site: str) -> bool:
        try:
            return settle_aside(self._catalog, site) is not None
        except CadscoutError as error:
            logger.warning("%s has not learned from its decisions yet: %s", site, error)
            return False
