"""Many machines: Celery workers on Redis that take one site a task, into a shared catalogue."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import parse_qs, urlencode

import msgspec
from celery import Celery, Task, shared_task
from kombu.exceptions import OperationalError

from cadscout.api.crawl import crawl
from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.crawler.http.tls import authorities
from cadscout.crawler.jobs import SiteJob
from cadscout.database.connection import CatalogError
from cadscout.database.records import counted, timestamp
from cadscout.errors import CadscoutError, InputError
from cadscout.passwords import without_password

logger = logging.getLogger(__name__)

TASK = "cadscout.crawl_site"
QUEUE = "cadscout"
SITES_A_PROCESS = 100
"""A process is replaced after so many, which gives back the memory of a large site."""
TRIES_A_VISIBILITY = 10


def celery_app(config: Config) -> Celery:
    if not config.broker.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("the broker should be a Redis address such as redis://host:6379/0")
    app = Celery("cadscout", broker=_verifying(config.broker), set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_max_tasks_per_child=SITES_A_PROCESS,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_max_retries=None,
        broker_transport_options={"visibility_timeout": config.visibility_timeout},
        # A process that is spawned, as on macOS and Windows, gets nothing of its parent's but these settings.
        imports=[__name__],
        cadscout_config=config,
        cadscout_log_level=logger.getEffectiveLevel(),
    )
    return app


def _verifying(broker: str) -> str:
    """Tasks carry passwords, and Celery checks no certificate unless the address says so."""
    if not broker.startswith("rediss://"):
        return broker
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true", "ssl_ca_certs": authorities()[0]}
    stated = parse_qs(broker.partition("?")[2])
    if "none" in stated.get("ssl_cert_reqs", [""])[0].lower():
        return broker
    missing = {name: value for name, value in checks.items() if value and name not in stated}
    return f"{broker}{'&' if '?' in broker else '?'}{urlencode(missing)}"


@shared_task(name=TASK, bind=True, max_retries=None)  # type: ignore[untyped-decorator]
def _crawl_site(task: Task, job: dict[str, Any], asked: str) -> None:
    config: Config = task.app.conf.cadscout_config
    logging.getLogger("cadscout").setLevel(task.app.conf.cadscout_log_level)
    if not _crawl_once(msgspec.convert(job, SiteJob), asked, config):
        # Redis hands out a long crawl's task again, and the copy's acknowledgement removes the
        # original too. So the copy stays queued, to take over if the first worker dies.
        pause = config.visibility_timeout / TRIES_A_VISIBILITY
        raise task.retry(countdown=pause, argsrepr=task.request.argsrepr)


def _crawl_once(job: SiteJob, asked: str, config: Config) -> bool:
    """False if the site has to be tried again: another worker has it, or the catalogue is down."""
    try:
        with Catalog(config.catalog, create=True) as catalog:
            last = catalog.last_report(catalog.add_site(job.site))
        if last and last.finished and last.finished > asked:
            return True
        (report,) = crawl([job], on_index=lambda fed: logger.info("%s", fed.summary()), **asdict(config))
    except CatalogError as error:
        logger.error("%s: %s", job.site, error)
        return False
    logger.info("%s: %s", job.site, report.problem or report.summary())
    return report.was_crawled


def work(config: Config, processes: int) -> None:
    """Take sites until stopped."""
    Catalog(config.catalog, create=True).close()
    app = celery_app(config)
    with _broker(app, config):
        logger.info("Waiting for sites at %s", without_password(config.broker))
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(concurrency=processes, loglevel="ERROR", quiet=True, redirect_stdouts=False, **options).start()


def enqueue(jobs: Sequence[SiteJob], config: Config, asked: datetime | None = None) -> None:
    """A worker passes over a site whose last crawl ended after `asked`, so no site is crawled twice."""
    app, moment = celery_app(config), timestamp(asked or datetime.now(UTC))
    with _broker(app, config) as connection:
        for job in jobs:
            # Celery logs `argsrepr`, and the job may hold a password.
            app.send_task(TASK, [msgspec.to_builtins(job), moment], argsrepr=job.site, connection=connection)
    logger.info("Queued %s", counted(len(jobs), "site"))


def enqueue_every(period: timedelta, read_jobs: Callable[[], Sequence[SiteJob]], config: Config) -> None:
    """Periods are counted from 1970 in UTC, so a restart or a second scheduler adds no crawl."""
    seconds, is_first = period.total_seconds(), True
    while True:
        began = time.time() // seconds * seconds
        try:
            enqueue(read_jobs(), config, datetime.fromtimestamp(began, UTC))
            pause = began + seconds - time.time()
        except CadscoutError as error:
            if is_first:
                raise
            logger.error("%s", error)
            pause = min(seconds, config.visibility_timeout)
        is_first = False
        time.sleep(max(0, pause))


@contextmanager
def _broker(app: Celery, config: Config) -> Iterator[Any]:
    try:
        with app.connection_for_write() as connection:
            yield connection.ensure_connection(max_retries=0)
    except (OperationalError, ValueError) as error:
        where = "" if isinstance(error, ValueError) else f" at {without_password(config.broker)}: {error}"
        raise CadscoutError(f"cannot use the broker{where or ': its address is not valid'}") from None
