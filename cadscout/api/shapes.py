"""Search by shape, by photo or by sketch, and the products that are shaped like another."""

from collections.abc import Collection
from contextlib import nullcontext
from os import PathLike
from pathlib import Path

from cadscout.api.similar import Match, matches_of, subject_of
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import SHAPES, InspectionStore
from cadscout.config import Config
from cadscout.errors import CadscoutError, InputError
from cadscout.inspection.index import Wanted, has_looks, rank_by_picture, rank_by_shape
from cadscout.inspection.local import load_file
from cadscout.pipelines.cad.formats import archive_of
from cadscout.pipelines.geometry.matching import ShapeQuery
from cadscout.pipelines.geometry.records import PICTURE, Examination, Order
from cadscout.pipelines.geometry.sandbox import Sandbox
from cadscout.pipelines.items import Product

SPARE = 20
"""A few more than were asked for are looked up, since some may no longer be on offer."""


def search_by_shape(
    catalog: Catalog,
    file: str | PathLike[str],
    limit: int = 20,
    *,
    offset: int = 0,
    among: Collection[str] | None = None,
    sandbox: Sandbox | None = None,
) -> list[Match]:
    """The products most like a 3D model, a photo or a sketch, best first. `among` are the ids to choose from.

    A program that searches often passes one `sandbox`, which spares starting a reader each time.
    """
    path, model = Path(file), Config.load().image_model
    if archive_of(path.name):
        raise InputError(f"cannot search by {path.name}: it is an archive; give one of its models")
    try:
        order = load_file(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if isinstance(order, Order):
        order.outputs = ("shape", "picture")
        with nullcontext(sandbox) if sandbox else Sandbox() as reader:
            result = reader.examine(order)
    else:
        result = order
    if result.findings.error:
        raise InputError(f"cannot search by {path.name}: {result.findings.error}")
    count = max(0, offset) + max(0, limit)
    wanted = None if among is None else set(among).__contains__
    if result.findings.format == PICTURE:
        ranking = _by_picture(catalog, model, result, count + SPARE, wanted)
    elif result.shape:
        _require_shapes(catalog)
        ranking = rank_by_shape(catalog, ShapeQuery.of(result.shape, result.findings), count, wanted)
    else:
        raise InputError(f"cannot search by {path.name}: it has no 3D surfaces that can be read")
    return _on_offer(catalog, ranking, count)[max(0, offset) :]


def similar_shapes(
    catalog: Catalog, product: Product | str, limit: int = 10, *, same_maker: bool = False
) -> list[Match]:
    """The products whose models are most like a product's, best first. A string is an id or address.

    They are other makers', unless `same_maker` lets the product's own maker's in as well.
    """
    subject = subject_of(catalog, product) if isinstance(product, str) else product
    if not isinstance(subject, Product):
        raise InputError(f"the catalogue has no product {subject!r}; give its id or address")
    if not (query := shape_of(catalog, subject)):
        raise CadscoutError(f"{subject.name} has no 3D model that was inspected; see `cadscout inspect`")
    own = (
        {subject.id}
        if same_maker
        else {subject.id, *catalog.matching_ids(maker=subject.brand or subject.site)}
    )
    ranking = rank_by_shape(catalog, query, max(0, limit), lambda product: product not in own)
    return _on_offer(catalog, ranking, max(0, limit))


def shape_of(catalog: Catalog, product: Product) -> ShapeQuery | None:
    """That of the product's best model: one with a size, if it has such a one."""
    if not any(file.geometry and file.geometry.triangles for file in product.cad_files):
        return None
    site = catalog.site(product.site)
    with catalog.database.reading() as connection:
        store = InspectionStore(connection, site.id)
        looks = store.looks(SHAPES)
        own = [
            row
            for row in zip(looks.products, looks.sources, looks.largest, strict=True)
            if row[0] == product.id
        ]
        shapes = store.shapes(key for _, key, _ in own)
    for _, key, largest in sorted(own, key=lambda row: not row[2]):
        if key in shapes:
            return ShapeQuery(shapes[key], [largest] if largest else [])
    return None


def has_photos(catalog: Catalog) -> bool:
    """Whether the catalogue can be searched by photo."""
    return has_looks(catalog, Config.load().image_model)


def _require_shapes(catalog: Catalog) -> None:
    if not has_looks(catalog, SHAPES):
        raise CadscoutError("the catalogue has no inspected 3D model; run `cadscout inspect` first")


def _by_picture(
    catalog: Catalog, name: str, result: Examination, count: int, wanted: Wanted
) -> dict[str, float]:
    from cadscout.pipelines.geometry.image_model import load_image_model

    if not has_looks(catalog, name):
        raise CadscoutError("to search by photo, run `cadscout inspect --photos` first")
    [vector] = load_image_model(name).vectors([result.preview or b""])
    return rank_by_picture(catalog, name, vector, count, wanted)


def _on_offer(catalog: Catalog, ranking: dict[str, float], count: int) -> list[Match]:
    best = {product: max(0.0, score) for product, score in list(ranking.items())[: count + SPARE]}
    return [match for match in matches_of(catalog, best) if match.product.status != "removed"][:count]
