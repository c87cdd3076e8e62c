"""The one way out to the network, in a crawl or outside it."""
