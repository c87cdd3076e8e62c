"""Links files to products by their names alone, from lists, folders or archives."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from cadscout.errors import InputError
from cadscout.formats.tables import Row, read_rows
from cadscout.pipelines.archives.limits import ArchiveError
from cadscout.pipelines.archives.listing import is_clutter, list_members
from cadscout.pipelines.archives.sparse import SparseFile
from cadscout.pipelines.cad.formats import (
    SIGNATURE_BYTES,
    archive_by_signature,
    archive_of,
    extension_of,
    format_of,
    other_extensions,
)
from cadscout.pipelines.linking.matching import LINKED_FROM, WORTH_SHOWING, NameMatch, match_names
from cadscout.pipelines.linking.records import Link, Names, Rival

Location = str | PathLike[str]
Source = Location | Iterable[Mapping[str, Any] | Location]
MAX_NAME = 2000
_PRODUCT_ALIASES = {
    **dict.fromkeys(["product_name", "productname", "title"], "name"),
    **dict.fromkeys(
        ["article_number", "article_no", "artikelnummer", "item_number", "mpn", "part_number"], "sku"
    ),
    "product_id": "id",
}
_FILE_ALIASES = {**dict.fromkeys(["file", "file_name", "file_path", "filename"], "path"), "file_id": "id"}


@dataclass(slots=True)
class Unlinked:
    file: str
    rivals: list[Rival]


def link(products: Source, files: Source) -> list[Link]:
    """Say which files belong to which products.

    `products` is a CSV or JSON Lines file, or mappings, with `name` and optionally `id` and `sku`.
    `files` is such a table with `path` and optionally `id`, a folder, an archive, or an iterable of
    mappings, of file names (`str`) and of tables, folders and archives (`Path`).
    """
    ids, matched = _match(products, files, LINKED_FROM)
    return [
        Link(ids[match.product], file, match.confidence, f"Its path {match.finding}.")
        for file, matches in matched
        for match in matches
    ]


def unlinked(products: Source, files: Source) -> list[Unlinked]:
    """The files that `link` gives to no product, with those that came closest."""
    ids, matched = _match(products, files, WORTH_SHOWING)
    return [
        Unlinked(file, [Rival(ids[m.product], m.confidence, f"Its path {m.finding}.") for m in matches])
        for file, matches in matched
        if not matches or matches[0].confidence < LINKED_FROM
    ]


def _match(
    products: Source, files: Source, least: float
) -> tuple[list[str], Iterator[tuple[str, list[NameMatch]]]]:
    names, paths = _products(products), _files(files)
    return list(names), zip(
        paths, match_names(list(names.values()), list(paths.values()), least), strict=True
    )


def _products(source: Source) -> dict[str, Names]:
    """Rows with one id are one product, as a sheet of variants has them."""
    if isinstance(source, str | PathLike):
        rows = read_rows(Path(source), ["name"], aliases=_PRODUCT_ALIASES)
        if not rows:
            raise InputError(f"{source}: there are no products in it")
    else:
        rows = [_row("products", number, entry, "name") for number, entry in enumerate(source, 1)]
    products: dict[str, Names] = {}
    for row in rows:
        sku = row.get("sku")
        name = _bounded(row, row.get("name") or sku or row["name"])
        product = products.setdefault(row.get("id") or sku or name, Names([]))
        product.names.append(name)
        product.skus += [_bounded(row, sku)] if sku else []
    return products


def _files(source: Source) -> dict[str, str]:
    """Paths by id, less pictures, papers and desktop clutter."""
    paths: dict[str, str] = {}
    for number, entry in enumerate([Path(source)] if isinstance(source, str | PathLike) else source, 1):
        for row in (
            _read(Path(entry)) if isinstance(entry, PathLike) else [_row("files", number, entry, "path")]
        ):
            path = _bounded(row, row["path"])
            is_other = is_clutter(path) or extension_of(path) in other_extensions()
            if not is_other and paths.setdefault(key := row.get("id") or path, path) != path:
                raise row.error(f"the id {key!r} is given to two files")
    return paths


def _row(source: str, number: int, entry: Mapping[str, Any] | Location, column: str) -> Row:
    return Row(source, number, dict(entry) if isinstance(entry, Mapping) else {column: str(entry)})


def _bounded(row: Row, text: str) -> str:
    if len(text) > MAX_NAME:
        raise row.error(f"longer than the limit of {MAX_NAME} characters")
    return text


def _read(source: Path) -> list[Row]:
    if source.is_dir():
        found = [(path, path.relative_to(source).as_posix()) for path in _walk(source)]
    elif archive_of(source.name) or format_of(source.name):
        found = [(source, source.name)]
    else:
        rows = read_rows(source, ["path"], aliases=_FILE_ALIASES, plain=True)
        if not any("id" in row.values or "." in row["path"] for row in rows):
            raise InputError(f"{source}: found no file names; it needs one a line, or a column 'path'")
        return rows
    return [
        Row(str(source), 0, {"id": _text(f"{path.as_posix()}{member}"), "path": _text(name + member)})
        for path, name in found
        for member in _members(path, strict=path == source)
    ]


def _walk(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    found = (
        Path(root, name)
        for root, _, names in os.walk(folder, onerror=refuse)
        for name in names
        if format_of(name) or archive_of(name)
    )
    return sorted(path for path in found if path.is_file())


def _members(path: Path, *, strict: bool) -> list[str]:
    """ "/member" for each in an archive. In a folder, an archive that cannot be listed stands for itself."""
    try:
        with path.open("rb") as file:
            kind = archive_of(path.name) and (
                archive_by_signature(file.read(SIGNATURE_BYTES)) or archive_of(path.name)
            )
            return [f"/{member.path}" for member in list_members(SparseFile.of(file), kind)] if kind else [""]
    except (OSError, ArchiveError) as error:
        if strict:
            raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
        return [""]


def _text(name: str) -> str:
    """A name on disk need not be valid UTF-8."""
    return os.fsencode(name).decode(errors="replace")
