"""The search flow in a real browser."""

import re
import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import trustme
from playwright.sync_api import expect

from cadscout.pipelines.items import Size
from tests.catalogs import cad_file, product, showroom, store
from tests.conftest import COMMAND
from tests.maker import DWG
from tests.server import Resource

expect.set_options(timeout=30_000)
SQUARE = Resource('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', "image/svg+xml")


def test_from_a_typo_to_the_file_by_keyboard(page, maker, cli):
    cli("crawl", maker.url, "--delay", 0)
    page.goto("/")
    page.keyboard.type("armchiar")
    expect(page.locator(".card h3")).to_have_text(["Alva Armchair", "Faro Armchair"])
    expect(page.locator("#status")).to_contain_text("Included “armchair” for “armchiar”.")
    expect(page).to_have_url("/?q=armchiar")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Faro Armchair")
    with page.expect_download() as started:
        page.get_by_label("Download Faro_Armchair_3D.dwg").press("Enter")
    assert started.value.suggested_filename == "Faro_Armchair_3D.dwg"
    assert started.value.path().read_bytes() == DWG
    page.go_back()
    expect(page.locator(".card")).to_have_count(2)


def test_the_address_holds_the_filters(page, catalog):
    store(catalog, *showroom())
    names = page.locator(".card h3")
    page.goto("/?q=chair")
    page.get_by_label("STEP").check()
    expect(names).to_have_text(["Alva Armchair"])
    expect(page).to_have_url("/?q=chair&format=step")
    expect(page.get_by_label("STEP")).to_be_focused()
    page.get_by_label("DWG").check()
    expect(names).to_have_count(2)
    page.go_back()
    expect(names).to_have_count(1)
    expect(page.get_by_label("DWG")).not_to_be_checked()
    page.reload()
    page.get_by_role("link", name="STEP ×").click()
    expect(names).to_have_count(6)


def test_a_phone_shows_every_page_without_scrolling_sideways(page, catalog):
    store(catalog, *showroom(), product("long", "W" * 90, sku="9" * 90, brand="M" * 90))
    page.set_viewport_size({"width": 340, "height": 700})
    for address in ("/products/alva", "/products/long", "/changes", "/docs", f"/?maker={'M' * 90}", "/"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Japanese").check()
    expect(page.locator(".card h3")).to_have_text(["木製アームチェア"])


def test_pictures_are_loaded_without_a_referrer_and_broken_ones_give_way(page, catalog, serve):
    maker = serve({"/a.svg": SQUARE, "/b.svg": SQUARE})
    images = [f"{maker.url}/{name}.svg" for name in ("a", "b", "gone")]
    store(catalog, product("alva", "Alva", url=f"{maker.url}/alva", images=images))
    page.goto("/products/alva")
    expect(page.locator(".thumbnails img")).to_have_count(2)
    page.get_by_label("Picture 2").click()
    expect(page.locator("#shown img")).to_have_attribute("src", images[1])
    assert {hit.headers["Referer"] for hit in maker.hits} == {None}


def test_signing_in_and_a_post_from_another_site(page, start_web, serve):
    url = str(start_web(token="correct-horse-battery").base_url)
    page.goto(f"{url}/sites")
    page.get_by_label("The token").fill("correct-horse-battery")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Sites")
    page.goto(serve({"/": f'<form method="post" action="{url}/api/extract"><button>Go</button></form>'}).url)
    with page.expect_response(f"{url}/api/extract") as answer:
        page.get_by_role("button").click()
    assert answer.value.status == 403


def test_the_reading_is_shown_and_can_be_set_aside(page, catalog):
    store(
        catalog, product("a", "Alva sofa", size_mm=Size(2000)), product("b", "Borg couch", size_mm=Size(1400))
    )
    page.goto("/?q=couch")
    expect(page.locator(".reading .badge")).to_have_text(["sofa"])
    page.get_by_label("Width").fill("wide")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read the width")
    page.get_by_label("Width").fill("1.5m..")
    page.keyboard.press("Tab")
    expect(page.locator(".card h3")).to_have_text(["Alva sofa"])
    expect(page.locator(".card .size")).to_have_text(["W 2,000 mm"])
    expect(page.get_by_label("Depth")).to_be_focused()
    page.get_by_role("link", name="Width from 150 cm ×").click()
    page.get_by_role("link", name="Search as typed").click()
    expect(page.locator(".card h3")).to_have_text(["Borg couch"])


def many_makers():
    return [
        product(f"p{at}", f"Stool {at}", brand=f"Maker {at:02}", sku=f"ST-{at}-0123456789-OAK")
        for at in range(24)
    ]


def test_focus_stays_when_the_results_are_redrawn(page, catalog):
    store(catalog, *many_makers())
    page.goto("/")
    page.locator("#unfold-maker").press("Enter")
    folded = page.get_by_label("Maker 20")
    for count in (1, 24):
        folded.press("Space")
        expect(page.locator(".card")).to_have_count(count)
        expect(folded).to_be_focused()
    page.get_by_label("Search products").fill("stool")
    page.locator(".card[href$=p12]").focus()
    expect(page.locator(".reading")).to_be_visible()
    expect(page.locator(".card[href$=p12]")).to_be_focused()


def test_on_a_phone_results_place_and_sizes_stay_in_sight(page, catalog):
    files = [cad_file(f"{at}.dwg") for at in range(20)]
    sized = {"size_mm": Size(1600, 800), "attributes": {"Seat height": "45 cm"}, "cad_files": files}
    store(catalog, *many_makers(), product("sized", "Pell", **sized))
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("/?q=stool")
    page.get_by_text("Filters", exact=True).click()
    page.wait_for_function("() => scrollY > 0")
    panel, card = (page.locator(one).first.bounding_box() for one in (".facets", ".card"))
    assert 0 < card["y"] < panel["y"] - 100
    assert page.locator(".sku").first.evaluate(
        "one => one.scrollHeight <= one.clientHeight && one.scrollWidth <= one.clientWidth"
    )
    page.locator(".facets > summary").click()
    page.locator(".card").nth(15).scroll_into_view_if_needed()
    place = page.locator(".card").nth(15).bounding_box()["y"]
    page.locator(".card").nth(15).click()
    expect(page.get_by_text("No other maker in the catalogue")).to_be_visible()
    page.go_back()
    expect(page.locator(".card").nth(15)).to_be_in_viewport()
    assert page.locator(".card").nth(15).bounding_box()["y"] == pytest.approx(place, abs=2)
    page.goto("/products/sized")
    tops = [
        page.get_by_text(text).first.bounding_box()["y"] for text in ("W 1,600 × D 800 mm", "45 cm", "0.dwg")
    ]
    assert tops == sorted(tops)


@contextmanager
def tls_proxy(url):
    """It ends TLS and passes the bytes on, with the header that proxies add. Gives its address."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(url.host, url.port)) as server:
                server.request(self.command, self.path, body, {**self.headers, "X-Forwarded-Proto": "https"})
                answer = server.getresponse()
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_POST = forward  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        proxy.handle_error = lambda *_: None
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


def test_signing_in_and_out_behind_a_tls_proxy(browser, start_web, catalog, serve):
    maker = serve({"/a.svg": Resource("No hotlinking", status=403)})
    store(catalog, product("alva", "Alva sofa", url=f"{maker.url}/alva", images=[f"{maker.url}/a.svg"]))
    served = start_web(token="correct-horse-battery").base_url
    with tls_proxy(served) as url, browser.new_context(base_url=url, ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto("/sign-in")
        page.get_by_label("The token").fill("correct-horse-battery")
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{url}/")
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        page.get_by_label("Search products").fill("couch")
        expect(page.locator(".reading .badge")).to_have_text(["sofa"])
        expect(page.locator(".card .picture img")).to_have_count(0)
        page.goto("/sign-in")
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in")
        assert (context.cookies(), page.goto("/sites").status) == ([], 401)


def test_the_demo_serves_its_crawl_and_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [*COMMAND, "demo", "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
        try:
            url = next(found[1] for line in demo.stderr if (found := re.match(r"Serving at (\S+)", line)))
            with httpx.Client(base_url=url, timeout=60) as web:
                best = web.get("/api/search?q=fen+armchiar&format=obj").json()["items"][0]
                file = web.get(f"/api/products/{best['id']}/files").json()[0]
                assert (best["name"], len(web.get(file["download"]).content)) == (
                    "Fenn Armchair",
                    file["size"],
                )
        finally:
            demo.terminate()
        assert (demo.stderr.read(), demo.wait(), list(tmp_path.iterdir())) == ("", 0, [])
