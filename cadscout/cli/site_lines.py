"""A line for each site on standard error: live on a terminal, now and then in a log."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cadscout.cli.printing import inert, tell
from cadscout.database.records import Report

if TYPE_CHECKING:
    from rich.live import Live

    from cadscout.inspection.reports import InspectionReport

LOG_SECONDS = 60


class Progress:
    def __init__(self, live: "Live | None") -> None:
        self._live = live
        self._logged = time.monotonic()

    def update(self, reports: Mapping[str, Report]) -> None:
        sys.stdout.flush()
        lines = [
            inert(f"{site}: {now.pages:,} pages, {now.products:,} products, {now.files:,} files …")
            for site, now in reports.items()
            if not now.finished
        ]
        self.show(lines)

    def inspection(self, report: "InspectionReport") -> None:
        if report.finished:
            tell(f"{report.site}: {report.summary()}")
        else:
            self.show([inert(f"{report.site}: {report.progress()} …")])

    def show(self, lines: list[str]) -> None:
        if self._live:
            self._live.update("\n".join(lines), refresh=True)
        elif time.monotonic() > self._logged + LOG_SECONDS:
            self._logged = time.monotonic()
            for line in lines:
                tell(line)

    def finish(self, report: Report) -> None:
        parts = [report.summary()] if report.products or not report.problem else []
        tell(f"{report.site}: {'; '.join(filter(None, [*parts, report.problem]))}")


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(None)
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        yield Progress(live)
