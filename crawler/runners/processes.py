"""Spreads sites over local processes. They share the catalogue, and send back only reports."""

import logging
import multiprocessing
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from cadscout.config import Config
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.runners.in_process import Watcher, run_jobs
from cadscout.database.records import Report
from cadscout.errors import CadscoutError

logger = logging.getLogger(__name__)


def run_in_processes(jobs: Sequence[SiteJob], config: Config, watcher: Watcher, count: int) -> None:
    context = multiprocessing.get_context("spawn")
    level = logging.getLogger("cadscout").getEffectiveLevel()
    open_jobs: dict[Any, dict[str, SiteJob]] = {}
    running: dict[Any, dict[str, Report]] = {}
    processes = []
    try:
        for share in (jobs[number::count] for number in range(min(count, len(jobs)))):
            pipe, far_end = context.Pipe(duplex=False)
            processes.append(context.Process(target=_work, args=(share, config, far_end, level)))
            processes[-1].start()
            far_end.close()
            open_jobs[pipe] = {job.site: job for job in share}
        while open_jobs:
            for ready in wait(open_jobs):
                running[ready] = _receive(ready, open_jobs, watcher, running.get(ready, {}))
            watcher.progress(
                {site: report for reports in running.values() for site, report in reports.items()}
            )
    finally:
        # A child stops in good order when its next message finds the pipe closed.
        for pipe in open_jobs:
            pipe.close()
        for process in processes:
            process.join()


def _receive(
    pipe: Any, open_jobs: dict[Any, dict[str, SiteJob]], watcher: Watcher, running: dict[str, Report]
) -> dict[str, Report]:
    """Takes one message, and gives the reports of the sites that the process is on now."""
    try:
        message = pipe.recv()
    except EOFError:
        pipe.close()
        for job in open_jobs.pop(pipe).values():
            watcher.finished(job.not_crawled("its process died; the same command goes on with it"))
        return {}
    if isinstance(message, CadscoutError):
        raise message
    if isinstance(message, Report):
        del open_jobs[pipe][message.site]
        watcher.finished(message)
    elif isinstance(message, tuple):
        logger.log(message[0], "%s", message[1])
    return message if isinstance(message, dict) else running


class _Forward(logging.Handler):
    """The way to the parent, for log lines and reports. Settling logs from a thread of its own."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe, self._sending = pipe, threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            self._pipe.send(message)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(BrokenPipeError):
            self.send((record.levelno, record.getMessage()))


def _work(jobs: Sequence[SiteJob], config: Config, pipe: Connection, level: int) -> None:
    forward = _Forward(pipe)
    logging.basicConfig(level=logging.ERROR, handlers=[forward])
    logging.getLogger("cadscout").setLevel(level)

    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            run_jobs(jobs, config, Watcher(forward.send, forward.send))
        except CadscoutError as error:
            forward.send(error)
