"""The review queue as programs use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NoReturn, get_args

from sqlalchemy import ColumnElement, Connection, func, select

from cadscout.catalog.catalog import BATCH, Catalog
from cadscout.database import schema
from cadscout.database.records import from_json, now
from cadscout.database.rows import among, product_of
from cadscout.errors import InputError
from cadscout.review.answers import checked
from cadscout.review.effects import Revision
from cadscout.review.finding import Finder, UnknownError
from cadscout.review.precedence import Precedence
from cadscout.review.records import Answer, Asked, Decision, Effect, Kind, Outcome, Question
from cadscout.review.revising import revise
from cadscout.review.store import Store, read_asked, read_latest, read_log, read_rulings
from cadscout.review.teaching.lessons import snapshot
from cadscout.review.wording import worded
from cadscout.settling.site import settle_aside

LONGEST_REVIEWER = 100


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
    receipt: str | None = None
    """Names the request or the sheet. The same answer with the same receipt is only ever taken once."""
    seen: int | None = None
    """The log's last number when the question was read. With it, the answer overrules no later decision."""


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
        self.decided: set[str] = set()
        """The products that decisions have changed directly since `learn` or `effects` was last called."""
        self._revision = Revision()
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

    def counts_by_site(self) -> dict[str, int]:
        query = select(schema.sites.c.name, func.count()).join_from(schema.questions, schema.sites)
        with self.catalog.database.reading() as connection:
            return dict(connection.execute(query.where(*self._open).group_by(schema.sites.c.name)).all())

    def question(self, question: str) -> Question:
        """Also one that is no longer open."""
        return self.lookup([question]).get(question) or _unknown(question)

    def lookup(self, questions: Iterable[str]) -> dict[str, Question]:
        """Those that exist, by id."""
        return {name: one.question for name, one in self.asked(questions).items()}

    def asked(self, questions: Iterable[str]) -> dict[str, Asked]:
        """As `lookup`, with what each question applies to."""
        with self.catalog.database.reading() as connection:
            return {name: one for name, (_, one) in read_asked(connection, _well_formed(questions)).items()}

    def has_logged(self, reply: GivenAnswer) -> bool:
        """Whether the log has this answer: as the last with its receipt or, without such a one, at all."""
        with self.catalog.database.reading() as connection:
            site_id, asked = read_asked(connection, [reply.question])[reply.question]
            store = Store(connection, site_id)
            log = store.log_of([reply.question])
            log = [one for one in log if one.scope.receipt == reply.receipt][-1:] or log
            said = {(one.decision.answer, one.decision.value) for one in log}
            return bool(log) and checked(asked.question, reply.answer, reply.value, Finder(store)) in said

    def decisions(self) -> list[Decision]:
        """The whole log, oldest first."""
        own = [schema.decisions.c.site_id == self._site_id] if self._site_id else []
        with self.catalog.database.reading() as connection:
            return read_log(connection, *own)

    def latest(self, limit: int, offset: int = 0) -> tuple[list[Decision], int]:
        """A part of the log, newest first, and the length of the whole."""
        own = [schema.decisions.c.site_id == self._site_id] if self._site_id else []
        with self.catalog.database.reading() as connection:
            return read_latest(connection, limit, offset, *own)

    def standing_on(self, product: str) -> list[Decision]:
        """The decisions that stand on a product of the site, oldest first."""
        with self.catalog.database.reading() as connection:
            return [one.decision for one in Store(connection, self._site_id or 0).rulings_on([], [product])]

    def worded(self, decisions: Collection[Decision]) -> list[tuple[Decision, str]]:
        """Each decision with what it says in words."""
        table = schema.products
        ids = {one.value for one in decisions if one.value and one.subject in ("link", "file", "merge")}
        with self.catalog.database.reading() as connection:
            names = {
                row.id: product_of(row).name for row in among(connection, table.select(), table.c.id, ids)
            }
        # The first release did not log the product.
        asked = self.lookup(one.question for one in decisions if one.product_name is None)
        for one in decisions:
            if question := asked.get(one.question):
                one.product, one.product_name = question.product, question.product_name
        return [(decision, worded(decision, names)) for decision in decisions]

    def last_entry(self) -> int:
        """The number of the log's last line, for `GivenAnswer.seen`."""
        with self.catalog.database.reading() as connection:
            return connection.scalar(select(func.max(schema.decisions.c.id))) or 0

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
        finders: dict[int, Finder] = {}
        with self.catalog.database.writing() as connection:
            asked = read_asked(connection, _well_formed(reply.question for reply in replies))
            for position, reply in enumerate(replies):
                try:
                    site_id, one = asked.get(reply.question) or _unknown(reply.question)
                    store = Store(connection, site_id)
                    outcomes.append(self._log(store, one, reply, finders.setdefault(site_id, Finder(store))))
                except InputError as error:
                    raise BadAnswerError(position, error) from None
                if outcomes[-1].is_logged:
                    touched[site_id][reply.question] = outcomes[-1]
            for site_id, news in touched.items():
                last = next(reversed(news.values()))
                last.changed = self.revise(Store(connection, site_id), last.decision.site, news.keys())
        return outcomes

    def undo(self, decision: int) -> Outcome:
        """Take a decision back. An earlier one on its question stands again; else the question reopens."""
        table = schema.decisions
        with self.catalog.database.writing() as connection:
            found = read_log(connection, table.c.id == decision) if 0 < decision < 1 << 31 else []
            if not found:
                raise UnknownError(f"there is no decision {decision}")
            made, store = found[0], Store(connection, _site_id(connection, decision))
            outcome = Outcome(made, is_repeat=made.undone)
            if not made.undone:
                store.log_undoing(made, self.reviewer)
                outcome.changed = self.revise(store, made.site, {made.question})
            standing = read_rulings(connection, table.c.question == made.question)
        outcome.restored = standing[0].decision if standing else None
        return outcome

    def revise(self, store: Store, site: str, questions: Collection[str]) -> int:
        """Act on new lines of the log, in their transaction. Gives the number of products written."""
        revision = revise(store, questions, self.reviewer)
        self._revision.extend(revision)
        self.decided |= revision.products.keys()
        self.unlearned.add(site)
        return len(revision.products)

    def learn(self) -> list[Effect]:
        """Settle the sites that have new decisions, so that these teach similar pages.

        Gives what has happened to products since the last call, removals first. A site that is being
        crawled stays in `unlearned`, and learns when it is next settled.
        """
        for site in sorted(self.unlearned):
            if (revision := settle_aside(self.catalog, site)) is not None:
                self._revision.extend(revision)
                self.unlearned.remove(site)
        return self.effects()

    def effects(self) -> list[Effect]:
        """As `learn`, but without settling."""
        effects = self._revision.effects(self.decided)
        self._revision, self.decided = Revision(), set()
        return effects

    def _log(self, store: Store, asked: Asked, reply: GivenAnswer, finder: Finder) -> Outcome:
        question, precedence = asked.question, Precedence(store, asked)
        answer, value = checked(question, reply.answer, reply.value, finder)
        decision = Decision(
            question=question.id,
            site=question.site,
            kind=question.kind,
            text=question.text,
            answer=answer,
            value=value,
            reviewer=self.reviewer,
            time=now(),
            field="sku" if question.kind == "sku" else None,
            product=question.product,
            product_name=question.product_name,
        )
        if outcome := precedence.refusal(decision, reply.receipt, reply.seen):
            return outcome
        scope = replace(asked.scope, receipt=reply.receipt)
        scope.snapshot = (
            snapshot(store.page(question.url)) if question.kind in ("page", "name", "sku") else b""
        )
        store.log(decision, scope)
        return Outcome(decision, overruled=precedence.overruled(decision))


def _well_formed(ids: Iterable[str]) -> set[str]:
    """A database refuses even to look for a NUL or half a surrogate pair."""
    return set(filter(str.isalnum, ids))


def _site_id(connection: Connection, decision: int) -> int:
    query = select(schema.decisions.c.site_id).where(schema.decisions.c.id == decision)
    return int(connection.execute(query).scalar_one())


def _unknown(question: str) -> NoReturn:
    raise UnknownError(f"the catalogue has no question {question[:40]!r}")
