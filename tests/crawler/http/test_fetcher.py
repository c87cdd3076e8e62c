import asyncio
import gzip
import io
import ssl
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
import trustme

from cadscout.crawler.http.exchange import DisallowedError, FetchError, RefusedError
from cadscout.crawler.http.pace import seconds_asked
from tests.server import Resource, redirect


@pytest.fixture
def get(with_fetcher):
    def run(url, limit=10_000, headers=None, into=None, **options):
        return with_fetcher(
            lambda fetcher: fetcher.get(url, limit=limit, headers=headers, into=into), **options
        )

    return run


def robots(text):
    return {"/robots.txt": Resource(text, "text/plain"), "/a": "A", "/private/a": "P", "/private/open": "O"}


def in_turn(*resources):
    answers = iter(resources)
    return lambda hit: next(answers, resources[-1])


def test_it_names_itself_and_reads_robots_first(serve, get):
    server = serve({"/a": "A"})
    assert get(server.url + "/a").body == b"A"
    assert server.paths == ["/robots.txt", "/a"]
    assert all("cadscout/" in hit.headers["User-Agent"] for hit in server.hits)


@pytest.mark.parametrize(
    "text",
    [
        "User-agent: *\nDisallow: /private/\nAllow: /private/open",
        "\ufeffuser-agent: CADscout\rdisallow: /*/a$\r\rUser-agent: *\rDisallow: /",
        "User-agent: cadscout\nAllow: /a\n"
        + "# filler\n" * 56_000
        + "User-agent: cadscout\nDisallow: /private/a",
    ],
    ids=["longest match", "own group", "merged groups at 500 KiB"],
)
def test_robots_rules_hold_for_redirects_too(serve, get, text):
    server = serve(robots(text) | {"/moved": redirect("/private/a")})
    assert get(server.url + "/private/open").body == b"O"
    with pytest.raises(DisallowedError):
        get(server.url + "/moved")
    assert "/private/a" not in server.paths


@pytest.mark.parametrize("answer", [Resource(status=401), Resource(status=403), redirect("/robots.txt")])
def test_unavailable_robots_allow_all(serve, get, answer):
    assert get(serve({"/robots.txt": answer, "/a": "A"}).url + "/a").body == b"A"


@pytest.mark.parametrize(
    "answer", [Resource(status=500), Resource(status=429), Resource("#" * 99, cut_after=9)]
)
def test_unreachable_robots_mean_stay_out(serve, get, answer):
    server = serve({"/robots.txt": answer, "/a": "A"})
    with pytest.raises(FetchError, match="stay out"):
        get(server.url + "/a")
    assert "/a" not in server.paths


@pytest.mark.parametrize(("text", "delay"), [("User-agent: *\nCrawl-delay: 0.3", 0), ("", 0.3)])
def test_requests_keep_their_distance(serve, with_fetcher, text, delay):
    server = serve(robots(text))

    async def three(fetcher):
        await asyncio.gather(*(fetcher.get(server.url + "/a", limit=9) for _ in range(3)))

    began = time.monotonic()
    with_fetcher(three, delay=delay)
    assert all(hit.time >= began + 0.3 * number for number, hit in enumerate(server.hits))


def test_a_host_gets_a_limited_number_at_once(serve, with_fetcher):
    busy, most = [], []

    def slow(hit):
        busy.append(hit)
        most.append(len(busy))
        time.sleep(0.05)
        busy.pop()
        return "A"

    server = serve({"/a": slow})
    with_fetcher(
        lambda f: asyncio.gather(*(f.get(server.url + "/a", limit=9) for _ in range(8))), concurrency=2
    )
    assert len(most) == 8
    assert max(most) <= 2


def test_it_waits_as_asked_and_backs_off(serve, get):
    asked = Resource(status=429, headers={"Retry-After": "1"})
    server = serve({"/a": in_turn(asked, Resource(status=503), "A")})
    assert get(server.url + "/a", retries=4).body == b"A"
    assert all(later.time - earlier.time >= 1 for earlier, later in pairwise(server.hits[1:]))


def test_a_pause_too_long_to_wait_is_kept_all_the_same(serve, get):
    server = serve({"/a": Resource(status=503, headers={"Retry-After": "7200"})})
    with pytest.raises(FetchError, match="pause of 7200 s"):
        get(server.url + "/a", retries=4)
    assert server.paths.count("/a") == 1


def test_retry_after_forms():
    assert seconds_asked(formatdate(time.time() + 1000, usegmt=True)) == pytest.approx(1000, abs=30)
    assert [seconds_asked(text) for text in ("7", "soon", "-1", "nan", None)] == [7, 0, 0, 0, 0]


def test_redirects_keep_cookies_and_raw_bytes_and_end(serve, get):
    gate = Resource(
        status=302, headers={"Location": "/stühle".encode().decode("latin-1"), "Set-Cookie": "a=1; x"}
    )
    server = serve({"/a": gate, "/stühle": lambda hit: hit.headers["Cookie"], "/loop": redirect("/loop")})
    reply = get(server.url + "/a")
    assert (reply.url, reply.body) == (server.url + "/st%C3%BChle", b"a=1")
    with pytest.raises(FetchError, match="redirects"):
        get(server.url + "/loop")


def test_only_http_is_spoken(serve, get, tmp_path):
    with pytest.raises(RefusedError, match="not an http"):
        get(serve({"/a": redirect(tmp_path.as_uri())}).url + "/a")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1"])
@pytest.mark.parametrize("proxied", [False, True])
def test_a_public_site_cannot_reach_loopback(serve, get, monkeypatch, host, proxied):
    server = serve({"/a": "A"})
    if proxied:
        monkeypatch.setenv("http_proxy", server.url)
    with pytest.raises(RefusedError, match="loopback"):
        get(f"http://{host}:{server.server_port}/a", opened=())
    assert server.hits == []


def test_secrets_stay_with_their_host(serve, get):
    other = serve({"/b": "B"}, "127.0.0.2")
    server = serve({"/a": redirect(other.url + "/b")})
    get(server.url + "/a", start_urls=[server.url + "/"], secrets={"cookie": "key=1"})
    assert [hit.headers["Cookie"] for hit in server.hits + other.hits] == ["key=1", "key=1", None, None]


def test_the_environment_names_the_proxy(serve, get, monkeypatch):
    server = serve({"/a": "direct"})
    proxy = serve({server.url + "/a": "proxied"})
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//user:word@"))
    assert get(server.url + "/a").body == b"proxied"
    assert proxy.hits[-1].headers["Proxy-Authorization"] == "Basic dXNlcjp3b3Jk"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert get(server.url + "/a").body == b"direct"


def test_certificates_are_checked(serve, get):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with pytest.raises(FetchError, match=r"certificate of 127\.0\.0\.1 is not valid"):
        get(serve({"/a": "A"}, tls=context).url + "/a")


def test_the_limit_bounds_expansion(serve, get):
    bomb = Resource(gzip.compress(bytes(100 << 20), 1), headers={"Content-Encoding": "gzip"})
    reply = get(serve({"/a": bomb}).url + "/a", limit=1 << 20)
    assert not reply.complete
    assert len(reply.body) < 4 << 20


def test_a_slow_server_times_out(serve, get):
    with pytest.raises(FetchError, match=r"no answer within 0\.5 s"):
        get(serve({"/a": lambda hit: time.sleep(2)}).url + "/a", timeout=0.5)


def test_a_body_goes_to_a_file_and_a_cut_one_says_so(serve, get):
    server, file = serve({"/a": Resource(b"x" * 999, cut_after=500), "/b": "B"}), io.BytesIO(b"earlier")
    assert not get(server.url + "/a").complete
    reply = get(server.url + "/b", into=file)
    assert (reply.body, reply.complete, file.getvalue()) == (b"", True, b"B")


@pytest.mark.parametrize(("language", "sent"), [(None, "en"), ("de-ch", "de-ch,de;q=0.9,en;q=0.8")])
def test_it_names_a_language(serve, get, language, sent):
    server = serve({"/a": "A"})
    get(server.url + "/a", language=language)
    assert server.hits[-1].headers["Accept-Language"] == sent


def test_not_even_a_redirect_leads_into_a_cart(serve, get):
    server = serve({"/a": redirect("/?add-to-cart=7")})
    with pytest.raises(RefusedError, match="cart"):
        get(server.url + "/a")
    assert server.paths == ["/robots.txt", "/a"]
