"""What one visit to an address gave."""

from dataclasses import dataclass, field

from cadscout.crawler.frontier.sitemaps import Sitemap
from cadscout.crawler.site.gates import CountryGate
from cadscout.database.records import Outcome, PageRow
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.settle.records import StoredPage


@dataclass(slots=True)
class Visit:
    outcome: Outcome
    note: str | None = None
    url: str | None = None
    """Where the address led, if to a page of the site."""
    page: StoredPage | None = None
    sitemap: Sitemap | None = None
    file: File | None = None
    is_file: bool = False
    """What was taken for a page may be CAD data."""
    hides_links: bool = False
    """The page has links, and forbids following them."""
    shown: Page | None = None
    """The parsed page, where it differs from what the address sent before."""
    gate: CountryGate | None = None
    """The page shows only a choice of countries."""
    missing_files: list[str] = field(default_factory=list)
    """The files of a page that is doubted only because it has come back without them."""
    rows: list[PageRow] = field(default_factory=list)
    changed: bool = False

    def files(self, own_url: str) -> list[str]:
        """The addresses to look at as files."""
        links = self.page.downloads.files if self.page else self.file.links if self.file else []
        return [link.url for link in links] + [own_url] * self.is_file
