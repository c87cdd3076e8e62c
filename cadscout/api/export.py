"""Products into a file, in the format that its name or the user asks for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import IO, Any

from cadscout.errors import InputError
from cadscout.extras import needs_extra
from cadscout.formats.output import csv_header, csv_line, json_line, replacing
from cadscout.formats.schema_org import CONTEXT, as_schema_org
from cadscout.pipelines.items import Access, CadFile, Geometry, Kind, Product

Write = Callable[[Any], object]
OTHER_NAMES = {"jl": "jsonl", "ndjson": "jsonl", "pq": "parquet", "json-ld": "jsonld", "schema.org": "jsonld"}


@dataclass(slots=True)
class FileRow:
    """One CAD file of one product. A product's list of files can be too long for a spreadsheet's cell."""

    product_id: str
    product: str
    sku: str | None
    site: str
    product_url: str
    name: str | None
    label: str | None
    format: str | None
    kind: Kind | None
    access: Access
    size: int | None
    url: str
    member: str | None
    version: str | None
    variant: str | None
    confidence: float
    evidence: str
    geometry: Geometry | None


def file_rows(products: Iterable[Product]) -> Iterator[FileRow]:
    names = [column.name for column in fields(CadFile)]
    for one in products:
        for file in one.cad_files:
            yield FileRow(
                one.id, one.name, one.sku, one.site, one.url, **{n: getattr(file, n) for n in names}
            )


@contextmanager
def _json_lines(file: IO[bytes], kind: type) -> Iterator[Write]:
    yield lambda row: file.write(json_line(row))


@contextmanager
def _json_array(file: IO[bytes], kind: type) -> Iterator[Write]:
    separators = iter([b""])
    file.write(b"[\n")
    yield lambda row: file.write(next(separators, b",") + json_line(row))
    file.write(b"]\n")


@contextmanager
def _csv(file: IO[bytes], kind: type) -> Iterator[Write]:
    columns = [column.name for column in fields(kind)]
    file.write(csv_header(columns))
    yield lambda row: file.write(csv_line(getattr(row, column) for column in columns))


def _parquet(file: IO[bytes], kind: type) -> AbstractContextManager[Write]:
    if file.isatty():
        raise InputError("Parquet is not for a terminal; name a file with -o")
    with needs_extra("parquet", "writing Parquet"):
        from cadscout.formats.parquet import parquet_writer
    return parquet_writer(file, kind)


@contextmanager
def _json_ld(file: IO[bytes], kind: type) -> Iterator[Write]:
    if kind is not Product:
        raise InputError("only products can be written as schema.org")
    separators = iter([b""])
    file.write(b'{"@context":"%b","@graph":[\n' % CONTEXT.encode())
    # Without "<", crawled text cannot end the script element that this may be put in.
    yield lambda row: file.write(
        next(separators, b",") + json_line(as_schema_org(row)).replace(b"<", rb"\u003c")
    )
    file.write(b"]}\n")


FORMATS = {"jsonl": _json_lines, "json": _json_array, "csv": _csv, "parquet": _parquet, "jsonld": _json_ld}


@contextmanager
def product_writer(path: Path | None, format: str | None = None, kind: type = Product) -> Iterator[Write]:
    """A function that writes one record of a dataclass. The file appears when the block ends well."""
    suffix = path.suffix.lower() if path else ""
    named = OTHER_NAMES.get(suffix[1:], suffix[1:])
    if format is None and suffix in (".xlsx", ".xls", ".ods", ".xml", ".db", ".sqlite"):
        raise InputError(f"cannot write {suffix} files; the formats are {', '.join(FORMATS)}")
    chosen = (format or (named if named in FORMATS else "jsonl")).lower()
    chosen = OTHER_NAMES.get(chosen, chosen)
    if chosen not in FORMATS:
        raise InputError(f"unknown format {format!r}; the formats are {', '.join(FORMATS)}")
    with replacing(path) as file, FORMATS[chosen](file, kind) as write:
        yield write


def export(
    rows: Iterable[Any], path: str | PathLike[str] | None, format: str | None = None, kind: type = Product
) -> int:
    """Write products, or records of another `kind`, and give their number."""
    count = 0
    with product_writer(None if path is None else Path(path), format, kind) as write:
        for row in rows:
            write(row)
            count += 1
    return count
