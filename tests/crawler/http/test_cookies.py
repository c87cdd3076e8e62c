import pytest

from tests.server import Resource, redirect


def setting(cookie):
    return Resource("set", headers={"Set-Cookie": cookie})


def test_a_site_keeps_its_cookies_by_path_and_expiry_and_shares_none(serve, with_fetcher):
    server = serve(
        {
            "/a": setting("visit=1; Path=/"),
            "/b": setting('shop={"a":1}; Path=/shop'),
            "/c": setting("visit=; Path=/; Max-Age=0"),
        }
    )

    async def walk(fetcher):
        for path in ("/a", "/b", "/shop/x", "/c", "/shop/y"):
            await fetcher.get(server.url + path, limit=99)

    with_fetcher(walk)
    sent = [hit.headers["Cookie"] for hit in server.hits[1:]]
    assert sent == [None, "visit=1", 'visit=1; shop={"a":1}', "visit=1", 'shop={"a":1}']
    with_fetcher(lambda fetcher: fetcher.get(server.url + "/shop/x", limit=99))
    assert server.hits[-1].headers["Cookie"] is None


@pytest.mark.parametrize(
    "pair", ['q="a b"', "wp[x]=a b,c", "nameless", "path=7", "empty=", "town=K\xf6ln", "both=\xc3\xa0\xff"]
)
def test_a_cookie_goes_back_as_it_came(serve, with_fetcher, pair):
    server = serve({"/a": setting(f"{pair}; Priority=High; Path=/")})

    async def walk(fetcher):
        for path in ("/a", "/b"):
            await fetcher.get(server.url + path, limit=99)
        await fetcher.get(server.url + "/c", limit=99, form=form)

    form = "\uf7f6".encode() * 1000
    with_fetcher(walk)
    assert [(hit.headers["Cookie"], hit.form) for hit in server.hits[-2:]] == [(pair, None), (pair, form)]


@pytest.mark.parametrize(("refresh", "body"), [("0", b"in"), ("1; url=/a", b"in"), ("300", b"<meta")])
def test_a_page_that_sets_a_cookie_and_reloads_is_asked_for_again(serve, with_fetcher, refresh, body):
    test = Resource(f'<meta http-equiv="refresh" content="{refresh}">', headers={"Set-Cookie": "ok=1"})
    server = serve({"/a": lambda hit: "in" if hit.headers["Cookie"] else test})
    assert with_fetcher(lambda fetcher: fetcher.get(server.url + "/a", limit=99)).body.startswith(body)


def test_the_users_cookie_outranks_the_sites(serve, with_fetcher):
    server = serve({"/a": setting("login=guest"), "/b": setting("seen=1")})

    async def walk(fetcher):
        for path in ("/a", "/b", "/c"):
            await fetcher.get(server.url + path, limit=99)

    with_fetcher(walk, start_urls=[server.url + "/"], secrets={"cookie": "login=me"})
    assert server.hits[-1].headers["Cookie"] == "login=me; seen=1"


def test_a_form_is_posted_and_redirected_as_a_browser_does(serve, with_fetcher):
    other = serve({"/file": "F"})
    server = serve({"/send": redirect("/again", 307), "/again": redirect(other.url + "/file", 303)})
    page = server.url + "/chair?x=1"
    reply = with_fetcher(lambda f: f.get(server.url + "/send", limit=99, referer=page, form=b"id=7"))
    assert reply.body == b"F"
    hits = [*server.hits[1:], other.hits[-1]]
    assert [hit.form for hit in hits] == [b"id=7", b"id=7", None]
    assert [hit.headers["Referer"] for hit in hits] == [page, page, server.url + "/"]
    assert [hit.headers["Content-Type"] for hit in hits[1:]] == ["application/x-www-form-urlencoded", None]


def test_when_turned_away_it_goes_back_for_the_cookie_but_not_for_ever(serve, with_fetcher):
    def guarded(hit):
        return "open" if hit.headers["Cookie"] == "region=eu" else Resource(status=403)

    server = serve({"/": setting("region=eu"), "/a": guarded, "/closed": Resource(status=403)})

    async def walk(fetcher):
        for number in range(9):
            await fetcher.get(server.url + "/closed", limit=99, referer=f"{server.url}/list/{number}")

    start = {"start_urls": [server.url + "/"]}
    assert with_fetcher(lambda fetcher: fetcher.get(server.url + "/a", limit=99), **start).body == b"open"
    with_fetcher(walk, **start)
    assert sum(path.startswith("/list/") for path in server.paths) == 3


def test_a_callers_credentials_do_not_follow_a_redirect_to_another_host(serve, with_fetcher):
    other = serve({"/b": "B"}, "127.0.0.2")
    server = serve({"/a": redirect(other.url + "/b")})
    headers = {"authorization": "Bearer 1", "cookie": "a=1"}
    with_fetcher(lambda fetcher: fetcher.get(server.url + "/a", limit=99, headers=headers))
    sent = [
        (hit.headers["Authorization"], hit.headers["Cookie"]) for hit in (server.hits[-1], other.hits[-1])
    ]
    assert sent == [("Bearer 1", "a=1"), (None, None)]


def test_a_language_switch_does_not_change_the_pages_after_it(maker, crawl):
    last = maker.path(maker.names[-1])
    maker.list(maker.names[:-1])
    maker.write(maker.names[0], extra='<a href="/switch">Deutsch</a>')
    maker.routes["/switch"] = Resource(f'<a href="{last}">Weiter</a>', headers={"Set-Cookie": "site_lang=de"})
    crawl(maker.url)
    assert [hit.headers["Cookie"] for hit in maker.server.hits if hit.path == last] == [None]
