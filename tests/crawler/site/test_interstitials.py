import pytest

from tests.maker import DWG, html
from tests.server import Resource, zipped


@pytest.mark.parametrize(
    "door",
    [
        Resource(headers={"Refresh": "0; url=/products"}),
        '<script>window.location.href = "/products"</script>',
        '<h1>Your country</h1><select><option value="/products">Norway</option></select>',
        "<h1>Welcome</h1><button onclick=\"location.href='/products'\">Enter</button>",
        Resource("<urlset><url><loc>/products</loc></url></urlset>", "application/xml"),
    ],
    ids=["header", "script", "menu", "button", "sitemap"],
)
def test_a_start_without_links_leads_on(maker, crawl, door):
    maker.routes["/start"] = door
    assert sorted(crawl(maker.url + "start", browser="off").named) == maker.names


def test_a_challenge_is_a_block(serve, crawl):
    server = serve({"/": html("Just a moment...", "<h1>Checking your browser</h1>")})
    assert crawl(server.url).report.problem == "the site blocks us (it says “Checking your browser”)"


def test_an_archive_sent_as_a_page_is_listed(maker, crawl):
    maker.write("Borg Table", extra='<a href="/resources/model">Get it</a>')
    maker.routes["/resources/model"] = Resource(zipped({"m.dwg": DWG}).body)
    assert "m.dwg" in [file.member for file in crawl(maker.url).named["Borg Table"].cad_files]


@pytest.mark.parametrize(
    "frame", ['<nav><a href="/">Home</a></nav>', '<noscript><a href="/help">Turn scripts on</a></noscript>']
)
def test_a_shell_with_a_link_needs_a_browser_too(serve, crawl, frame):
    server = serve({"/": f'<body>{frame}<div id="root"></div><script src="/app.js"></script>'})
    assert "needs a browser" in crawl(server.url, browser="off").report.problem


def test_a_western_page_that_declares_no_encoding(maker, crawl):
    path = maker.path("Borg Table")
    maker.routes[path] = Resource(maker.routes[path].replace("Borg", "Brücke").encode("latin-1"), "text/html")
    assert "Brücke Table" in crawl(maker.url).named
