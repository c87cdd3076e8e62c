import shutil
import threading
from contextlib import ExitStack

import httpx
import pytest

from cadscout.catalog.catalog import Catalog
from cadscout.web.server import WebServer


@pytest.fixture
def catalog(location):
    """The one that the `crawl` and `cli` fixtures use."""
    with Catalog(location, create=True) as opened:
        yield opened


@pytest.fixture
def start_web(catalog):
    """Starts a real server on loopback with the options of `WebServer`, and gives a client for it."""
    with ExitStack() as stack:

        def start(**options):
            server = WebServer(catalog, **options)
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return stack.enter_context(httpx.Client(base_url=server.url, timeout=60, verify=False))

        yield start


@pytest.fixture
def web(start_web):
    return start_web()


@pytest.fixture(scope="module")
def browser():
    """Of one module only, since Playwright keeps an event loop running in this thread."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Nothing but the test's own servers can be reached.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback])


@pytest.fixture
def page(browser, web):
    """A tab whose addresses are relative to `web`. A script error or a blocked asset fails the test."""
    problems = []
    with browser.new_context(base_url=str(web.base_url)) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("console", lambda line: "Security Policy" in line.text and problems.append(line.text))
        yield tab
    assert not problems
