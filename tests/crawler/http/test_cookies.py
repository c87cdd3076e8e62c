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
