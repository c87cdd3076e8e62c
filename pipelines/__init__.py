"""From a fetched page to stored products. Nothing here fetches."""
