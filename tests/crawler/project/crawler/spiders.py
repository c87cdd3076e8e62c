from scrapy import Spider
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Titles(Spider):
    name = "titles"

    def __init__(self, url, **arguments):
        super().__init__(start_urls=[url], **arguments)

    def parse(self, response):
        yield {"title": response.css("title::text").get()}
        yield from response.follow_all(LinkExtractor().extract_links(response))


class Follower(CrawlSpider):
    name = "follower"
    rules = (Rule(),)

    def __init__(self, url, **arguments):
        super().__init__(start_urls=[url], **arguments)


class Count:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.stats = crawler.stats
        return pipeline

    def process_item(self, item):
        self.stats.inc_value(f"counted/{type(item).__name__}")
        return item


class Fetches(Titles):
    """It builds addresses that no page spells out, as a spider written for one site does."""

    name = "fetches"

    def parse(self, response):
        yield from super().parse(response)
        if response.url.endswith("alva-armchair"):
            yield response.follow("/api/files", self.ignore)
        elif response.url.endswith("table"):
            yield response.follow("/get/7", self.ignore)

    def ignore(self, response):
        pass
