import json

import pytest

from cadscout.crawler.http.browser import installed_program
from tests.server import Resource, redirect
from tests.services import need_module, need_program

SHELL = '<!doctype html><title>Shop</title><div id="app"></div><script src="/app.js"></script>'
APP = """
fetch("/api" + location.pathname).then(answer => answer.json()).then(page => {
  document.documentElement.innerHTML = page;
});
"""


@pytest.fixture
def scripted(maker):
    """Two of its product pages are shells."""
    need_module("playwright")
    need_program("chromium")
    maker.routes["/app.js"] = Resource(APP, "text/javascript")
    for name in maker.names[:2]:
        build_by_script(maker, name)
    return maker


def build_by_script(maker, name):
    path = maker.path(name)
    maker.routes[f"/api{path}"] = Resource(json.dumps(maker.routes[path]), "application/json")
    maker.routes[path] = SHELL


def test_shells_and_only_they_are_rendered_each_time(scripted, crawl):
    crawled = crawl(scripted.url)
    assert sorted(crawled.named) == scripted.names
    assert len(crawled.named["Alva Armchair"].cad_files) == 2
    assert sum(path.startswith("/api/") for path in scripted.server.paths) == 2
    assert not any(path.startswith("/img/") for path in scripted.server.paths)
    assert all("cadscout/" in hit.headers["User-Agent"] for hit in scripted.server.hits)
    scripted.write("Alva Armchair", more=" The seat is now upholstered in soft wool.")
    build_by_script(scripted, "Alva Armchair")
    assert crawl(scripted.url).news == {"Alva Armchair": "changed"}


def test_the_browser_fetches_nothing_past_the_fetcher(scripted, serve, crawl):
    """One fetcher applies the guard and robots.txt, so a host that robots.txt closes stands for both."""
    closed = serve({"/robots.txt": Resource("User-agent: *\nDisallow: /", "text/plain")}, "127.0.0.2")
    scripted.routes["/hop"] = redirect(closed.url + "/redirected")
    attempts = """
      const to = "URL";
      fetch(to + "/fetch", {mode: "no-cors"}).catch(() => {});
      fetch("/hop", {mode: "no-cors"}).catch(() => {});
      navigator.sendBeacon(to + "/beacon");
      new WebSocket(to.replace("http", "ws") + "/socket");
      new Worker(URL.createObjectURL(new Blob([`fetch("${to}/worker"); new WebSocket("${to}/inner")`])));
      window.open(to + "/popup");
      document.body.insertAdjacentHTML("beforeend", `<iframe src="${to}/frame"></iframe>
        <link rel="prefetch" href="${to}/prefetch">`);
    """.replace('"URL"', json.dumps(closed.url))
    scripted.routes["/app.js"] = Resource(attempts + APP, "text/javascript")
    assert sorted(crawl(scripted.url).named) == scripted.names
    assert "/hop" in scripted.server.paths
    assert closed.paths == ["/robots.txt"]


def test_without_a_browser_status_says_that_the_site_needs_one(serve, crawl, cli):
    server = serve({"/": SHELL, "/app.js": Resource(APP, "text/javascript")})
    crawl(server.url, browser="off")
    assert "needs a browser" in cli("status").rows[0]["problem"]
    assert "/app.js" not in server.paths


def test_a_browser_that_is_not_there_is_named(maker, cli):
    run = cli("crawl", maker.url, "--set", "browser=/no/chromium")
    assert (run.code, run.err.count("\n"), "/no/chromium" in run.err) == (2, 1, True)


@pytest.mark.parametrize(
    ("platform", "place"),
    [
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_an_installed_browser_is_found_off_the_path(tmp_path, monkeypatch, platform, place):
    for name in ("PATH", "HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    assert installed_program(platform) is None
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch(0o755)
    assert installed_program(platform) == str(tmp_path / place)
