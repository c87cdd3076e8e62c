import pytest

from cadscout.crawler.frontier.priority import priority

SITE = "https://products.example"


@pytest.mark.parametrize(
    ("sooner", "text"),
    [
        ("/products/chair", ""),
        ("/products/filters/oil", ""),
        ("/de/produktuebersicht/stuhl", ""),
        ("/page/17", "Téléchargements"),
        ("/%E8%A3%BD%E5%93%81%E6%83%85%E5%A0%B1/", ""),
        ("/p17", "図面ダウンロード"),
        ("/x", "Каталог"),
        ("/show.php?item=7", ""),
    ],
)
def test_product_and_download_pages_come_before_plain_ones_at_any_depth(sooner, text):
    assert priority(SITE + sooner, text, 500) > priority(f"{SITE}/misc", "More", 1)


def test_news_comes_late_and_carts_last():
    paths = ["/products/a", "/products/a?colour=1&size=2", "/a", "/news/a", "/cart/add"]
    assert sorted(paths, key=lambda path: -priority(SITE + path, "", 2)) == paths


def test_words_are_matched_whole():
    assert priority(f"{SITE}/cartridge-cascade", "", 1) == priority(f"{SITE}/x", "", 1)
