"""A site here is a function from an address to its stored page, so that it can be endless."""

import random
from collections import deque
from urllib.parse import parse_qsl

import pytest

from cadscout.crawler.frontier.traps import Traps
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.records import StoredPage

SITE = "http://maker.example"
BUDGET = 30_000


def page(path, name, links=(), product=0.02, text=""):
    reading = Reading(
        url=SITE + path,
        product_probability=product,
        names=[Candidate(name, 0.9, 1)],
        snippets=[Candidate(text, 0.9, 2)] if text else [],
    )
    links = [link if isinstance(link, tuple) else (link, "More") for link in links]
    return StoredPage(reading, links=[(SITE + target, label) for target, label in [("/", "Home"), *links]])


def crawl(site, sitemap=(), traps=None, newest_first=False):
    traps, frontier = traps or Traps(), deque(SITE + path for path in ["/", *sitemap])
    known, fetched = set(frontier), []
    while frontier and len(fetched) < BUDGET:
        url = frontier.pop() if newest_first else frontier.popleft()
        if traps.worth_fetching(url):
            fetched.append(url.removeprefix(SITE))
            stored = site(fetched[-1])
            traps.observe(stored)
            new = [target for target, _ in stored.links if target not in known]
            known.update(new)
            frontier.extend(new)
    return fetched


def shop(count, item="/p/{}", listing="/list/{}", product=0.9, home=(), on_product=(), other=None):
    """Products that differ in a number only, ten to a list; `other` answers all other addresses."""
    items = {item.format(number): number for number in range(count)}
    lists = {listing.format(number): number for number in range(count // 10)}

    def site(path):
        if path == "/":
            return page(path, "Welcome", [listing.format(0), *home])
        if path in items:
            links = [link.format(items[path]) for link in on_product]
            return page(path, f"Valve K{items[path]}", links, product, "A valve.")
        if path in lists:
            number = lists[path]
            more = [listing.format(number + 1)] if number + 1 < len(lists) else []
            return page(path, "Valves", [item.format(number * 10 + n) for n in range(10)] + more)
        return other(path)

    site.items, site.lists = set(items), set(lists)
    return site


def calendar(path):
    month = int(path.rpartition("/")[2].rpartition("=")[2])
    stem = path.removesuffix(str(month))
    days = [] if "day" in path else [f"/day/{month * 31 + day}" for day in range(1, 29)]
    return page(
        path, f"{['May', 'June'][month % 2]} {month}", [f"{stem}{month + 1}", *days], text="No events."
    )


def query_filter(path):
    base, _, query = path.partition("?")
    chosen = dict(parse_qsl(query))
    options = [chosen | {facet: value} for facet in "abcdefg" for value in ("red", "oak", "low", "big")]
    links = [f"{base}?" + "&".join(f"{k}={v}" for k, v in sorted(option.items())) for option in options]
    shown = [f"/p/{number}" for number in random.Random(path).sample(range(100), 6)]
    return page(path, " ".join(chosen.values()), links + shown)


def path_filter(path):
    return page(
        path, path.replace("/", " "), [f"{path}/{word}" for word in ("red", "oak", "low", "big", "new")]
    )


def relative_link(path):
    return page(path, "Not found", [f"{path}/help"])


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    ("entry", "trap"),
    [
        ("/events?month=1", calendar),
        ("/events/1", calendar),
        ("/finder", query_filter),
        ("/finder", path_filter),
        ("/help", relative_link),
    ],
)
def test_an_endless_part_is_left_early_and_costs_no_product(entry, trap, newest_first):
    site = shop(100, home=[entry], other=trap)
    fetched = crawl(site, newest_first=newest_first)
    assert site.items <= set(fetched)
    assert len(fetched) < 111 + 250


@pytest.mark.parametrize("product", [0.9, 0.05])
@pytest.mark.parametrize(
    ("item", "listing"),
    [
        ("/p/{}", "/list/{}"),
        ("/show.php?item={}", "/show.php?cat=1&page={}"),
        ("/index.php?id=9{}", "/index.php?id=1{}"),
    ],
)
def test_a_large_catalogue_is_never_cut(item, listing, product):
    site = shop(3_000, item, listing, product)
    assert site.items <= set(crawl(site))


def test_a_list_is_followed_to_its_end_when_the_sitemap_lacks_only_its_last_product():
    site = shop(2_000)
    assert "/p/1999" in crawl(site, sitemap=[f"/p/{number}" for number in range(1_999)])


def test_pagination_goes_on_among_filters_of_the_same_script():
    site = shop(1_000, listing="/finder?cat=1&page={}", home=["/finder"], other=query_filter)
    fetched = crawl(site)
    assert site.items <= set(fetched)
    assert len(fetched) < 1_101 + 500


@pytest.mark.parametrize("link", ["/cart/add/{}", "/wishlist?add={}", "/search?q={}"])
def test_a_page_for_each_product_that_shows_nothing_is_left(link):
    site = shop(1_000, on_product=[link], other=lambda path: page(path, "Nothing here"))
    fetched = crawl(site)
    assert site.items <= set(fetched)
    assert len(fetched) < 1_101 + 70


def test_a_parameter_that_only_gives_copies_is_left():
    def variant(path):
        return page(path, f"Valve K{path[3:].partition('?')[0]}", product=0.9, text="A valve.")

    site = shop(300, on_product=["/p/{}?variant=401", "/p/{}?variant=402"], other=variant)
    assert len(crawl(site)) < 331 + 20


def test_first_pages_that_are_copies_do_not_end_pagination():
    def category(path):
        base, _, number = path.partition("?page=")
        if number == "2":
            return page(path, "Valves", ["/p/99"])
        return page(path, "Valves", [f"{base}?page=1", *[f"{base}?page=2"] * (base == "/c/19")])

    site = shop(10, home=[f"/c/{number}" for number in range(20)], other=category)
    assert "/c/19?page=2" in crawl(site)


def test_a_parameter_that_gives_other_products_is_followed():
    site = shop(300, on_product=["/p/{}?colour=1"], other=lambda path: page(path, f"Red {path}", product=0.9))
    assert len(crawl(site)) == 331 + 300


@pytest.mark.parametrize(("spelling", "most"), [("{path}?zid={token}", 400), ("/s{token}{path}", 5_000)])
def test_an_unknown_session_token_does_not_make_the_site_endless(spelling, most):
    plain, tokens = shop(100), random.Random(0)

    def bare(path):
        return "/" + path.split("/", 2)[2] if path.startswith("/s") else path.partition("?")[0]

    def site(path):
        stored, token = plain(bare(path)), tokens.getrandbits(40)
        stored.reading.url = SITE + path
        paths = [target.removeprefix(SITE) for target, _ in stored.links]
        stored.links = [(SITE + spelling.format(path=to, token=token), to.replace("/", "K")) for to in paths]
        return stored

    fetched = crawl(site)
    assert plain.items <= set(map(bare, fetched))
    assert len(fetched) < most


def test_replaying_the_pages_restores_the_judgement():
    site = shop(50, home=["/events?month=1"], other=calendar)
    fetched, replayed = crawl(site), Traps()
    for path in fetched:
        replayed.observe(site(path))
    months = sum("month" in path for path in fetched)
    assert not replayed.worth_fetching(f"{SITE}/events?month={months + 1}")
    assert replayed.worth_fetching(f"{SITE}/p/50")


def test_addresses_that_only_redirect_to_known_pages_are_left():
    traps = Traps()
    for number in range(60):
        assert traps.worth_fetching(f"{SITE}/basket?add={number}")
        traps.observe_nothing(f"{SITE}/basket?add={number}")
    assert not traps.worth_fetching(f"{SITE}/basket?add=60")
