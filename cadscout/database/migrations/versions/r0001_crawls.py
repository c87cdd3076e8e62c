"""Sites, crawls, the frontier, pages, files and products."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _needed(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _site(key: bool = True) -> sa.Column[Any]:
    return sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "sites",
        _key("id", sa.Integer),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *_needed(sa.JSON, "hosts", "opened"),
        *_optional(sa.Text, "brand", "language", "settled_with"),
    )
    op.create_table(
        "crawls", _site(), _key("number", sa.Integer), *_needed(sa.Text, "state", "signature", "report")
    )
    op.create_table(
        "frontier",
        _site(),
        _key("kind"),
        _key("url"),
        *_needed(sa.Integer, "priority", "depth"),
        *_optional(sa.Text, "outcome", "note"),
        *_optional(sa.Integer, "turn"),
    )
    op.create_table(
        "pages",
        _site(),
        _key("url"),
        *_needed(sa.Text, "state"),
        *_optional(sa.Text, "target", "remark", "etag", "last_modified", "digest", "models"),
        *_optional(sa.LargeBinary, "content"),
    )
    op.create_table("files", _site(), _key("url"), *_needed(sa.LargeBinary, "content"))
    op.create_table(
        "products",
        _key("id"),
        _site(key=False),
        *_needed(sa.Text, "status", "delivery"),
        *_needed(sa.Boolean, "has_cad", "needs_review"),
        *_needed(sa.Text, "places", "body"),
        sa.Index("products_by_site", "site_id", "id"),
    )
    op.create_table(
        "changes",
        _key("id", sa.Integer),
        _site(key=False),
        *_needed(sa.Text, "product_id", "time", "body"),
        sa.Index("ix_changes_product_id", "product_id"),
        sa.Index("ix_changes_time", "time"),
    )
    op.create_table(
        "open_files",
        _site(),
        _key("number", sa.Integer),
        *_needed(sa.Boolean, "linked"),
        *_needed(sa.Text, "body"),
    )
    op.create_table("models", _site(), _key("kind"), *_needed(sa.LargeBinary, "content"))
