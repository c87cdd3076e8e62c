"""Decides whether an answer is news: it may repeat a decision, or be older than one that contradicts it."""

from cadscout.catalog.identity import file_key
from cadscout.review.records import Asked, Decision, Outcome, Ruling
from cadscout.review.store import Store


class Precedence:
    """What has been decided on one question so far."""

    def __init__(self, store: Store, asked: Asked) -> None:
        self._store, self._asked = store, asked
        self._log = store.log_of([asked.question.id])
        self._standing = [ruling for ruling in self._log if not ruling.decision.undone][-1:]

    def refusal(self, new: Decision, receipt: str | None, seen: int | None) -> Outcome | None:
        """The outcome if `new` is not to be logged."""
        for made in (ruling.decision for ruling in self._standing):
            if _agree(made, new) and (seen is not None or made.reviewer == new.reviewer):
                return Outcome(made, is_repeat=True)
        own = [ruling.decision for ruling in self._log if receipt and ruling.scope.receipt == receipt]
        if own and _agree(own[-1], new):
            return Outcome(own[-1], is_repeat=True)
        for ruling in (*self._standing, *self._edits()) if seen is not None else ():
            is_own = receipt is not None and ruling.scope.receipt == receipt
            if ruling.decision.id > (seen or 0) and not is_own:
                return Outcome(ruling.decision, is_late=True)
        return None

    def overruled(self, new: Decision) -> Decision | None:
        return next((one.decision for one in self._standing if not _agree(one.decision, new)), None)

    def _edits(self) -> list[Ruling]:
        """The edits that settle the same matter as the question."""
        question, files = self._asked.question, {file_key(one.file) for one in self._asked.scope.files}
        if files:
            edits = self._store.edits_of("file")
            return [ruling for ruling in edits if file_key(ruling.scope.files[0].file) in files]
        rulings = self._store.rulings_on([], self._asked.concerns) if question.kind != "snippet" else []
        return [ruling for ruling in rulings if ruling.decision.field == question.kind]


def _agree(one: Decision, other: Decision) -> bool:
    return (one.answer, one.value) == (other.answer, other.value)
