"""The search flow in a real browser."""

import re
import subprocess

import httpx
from playwright.sync_api import expect

from tests.catalogs import product, showroom, store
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
    expect(page.get_by_role("status")).to_contain_text("Included “armchair” for “armchiar”.")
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
    page.get_by_label("RFA").check()
    expect(names).to_have_count(2)
    page.go_back()
    expect(names).to_have_count(1)
    expect(page.get_by_label("RFA")).not_to_be_checked()
    page.reload()
    page.get_by_role("link", name="STEP ×").click()
    expect(names).to_have_count(4)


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
