"""What the catalogue stores and returns, and how records become bytes."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

import msgspec
from isal import isal_zlib

from cadscout.pipelines.items import Product, Status

T = TypeVar("T")

TaskKind = Literal["page", "sitemap", "file"]
Outcome = Literal[
    "read",  # fetched and parsed
    "unchanged",  # neither parsed nor stored again
    "shell",  # read, but empty without a browser
    "form",  # read, and asks for a password
    "noindex",  # read, for its links only
    "moved",  # redirects to another address
    "dead",  # 404 or 410
    "other",  # not a page
    "disallowed",  # by robots.txt
    "refused",  # by the address guard, or for being past a limit
    "login",
    "blocked",
    "failed",
]
PageState = Literal["page", "sitemap", "moved", "dead", "file", "other"]
CrawlState = Literal["running", "settled", "delivered"]
Delivery = Literal["pending", "sent", "delivered"]
"""Whether a crawl's output has carried a product's status. It is "sent" until that output is closed."""
NEWS: tuple[Status, ...] = ("new", "changed", "removed")
Agent = Literal["crawl", "review", "settle"]
"""What made a change: a crawl, a reviewer's decision, or the command `settle`."""
TROUBLE: tuple[Outcome, ...] = ("login", "blocked", "failed")
"""Outcomes that say nothing about what is at the address."""
UNREAD: tuple[Outcome, ...] = (*TROUBLE, "disallowed", "refused")
"""After these, the catalogue keeps what it knew of the address."""


@dataclass(slots=True)
class Site:
    id: int
    name: str
    hosts: list[str]
    """Where its start URLs led."""
    opened: list[str]
    """The private address ranges that its start URLs opened."""
    brand: str | None
    language: str | None
    settled_with: str | None
    brands: dict[str, str] | None = None
    """In place of `brand` where several share the site: the brand of each start URL."""


@dataclass(slots=True)
class Task:
    """An address in the frontier."""

    kind: TaskKind
    url: str
    priority: int = 0
    depth: int = 0
    outcome: Outcome | None = None
    note: str | None = None
    turn: int | None = None


@dataclass(slots=True)
class PageRow:
    """What was last learned of an address. `content` is a packed StoredPage, or a sitemap's addresses."""

    url: str
    state: PageState
    target: str | None = None
    remark: Outcome | None = None
    etag: str | None = None
    last_modified: str | None = None
    digest: str | None = None
    models: str | None = None
    content: bytes | None = None
    doubted: str | None = None
    """Since when the address has shown something else, which may be a passing fault."""
    edited: str | None = None
    """When the page's bytes last changed; None if they have not since release 0.1 read it."""


@dataclass(slots=True, kw_only=True)
class Report:
    """One crawl of one site. While it runs, `products` counts pages that look like one."""

    site: str
    url: str
    number: int = 0
    """Counts the site's crawls from 1."""
    started: str = ""
    finished: str | None = None
    pages: int = 0
    files: int = 0
    products: int = 0
    with_cad: int = 0
    cad_statuses: dict[str, int] = field(default_factory=dict)
    """The number of products with each `cad_status`."""
    cad_causes: dict[str, int] = field(default_factory=dict)
    """The number of products whose CAD data cannot be fetched, by `availability.CAUSES`."""
    needs_review: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    outcomes: dict[str, int] = field(default_factory=Counter)
    """Of pages."""
    examples: dict[str, str] = field(default_factory=dict)
    """The first note of each outcome and, under "file", of the files that failed."""
    first_pages: dict[str, str] = field(default_factory=dict)
    """The first page with each outcome that left it unread."""
    kept: dict[str, int] = field(default_factory=Counter)
    """The product pages that were left unread, by outcome."""
    files_failed: int = 0
    files_kept: int = 0
    """The products that have one of those files as it was known before."""
    reading: str = ""
    """Stands for the models and pipelines that read the pages. A crawl goes on only with the same."""
    failure: str | None = None
    """Why the crawl broke off."""
    accepted_terms: bool = False
    """The site's row allowed forms that ask to accept terms, so later downloads may send them too."""
    budget_spent: bool = False
    complete: bool = False
    """Everything that the site links was reached."""
    held: int = 0
    """Products that were not found, and are kept for want of proof."""
    rule_matches: dict[str, int] = field(default_factory=dict)
    """For each of the site's rules, the number of pages that it matched."""
    problem: str | None = None
    """In plain words, what an operator should look into."""

    @property
    def was_crawled(self) -> bool:
        """False if it could not begin, as when another process has the site."""
        return self.number > 0

    def summary(self) -> str:
        statuses = ", ".join(f"{self.statuses[name]:,} {name}" for name in NEWS if self.statuses.get(name))
        products = counted(self.products, "product") + (f" ({statuses})" if statuses else "")
        parts = [counted(self.pages, "page"), counted(self.files, "file"), products]
        opened = self.cad_statuses.get("open", self.with_cad)
        parts.append(f"{self.with_cad:,} with CAD files" + f" ({opened:,} open)" * (opened < self.with_cad))
        parts += [f"{self.needs_review:,} to review"] * bool(self.needs_review)
        parts += [
            f"{counted(self.outcomes[bad], 'page')} {bad}"
            for bad in ("blocked", "failed")
            if bad in self.outcomes
        ]
        if refused := self.outcomes.get("refused"):
            first = filter(None, [self.first_pages.get("refused"), self.examples.get("refused")])
            parts.append(f"{counted(refused, 'page')} refused ({': '.join(first)})")
        parts += [f"{counted(self.files_failed, 'file')} failed"] * bool(self.files_failed)
        return ", ".join(parts + ["budget spent"] * self.budget_spent)


@dataclass(slots=True, kw_only=True)
class Health:
    """A line of `cadscout status`."""

    site: str
    url: str
    state: Literal["ok", "problem", "budget spent", "crawling", "interrupted"]
    last_crawl: str
    pages: int
    products: int
    with_cad: int
    cad_share: float
    open_reviews: int
    problem: str | None
    cad_statuses: dict[str, int] = field(default_factory=dict)
    """The number of products with each `cad_status`."""
    cad_cause: str | None = None
    """The commonest reason why a product's CAD data cannot be fetched."""


@dataclass(slots=True)
class StoredProduct:
    product: Product
    places: list[str]
    """The pages that show it, by which it is known again."""
    delivery: Delivery = "pending"
    outdated: bool = False
    """One of its pages was last read by release 0.1, which did not fill all of today's fields."""


@dataclass(slots=True)
class Change:
    time: str
    site: str
    product: str
    status: Status
    name: str
    url: str
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    """`old` and `new` of each field that changed; for `cad_files`, of the files that did."""
    reason: str | None = None
    """Why the product was removed, or that it is back."""
    by: Agent | None = None
    """None in changes that release 0.1 recorded."""
    reviewer: str | None = None
    crawl: int | None = None
    """The number of the site's crawl that found the change."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    """UTC to the second, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def pack(record: object) -> bytes:
    """Fields are stored by name, so a record that gains one with a default still opens."""
    return isal_zlib.compress(msgspec.msgpack.encode(record), 1)


def unpack(content: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(isal_zlib.decompress(content), type=kind)


def to_json(record: object) -> str:
    return msgspec.json.encode(record).decode()


def from_json(text: str, kind: type[T]) -> T:
    return msgspec.json.decode(text, type=kind)
