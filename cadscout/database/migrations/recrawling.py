"""The part of revision 0006 that lets pages move, and changes name their crawl."""

import json

import sqlalchemy as sa
from alembic import op


def add_recrawling() -> None:
    op.create_table(
        "moves",
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("target", sa.Text),
        sa.Column("mark", sa.Text, nullable=False),
    )
    op.add_column("pages", sa.Column("doubted", sa.Text))
    op.add_column("products", sa.Column("outdated", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("changes", sa.Column("crawl", sa.Integer))
    op.execute("UPDATE pages SET models = '0005' WHERE state = 'page'")
    op.execute("UPDATE products SET outdated = true")
    connection = op.get_bind()
    numbering = sa.text("UPDATE changes SET crawl = :number WHERE site_id = :site AND time >= :started")
    crawls = connection.execute(sa.text("SELECT site_id, number, report FROM crawls ORDER BY number"))
    for site, (number, report) in {row[0]: row[1:] for row in crawls}.items():
        connection.execute(
            numbering, {"site": site, "number": number, "started": json.loads(report)["started"]}
        )
