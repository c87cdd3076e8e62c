"""Gathers from the catalogue what a site has shown of the pages that its products had."""

from collections.abc import Callable, Iterable, Mapping

from sqlalchemy import Connection, select

from cadscout.catalog.changes import Proof
from cadscout.catalog.identity.marks import Mark
from cadscout.catalog.identity.moves import read_departures, save_departures
from cadscout.catalog.identity.pages import Moves, moves_of, trace
from cadscout.database.records import StoredProduct
from cadscout.database.schema import pages
from cadscout.pipelines.settle.records import StoredPage

EARLIER_RELEASE = "0005"
"""What the migration puts in `models` of each page that it finds."""


class Whereabouts:
    """Where a site's pages have gone since its last settling. `save` it with the products."""

    def __init__(
        self,
        connection: Connection,
        site_id: int,
        known: Mapping[str, StoredProduct],
        stored: Callable[[], Iterable[StoredPage]],
    ) -> None:
        self._site_id = site_id
        columns = pages.c.url, pages.c.state, pages.c.target, pages.c.remark, pages.c.models, pages.c.edited
        rows = connection.execute(select(*columns).where(pages.c.site_id == site_id)).all()
        live = [entry for entry in known.values() if entry.product.status != "removed"]
        leading = {entry.product.url for entry in live}
        self._dead = {row.url for row in rows if row.state == "dead"}
        self._outdated = {row.url for row in rows if row.models == EARLIER_RELEASE}
        self._unedited = {row.url for row in rows if row.state == "page" and not row.edited}
        self._instead = {row.url: _shown(*row[1:4]) for row in rows if row.url in leading}

        redirects = {row.url: row.target for row in rows if row.state == "moved"}
        self._before = self._after = read_departures(connection, site_id)
        is_back = any(row.state == "page" and row.url in self._before for row in rows)
        if is_back or not all(left.target for left in self._before.values()):
            marks = ((page.reading.url, Mark.of_page(page.reading)) for page in stored())
            taken = {place.partition("#")[0] for entry in live for place in entry.places}
            self._after = trace(self._before, redirects, marks, taken)
        self.moves: Moves = moves_of(self._after, redirects)

    def proof(self, decided: Mapping[str, str], doubt_masses: bool) -> Proof:
        """`decided` says, by a product's id or the present address of its page, why review removes it."""
        former = {source: why for key, why in decided.items() for source in self.moves.former(key)}
        return Proof(
            dead=self._dead,
            instead=self._instead,
            decided={**former, **decided},
            doubt_masses=doubt_masses,
            outdated=self._outdated,
            unedited=self._unedited,
        )

    def save(self, connection: Connection) -> None:
        save_departures(connection, self._site_id, self._before, self._after)


def _shown(state: str, target: str | None, remark: str | None) -> str:
    if state == "moved":
        return f"its page now leads to {target}"
    if remark == "dead":
        return "its page says that it is gone"
    if state != "page":
        return "its address no longer gives a page"
    return "its page now forbids indexing" if remark == "noindex" else "its page no longer shows this product"
