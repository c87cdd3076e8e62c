"""Says in plain words why a site's crawl went badly."""

from cadscout.database.records import Health, Outcome, Report

MUCH_SMALLER = 0.5
"""The share of last time's products below which a site is reported."""
COMPARABLE_PRODUCTS = 5
TROUBLED_SHARE = 0.25
"""The share of pages with one bad outcome from which it is the likely cause."""
TROUBLED_PAGES = 3

CAUSES: dict[tuple[Outcome, ...], str] = {
    ("disallowed",): "robots.txt forbids {pages}",
    ("blocked",): "the site blocked {pages}",
    ("failed",): "{pages} failed",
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


def diagnose(report: Report, previous: Report | None) -> str | None:
    """None if all went well."""
    if report.failure:
        return report.failure
    found = report.products - report.held
    if not found:
        return f"no products: {_cause(report) or 'no page looks like a product page'}"
    if previous and previous.products >= COMPARABLE_PRODUCTS and found < MUCH_SMALLER * previous.products:
        cause = _cause(report) or "the site no longer leads to them"
        return f"{found} products, down from {previous.products}: {cause}"
    trouble = report.outcomes.get("blocked", 0) + report.outcomes.get("failed", 0)
    if trouble >= max(TROUBLED_PAGES, TROUBLED_SHARE * report.pages):
        return _cause(report, [("blocked",), ("failed",)], least=0)
    return None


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
