"""One site's crawl, and the pool that runs many of them side by side."""
