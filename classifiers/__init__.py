"""Text in, scores out. Knows nothing of HTML, Scrapy or SQL."""
