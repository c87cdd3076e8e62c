from urllib.parse import parse_qs

import pytest

from tests.maker import html
from tests.server import Resource, redirect

MENU = """<input type="hidden" name="token" value="t1"><select name="country"><option value="">Choose
<option value="fr">France<option value="se">Sverige<option value="gb">UK</select><button>Go</button>"""
BUTTONS = '<button name="market" value="fr">France</button><button name="market" value="int">Global</button>'


def gate(fields, method="post"):
    return html("Welcome", f'<h1>Welcome</h1><form action="/enter" method="{method}">{fields}</form>')


def close(maker, shown):
    """Puts `shown` in place of every page until /enter has set its cookie."""
    for path, page in list(maker.routes.items()):
        if isinstance(page, str):
            maker.routes[path] = lambda hit, page=page: page if hit.headers["Cookie"] == "in=1" else shown
    maker.routes["/enter"] = Resource(status=303, headers={"Location": "/", "Set-Cookie": "in=1"})


def answers(maker):
    hits = (hit for hit in maker.server.hits if hit.path.startswith("/enter"))
    return [parse_qs(hit.form.decode() if hit.form else hit.path.partition("?")[2]) for hit in hits]


@pytest.mark.parametrize(
    ("shown", "language", "answer"),
    [
        (gate(MENU), None, {"token": ["t1"], "country": ["gb"]}),
        (gate(MENU, "get"), "sv", {"token": ["t1"], "country": ["se"]}),
        (gate(BUTTONS), None, {"market": ["int"]}),
        (redirect("/choose"), "fr", {"token": ["t1"], "country": ["fr"]}),
    ],
    ids=["post", "get", "buttons", "on a page of its own"],
)
def test_a_country_gate_is_answered_once_in_each_crawl(maker, crawl, shown, language, answer):
    close(maker, shown)
    maker.routes["/choose"] = gate(MENU)
    assert sorted(crawl(maker.url, language=language).named) == maker.names
    assert crawl(maker.url, language=language).news == {}
    assert answers(maker) == [answer] * 2


def test_a_gate_without_a_cookie_leads_to_one_country(maker, crawl):
    maker.routes["/"] = f'<form action="/enter" method="post">{MENU}</form>'
    maker.routes["/enter"] = redirect("/products")
    assert sorted(crawl(maker.url).named) == maker.names
    assert sorted(crawl(maker.url).named) == maker.names


def test_a_gate_that_stays_shut_is_sent_a_few_times_and_removes_nothing(maker, crawl):
    crawl(maker.url)
    home = maker.routes["/"]
    close(maker, gate(MENU))
    maker.routes |= {"/": home, "/enter": redirect("/")}
    assert crawl(maker.url).news == {}
    assert 1 <= len(answers(maker)) <= 3


@pytest.mark.parametrize(
    "page",
    [
        gate(MENU + '<input name="email">'),
        gate(MENU + '<label><input type="checkbox" name="ok">I accept the terms</label>'),
        gate(MENU.replace("country", "sort")),
        html("Welcome", "<h1>Welcome</h1>").replace(
            "<footer>", f'<footer><form action="/enter">{MENU}</form>'
        ),
    ],
    ids=["details", "terms", "another menu", "in the footer"],
)
def test_other_forms_are_left_alone(maker, crawl, page):
    maker.routes["/"] = page
    maker.routes["/products"] += '<a href="/change-country">Country</a>'
    maker.routes["/change-country"] = gate(MENU)
    crawl(maker.url)
    assert answers(maker) == []


def test_a_page_is_asked_for_with_the_page_that_links_it(maker, crawl):
    crawl(maker.url)
    referers = {hit.path: hit.headers["Referer"] for hit in maker.server.hits}
    assert (referers["/"], referers[maker.path("Alva Armchair")]) == (None, maker.url + "products")
