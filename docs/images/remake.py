"""Takes the screenshots again from the demo: python docs/images/remake.py. Needs Playwright and Chromium."""

import shutil
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from cadscout import Catalog
from cadscout.demo.run import crawled_demo
from cadscout.web.server import WebServer

with crawled_demo() as demo, Catalog(demo.catalog) as catalog, sync_playwright() as playwright:
    server = WebServer(catalog)
    threading.Thread(target=server.run, daemon=True).start()
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    shots = {
        "search": ("/", 820),
        "product": (f"/products/{catalog.search('Fenn Chair')[0].id}", 1030),
        "review": ("/review?kind=file", 620),
    }
    for name, (address, height) in shots.items():
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.goto(server.url + address, wait_until="networkidle")
        page.screenshot(path=Path(__file__).with_name(f"{name}.png"))
    server.stop()
