"""Lists the addresses that a site's last crawl could not read."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select

from cadscout.catalog.catalog import Catalog
from cadscout.database.records import UNREAD, Outcome, TaskKind
from cadscout.database.schema import frontier, sites


@dataclass(slots=True)
class UnreadAddress:
    site: str
    kind: TaskKind
    url: str
    outcome: Outcome
    cause: str


def unread_addresses(catalog: Catalog, site: str | None = None) -> Iterator[UnreadAddress]:
    """By site and address."""
    columns = sites.c.name, frontier.c.kind, frontier.c.url, frontier.c.outcome, frontier.c.note
    query = select(*columns).join_from(frontier, sites).where(frontier.c.outcome.in_(UNREAD))
    query = query.where(sites.c.id == catalog.site(site).id) if site else query
    with catalog.database.reading() as connection:
        for name, kind, url, outcome, note in connection.execute(
            query.order_by(sites.c.name, frontier.c.url)
        ):
            yield UnreadAddress(
                name, kind, url, outcome, (note or "robots.txt forbids it").removeprefix(f"{url}: ")
            )
