"""The review tables. Rows of `decisions` are only ever added."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, func, select, true

from cadscout.catalog.site_data import ROWS_AT_ONCE
from cadscout.database.connection import upsert
from cadscout.database.records import from_json, now, pack, to_json, unpack
from cadscout.database.rows import among
from cadscout.database.schema import concerns, decisions, pages, products, questions, sheets
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.records import Asked, Decision, Field, Question, Ruling, Scope, Sheet, State

_UNDOING = decisions.alias("undoing")
_IS_UNDONE = exists().where(_UNDOING.c.undoes == decisions.c.id)
_LOG = (
    select(decisions.c.id, decisions.c.body, _IS_UNDONE.label("undone"))
    .where(decisions.c.undoes.is_(None))
    .order_by(decisions.c.id)
)
_STANDING = _LOG.add_columns(decisions.c.question, decisions.c.scope).where(~_IS_UNDONE)


def read_log(connection: Connection, *conditions: ColumnElement[bool]) -> list[Decision]:
    return [_decision(row) for row in connection.execute(_LOG.where(*conditions))]


def read_latest(
    connection: Connection, limit: int, offset: int, *conditions: ColumnElement[bool]
) -> tuple[list[Decision], int]:
    """A part of the log, newest first, and the length of the whole."""
    query = _LOG.where(*conditions).order_by(None)
    total = connection.scalar(select(func.count()).select_from(query.subquery())) or 0
    rows = connection.execute(query.order_by(decisions.c.id.desc()).limit(limit).offset(offset))
    return list(map(_decision, rows)), total


def read_rulings(connection: Connection, condition: ColumnElement[bool] | None = None) -> list[Ruling]:
    """The decisions that stand, oldest first."""
    return _rulings(connection.execute(_STANDING.where(true() if condition is None else condition)))


def _rulings(rows: Iterable[Any]) -> list[Ruling]:
    standing = sorted({row.question: row for row in rows}.values(), key=lambda row: row.id)
    return list(map(_ruling, standing))


def _ruling(row: Row[*tuple[Any, ...]]) -> Ruling:
    return Ruling(_decision(row), from_json(row.scope, Scope))


def read_asked(connection: Connection, ids: Iterable[str]) -> dict[str, tuple[int, Asked]]:
    """Those that exist, each with the id of its site."""
    found = {
        row.id: (row.site_id, Asked(from_json(row.body, Question), from_json(row.scope, Scope), []))
        for row in among(connection, questions.select(), questions.c.id, ids)
    }
    for row in among(connection, concerns.select(), concerns.c.question, found):
        found[row.question][1].concerns.append(row.product)
    return found


def _decision(row: Row[*tuple[Any, ...]]) -> Decision:
    decision = from_json(row.body, Decision)
    decision.id, decision.undone = row.id, bool(row.undone)
    return decision


class Store:
    """A site's rows within one transaction."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self.connection, self.site_id = connection, site_id

    def rulings(self) -> list[Ruling]:
        return read_rulings(self.connection, decisions.c.site_id == self.site_id)

    def rulings_on(self, asked: Iterable[str], products: Iterable[str]) -> list[Ruling]:
        """Those on the questions, and on any other that concerns one of the products."""
        others = among(self.connection, select(concerns.c.question), concerns.c.product, products)
        wanted = {*asked, *(row.question for row in others)}
        return _rulings(among(self.connection, _STANDING, decisions.c.question, wanted))

    def edits_of(self, field: Field) -> list[Ruling]:
        """Those that stand."""
        is_of_field = decisions.c.body.contains(f'"field":"{field}"')
        return read_rulings(self.connection, (decisions.c.site_id == self.site_id) & is_of_field)

    def ever_separated(self) -> set[str]:
        """The ids of the products that an edit made of another's copy, even if that was undone."""
        is_separation = (decisions.c.site_id == self.site_id) & decisions.c.scope.contains('"host":"')
        return {decision.product or "" for decision in read_log(self.connection, is_separation)}

    def product_pages(self) -> set[str]:
        own = (products.c.site_id == self.site_id) & (products.c.status != "removed")
        lists = self.connection.scalars(select(products.c.places).where(own))
        return {place.partition("#")[0] for places in lists for place in from_json(places, list[str])}

    def have_read_again(self, urls: Iterable[str]) -> None:
        """The next crawl reads these pages even if they have not changed."""
        one = (pages.c.site_id == self.site_id) & (pages.c.url == bindparam("page"))
        if rows := [{"page": url} for url in urls]:
            self.connection.execute(pages.update().where(one).values(models=None), rows)

    def log_of(self, asked: Iterable[str]) -> list[Ruling]:
        """Every decision on the questions, oldest first, also if it was undone or overruled."""
        rows = among(self.connection, _LOG.add_columns(decisions.c.scope), decisions.c.question, asked)
        return [_ruling(row) for row in sorted(rows, key=lambda row: row.id)]

    def concerned(self, asked: Iterable[str]) -> set[str]:
        """The products that decisions on the questions bear on."""
        return {row.product for row in among(self.connection, concerns.select(), concerns.c.question, asked)}

    def page(self, url: str) -> StoredPage | None:
        query = select(pages.c.content).where(pages.c.site_id == self.site_id, pages.c.url == url)
        content = self.connection.scalar(query.where(pages.c.state == "page"))
        return unpack(content, StoredPage) if content else None

    def last_entry(self) -> int:
        query = select(func.max(decisions.c.id)).where(decisions.c.site_id == self.site_id)
        return self.connection.scalar(query) or 0

    def touched_since(self, entry: int) -> set[str]:
        """The questions that were decided or reopened after a line of the log."""
        later = (decisions.c.site_id == self.site_id) & (decisions.c.id > entry)
        return set(self.connection.scalars(select(decisions.c.question).where(later)))

    def log(self, decision: Decision, scope: Scope) -> None:
        row = {"site_id": self.site_id, "question": decision.question, "scope": to_json(scope)}
        insert = decisions.insert().returning(decisions.c.id)
        decision.id = self.connection.execute(insert, row | {"body": to_json(decision)}).scalar_one()

    def log_undoing(self, decision: Decision, reviewer: str | None) -> None:
        row = {"site_id": self.site_id, "question": decision.question, "undoes": decision.id}
        body = to_json({"reviewer": reviewer, "time": now()})
        self.connection.execute(decisions.insert().values(**row, body=body))
        decision.undone = True

    def set_states(self, states: Mapping[str, State]) -> None:
        if states:
            update = questions.update().where(questions.c.id == bindparam("question"))
            self.connection.execute(
                update.values(state=bindparam("next")),
                [{"question": question, "next": state} for question, state in states.items()],
            )

    def shift_states(self, products: Sequence[str], old: State, new: State) -> None:
        """Of the questions on name, text and links that concern one of the products and no other."""
        own = select(concerns.c.question).where(concerns.c.product == bindparam("one"))
        shared = exists().where(concerns.c.question == questions.c.id, concerns.c.product != bindparam("one"))
        update = questions.update().where(
            questions.c.id.in_(own), questions.c.state == old, questions.c.kind != "page", ~shared
        )
        if products:
            self.connection.execute(update.values(state=new), [{"one": product} for product in products])

    def retire(self, product: str, kind: str) -> None:
        """The open questions of a kind on a product, which an edit has answered."""
        own = questions.c.id.in_(select(concerns.c.question).where(concerns.c.product == product))
        update = questions.update().where(own, questions.c.kind == kind, questions.c.state == "open")
        self.connection.execute(update.values(state="retired"))

    def replace_questions(self, asked: Sequence[Asked]) -> None:
        """Open questions that are not among `asked` retire."""
        was_open = (questions.c.site_id == self.site_id) & questions.c.state.in_(["open", "moot"])
        self.connection.execute(questions.update().where(was_open).values(state="retired"))
        for start in range(0, len(asked), ROWS_AT_ONCE):
            self._write_questions(asked[start : start + ROWS_AT_ONCE])

    def _write_questions(self, asked: Sequence[Asked]) -> None:
        self._mark_renumbered([one for one in asked if one.question.options])
        rows = [
            {
                "id": one.question.id,
                "site_id": self.site_id,
                "kind": one.question.kind,
                "state": one.state,
                "worth": one.question.worth,
                "body": to_json(one.question),
                "scope": to_json(one.scope),
            }
            for one in asked
        ]
        self.connection.execute(upsert(questions), rows)

    def _mark_renumbered(self, asked: Sequence[Asked]) -> None:
        """A sheet that was exported earlier may show other options under the same numbers."""
        earlier = among(self.connection, questions.select(), questions.c.id, [a.question.id for a in asked])
        rows = {row.id: row for row in earlier}
        for one in asked:
            if row := rows.get(one.question.id):
                pairs = zip(from_json(row.body, Question).options, one.question.options, strict=False)
                is_changed = any(old.value != new.value for old, new in pairs)
                if is_changed or from_json(row.scope, Scope).is_renumbered:
                    one.scope = replace(one.scope, is_renumbered=True)

    def replace_concerns(self, products: Mapping[str, Iterable[str]]) -> None:
        """Of the given questions only."""
        if products:
            self.connection.execute(
                concerns.delete().where(concerns.c.question == bindparam("gone")),
                [{"gone": question} for question in products],
            )
        rows = [{"question": question, "product": one} for question, ids in products.items() for one in ids]
        if rows:
            self.connection.execute(concerns.insert(), rows)

    def sheet_ids(self) -> set[str]:
        return set(self.connection.scalars(select(sheets.c.product).where(sheets.c.site_id == self.site_id)))

    def sheets(self, products: Iterable[str]) -> Iterator[Sheet]:
        rows = among(self.connection, sheets.select(), sheets.c.product, products)
        return (unpack(row.content, Sheet) for row in rows)

    def add_sheet(self, sheet: Sheet) -> None:
        row = {"product": sheet.product.id, "site_id": self.site_id, "content": pack(sheet)}
        self.connection.execute(upsert(sheets), row)

    def replace_sheets(self, packed: Mapping[str, bytes]) -> None:
        self.connection.execute(sheets.delete().where(sheets.c.site_id == self.site_id))
        rows = [{"product": one, "site_id": self.site_id, "content": body} for one, body in packed.items()]
        if rows:
            self.connection.execute(sheets.insert(), rows)
