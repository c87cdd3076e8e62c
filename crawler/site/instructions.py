"""What a site's rules and decisions ask of its crawl."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.jobs import SiteJob
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.rules import SiteRules
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.site_rules import read_rules, save_rules
from cadscout.review.store import Store

_FOUND_BY = {"name_selector": "name", "description_selector": "description", "sku_selector": "sku"}


@dataclass
class Instructions:
    rules: SiteRules = field(default_factory=SiteRules)
    product_pages: set[str] = field(default_factory=set)
    """These are read in full, even where only a decision or a lesson takes them for products."""
    added_pages: list[str] = field(default_factory=list)
    added_files: list[str] = field(default_factory=list)
    """People have added these pages and files, and it may be that no link leads to them."""

    def __post_init__(self) -> None:
        self._patterns = SiteScope(SiteJob(start_urls=("http://-/",), include=self.rules.product_pages), ())
        self._labels = {name: f"{name} “{rule}”" for name, rule in self.rules.stated().items()}
        self.matches = Counter(dict.fromkeys(self._labels.values(), 0))
        """For each rule, the number of pages that it has matched."""

    @classmethod
    def load(cls, log: CrawlLog, rules: SiteRules | None = None) -> Self:
        """`rules` replace those that the site had. Without them, the site keeps its own."""
        database, site_id = log.database, log.site.id
        if rules is not None:
            with database.writing(site_id) as connection:
                save_rules(connection, site_id, rules)
        with database.reading() as connection:
            store = Store(connection, site_id)
            pages = [r for r in store.edits_of("page") if r.decision.answer == "accept"]
            files = [r for r in store.edits_of("file") if r.decision.value and r.scope.is_unlisted]
            return cls(
                read_rules(connection, site_id),
                store.product_pages(),
                [page.partition("#")[0] for ruling in pages for page in list(ruling.scope.pages)[:1]],
                [holding.file.url for ruling in files for holding in ruling.scope.files],
            )

    @property
    def fingerprint(self) -> str:
        """Changes with the rules, so that the pages are read again."""
        return f" rules {zlib.crc32(repr(self.rules).encode()):08x}" if self._labels else ""

    def is_thorough(self, url: str) -> bool:
        return url in self.product_pages or (bool(self.rules.product_pages) and self._patterns.wants(url))

    def apply(self, page: Page, stored: StoredPage, is_followed: bool) -> None:
        """Notes what the rules find on a page that has just been read."""
        if not self._labels:
            return
        rules = self.rules
        stored.ruled = rules.read(page)
        if is_followed and (files := rules.files(page, stored.downloads)):
            stored.downloads.files, stored.ruled["files"] = files, "yes"
        if rules.product_pages and not self._patterns.wants(page.url):
            stored.ruled["page"] = "no"
        elif rules.product_pages:
            # A pattern for a folder also fits its overviews. Where that may be so, the models decide.
            is_nameless = bool(rules.name_selector) and "name" not in stored.ruled
            stored.ruled["page"] = "" if is_nameless or self._is_folder(page.url) else "yes"

    def count(self, page: StoredPage) -> None:
        for name, label in self._labels.items():
            if name == "product_pages":
                self.matches[label] += page.ruled.get("page", "no") != "no"
            else:
                self.matches[label] += _FOUND_BY.get(name, "files") in page.ruled

    def _is_folder(self, url: str) -> bool:
        path = unquote(url).partition("?")[0].lower().removesuffix("index.html").rstrip("/")
        folders = (one.lower().rstrip("*.") for one in self.rules.product_pages)
        return any(folder.endswith("/") and path.endswith(folder.rstrip("/")) for folder in folders)
