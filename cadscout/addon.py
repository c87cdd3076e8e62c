"""`ADDONS = {"cadscout.Addon": 500}`: an existing spider yields Products too."""

from scrapy.settings import BaseSettings

from cadscout.crawler import item_processor
from cadscout.crawler.http.handler import HANDLER_NAME, DownloadHandler

# Next to the engine, so that the spider's output has passed every other middleware first.
MIDDLEWARE = {"cadscout.crawler.middleware.ProductMiddleware": 10}


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        item_processor.install(settings)
        item_processor.override(settings, "SPIDER_MIDDLEWARES", MIDDLEWARE)
        item_processor.override(settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER_NAME: DownloadHandler})
