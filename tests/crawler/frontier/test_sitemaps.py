import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.crawler.frontier.sitemaps import MAX_BYTES, read_sitemap
from cadscout.pipelines.page.records import PageRefusedError

URL = "https://a.example/maps/1.xml"
XML = (
    '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:i">'
    "<url><i:image><i:loc>/x.jpg</i:loc></i:image><loc><![CDATA[/stühle]]></loc></url>"
    "<url><loc>https://a.example/b?x=1&amp;y=2</loc></url><url><loc>file:///c</loc></url></urlset>"
)
PAGES = ["https://a.example/st%C3%BChle", "https://a.example/b?x=1&y=2"]


@pytest.mark.parametrize(
    "body",
    [
        XML.encode(),
        XML.encode("utf-16"),
        f"\ufeff\n {XML}".encode(),
        gzip.compress(XML.encode()),
        XML.encode()[:-40],
        "\r\n".join(PAGES).encode(),
        XML.replace("&amp;", "&").encode(),
        b"<rss><item><link>/st%C3%BChle</link></item><item><link>/b?x=1&amp;y=2</link></item></rss>",
        b'<feed><entry><link href="/st%C3%BChle"/></entry><entry><link href="/b?x=1&y=2"/></entry></feed>',
        f"<!-- cached <url><loc>/old</loc></url> -->\n{XML}".encode(),
        f"<br><b>Warning</b>: headers & more already sent<br>\n{XML}".encode(),
        XML.replace("<![CDATA[/stühle]]>", "\n /st&uuml;hle\n").encode(),
        XML.replace("&amp;", "&amp;amp;").encode(),
        XML.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
        XML.replace('"1.0"', '"1.0" encoding="utf-16"').encode(),
        XML.replace("<url>", "<s:URL>").replace("<loc>", "<s:LOC>").encode(),
        XML.replace("file:///c</loc></url></urlset>", "/cut-sho").encode(),
        gzip.compress(gzip.compress(XML.encode()))[:-4],
        ("# Our pages\r " + "\r".join(PAGES)).encode("utf-16"),
    ],
    ids=range(19),
)
def test_every_form(body):
    assert read_sitemap(body, URL).pages == PAGES


def test_a_parameter_is_no_entity():
    body = b"<url><loc>/a?x=1&region=2&copy=3&amp;para=4</loc></url>"
    assert read_sitemap(body, URL).pages == ["https://a.example/a?x=1&region=2&copy=3&para=4"]


def test_an_index_may_list_its_sitemaps_as_pages():
    body = b"<sitemap><loc>/1</loc></sitemap><url><loc>/sitemap-2.xml.gz</loc></url>"
    assert read_sitemap(body, URL).sitemaps == ["https://a.example/1", "https://a.example/sitemap-2.xml.gz"]


def test_entities_read_no_file(tmp_path):
    (tmp_path / "secret").write_text("/secret")
    address = (tmp_path / "secret").as_uri()
    body = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{address}">]><u><url><loc>&e;</loc></url></u>'
    assert not any("secret" in page for page in read_sitemap(body.encode(), URL).pages)


def test_expansion_is_limited():
    with pytest.raises(PageRefusedError, match="larger than"):
        read_sitemap(gzip.compress(bytes(MAX_BYTES + 9), 1), URL)


@given(st.integers(0, len(XML)), st.binary(max_size=9))
def test_damage_gives_addresses_or_nothing(at, noise):
    body = XML.encode()
    assert all(url.startswith("http") for url in read_sitemap(body[:at] + noise + body[at:], URL).pages)
