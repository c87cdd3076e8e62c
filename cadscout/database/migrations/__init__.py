"""Alembic migrations. Revisions are numbered, so that they sort."""
