"""The review queue as programs use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NoReturn, get_args

from sqlalchemy import ColumnElement, Connection, func, select

from cadscout.catalog.catalog import BATCH, Catalog
from cadscout.catalog.site_data import SiteData
from cadscout.database import schema
from cadscout.database.records import from_json, now
from cadscout.database.rows import among
from cadscout.errors import InputError
from cadscout.pipelines.items import Product
from cadscout.review.answers import ProductFinder, checked
from cadscout.review.records import Answer, Asked, Decision, Kind, Outcome, Question
from cadscout.review.revising import revise
from cadscout.review.store import Store, read_asked, read_log, read_rulings
from cadscout.settling.site import settle_aside

LONGEST_REVIEWER = 100


class UnknownError(InputError):
    """No question or decision has that id."""


class BadAnswerError(InputError):
    """The answer at `position` of a batch cannot be taken, so none was."""

    def __init__(self, position: int, cause: InputError) -> None:
        super().__init__(str(cause))
        self.position = position


@dataclass(slots=True)
class GivenAnswer:
    question: str
    answer: Answer
    value: str | None = None


class Review:
    """The questions of a catalogue and the decisions on them. Any number may be in use, also during a crawl.

    `site`, `kind` and `product` narrow the queue. Decisions carry the name `reviewer`.
    """

    def __init__(
        self,
        catalog: Catalog,
        *,
        site: str | None = None,
        kind: str | None = None,
        product: str | None = None,
        reviewer: str | None = None,
    ) -> None:
        if kind and kind not in get_args(Kind):
            raise InputError(f"{kind!r} is no kind of question; the kinds are {', '.join(get_args(Kind))}")
        if reviewer and not (reviewer.isprintable() and len(reviewer) <= LONGEST_REVIEWER):
            raise InputError(f"a reviewer's name is one line of at most {LONGEST_REVIEWER} characters")
        self.catalog, self.reviewer = catalog, reviewer or None
        self.unlearned: set[str] = set()
        """The sites with decisions, made through this object, that `learn` has yet to pass on."""
        self._site_id = catalog.site(site).id if site else None
        table, concerns = schema.questions, schema.concerns
        self._open: list[ColumnElement[bool]] = [table.c.state == "open"]
        self._open += [table.c.site_id == self._site_id] if site else []
        self._open += [table.c.kind == kind] if kind else []
        if product:
            self._open.append(
                table.c.id.in_(select(concerns.c.question).where(concerns.c.product == product))
            )

    def questions(
        self, limit: int | None = None, offset: int = 0, *, skip: Collection[str] = ()
    ) -> Iterator[Question]:
        """The open ones, the most useful first."""
        table = schema.questions
        query = select(table.c.body).where(*self._open, table.c.id.not_in(_well_formed(skip)))
        query = query.order_by(table.c.worth.desc(), table.c.id).limit(limit).offset(offset)
        with self.catalog.database.reading() as connection:
            for body in connection.scalars(query, execution_options={"yield_per": BATCH}):
                yield from_json(body, Question)

    def counts(self) -> dict[str, int]:
        """The open questions of each kind."""
        query = select(schema.questions.c.kind, func.count()).where(*self._open)
        with self.catalog.database.reading() as connection:
            return dict(connection.execute(query.group_by(schema.questions.c.kind)).all())

    def question(self, question: str) -> Question:
        """Also one that is no longer open."""
        return self.lookup([question]).get(question) or _unknown(question)

    def lookup(self, questions: Iterable[str]) -> dict[str, Question]:
        """Those that exist, by id."""
        table = schema.questions
        with self.catalog.database.reading() as connection:
            rows = among(connection, select(table.c.id, table.c.body), table.c.id, _well_formed(questions))
            return {row.id: from_json(row.body, Question) for row in rows}

    def decisions(self) -> list[Decision]:
        """The whole log, oldest first."""
        own = [schema.decisions.c.site_id == self._site_id] if self._site_id else []
        with self.catalog.database.reading() as connection:
            return read_log(connection, *own)

    def decide(self, question: str, answer: Answer, value: str | None = None) -> Outcome:
        """Log the decision and change the products that it concerns.

        `correct` takes a `value`: the name, the part of the snippet to keep, or the file's product
        by id, article number, name or address. Repeating the decision that stands adds nothing.
        """
        self.question(question)
        return self.decide_all([GivenAnswer(question, answer, value)])[0]

    def decide_all(self, replies: Iterable[GivenAnswer]) -> list[Outcome]:
        """All or none. The products that changed are counted with the last outcome of their site."""
        replies, outcomes = list(replies), []
        touched: defaultdict[int, dict[str, Outcome]] = defaultdict(dict)
        finders: dict[int, ProductFinder] = {}
        with self.catalog.database.writing() as connection:
            asked = read_asked(connection, _well_formed(reply.question for reply in replies))
            for position, reply in enumerate(replies):
                try:
                    site_id, one = asked.get(reply.question) or _unknown(reply.question)
                    finder = finders.setdefault(site_id, _finder(SiteData(connection, site_id)))
                    outcomes.append(self._log(Store(connection, site_id), one, reply, finder))
                except InputError as error:
                    raise BadAnswerError(position, error) from None
                if not outcomes[-1].is_repeat:
                    touched[site_id][reply.question] = outcomes[-1]
            for site_id, news in touched.items():
                next(reversed(news.values())).changed = revise(Store(connection, site_id), news.keys())
        self.unlearned.update(outcome.decision.site for outcome in outcomes if not outcome.is_repeat)
        return outcomes

    def undo(self, decision: int) -> Outcome:
        """Take a decision back. An earlier one on its question stands again; else the question reopens."""
        table = schema.decisions
        with self.catalog.database.writing() as connection:
            found = read_log(connection, table.c.id == decision) if 0 < decision < 1 << 31 else []
            if not found:
                raise UnknownError(f"there is no decision {decision}")
            if found[0].undone:
                return Outcome(found[0], is_repeat=True)
            store = Store(connection, _site_id(connection, decision))
            store.log_undoing(found[0], self.reviewer)
            changed = revise(store, {found[0].question})
        self.unlearned.add(found[0].site)
        return Outcome(found[0], changed)

    def learn(self) -> None:
        """Settle the sites that have new decisions, so that these teach similar pages.

        A site that is being crawled stays in `unlearned`, and learns when it is next settled.
        """
        self.unlearned = {site for site in sorted(self.unlearned) if not settle_aside(self.catalog, site)}

    def _log(self, store: Store, asked: Asked, reply: GivenAnswer, finder: ProductFinder) -> Outcome:
        question = asked.question
        answer, value = checked(question, reply.answer, reply.value, finder)
        standing = read_rulings(store.connection, schema.decisions.c.question == question.id)
        before = standing[0].decision if standing else None
        if before and (before.answer, before.value, before.reviewer) == (answer, value, self.reviewer):
            return Outcome(before, is_repeat=True)
        decision = Decision(
            question=question.id,
            site=question.site,
            kind=question.kind,
            text=question.text,
            answer=answer,
            value=value,
            reviewer=self.reviewer,
            time=now(),
        )
        store.log(decision, asked.scope)
        return Outcome(decision, overruled=before if before and before.value != value else None)


def _well_formed(ids: Iterable[str]) -> set[str]:
    """A database refuses even to look for a NUL or half a surrogate pair."""
    return set(filter(str.isalnum, ids))


def _finder(data: SiteData) -> ProductFinder:
    def live(ids: Collection[str] | None = None) -> list[Product]:
        return [one.product for one in data.products(ids).values() if one.product.status != "removed"]

    return ProductFinder(lambda product: bool(live([product])), live)


def _site_id(connection: Connection, decision: int) -> int:
    query = select(schema.decisions.c.site_id).where(schema.decisions.c.id == decision)
    return int(connection.execute(query).scalar_one())


def _unknown(question: str) -> NoReturn:
    raise UnknownError(f"the catalogue has no question {question[:40]!r}")
