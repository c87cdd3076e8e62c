"""The web app: search, product pages, review and the JSON API. A crawl never imports it."""
