"""`ADDONS = {"cadscout.Addon": 500}`: an existing spider yields Products too."""

from scrapy.settings import BaseSettings

from cadscout.crawler import closing
from cadscout.crawler.fetching.handler import HANDLER_NAME, DownloadHandler

# Next to the engine, so that the spider's output has passed every other middleware first.
MIDDLEWARE = {"cadscout.crawler.passenger.PassengerMiddleware": 10}


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        closing.install(settings)
        closing.override(settings, "SPIDER_MIDDLEWARES", MIDDLEWARE)
        closing.override(settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER_NAME: DownloadHandler})
