"""Sends an index what it lacks. Whatever does not arrive stays due, and the next run sends it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from threading import Event
from zlib import crc32

from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.database.connection import Database, SiteBusyError
from cadscout.database.records import counted
from cadscout.errors import InputError
from cadscout.indexers.address import IndexAddress, parse_address
from cadscout.indexers.connecting import connect
from cadscout.indexers.engine import Batch, BatchError, BusyError, Engine, EngineError
from cadscout.indexers.ledger import Arrears, Ledger

PAUSES = (0.5, 1, 2, 4, 8, 16)
"""Seconds before each further try of what a busy engine turned down."""
TURN_SECONDS = 600
"""How long a run waits for another that feeds the same index."""
ACTION_BYTES = 200
"""Counted for each product beside its document."""


@dataclass(slots=True)
class IndexReport:
    index: str
    sent: int = 0
    removed: int = 0
    size: int = 0
    """Documents in the index afterwards."""
    rejected: dict[str, str] = field(default_factory=dict)
    """The engine's reason for each product that it would not take."""
    failure: str | None = None
    """During a crawl, what `update_index` would have raised."""

    @property
    def is_whole(self) -> bool:
        return not (self.failure or self.rejected)

    def summary(self) -> str:
        if self.failure:
            return f"{self.failure.rstrip('.')}. The next run sends what is missing."
        if not (self.sent or self.removed or self.rejected):
            return f"{self.index} is up to date, with {counted(self.size, 'product')}."
        text = f"{self.index}: {counted(self.sent, 'product')} sent, {self.removed:,} removed"
        text += f", {self.size:,} in the index"
        if not self.rejected:
            return f"{text}."
        first = min(self.rejected)
        return (
            f"{text}; {len(self.rejected):,} rejected and still due, such as {first}: {self.rejected[first]}"
        )


def index_address(config: Config) -> IndexAddress:
    if not config.index:
        raise InputError("give the index's URL, or set CADSCOUT_INDEX")
    return parse_address(config.index, config.index_key)


def update_index(
    catalog: Catalog,
    url: str | None = None,
    *,
    key: str | None = None,
    everything: bool = False,
    on_progress: Callable[[IndexReport], object] | None = None,
) -> IndexReport:
    """Bring the index at `url`, or that of the settings, up to date. `everything` sends the unchanged too."""
    address = index_address(Config.load(index=url, index_key=key))
    report = IndexReport(str(address))
    try:
        with closing(connect(address)) as engine, _turn(catalog.database, address):
            ledger = Ledger(catalog.database, engine.set_up())
            # Fewer documents than it confirmed: someone has emptied the index.
            if everything or engine.count() < ledger.size():
                ledger.doubt_everything()
            _Delivery(engine, ledger, report, on_progress).run()
            report.size = engine.count()
    except EngineError as error:
        raise EngineError(f"cannot update the index {address}: {error}") from error
    return report


@contextmanager
def _turn(database: Database, address: IndexAddress) -> Iterator[None]:
    """Of two runs at once, the slower could put an older document over a newer one."""
    # By name alone, since a server has many spellings. Sites have the positive keys.
    key = -1 - crc32(address.index.encode()) % 2**30
    deadline = time.monotonic() + TURN_SECONDS
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(database.site_lock(key))
                break
            except SiteBusyError:
                if time.monotonic() > deadline:
                    raise EngineError("another process is still feeding it from this catalogue") from None
                time.sleep(PAUSES[0])
        yield


@dataclass(slots=True)
class _Parcel:
    """A batch on its way."""

    sites: dict[str, Arrears]
    """Of each product."""
    rejected: Future[dict[str, str]]


class _Delivery:
    """Reads the catalogue while threads wait for the engine."""

    def __init__(
        self,
        engine: Engine,
        ledger: Ledger,
        report: IndexReport,
        on_progress: Callable[[IndexReport], object] | None,
    ) -> None:
        self._engine, self._ledger, self._report, self._on_progress = engine, ledger, report, on_progress
        self._stopped = Event()

    def run(self) -> None:
        parcels: deque[_Parcel] = deque()
        pool = ThreadPoolExecutor(self._engine.batches_at_once)
        try:
            for batch, sites in self._batches():
                parcels.append(_Parcel(sites, pool.submit(self._send, batch)))
                # One more than the threads, so that none of them waits for the catalogue.
                while parcels and (
                    len(parcels) > self._engine.batches_at_once + 1 or parcels[0].rejected.done()
                ):
                    self._receive(parcels.popleft())
            while parcels:
                self._receive(parcels.popleft())
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)

    def _batches(self) -> Iterator[tuple[Batch, dict[str, Arrears]]]:
        behind, room = iter(self._ledger.sites_behind()), self._engine.batch_bytes
        batch: dict[str, bytes | None] = {}
        sites: dict[str, Arrears] = {}
        while found := self._ledger.read(behind, self._engine.batch_bytes):
            self._ledger.write(site for site, _ in found)
            for site, documents in found:
                for product_id, document in documents.items():
                    size = ACTION_BYTES + len(document or b"")
                    if size > room and batch:
                        yield batch, sites
                        batch, sites, room = {}, {}, self._engine.batch_bytes
                    batch[product_id], sites[product_id] = document, site
                    room -= size
        if batch:
            yield batch, sites

    def _send(self, batch: Batch) -> dict[str, str]:
        """Gives the reason for each product that the engine will not take."""
        rejected: dict[str, str] = {}
        pauses = iter(PAUSES)
        while True:
            try:
                faults = self._engine.send(batch)
            except BusyError as error:
                faults = dict.fromkeys(batch, error)
            except BatchError as error:
                return rejected | self._send_halves(batch, str(error))
            busy = [product_id for product_id, fault in faults.items() if isinstance(fault, BusyError)]
            rejected |= {key: str(fault) for key, fault in faults.items() if not isinstance(fault, BusyError)}
            if not busy:
                return rejected
            if (pause := next(pauses, None)) is None or self._stopped.wait(pause):
                raise faults[busy[0]]
            batch = {product_id: batch[product_id] for product_id in busy}

    def _send_halves(self, batch: Batch, cause: str) -> dict[str, str]:
        if len(batch) == 1 or self._stopped.is_set():
            return dict.fromkeys(batch, cause)
        entries, half = list(batch.items()), len(batch) // 2
        return self._send(dict(entries[:half])) | self._send(dict(entries[half:]))

    def _receive(self, parcel: _Parcel) -> None:
        rejected, report = parcel.rejected.result(), self._report
        for product_id, site in parcel.sites.items():
            if product_id not in rejected:
                report.sent += bool(site.due[product_id])
                report.removed += not site.due[product_id]
                site.confirm(product_id)
        report.rejected |= rejected
        self._ledger.write({site.site_id: site for site in parcel.sites.values()}.values())
        if self._on_progress:
            self._on_progress(report)
