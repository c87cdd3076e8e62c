"""A product as a schema.org `Product`, which is the subject of a `3DModel` or `Drawing` for each file."""

from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

from cadscout.pipelines.cad.availability import live_files
from cadscout.pipelines.items import CadFile, Document, Product
from cadscout.pipelines.wordlists import load_words

CONTEXT = "https://schema.org"
_CONDITIONS = {"login": "Needs a login", "form": "Needs terms accepted or details given"}


def as_schema_org(product: Product) -> dict[str, Any]:
    """A node for a JSON-LD document whose `@context` is `CONTEXT`."""
    # schema.org has no designer of a product.
    properties = product.attributes | ({"Designer": product.designer} if product.designer else {})
    names = dict.fromkeys(page.name for page in product.alternates if page.name not in (None, product.name))
    return _node(
        "Product",
        # Several products may share a page.
        **{"@id": f"{product.url}#{product.id}"},
        productID=product.id,
        url=product.url,
        name=product.name,
        alternateName=list(names),
        model=product.model,
        description=product.description,
        sku=product.sku,
        identifier=product.variant_skus,
        brand=product.brand and _node("Brand", name=product.brand),
        category=product.category,
        image=product.images,
        sameAs=[page.url for page in product.alternates] + product.cad_portals,
        additionalProperty=[_node("PropertyValue", name=k, value=v) for k, v in properties.items()],
        subjectOf=[_work(file) for file in live_files(product)] + list(map(_document, product.documents)),
        offers=product.status == "removed" and _node("Offer", availability=f"{CONTEXT}/Discontinued"),
    )


def _work(file: CadFile) -> dict[str, Any]:
    """The work has the CAD format. Its encoding is what the address gives, which may be an archive."""
    media_type = _media_types().get(file.format or "", file.format)
    loose = (
        {} if file.member else {"encodingFormat": media_type, "contentSize": file.size and f"{file.size} B"}
    )
    return _node(
        "Drawing" if file.kind == "2d" else "3DModel",
        description=file.label,
        name=file.member or file.name or unquote(urlsplit(file.url).path.rpartition("/")[2]),
        encodingFormat=media_type,
        version=file.version,
        conditionsOfAccess=_CONDITIONS.get(file.access),
        encoding=_node("MediaObject", contentUrl=file.url, **loose),
    )


def _document(document: Document) -> dict[str, Any]:
    return _node("DigitalDocument", name=document.label, genre=document.kind, url=document.url)


def _node(kind: str, **properties: Any) -> dict[str, Any]:
    return {"@type": kind} | {name: value for name, value in properties.items() if value}


@cache
def _media_types() -> dict[str, str]:
    return dict(line.split("\t") for line in load_words("cadscout.formats", "media_types.tsv"))
