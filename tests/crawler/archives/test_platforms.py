"""One site whose products each offer their files in another way, crawled once."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pytest

import cadscout
from cadscout.crawler.archives.offerings import Offerings
from cadscout.crawler.jobs import read_sites
from tests.maker import KINDS, MODELS, Maker
from tests.platforms import CASES, Stage, fields, hidden
from tests.server import Resource, Server

NAMES = [f"{model}{ending}" for ending, model in product(["", "no"], MODELS.split())]
GATED = ["terms_on_a_page_before_the_file", "a_box_for_the_terms"]


def serve_page(maker, name, stage, case):
    maker.write(name, extra="<h2>Downloads</h2><div>SHOWN</div>")
    template = maker.routes[maker.path(name)]
    if "postback" in case:
        opening = (
            f'<body><form method="post">{hidden(__VIEWSTATE="dDwt" * 40)}<header><input name="q"></header>'
        )
        template = template.replace("<body>", opening).replace("</body>", "</form></body>")

    def page(hit):
        if fields(hit).get("__EVENTTARGET") == "ctl00$Main$Dwg" and "__VIEWSTATE" in fields(hit):
            return stage.named()
        shown = stage.shown() if callable(stage.shown) else stage.shown
        return Resource(template.replace("SHOWN", shown), headers={"Set-Cookie": "session=1; Path=/"})

    maker.routes[maker.path(name)] = page


@dataclass
class World:
    site: Server
    other: Server
    folder: Path
    stages: dict
    expected: dict

    def crawl(self, accept_terms="no"):
        """By case."""
        found, sites = [], self.folder / "sites.csv"
        sites.write_text(f"url,accept_terms\n{self.site.url}/,{accept_terms}\n")
        cadscout.crawl(
            read_sites(sites), found.append, catalog=self.folder / "c.db", delay=0, retries=0, browser="off"
        )
        by_model = {one.name.split()[0]: one for one in found}
        return {case: by_model[stage.model] for case, stage in self.stages.items()}

    def download(self, one, folder):
        done = cadscout.download(one, folder, catalog=self.folder / "c.db", delay=0)
        return done.problems or sorted(Path(file.path).name for file in done.files)


def build(folder, cases):
    site, other = Server(), Server()
    maker, world = Maker(site, 0), World(site, other, folder, {}, {})
    maker.names = [f"{model} {KINDS[number % 5]}" for number, model in enumerate(NAMES[: len(cases)])]
    maker.list(maker.names)
    del site.routes["/downloads"]
    for number, (case, name) in enumerate(zip(cases, maker.names, strict=True)):
        stage = world.stages[case] = Stage(site, other, name.split()[0], 800 + number)
        world.expected[case] = CASES[case](stage)
        serve_page(maker, name, stage, case)
    yield world
    site.stop()
    other.stop()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    yield from build(tmp_path_factory.mktemp("platforms"), list(CASES))


@pytest.fixture
def gated(tmp_path):
    yield from build(tmp_path, [*GATED, "a_contact_form_as_the_gate"])


def seen(one):
    return sorted((file.name, file.access) for file in one.cad_files)


def test_a_visitors_files_are_got_this_week_and_next(world, tmp_path, subtests, monkeypatch):
    monkeypatch.setenv("CADSCOUT_BROWSER", "off")
    products = world.crawl()
    for case, one in products.items():
        with subtests.test(case):
            assert seen(one) == world.expected[case]
            assert one.cad_status == ("open" if world.expected[case][0][1] == "open" else "gated")
    sent = {hit.path.partition("?")[0] for hit in world.site.hits if hit.form is not None}
    assert {path for path in sent if not path.startswith("/products/")} == {
        "/wp-admin/admin-post.php",
        "/produkte",
        "/node/cad",
    }
    assert not [path for path in world.site.paths if re.match("/(cart|contact|local|private|webform)", path)]

    for stage in world.stages.values():
        stage.week += 1
        stage.shown() if callable(stage.shown) else None
    for case, one in products.items():
        if one.cad_status == "open":
            with subtests.test(f"download: {case}"):
                assert world.download(one, tmp_path / case) == [name for name, _ in world.expected[case]]
    assert {case: one.status for case, one in world.crawl().items()} == dict.fromkeys(CASES, "unchanged")


def test_terms_are_accepted_only_for_a_row_that_says_so(gated, tmp_path):
    assert {one.cad_status for one in gated.crawl().values()} == {"gated"}
    assert not any(hit.form is not None for hit in gated.site.hits)
    products = gated.crawl(accept_terms="yes")
    for case in GATED:
        assert seen(products[case]) == gated.stages[case].files()
        assert gated.download(products[case], tmp_path / case) == [f"{gated.stages[case].model}.dwg"]
    assert seen(products["a_contact_form_as_the_gate"]) == [(None, "form")]
    assert not any("_wpcf7" in fields(hit) for hit in gated.site.hits)


def test_dead_signed_links_cost_one_more_reading_of_their_page(maker, crawl):
    del maker.routes["/downloads"]
    maker.write(
        maker.names[0], extra="".join(f'<p><a href="/f/{n}.dwg?token=ab{n}">DWG</a></p>' for n in range(4))
    )
    assert crawl(maker.url, concurrency=1, browser="off").named[maker.names[0]].cad_status == "broken"
    assert maker.server.paths.count(maker.path(maker.names[0])) <= 3
    assert sum(path.startswith("/f/") for path in maker.server.paths) == 4 * 2


def test_a_resumed_crawl_finds_the_page_of_a_form(gated):
    url = gated.crawl()["a_box_for_the_terms"].cad_files[0].url
    with cadscout.Catalog(gated.folder / "c.db") as catalog:
        offering = Offerings(catalog.database, catalog.sites()[0].id).look_up(url)
    assert (offering.page.rpartition("/")[2], offering.link.demand) == ("borg-table", "terms")
