"""Keeps an index in OpenSearch, Elasticsearch or Meilisearch in step with the catalogue."""
