"""The part of revision 0006 that lets pages move, and changes name their crawl."""

import json

import sqlalchemy as sa
from alembic import op

_STATUSES = sa.text(
    "SELECT cad_status, count(*) FROM products WHERE site_id = :site AND status != 'removed'"
    " GROUP BY cad_status"
)
_REPORT = sa.text("UPDATE crawls SET report = :report WHERE site_id = :site AND number = :number")
_NUMBERING = sa.text("UPDATE changes SET crawl = :number WHERE site_id = :site AND time >= :started")


def add_recrawling() -> None:
    op.create_table(
        "moves",
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("url", sa.Text, primary_key=True),
        sa.Column("target", sa.Text),
        sa.Column("mark", sa.Text, nullable=False),
    )
    op.add_column("sites", sa.Column("brands", sa.JSON))
    op.add_column("pages", sa.Column("doubted", sa.Text))
    op.add_column("pages", sa.Column("edited", sa.Text))
    op.add_column("products", sa.Column("outdated", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("changes", sa.Column("crawl", sa.Integer))
    op.add_column("files", sa.Column("crawl", sa.Integer))
    op.execute("UPDATE pages SET models = '0005' WHERE state = 'page'")
    op.execute("UPDATE products SET outdated = true")
    connection = op.get_bind()
    crawls = connection.execute(sa.text("SELECT site_id, number, report FROM crawls ORDER BY number"))
    for site, (number, text) in {row[0]: row[1:] for row in crawls}.items():
        report, last = json.loads(text), {"site": site, "number": number}
        # The next crawl's health compares its files with these figures.
        report["cad_statuses"] = dict(connection.execute(_STATUSES, {"site": site}).all())
        connection.execute(_REPORT, last | {"report": json.dumps(report)})
        connection.execute(_NUMBERING, last | {"started": report["started"]})
