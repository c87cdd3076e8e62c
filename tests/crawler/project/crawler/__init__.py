"""A user's own Scrapy project. Its name is that of one of our folders, on purpose."""
