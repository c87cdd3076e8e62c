"""Pages that scripts finish, in a real browser."""

import json

import pytest

from cadscout.crawler.http import tab
from cadscout.crawler.jobs import read_sites
from cadscout.errors import InputError
from tests.maker import DWG, Maker, html
from tests.server import Resource
from tests.services import need_module, need_program


@pytest.fixture(autouse=True)
def chromium():
    need_module("playwright")
    need_program("chromium")


def data(value):
    return Resource(json.dumps(value), "application/json")


def link(maker, name):
    return f'<p><a href="{maker.path(name)}">{name}</a></p>'


def overview(maker, controls, script):
    body = f'<h1>Our products</h1><div id="list">{link(maker, maker.names[0])}</div>{controls}'
    maker.routes["/products"] = html("Products", f"{body}<script>let page = 0; {script}</script>")


LOAD = """async function load(replace) {
  const options = {method: "POST", headers: {"X-Key": "public"}, body: `page=${++page}`};
  const batch = await (await fetch("/batch", options)).json();
  list.innerHTML = (replace ? "" : list.innerHTML) + batch;
}"""
LISTS = {
    "button": ('<button onclick="load()">Show more</button><button onclick="buy()">Add to cart</button>', ""),
    "pager": ('<div class="pagination"><button onclick="load(true)">Next</button></div>', ""),
    "scroll": ('<div style="height: 9000px"></div>', "onscroll = () => scrollY > 6000 && page < 2 && load()"),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_is_loaded_to_its_end(serve, crawl, kind):
    maker = Maker(serve(), 3)
    overview(maker, LISTS[kind][0], f'{LOAD}; const buy = () => fetch("/buy"); {LISTS[kind][1]}')

    def batch(hit):
        names = maker.names[int(hit.form.removeprefix(b"page=")) :][:1]
        return data("".join(link(maker, name) for name in names if hit.headers["X-Key"] == "public"))

    maker.routes["/batch"] = batch
    assert sorted(crawl(maker.url).named) == maker.names
    assert "/buy" not in maker.server.paths


def test_a_list_without_end_stops_at_the_limit(serve, crawl, monkeypatch, caplog):
    monkeypatch.setattr(tab, "MAX_STEPS", 2)
    maker = Maker(serve(), 1)
    overview(maker, LISTS["button"][0], LOAD)
    maker.routes["/batch"] = lambda hit: data(f'<a href="/more/{hit.form.decode()}">More</a>')
    assert sorted(crawl(maker.url).named) == maker.names
    assert (maker.server.paths.count("/batch"), "still grew at the limit" in caplog.text) == (2, True)


PANEL = """<button id="tab">CAD downloads</button><button id="terms">Accept and download</button><script>
  terms.onclick = () => fetch("/accepted");
  tab.onclick = async () => document.querySelector(".description").innerHTML =
    await (await fetch("/api" + location.pathname)).json();
</script>"""


def test_download_panels_are_opened_and_outlast_an_outage(serve, crawl):
    maker = Maker(serve(), 2)
    del maker.routes["/all.zip"]
    for number, name in enumerate(maker.names):
        maker.write(name, extra=PANEL)
        maker.routes[f"/api{maker.path(name)}"] = data(f'<a href="/files/{number}.dwg">Drawing</a>')
        maker.routes[f"/files/{number}.dwg"] = Resource(DWG + name.encode(), "image/vnd.dwg")
    products = crawl(maker.url).named
    for number, name in enumerate(maker.names):
        assert [file.url for file in products[name].cad_files] == [f"{maker.url}files/{number}.dwg"]
        assert "easy to clean" in products[name].description
    assert "/accepted" not in maker.server.paths
    maker.routes[f"/api{maker.path(maker.names[0])}"] = Resource(status=500)
    assert crawl(maker.url).news == {}
    assert crawl(maker.url, browser="off").news == {}


WIDGETS = """<h3 id="fold">Downloads</h3><div id="folded"></div><x-files></x-files>
<div><select id="kind"><option>DXF</option><option>STEP</option></select>
<button id="get">Download</button></div>
<script>
  const file = (name) => ["/files", name].join("/");
  fold.addEventListener("click", () => (folded.innerHTML = `<a href="${file("folded")}" download>Plan</a>`));
  document.querySelector("x-files").attachShadow({mode: "open"}).innerHTML =
    `<a href="${file("shadow")}" download>Side</a>`;
  get.onclick = () => (location = file(kind.value));
  fetch("/data");
</script>"""


def test_files_and_pages_that_no_plain_link_or_button_shows(serve, crawl):
    maker = Maker(serve(), 2)
    del maker.routes["/all.zip"]
    maker.list(maker.names[:1])
    maker.write(maker.names[0], extra=WIDGETS)
    maker.routes["/data"] = data({"plan": "/files/data.dwg", "next": {"url": maker.path(maker.names[1])}})
    names = ["DXF", "STEP", "data.dwg", "folded", "shadow"]
    maker.routes |= {f"/files/{name}": Resource(DWG + name.encode(), "image/vnd.dwg") for name in names}
    products = crawl(maker.url).named
    assert sorted(file.url.rpartition("/")[2] for file in products[maker.names[0]].cad_files) == names
    assert sorted(products) == maker.names


def test_a_template_that_gains_nothing_is_soon_spared(serve, crawl):
    maker = Maker(serve(), 8)
    for name in maker.names:
        maker.write(name, extra='<script>fetch("/seen")</script>')
    assert sorted(crawl(maker.url, concurrency=1).named) == maker.names
    assert 3 <= maker.server.paths.count("/seen") <= 4


def test_a_row_forces_or_forbids_the_browser(serve, crawl, tmp_path):
    def jobs(choice):
        (tmp_path / "sites.csv").write_text(f"url,Browser\n{maker.url},{choice}\n")
        return read_sites(tmp_path / "sites.csv")

    maker = Maker(serve(), 1)
    # As in a Vite build, nothing is shown before a style sheet has loaded.
    maker.routes["/"] = f"""<p>{"Welcome to our house. " * 99}</p><script>
      const style = Object.assign(document.createElement("link"), {{rel: "stylesheet", href: "/a.css"}});
      style.onload = () => document.body.innerHTML += `{link(maker, maker.names[0])}`;
      document.head.append(style)</script>"""
    assert crawl(jobs("auto")).named == crawl(jobs("No")).named == {}
    assert list(crawl(jobs("always")).named) == maker.names
    assert "/a.css" not in maker.server.paths
    assert "asks for the browser" in crawl(jobs("TRUE"), browser="off").report.problem
    with pytest.raises(InputError, match="'always', 'never' or 'auto'"):
        jobs("firefox")
