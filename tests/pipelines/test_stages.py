from scrapy.exceptions import DropItem


class Shout:
    """A user's own page pipeline."""

    def process_item(self, item):
        if "stool" in item.page.url:
            raise DropItem("no stools")
        if "sofa" in item.page.url:
            raise ZeroDivisionError
        for snippet in item.reading.snippets:
            snippet.text = snippet.text.upper()
        return item


def test_a_users_pipeline_changes_drops_or_fails_single_pages(maker, crawl):
    crawled = crawl(maker.url, page_pipelines={"tests.pipelines.test_stages.Shout": 900})
    assert sorted(crawled.named) == ["Alva Armchair", "Borg Table", "Elin Bench", "Faro Armchair"]
    assert all(product.description.isupper() for product in crawled.products)
    assert crawled.report.examples["failed"] == "ZeroDivisionError while reading it"
