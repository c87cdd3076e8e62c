"""The table of pages that have left their addresses. Like decisions, it outlasts the pages' own rows."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, bindparam, select

from cadscout.catalog.identity.marks import Mark
from cadscout.catalog.identity.pages import Departure, Moves, moves_of
from cadscout.database.connection import upsert
from cadscout.database.records import from_json, to_json, unpack
from cadscout.database.rows import among
from cadscout.database.schema import moves, pages
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import is_signed_address


def read_moves(connection: Connection, site_id: int) -> Moves:
    """As of the site's last settling."""
    query = select(pages.c.url, pages.c.target).where(pages.c.site_id == site_id, pages.c.state == "moved")
    return moves_of(read_departures(connection, site_id), dict(connection.execute(query).all()))


def read_departures(connection: Connection, site_id: int) -> dict[str, Departure]:
    rows = connection.execute(moves.select().where(moves.c.site_id == site_id).order_by(moves.c.url))
    return {row.url: Departure(from_json(row.mark, Mark), row.target) for row in rows}


def note_departures(connection: Connection, site_id: int, urls: Iterable[str]) -> None:
    """Call it before the rows of these addresses are deleted, or replaced by rows without a page."""
    query = select(pages.c.url, pages.c.content).where(pages.c.site_id == site_id, pages.c.state == "page")
    leaving = {}
    for url, content in among(connection, query, pages.c.url, urls):
        mark = Mark.of_page(unpack(content, StoredPage).reading)
        # A site that signs its links leaves new addresses behind in every crawl.
        if mark.name and not ("?" in url and is_signed_address(url)):
            leaving[url] = Departure(mark)
    save_departures(connection, site_id, {}, leaving)


def save_departures(
    connection: Connection, site_id: int, before: Mapping[str, Departure], after: Mapping[str, Departure]
) -> None:
    rows = [
        {"site_id": site_id, "url": url, "target": left.target, "mark": to_json(left.mark)}
        for url, left in after.items()
        if left != before.get(url)
    ]
    if rows:
        connection.execute(upsert(moves), rows)
    if back := before.keys() - after.keys():
        one = (moves.c.site_id == site_id) & (moves.c.url == bindparam("back"))
        connection.execute(moves.delete().where(one), [{"back": url} for url in back])
