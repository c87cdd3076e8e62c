import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.jobs import SiteJob
from cadscout.pipelines.controls import is_cart_address, purpose_of
from cadscout.pipelines.page.links import find_links, refresh_target
from cadscout.pipelines.page.reader import read_page

URL = "https://maker.example/range"


def addresses(html, content_type=None):
    return [href for href, _ in find_links(read_page(html, URL, content_type), str)]


@pytest.mark.parametrize(
    "html",
    [
        """<button onclick="window.location='/range/2'">Next</button>""",
        """<input type="button" value="Weiter" onclick="goTo('/range/2')">""",
        """<span onclick='loadPage("/range/2"); return false'>2</span>""",
        """<tr onclick="document.location.href = '/range/2';"><td>Alva</td></tr>""".join(
            ["<table>", "</table>"]
        ),
        """<a href="javascript:location.assign('/range/2')">Alva</a>""",
        '<div data-href="/range/2">Alva</div>',
        '<button data-url="/range/2">Load 12 more</button>',
        '<select onchange="MM_jumpMenu(this)"><option value="/range/2">2</select>',
        '<button hx-get="/range/2">Show more</button>',
        '<ul data-next-page="/range/2"></ul>',
        '<select onchange="location = this.value"><option value="">Page<option value="/range/2">2</select>',
    ],
)
def test_an_address_in_a_handler_is_a_link(html):
    assert "/range/2" in addresses(html)


@pytest.mark.parametrize(
    "html",
    [
        """<button onclick="track('/range/2')">Watch the film</button>""",
        """<button onclick="location = '/range/' + number">Next</button>""",
        """<button onclick="location = '/buy/2'">In den Warenkorb</button>""",
        '<a href="/buy?id=2">Add to cart</a>',
        '<button data-url="/quick-view/2">Quick view</button>',
    ],
)
def test_what_is_no_link(html):
    assert addresses(html) == []


def test_a_query_is_spelt_in_the_pages_charset_and_a_path_is_not():
    html = '<a href="/stühle?n=grün&amp;j=&#26885;">A</a>'
    assert addresses(html.encode("latin-1"), "text/html; charset=latin1") == [
        "/stühle?n=gr%FCn&j=%26%2326885%3B"
    ]
    assert addresses(html.encode()) == ["/stühle?n=grün&j=椅"]


def test_a_robots_option_with_the_value_none_is_not_the_directive():
    tag = '<meta name="robots" content="nofollow, max-image-preview: none">'
    assert read_page(tag, URL).robots & {"none", "nofollow"} == {"nofollow"}


@pytest.mark.parametrize(
    "content", ["0;url=/a b", "0; URL = '/a b' ", '1.5,"/a b"', "3 /a b", "url=/a b", ";url=/a b"]
)
def test_refresh_forms(content):
    assert refresh_target(content) == "/a b"


@given(st.text(" 0.;,'\"url=/a\n"))
def test_a_refresh_gives_a_part_of_its_value_or_nothing(content):
    target = refresh_target(content)
    assert target is None or (target and target in content)
    assert refresh_target("30") is None


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *(
            (path, True)
            for path in [
                "/p?add-to-cart=7",
                "/cart/add.js",
                "/cart/71:1",
                "/de/cart",
                "/checkout/cart/add/uenc/x/",
            ]
        ),
        *(
            (path, True)
            for path in ["/index.php?route=checkout/cart/add", "/panier?id=3&add=1", "/user/logout"]
        ),
        *((path, False) for path in ["/products/cart", "/serving-cart/", "/basket", "/cart/add-on-shelf"]),
        *((path, False) for path in ["/js/add-to-cart.min.js", "/checkout/counter-k2", "/?page=2"]),
    ],
)
def test_cart_addresses(path, expected):
    assert is_cart_address("https://cart.example" + path) is expected


def test_labels():
    labels = ["Show more (24)", "Mehr laden", "»", "もっと見る", "Read more", "Alva 2"]
    assert list(map(purpose_of, labels)) == ["more", "more", "next", "more", None, None]


HREFS = st.lists(
    st.sampled_from(
        [
            "../",
            "./",
            "/",
            "a",
            "b.html",
            "?p=1",
            "#x",
            "%2e",
            " ",
            "http:",
            "//maker.example",
            ":443",
            ":81",
            "//127.0.0.1",
            "..",
        ]
    ),
    max_size=5,
)


@given(
    st.sampled_from(["/", "/a", "/a/", "/a//b/c?d=/e/"]),
    st.lists(HREFS.map("".join).filter(bool), max_size=6),
)
def test_remembered_links_are_those_that_each_page_would_give(path, hrefs):
    scope = SiteScope(SiteJob(start_urls=(URL,)), [])
    for url in (URL, "https://maker.example" + path):
        page = read_page("<p>" + "".join(f'<a href="{href}"></a>' for href in hrefs), url)
        expected = dict.fromkeys(filter(None, (scope.page_at(url, href) for href in hrefs)))
        assert [link for link, _ in scope.links(page)] == list(expected)
