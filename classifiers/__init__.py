"""The models that score plain text. They know nothing of HTML, Scrapy or SQL."""
