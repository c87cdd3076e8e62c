"""Part of revision 0006: stored products get their `cad_status`, and their files a `name`."""

import sqlalchemy as sa
from alembic import op

from cadscout.database.records import from_json, to_json, unpack
from cadscout.pipelines.cad.availability import cad_cause, cad_status, has_cad
from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.cad.labels import file_name
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.items import Product

_FILES = sa.text("SELECT url, content FROM files WHERE site_id = :site")
_PRODUCTS = sa.text("SELECT body FROM products WHERE site_id = :site")
_UPDATE = sa.text(
    "UPDATE products SET body = :body, has_cad = :has_cad, cad_status = :status, cad_cause = :cause"
    " WHERE id = :id"
)


def add_cad_status() -> None:
    """Only a page can show that a product is `unreached`, so that status waits for the next crawl."""
    op.add_column("products", sa.Column("cad_status", sa.Text))
    op.add_column("products", sa.Column("cad_cause", sa.Text))
    connection = op.get_bind()
    for site in connection.scalars(sa.text("SELECT id FROM sites")).all():
        files = connection.execute(_FILES, {"site": site})
        names = {url: unpack(content, File).name for url, content in files}
        bodies = connection.scalars(_PRODUCTS, {"site": site})
        if rows := [_row(from_json(body, Product), names) for body in bodies]:
            connection.execute(_UPDATE, rows)


def _row(product: Product, names: dict[str, str]) -> dict[str, object]:
    for file in product.cad_files:
        file.name = file_name(names.get(file.url) or name_in(file.url), file.member, file.format)
    product.cad_status = cad_status(product)
    return {
        "id": product.id,
        "body": to_json(product),
        "has_cad": has_cad(product),
        "status": product.cad_status,
        "cause": cad_cause(product),
    }
