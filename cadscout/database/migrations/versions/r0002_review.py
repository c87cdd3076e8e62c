"""Review questions, what they concern, and the log of decisions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _site() -> sa.Column[Any]:
    return sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), nullable=False)


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.Text, primary_key=True),
        _site(),
        *_texts("kind", "state"),
        sa.Column("worth", sa.Float, nullable=False),
        *_texts("body", "scope"),
        sa.Index("questions_by_worth", "state", "worth", "kind"),
        sa.Index("questions_by_site", "site_id", "state", "worth", "kind"),
    )
    op.create_table(
        "concerns",
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("product", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "sheets",
        sa.Column("product", sa.Text, primary_key=True),
        _site(),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Index("sheets_by_site", "site_id"),
    )
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, primary_key=True),
        _site(),
        sa.Column("question", sa.Text, nullable=False, index=True),
        sa.Column("undoes", sa.Integer, index=True),
        *_texts("body"),
        sa.Column("scope", sa.Text),
        sa.Index("decisions_by_site", "site_id", "id"),
    )
    # So that the next crawl draws up the questions even of a site that has not changed.
    op.execute("UPDATE sites SET settled_with = NULL")
