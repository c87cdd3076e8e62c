"""Part of revision 0006: the search index gets types, sizes and a signature. Opening fills them."""

import sqlalchemy as sa
from alembic import op


def add_search_types() -> None:
    op.add_column("search_entries", sa.Column("type", sa.Integer))
    # Opening indexes only the products that exist, and those that are gone have entries too.
    op.execute("UPDATE search_entries SET type = 0")
    op.add_column("search_entries", sa.Column("sizes", sa.LargeBinary))
    op.create_table("search_state", sa.Column("signature", sa.Text, primary_key=True))
