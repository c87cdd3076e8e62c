"""Topic vectors, which need no labels."""
