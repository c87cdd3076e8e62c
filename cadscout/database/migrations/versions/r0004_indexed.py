"""What each search engine's index holds."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "indexed",
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=True, nullable=False),
        sa.Column("target", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("edits", "edits_sent", "size")),
        sa.Column("digests", sa.LargeBinary, nullable=False),
    )
