"""The search index. Opening the catalogue fills it."""

import sqlalchemy as sa
from alembic import op

from cadscout.database import fulltext

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "search_entries",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("product_id", sa.Text, nullable=False, unique=True),
        sa.Column("revision", sa.Integer, nullable=False, index=True),
        sa.Column("appeal", sa.Integer, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("facets", sa.Text),
    )
    op.create_table(
        "search_terms",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("terms", sa.Text, nullable=False),
    )
    op.create_table(
        "search_words",
        sa.Column("term", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Index("search_words_by_revision", "revision", "term"),
        sqlite_with_rowid=False,
    )
    fulltext.create(op.get_bind())
