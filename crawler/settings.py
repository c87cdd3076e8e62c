"""The Scrapy project settings that `scrapy.cfg` names."""

BOT_NAME = "cadscout"
SPIDER_MODULES = ["cadscout.crawler.spider"]
LOG_LEVEL = "INFO"
FEED_EXPORT_ENCODING = "utf-8"
