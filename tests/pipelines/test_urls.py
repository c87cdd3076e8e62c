import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.errors import InputError
from cadscout.pipelines.urls import normalise, resolve, resolve_page, site_of, typed_url

BASE = "https://maker.example/chairs/"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        (" ../Stühle 1#top", "https://maker.example/St%C3%BChle%201"),
        ("HTTP://User:secret@Maker.example:80/a/./b", "http://maker.example/a/b"),
        ("/%7euser/a%2fb%c3%bc", "https://maker.example/~user/a%2Fb%C3%BC"),
        ("?utm_source=x&item=7&sid=3fa85f6457174562", BASE + "?item=7"),
        ("?sid=7", BASE + "?sid=7"),
        ("a;jsessionid=1F2?gclid=1", BASE + "a"),
        ("file:///notes.txt", None),
        ("mailto:info@maker.example", None),
        ("http://[", None),
    ],
)
def test_one_spelling(href, url):
    assert resolve_page(BASE, href) == url


@given(st.text("ab/%2Ee.?&=;#:@ \\ü\0", max_size=20))
def test_any_href_gives_nothing_or_a_settled_address(href):
    url = resolve_page(BASE, href)
    assert url is None or (normalise(url) == url and resolve(BASE, url) == url)


@pytest.mark.parametrize(
    ("typed", "url", "site"),
    [
        ("www.Maker.example", "https://www.maker.example/", "maker.example"),
        (" maker.example:8443/de#x", "https://maker.example:8443/de", "maker.example:8443"),
        ("http://intranet", "http://intranet/", "intranet"),
    ],
)
def test_typed_addresses(typed, url, site):
    assert (typed_url(typed), site_of(url)) == (url, site)


@pytest.mark.parametrize(
    "typed", ["", "chairs", "ftp://maker.example", "http://", "a b.example", "file:///x"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(InputError, match="address"):
        typed_url(typed)
