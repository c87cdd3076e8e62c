"""Records of a dataclass as Parquet, with lists, structs and maps as such."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec
import pyarrow as pa
from msgspec import inspect
from pyarrow.parquet import ParquetWriter

GROUP_ROWS = 10_000
_PLAIN = {
    inspect.StrType: pa.string(),
    inspect.LiteralType: pa.string(),
    inspect.IntType: pa.int64(),
    inspect.FloatType: pa.float64(),
    inspect.BoolType: pa.bool_(),
}


@contextmanager
def parquet_writer(file: IO[bytes], kind: type) -> Iterator[Callable[[Any], None]]:
    record = inspect.type_info(kind)
    assert isinstance(record, inspect.DataclassType)
    types = {field.name: _arrow_type(field.type) for field in record.fields}
    schema = pa.schema((name, arrow or pa.string()) for name, arrow in types.items())
    as_json = [name for name, arrow in types.items() if arrow is None]
    rows: list[dict[str, Any]] = []

    def write(row: Any) -> None:
        plain = msgspec.to_builtins(row)
        rows.append(plain | {name: msgspec.json.encode(plain[name]).decode() for name in as_json})
        if len(rows) == GROUP_ROWS:
            flush()

    def flush() -> None:
        writer.write_batch(pa.RecordBatch.from_pylist(rows, schema))
        rows.clear()

    with ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        if rows:
            flush()


def _arrow_type(kind: inspect.Type) -> Any:
    """The Arrow type of a field, or None if it has no fixed shape and is written as JSON text."""
    match kind:
        case inspect.UnionType(types=(only, inspect.NoneType())):
            return _arrow_type(only)
        case inspect.ListType(item_type=item) if (arrow := _arrow_type(item)) is not None:
            return pa.list_(arrow)
        case inspect.DictType(value_type=inspect.StrType()):
            return pa.map_(pa.string(), pa.string())
        case inspect.DataclassType(fields=fields):
            return pa.struct((field.name, _arrow_type(field.type)) for field in fields)
    return _PLAIN.get(type(kind))
