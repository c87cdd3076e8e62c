"""Questions, the decisions that answer them, and what is kept to act on a decision at once."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal

from cadscout.database.records import counted
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.items import CadFile, Product, Status
from cadscout.pipelines.settle.records import Place

Kind = Literal["page", "name", "sku", "snippet", "link", "file"]
Field = Literal["name", "sku", "description", "category", "type", "images", "page", "merge", "file"]
"""What an edit is about."""
Answer = Literal["accept", "reject", "correct"]
State = Literal["open", "decided", "moot", "retired"]
"""A moot question's product was rejected; a retired one is not in doubt. Late answers still count."""
Role = Literal["heading", "description", "other", "asked"]
Traits = dict[str, list[str]]
"""By sort, what a candidate may have in common with others on its site."""

NO_NUMBER = "(no article number)"
"""The text of a question on a product that has none."""
PROMPTS: dict[Kind, str] = {
    "page": "Is this page about one product?",
    "name": "Is this the product's name?",
    "sku": "Is this the product's article number?",
    "snippet": "Is this text part of the description?",
    "link": "Does this file belong to the product?",
    "file": "Which product does this file belong to?",
}


@dataclass(slots=True)
class Passage:
    """A text of the page, in page order."""

    text: str
    role: Role


@dataclass(slots=True)
class Option:
    """A possible answer. The first of a question is what `accept` means; any other is a correction."""

    value: str
    """A name, the text to keep, or a product's id."""
    label: str
    probability: float
    evidence: str = ""
    image: str | None = None


@dataclass(slots=True, kw_only=True)
class Question:
    """Something that a person can settle with one key."""

    id: str
    site: str
    kind: Kind
    prompt: str
    text: str
    """The name, the snippet, or the files' names, one a line."""
    reason: str
    probability: float
    """That `accept` is the right answer."""
    worth: float = 0.0
    """The errors that an answer is expected to remove, here and on similar pages."""
    url: str
    product: str | None = None
    product_name: str | None = None
    image: str | None = None
    products: int = 1
    """How many products the answer is applied to."""
    similar: int = 0
    """How many more stand to learn from it."""
    page_question: str | None = None
    """The question to reject if the page turns out to show no product at all."""
    context: list[Passage] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)


@dataclass(slots=True)
class Example:
    """A candidate as the shipped models scored it, before the site's lessons."""

    text: str
    probability: float
    traits: Traits


@dataclass(slots=True)
class Holding:
    """A file, and the product that linking gave it to."""

    file: CadFile
    product: str | None


@dataclass(slots=True)
class Scope:
    """What an answer applies to, in terms that outlast a crawl."""

    pages: dict[str, str] = field(default_factory=dict)
    """Each page with the name that it showed. Once that text is gone, the answer lapses there.

    The leading page comes first. With an empty name, the decision holds whatever the page shows.
    """
    spared: list[int] = field(default_factory=list)
    """Places where the same snippet is in no doubt: a description here may be a teaser there."""
    files: list[Holding] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    snapshot: bytes = b""
    """The leading page as it was stored, so that its lesson outlasts it."""
    original: str = ""
    """What an edited field held before any edit."""
    host: str | None = None
    """The product that an added page was counted with until then."""
    is_unlisted: bool = False
    """No page of the site offered the file that was added."""
    receipt: str | None = None
    """Names the request or the sheet that brought the decision."""
    is_renumbered: bool = False
    """The question's options have changed since it was first asked."""


@dataclass(slots=True)
class Asked:
    """A question as the catalogue holds it."""

    question: Question
    scope: Scope
    concerns: list[str]
    """Ids of the products that an answer changes."""
    state: State = "open"


@dataclass(slots=True, kw_only=True)
class Decision:
    """A line of the log. Of those on one question that are not undone, the last one stands."""

    id: int = 0
    question: str
    site: str
    kind: Kind | Literal["edit"]
    text: str
    """What was judged or, for an edit, what it replaced."""
    answer: Answer
    value: str | None
    """The new value, the text to keep or a product's id; None for a rejection or an emptied field."""
    reviewer: str | None
    time: str
    undone: bool = False
    field: Field | None = None
    """Of an edit, or of an answer that acts as one. An edit's `question` is this field of its product."""
    product: str | None = None
    product_name: str | None = None
    only: bool = False
    """It teaches other pages nothing."""

    @property
    def subject(self) -> str:
        """The field of an edit, or the kind of a question."""
        return self.field or self.kind

    def summary(self) -> str:
        by = f" by {self.reviewer}" if self.reviewer else ""
        return f"decision {self.id}{by} ({self.value or 'none' if self.answer == 'correct' else self.answer})"


@dataclass(slots=True)
class Ruling:
    decision: Decision
    scope: Scope


@dataclass(slots=True)
class Effect:
    """What happened to one product."""

    id: str
    name: str
    url: str
    status: Status
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    """`old` and `new` of each field that changed."""
    taught: bool = False
    """It follows from what the site learned, and not from the decision itself."""


@dataclass(slots=True)
class Outcome:
    """What a decision, or undoing one, did."""

    decision: Decision
    changed: int = 0
    """Products that were changed, added or removed."""
    overruled: Decision | None = None
    """A different decision that stood until now. It stays in the log."""
    is_repeat: bool = False
    """The log already said so, and nothing was added."""
    restored: Decision | None = None
    """After an undo: another decision on the same question, which stands."""
    is_late: bool = False
    """Nothing was added, because `decision`, a different one, was made since the question was read."""

    @property
    def is_logged(self) -> bool:
        return not (self.is_repeat or self.is_late)

    def summary(self) -> str:
        verb = {"accept": "Accepted", "reject": "Rejected", "correct": "Corrected"}[self.decision.answer]
        effect = f"; {counted(self.changed, 'product')} updated" if self.changed else ""
        return f"{verb}{effect}." + (f" This overrules {self.overruled.summary()}." if self.overruled else "")

    def undo_summary(self) -> str:
        stands = f" Now {self.restored.summary()} stands." if self.restored else ""
        return f"Decision {self.decision.id} {'was already' if self.is_repeat else 'is'} undone.{stands}"


@dataclass(slots=True)
class Sheet:
    """All that it takes to choose one product again without settling its site."""

    product: Product
    """Without any edit."""
    places: list[Place]
    reading: Reading
    """The leading page's candidates, with the site's evidence and lessons and without any decision."""
    name: str
    description: str | None
    """These two as chosen from that page alone. The product may owe its own to later steps."""
    moved: dict[str, str] = field(default_factory=dict)
    """Each former address of the page, with its present one."""


def question_id(site: str, kind: str, *content: object) -> str:
    """The same in every catalogue. The letter keeps a spreadsheet from reading it as a number."""
    return "q" + blake2b(repr((site, kind, content)).encode(), digest_size=8).hexdigest()


def page_key(reading: Reading, place: Place) -> str:
    """On a page of several products, the heading tells one from the others."""
    return f"{place.url}#{reading.title}" if place.blocks else place.url
