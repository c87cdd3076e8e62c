import pytest

from cadscout.crawler.site import rendering
from tests.maker import Maker, html
from tests.platforms import fields, hidden
from tests.server import Resource

PAGERS = {
    "postback": lambda page: (
        f'<form method="post">{hidden(__VIEWSTATE="x")}<header><input name="q"></header><p>'
        f"""<a href="javascript:__doPostBack('Grid','Page${page}')">{page}</a></p></form>"""
    ),
    "get": lambda page: f"<form>{hidden(page=page)}<button>Load more</button></form>",
    "post": lambda page: f'<form method="post"><button name="page" value="{page}">Next</button></form>',
}


def paged(serve, pager):
    maker = Maker(serve(), 3)

    def listing(hit):
        page = int(fields(hit).get("page") or fields(hit).get("__EVENTARGUMENT", "1")[-1])
        links = "".join(f'<a href="{maker.path(name)}">{name}</a>' for name in maker.names[page - 1 : page])
        return html("Products", f"<h1>Our products</h1>{links}{pager(page + 1)}")

    maker.routes["/products"] = listing
    return maker


@pytest.mark.parametrize("kind", PAGERS)
def test_a_pager_that_sends_a_form_is_followed_until_nothing_is_new(serve, crawl, kind):
    maker = paged(serve, PAGERS[kind])
    assert sorted(crawl(maker.url, browser="off").named) == maker.names
    assert sum(path.partition("?")[0] == "/products" for path in maker.server.paths) == 4


def test_a_further_page_that_fails_loses_nothing(serve, crawl):
    maker = paged(serve, PAGERS["post"])
    crawl(maker.url, browser="off")
    listing = maker.routes["/products"]
    maker.routes["/products"] = lambda hit: Resource(status=500) if hit.form else listing(hit)
    assert crawl(maker.url, browser="off").news == {}


def test_the_pages_have_a_limit(serve, crawl, monkeypatch):
    monkeypatch.setattr(rendering, "MAX_STEPS", 1)
    maker = paged(serve, PAGERS["post"])
    assert sorted(crawl(maker.url, browser="off").named) == maker.names[:2]


def test_the_next_step_of_an_order_is_not_taken(serve, crawl):
    maker = paged(serve, lambda _: f'<form method="post">{hidden(step=2)}<button>Next</button></form>')
    crawl(maker.url, browser="off")
    assert not any(hit.form for hit in maker.server.hits)
