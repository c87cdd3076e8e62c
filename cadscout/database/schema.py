"""The tables. A change here needs a migration in `migrations/versions` and a new `REVISION`."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    false,
)

from cadscout.database import fulltext

REVISION = "0006"
metadata = MetaData()


def _site(primary_key: bool = True) -> Column[Any]:
    return Column("site_id", Integer, ForeignKey("sites.id"), primary_key=primary_key, nullable=False)


sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("hosts", JSON, nullable=False),
    Column("opened", JSON, nullable=False),
    Column("brand", Text),
    Column("language", Text),
    # The models and options of the last settling; null once anything it read has changed.
    Column("settled_with", Text),
    Column("brands", JSON),
)

crawls = Table(
    "crawls",
    metadata,
    _site(),
    Column("number", Integer, primary_key=True),
    Column("state", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("report", Text, nullable=False),
)

# The latest crawl's addresses. Those without an outcome are still to be fetched.
frontier = Table(
    "frontier",
    metadata,
    _site(),
    Column("kind", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("priority", Integer, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("outcome", Text),
    Column("note", Text),
    Column("turn", Integer),
)

pages = Table(
    "pages",
    metadata,
    _site(),
    Column("url", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("target", Text),
    Column("remark", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("digest", Text),
    Column("models", Text),
    Column("content", LargeBinary),
    Column("doubted", Text),
    Column("edited", Text),
)

# Pages that have left their addresses: what each is recognised by, and where it went, once that is known.
moves = Table(
    "moves",
    metadata,
    _site(),
    Column("url", Text, primary_key=True),
    Column("target", Text),
    Column("mark", Text, nullable=False),
)

files = Table(
    "files",
    metadata,
    _site(),
    Column("url", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    Column("crawl", Integer),
)

products = Table(
    "products",
    metadata,
    Column("id", Text, primary_key=True),
    _site(primary_key=False),
    Column("status", Text, nullable=False),
    Column("delivery", Text, nullable=False),
    Column("has_cad", Boolean, nullable=False),
    Column("needs_review", Boolean, nullable=False),
    Column("places", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("cad_status", Text),
    Column("cad_cause", Text),
    Column("outdated", Boolean, nullable=False, server_default=false()),
    Index("products_by_site", "site_id", "id"),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    _site(primary_key=False),
    Column("product_id", Text, nullable=False, index=True),
    Column("time", Text, nullable=False, index=True),
    Column("body", Text, nullable=False),
    Column("crawl", Integer),
)

# Files that went to no product, or to one by a narrow margin.
open_files = Table(
    "open_files",
    metadata,
    _site(),
    Column("number", Integer, primary_key=True),
    Column("linked", Boolean, nullable=False),
    Column("body", Text, nullable=False),
)

models = Table(
    "models",
    metadata,
    _site(),
    Column("kind", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# Drawn up at settling, and never deleted: an answer may come after a question has retired.
questions = Table(
    "questions",
    metadata,
    Column("id", Text, primary_key=True),
    _site(primary_key=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("worth", Float, nullable=False),
    Column("body", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Index("questions_by_worth", "state", "worth", "kind"),
    Index("questions_by_site", "site_id", "state", "worth", "kind"),
)

# The products that an answer changes.
concerns = Table(
    "concerns",
    metadata,
    Column("question", Text, primary_key=True),
    Column("product", Text, primary_key=True, index=True),
)

sheets = Table(
    "sheets",
    metadata,
    Column("product", Text, primary_key=True),
    _site(primary_key=False),
    Column("content", LargeBinary, nullable=False),
    Index("sheets_by_site", "site_id"),
)

# A log that only grows. Undoing a decision is a line of its own.
decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    _site(primary_key=False),
    Column("question", Text, nullable=False, index=True),
    Column("undoes", Integer, index=True),
    Column("body", Text, nullable=False),
    Column("scope", Text),
    Index("decisions_by_site", "site_id", "id"),
)

# What search ranks and counts by. Each write has the next revision. A product that is gone has no facets.
search_entries = Table(
    "search_entries",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("product_id", Text, nullable=False, unique=True),
    Column("revision", Integer, nullable=False, index=True),
    Column("appeal", Integer, nullable=False),
    Column("length", Integer, nullable=False),
    Column("facets", Text),
    Column("type", Integer),
    Column("sizes", LargeBinary),
)

# One row: the version of the rules and of the taxonomy by which the products were indexed.
search_state = Table("search_state", metadata, Column("signature", Text, primary_key=True))

search_terms = Table(
    "search_terms",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("terms", Text, nullable=False),
)
event.listen(search_terms, "after_create", lambda _, connection, **__: fulltext.create(connection))

# Every term that was ever indexed, with the revision that brought it.
search_words = Table(
    "search_words",
    metadata,
    Column("term", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Index("search_words_by_revision", "revision", "term"),
    sqlite_with_rowid=False,
)

# What an index in a search engine holds of a site. It is behind while `edits` and `edits_sent` differ.
indexed = Table(
    "indexed",
    metadata,
    _site(),
    Column("target", Text, primary_key=True),
    Column("edits", Integer, nullable=False),
    Column("edits_sent", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("digests", LargeBinary, nullable=False),
)

# One row for each version of a CAD file that was inspected. The maker's file itself is never kept.
inspections = Table(
    "inspections",
    metadata,
    _site(),
    Column("key", Text, primary_key=True),
    Column("preview", Text, index=True),
    Column("body", Text, nullable=False),
    Column("shape", LargeBinary),
    Column("picture", LargeBinary),
)

# What a search by shape or by photo scans of a site. `kind` is "shape" or the name of an image model.
look_vectors = Table(
    "look_vectors",
    metadata,
    _site(),
    Column("kind", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# `signature` is that of the model that made the vectors, and `digest` that of the content.
topic_vectors = Table(
    "topic_vectors",
    metadata,
    _site(),
    Column("signature", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
