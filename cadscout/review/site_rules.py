"""Keeps a site's rules in the catalogue, and says when one has stopped matching."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from cadscout.database.connection import upsert
from cadscout.database.records import Report, from_json, to_json
from cadscout.database.schema import models
from cadscout.pipelines.rules import SiteRules

KIND = "rules"
MUCH_FEWER = 0.5
"""A rule needs a look once the share of pages that it matches falls below this part of what it was."""


def read_rules(connection: Connection, site_id: int) -> SiteRules:
    query = select(models.c.content).where(models.c.site_id == site_id, models.c.kind == KIND)
    content = connection.scalar(query)
    return from_json(bytes(content).decode(), SiteRules) if content else SiteRules()


def save_rules(connection: Connection, site_id: int, rules: SiteRules) -> None:
    connection.execute(upsert(models), {"site_id": site_id, "kind": KIND, "content": to_json(rules).encode()})


def rule_problem(report: Report, earlier: Sequence[Report]) -> str | None:
    """`earlier` are the site's recent crawls."""
    problems = []
    for rule, count in report.rule_matches.items() if not report.failure else ():
        best = max(earlier, key=lambda one: one.rule_matches.get(rule, 0), default=report)
        had = best.rule_matches.get(rule, 0)
        if not count:
            problems.append(f"the rule {rule} matches no page" + f", down from {had:,}" * bool(had))
        elif count < MUCH_FEWER * had and count * best.pages < MUCH_FEWER * had * report.pages:
            problems.append(f"the rule {rule} matches only {count:,} of the pages, down from {had:,}")
    return "; ".join(problems) or None
