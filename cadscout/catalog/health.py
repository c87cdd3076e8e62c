"""Says in plain words why a site's crawl went badly."""

from collections.abc import Sequence
from datetime import timedelta

from cadscout.database.records import Health, Outcome, Report, counted
from cadscout.pipelines.cad.availability import commonest_cause

MUCH_SMALLER = 0.5
"""The share of earlier products, or of those with open CAD files, below which a site is reported."""
COMPARABLE_PRODUCTS = 5
TROUBLED_SHARE = 0.25
"""The share of pages with one bad outcome from which it is the likely cause."""
TROUBLED_COUNT = 3
"""Fewer bad pages or files than this are the ordinary state of a site, unless they are all that it has."""
REMEMBERED = timedelta(days=29)
"""A loss of CAD files is reported for so long. After that, it is how the site is."""

CAUSES: dict[tuple[Outcome, ...], str] = {
    ("disallowed",): "robots.txt forbids {pages}",
    ("blocked",): "the site blocked {pages}",
    ("failed",): "{pages} failed",
    ("refused",): "{pages} were refused",
    ("login", "form"): "a login guards {pages}",
    ("shell",): "the site needs a browser: scripts build {pages}",
    ("noindex",): "a robots tag forbids indexing {pages}",
    ("dead",): "{pages} no longer exist",
}


def health(report: Report, is_busy: bool, open_reviews: int) -> Health:
    line = Health(
        site=report.site,
        url=report.url,
        state="problem" if report.problem else "budget spent" if report.budget_spent else "ok",
        last_crawl=report.finished or report.started,
        pages=report.pages,
        products=report.products,
        with_cad=report.with_cad,
        cad_share=round(report.with_cad / max(report.products, 1), 3),
        open_reviews=open_reviews,
        problem=report.problem,
    )
    if is_busy:
        line.state = "crawling"
    elif not report.finished:
        line.state, line.problem = (
            "interrupted",
            "the last crawl was interrupted; the same command goes on with it",
        )
    return line


def diagnose(report: Report, earlier: Sequence[Report]) -> str | None:
    """None if all went well. `earlier` are the site's recent crawls, the latest first."""
    if report.failure:
        return report.failure
    problems = _of_pages(report, earlier[0] if earlier else None), _of_files(report, earlier)
    return "; ".join(filter(None, problems)) or None


def _of_pages(report: Report, previous: Report | None) -> str | None:
    found = report.products - report.held
    if report.held and found < MUCH_SMALLER * report.products:
        cause = _cause(report) or "their pages lead elsewhere or show something else"
        return f"{report.held:,} of {report.products:,} products are missing, and kept for now: {cause}"
    if not found:
        return f"no products: {_cause(report) or 'no page looks like a product page'}"
    if previous and previous.products >= COMPARABLE_PRODUCTS and found < MUCH_SMALLER * previous.products:
        cause = _cause(report) or "the site no longer shows them"
        return f"{found} products, down from {previous.products}: {cause}"
    if _is_many(kept := sum(report.kept.values()), max(kept, report.products)):
        why = _cause(report, [group for group in CAUSES if group[0] in report.kept], least=0)
        return f"{why}; {counted(kept, 'product page')} kept as before"
    trouble: list[tuple[Outcome, ...]] = [("blocked",), ("failed",), ("refused",)]
    if sum(report.outcomes.get(bad, 0) for (bad,) in trouble) >= max(
        TROUBLED_COUNT, TROUBLED_SHARE * report.pages
    ):
        return _cause(report, trouble, least=0)
    return None


def _of_files(report: Report, earlier: Sequence[Report]) -> str | None:
    statuses, cause = report.cad_statuses, commonest_cause(report.cad_causes)
    is_down = report.files_failed >= max(TROUBLED_COUNT, MUCH_SMALLER * report.files)
    if is_down or _is_many(report.files_kept, report.with_cad):
        failed = f"{report.files_failed:,} of {counted(report.files, 'file')} failed"
        kept = f"; the files of {counted(report.files_kept, 'product')} are kept as before"
        return f"{failed} ({report.examples.get('file')})" + kept * bool(report.files_kept)
    now = statuses.get("open", 0)
    for before in sorted(earlier, key=lambda before: -before.cad_statuses.get("open", 0)):
        had = before.cad_statuses.get("open", 0)
        # The share must fall too, or every shrinking range would be reported for its files.
        fell = now < MUCH_SMALLER * had and now * before.products < MUCH_SMALLER * had * report.products
        if fell and (had >= TROUBLED_COUNT or cause or before is earlier[0]):
            lost = cause or "the site no longer offers the files"
            return f"{counted(now, 'product')} with open CAD files, down from {had:,}: {lost}"
    broken = statuses.get("broken", 0)
    if broken >= TROUBLED_COUNT and broken > now + statuses.get("gated", 0):
        return f"{broken:,} products have only dead or damaged CAD files"
    return None


def _is_many(count: int, total: int) -> bool:
    return count >= max(TROUBLED_COUNT, TROUBLED_SHARE * total) or 0 < total <= count


def _cause(
    report: Report, among: list[tuple[Outcome, ...]] | None = None, least: float = TROUBLED_SHARE
) -> str | None:
    if report.budget_spent and not among:
        return f"the budget of {report.pages} pages is spent"
    counts = {group: sum(report.outcomes.get(outcome, 0) for outcome in group) for group in among or CAUSES}
    group, total = max(counts, key=counts.__getitem__), sum(report.outcomes.values())
    if not counts[group] or counts[group] < least * total:
        return None
    example = f" ({report.examples[group[0]]})" if group[0] in report.examples else ""
    return CAUSES[group].format(pages=f"{counts[group]} of {total} pages") + example
