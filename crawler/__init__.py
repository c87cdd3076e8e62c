"""The Scrapy side: the spider, its frontier, and everything that fetches."""
