"""Full-text search with facets, inside the catalogue."""
