"""A crawled site whose scores are set by the test, with one doubt of each kind."""

from zlib import crc32

import pytest

import cadscout
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.database.records import PageRow, now, pack
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.extract.records import Candidate, Heading, Reading
from cadscout.pipelines.items import CadFile
from cadscout.pipelines.linking.records import Linked, OpenFile, Rival
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.settle.rescoring import Rescorer
from cadscout.review.files import flag_close_calls
from tests.maker import KINDS, MATERIALS, MODELS, ROOMS

HOME = "https://nord.example"
NAMES = [f"{model} {KINDS[number % 5]}" for number, model in enumerate(MODELS.split())]
CARE = (
    "Wipe the surface with a damp cloth and dry it at once. Orders placed before noon ship on the same day."
)
KEPT_CARE = CARE.partition(". ")[0] + "."
SLOGAN = "Winter highlight"
STRAY = "library/X-17.dwg"
CLOSE = "library/Alva.step"
CLAIMS = {CLOSE: {"Alva Armchair": 0.6, "Faro Armchair": 0.3}, "library/Gala.dwg": {"Gala Table": 0.99}}


def address(name):
    return f"{HOME}/products/{name.lower().replace(' ', '-')}"


def description(name):
    number = crc32(name.encode())
    return f"The {name} is {70 + number % 50} cm of {MATERIALS[number % 7]}, made for {ROOMS[number % 6]}."


def reading(name, url=None, probability=0.995, template=1, **fields):
    defaults = {
        "names": [Candidate(name, 0.995, template * 10, 1)],
        "snippets": [Candidate(description(name), 0.995, template * 10 + 1, 2)],
        "headings": [Heading(name, 1, template * 10, 1)],
        "sku_probability": 1.0,
    }
    return Reading(
        url=url or address(name),
        title=name,
        language="en",
        product_probability=probability,
        template=[template * 100 + number for number in range(32)],
        **defaults | fields,
    )


def link_by_claims(found, downloads, files, redirects=None):
    products, linked = {one.product.name: one.product for one in found}, Linked()
    for file in files.values():
        for member in file.members:
            facts = {"url": file.url, "member": member.path, "format": member.format, "size": member.size}
            facts |= {"version": member.version, "access": "open"}
            claims = [(products[n], p) for n, p in CLAIMS.get(member.path, {}).items() if n in products]
            best = claims[0][1] if claims else 0
            if best > 0.5:
                claims[0][0].cad_files.append(CadFile(**facts, kind="3d", confidence=best, evidence="Named."))
                flag_close_calls(claims[0][0])
            if best < 0.9:
                rivals = [Rival(product.id, p, f"Its path fits {product.name}.") for product, p in claims]
                open_file = OpenFile(**facts, page=f"{HOME}/library", reason="in doubt", rivals=rivals)
                (linked.close_calls if best > 0.5 else linked.unlinked).append(open_file)
    return linked


class DoubtfulSite:
    """Change `pages`, `members` or `moved`, then `crawl` again."""

    def __init__(self, catalog, monkeypatch):
        # So that tuning the site's evidence, the linker or the queue's order moves no doubt.
        monkeypatch.setattr(Rescorer, "rescore", lambda self, page, reading: reading)
        monkeypatch.setattr("cadscout.settling.site.link_site", link_by_claims)
        monkeypatch.setattr("cadscout.review.doubts.SNIPPET_SIZE", 1.0)
        self.catalog, self.site, self.moved = catalog, catalog.add_site("nord.example"), {}
        self.pages = {name: reading(name) for name in NAMES[:10]}
        for name in ("Borg Table", "Ciro Stool", "Dano Sofa"):
            self.pages[name].snippets.append(Candidate(CARE, 0.55, 77, 3))
        self.pages["Elin Bench"].names = [Candidate(SLOGAN, 0.5, 78, 0), Candidate("Elin Bench", 0.35, 79, 1)]
        self.pages["Gift card"] = reading("Gift card", f"{HOME}/gift/card", 0.55, template=2)
        self.pages["Tavi Lamp"] = reading("Tavi Lamp", f"{HOME}/light/tavi", 0.38, template=3)
        self.pages["Library"] = reading("Library", f"{HOME}/library", 0.0001, template=4, snippets=[])
        self.members = {STRAY: "1", CLOSE: "2", "library/Gala.dwg": "3"}
        self.review = cadscout.Review(catalog)

    def crawl(self):
        """Stores everything, settles and delivers, as a complete crawl does."""
        log = CrawlLog(self.catalog.database, self.site)
        report, _ = log.begin(HOME, "test")
        rows = [PageRow(old, "moved", target=new) for old, new in self.moved.items()]
        for page in self.pages.values():
            offered = [FileLink(f"{HOME}/all.zip", "All CAD data")] * (page.title == "Library")
            rows.append(PageRow(page.url, "page", content=pack(StoredPage(page, Downloads(offered)))))
        members = [Member(path, path.rpartition(".")[2], 100, crc) for path, crc in self.members.items()]
        log.record([], rows, File(url=f"{HOME}/all.zip", name="all.zip", members=members), changed=True)
        report.finished, report.complete = now(), True
        log.save(report)
        cadscout.settle(self.catalog)
        list(self.catalog.send(self.site))
        self.catalog.confirm(self.site, report)
        return self

    @property
    def products(self):
        return {product.name: product for product in self.catalog.products()}

    def files(self, name):
        return [file.member for file in self.products[name].cad_files]

    def asked(self, text=None):
        """The texts of the open questions or, given one, its question."""
        questions = {question.text: question for question in self.review.questions()}
        return questions[text] if text else list(questions)

    def decide(self, text, answer, value=None):
        return self.review.decide(self.asked(text).id, answer, value)


@pytest.fixture
def doubtful(location, monkeypatch):
    with cadscout.Catalog(location, create=True) as catalog:
        yield DoubtfulSite(catalog, monkeypatch).crawl()
