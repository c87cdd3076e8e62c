"""The part of revision 0006 that keeps what was found inside CAD files."""

import sqlalchemy as sa
from alembic import op


def add_inspections() -> None:
    op.create_table(
        "inspections",
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("preview", sa.Text, index=True),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("shape", sa.LargeBinary),
        sa.Column("picture", sa.LargeBinary),
    )
    op.create_table(
        "look_vectors",
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
