import asyncio
import gzip
import re
import threading

import pytest

from cadscout.crawler.jobs import job_for
from tests.maker import DWG, Maker, html
from tests.server import Resource, redirect, zipped


def test_products_come_with_their_members(maker, crawl):
    crawled = crawl(maker.url)
    assert sorted(crawled.named) == maker.names
    alva = crawled.named["Alva Armchair"]
    assert alva.description.startswith("The Alva Armchair has a frame of solid oak")
    assert [(file.url, file.member) for file in alva.cad_files] == [
        (maker.url + "all.zip", f"Alva_Armchair_{view}.dwg") for view in ("2D", "3D")
    ]
    assert re.fullmatch(r"alva-armchair-[0-9a-f]{12}", alva.id)
    assert (crawled.report.problem, crawled.report.complete) == (None, True)
    assert len(maker.server.paths) == len(set(maker.server.paths))


@pytest.mark.parametrize("announced", [True, False])
def test_sitemaps_lead_to_unlinked_products(maker, crawl, announced):
    maker.list([])
    urls = "".join(f"<url><loc> {maker.path(name)} </loc></url>" for name in maker.names)
    maker.routes["/maps/1.xml.gz"] = Resource(
        gzip.compress(f"<urlset>{urls}</urlset>".encode()), "application/gzip"
    )
    index = Resource("<sitemapindex><sitemap><loc>/maps/1.xml.gz</loc></sitemap></sitemapindex>", "text/xml")
    maker.routes["/index.xml" if announced else "/sitemap.xml"] = index
    maker.routes["/robots.txt"] = Resource("Sitemap: /index.xml" if announced else "", "text/plain")
    assert sorted(crawl(maker.url).named) == maker.names


def test_the_start_may_move_and_files_may_lie_elsewhere(maker, serve, crawl):
    elsewhere = serve({"/all.zip": zipped(maker.members), "/page": "<h1>Other</h1>"}, "127.0.0.3")
    links = f'<a href="{elsewhere.url}/all.zip">CAD data</a> <a href="{elsewhere.url}/page">Partner</a>'
    maker.routes["/downloads"] = html("Downloads", links)
    crawled = crawl(serve({"/": redirect(maker.url, 301)}, "127.0.0.2").url)
    assert [len(product.cad_files) for product in crawled.products] == [2] * 6
    assert "/page" not in elsewhere.paths


def test_it_can_be_called_where_a_loop_runs(maker, crawl):
    async def notebook_cell():
        return crawl(maker.url)

    assert len(asyncio.run(notebook_cell()).products) == 6


def test_a_bare_address_falls_back_to_http(maker, crawl):
    assert len(crawl(maker.url.removeprefix("http://")).products) == 6


def test_a_link_that_looks_like_a_page_may_be_a_file(maker, crawl):
    maker.write("Borg Table", extra='<a href="/r/77">Borg Table</a>')
    maker.routes["/r/77"] = Resource(DWG, "application/octet-stream")
    assert maker.url + "r/77" in [file.url for file in crawl(maker.url).named["Borg Table"].cad_files]


def test_a_budget_is_spent_on_products_first(maker, crawl):
    news = "".join(f'<a href="/news/{number}">News</a>' for number in range(40))
    maker.routes["/"] = html("Welcome", news)
    maker.routes |= {f"/news/{number}": html("News", "<p>A fair.</p>") for number in range(40)}
    crawled = crawl(maker.url, budget=16, concurrency=1)
    assert (len(crawled.products), crawled.report.pages, crawled.report.budget_spent) == (6, 16, True)


def test_patterns_narrow_the_crawl(maker, crawl):
    crawled = crawl([job_for(maker.url, include=["/products"], exclude=["*-stool$"])])
    assert sorted(crawled.named) == [name for name in maker.names if "Stool" not in name]
    assert "/downloads" not in maker.server.paths


def test_robots_tags_are_obeyed(maker, crawl):
    maker.write("Alva Armchair", head='<meta name="ROBOTS" content="NOINDEX">')
    maker.write(
        "Borg Table", extra='<a href="/hidden">More</a>', head='<meta name="cadscout" content="nofollow">'
    )
    for name, tag in (("Ciro Stool", "cadscout: none"), ("Dano Sofa", "otherbot: noindex")):
        maker.routes[maker.path(name)] = Resource(
            maker.routes[maker.path(name)], headers={"X-Robots-Tag": tag}
        )
    assert sorted(crawl(maker.url).named) == ["Borg Table", "Dano Sofa", "Elin Bench", "Faro Armchair"]
    assert "/hidden" not in maker.server.paths


def test_bad_pages_end_nothing(maker, crawl, tmp_path):
    (tmp_path / "local.dwg").write_bytes(DWG)
    bad = {
        "/empty": "",
        "/pdf": Resource(b"%PDF-1.7 \0\0"),
        "/cut": Resource("<p>" + "text " * 999, cut_after=99),
        "/huge": Resource(gzip.compress(b"<p>" * (8 << 20), 1), headers={"Content-Encoding": "gzip"}),
        "/mangled": Resource(b"not gzip", headers={"Content-Encoding": "gzip"}),
        "/loop": redirect("/loop"),
        "/local": redirect((tmp_path / "local.dwg").as_uri()),
        "/error": Resource(status=500),
    }
    hrefs = [*bad, (tmp_path / "local.dwg").as_uri(), "http://[", "/a\0b"]
    maker.write("Alva Armchair", extra="".join(f'<a href="{href}">More</a>' for href in hrefs))
    maker.routes |= bad
    crawled = crawl(maker.url)
    assert sorted(crawled.named) == maker.names
    assert {file.url for product in crawled.products for file in product.cad_files} == {maker.url + "all.zip"}
    assert crawled.report.outcomes == {"read": 11, "failed": 3, "refused": 3, "dead": 1}


def test_pages_behind_a_rate_limit_all_arrive(maker, crawl):
    def after_a_refusal(page):
        answers = iter([Resource(status=429, headers={"Retry-After": "0"})])
        return lambda hit: next(answers, page)

    for name in maker.names[:2]:
        maker.routes[maker.path(name)] = after_a_refusal(maker.routes[maker.path(name)])
    assert sorted(crawl(maker.url, retries=4).named) == maker.names


def test_a_slow_site_holds_up_no_other(maker, serve, crawl):
    slow, released, order = Maker(serve(address="127.0.0.2")), threading.Event(), []
    home = slow.routes["/"]
    slow.routes["/"] = lambda hit: home if released.wait(60) else ""

    def finished(report):
        order.append(report.url)
        released.set()

    crawled = crawl([slow.url, maker.url], on_site=finished)
    assert order == [maker.url, slow.url]
    assert [product.url.startswith(maker.url) for product in crawled.products] == [True] * 6 + [False] * 6


def test_credentials_reach_their_site_and_nothing_else(maker, serve, cli, tmp_path):
    elsewhere = serve({"/all.zip": zipped(maker.members)}, "127.0.0.2")
    maker.routes["/all.zip"] = redirect(elsewhere.url + "/all.zip")
    run = cli(
        "crawl", maker.url.replace("//", "//user:s3cret@"), "--header", "Cookie: k=s3cret", "--delay", 0, "-v"
    )
    assert {(hit.headers["Authorization"], hit.headers["Cookie"]) for hit in maker.server.hits} == {
        ("Basic dXNlcjpzM2NyZXQ=", "k=s3cret")
    }
    assert {(hit.headers["Authorization"], hit.headers["Cookie"]) for hit in elsewhere.hits} == {(None, None)}
    kept = (run.out + run.err).encode() + b"".join(
        file.read_bytes() for file in tmp_path.glob("*.db*") if file.is_file()
    )
    assert len(run.rows) == 6
    assert not re.search(rb"s3cret|dXNlcjpzM2NyZXQ", kept)


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({"/robots.txt": Resource("User-agent: *\nDisallow: /")}, "robots.txt forbids the start URL"),
        ({"/robots.txt": Resource("User-agent: *\nDisallow: /products/")}, "robots.txt forbids 6 of 9 pages"),
        ({"/robots.txt": Resource(status=500)}, "robots.txt answers 500"),
        ({"/": Resource(status=403)}, "blocks us"),
        ({"/": Resource(status=401)}, "asks for a login"),
        ({"/": '<h1>Sign in</h1><form><input type="password"></form>'}, "a login guards"),
        ({"/": '<div id="app"></div><script src="/app.js"></script>'}, "needs a browser"),
        ({"/": Resource(b"%PDF-", "application/pdf")}, "not a page"),
        ({"/products": html("Products", "<h1>Soon</h1>")}, "no page looks like a product"),
    ],
)
def test_an_empty_site_says_why(maker, crawl, routes, cause):
    maker.routes |= routes
    crawled = crawl(maker.url)
    assert crawled.products == []
    assert cause in crawled.report.problem


def test_a_link_that_accepts_terms_is_not_followed_as_a_page(maker, crawl):
    path, link = maker.path(maker.names[0]), '<p><a href="/get?id=44">Accept and download DWG</a></p>'
    maker.routes[path] = maker.routes[path].replace("</table>", f"</table>{link}")
    products = crawl(maker.url).products
    assert [file.access for one in products for file in one.cad_files if "/get" in file.url] == ["form"]
    assert "/get?id=44" not in maker.server.paths
