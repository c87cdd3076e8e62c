"""Reads the tables that users bring: JSON Lines, CSV as a spreadsheet saves it, or a plain list."""

import csv
import io
import json
import re
import sys
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from cadscout.errors import InputError
from cadscout.formats.output import unguard_cell

MAX_BYTES = 1 << 30
HEADER_WITHIN_ROWS = 30
# The first splits nothing, so that a table of one column keeps its commas.
SEPARATORS = "\x1f,;\t|"
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')


@dataclass(slots=True)
class Row:
    source: str
    line: int
    values: dict[str, Any]
    """By column name, lower-cased and with underscores. Empty cells are left out."""

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.source}, line {self.line}: {cause}")

    def get(self, column: str) -> str | None:
        """The cell as text, or None if it is empty."""
        value = self.values.get(column)
        if isinstance(value, dict | list):
            raise self.error(f"'{column}' should be text")
        return None if value is None or value == "" else str(value)

    def __getitem__(self, column: str) -> str:
        value = self.get(column)
        if value is None:
            raise self.error(f"'{column}' is missing or empty")
        return value


def read_rows(
    path: Path | str,
    columns: Sequence[str],
    *,
    aliases: Mapping[str, str] | None = None,
    plain: bool = False,
    or_else: Sequence[str] = (),
) -> list[Row]:
    """The rows of a file, or of standard input for "-".

    A CSV header is the first row that has all of `columns` or, failing that, one of `or_else`; `aliases`
    maps other names to ours.
    With `plain`, a file without such a header is a list: each line is a value of the first column.
    """
    source = "standard input" if str(path) == "-" else str(path)
    text, names = read_text(path), aliases or {}
    if not text.strip():
        return []
    if JSON_START.match(text):
        return list(_json_rows(source, text, names))
    for wanted in (columns, *([column] for column in or_else)):
        if header := _find_header(text, wanted, names):
            return list(_csv_rows(source, text, *header))
    if not plain:
        raise InputError(f"{source}: found no header row with {', '.join(map(repr, columns))}")
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return [Row(source, number, {columns[0]: line.strip()}) for number, line in lines if line.strip()]


def read_text(path: Path | str) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        if str(path) != "-" and Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GB")
        data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not data.removeprefix(BOM_UTF8):
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as CSV or JSON Lines")
    return text


def _column_name(cell: str, aliases: Mapping[str, str]) -> str:
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_")
    return aliases.get(name, name)


def _json_rows(source: str, text: str, aliases: Mapping[str, str]) -> Iterator[Row]:
    """Objects one after another, on a line each or indented, with or without an array around them."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    names: dict[str, str] = {}
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    line, start, end = 1, 0, 0
    while (skipped := gap.match(text, end)) and skipped.end() < len(text):
        line, start = line + text.count("\n", start, skipped.end()), skipped.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply or a number too long")
            raise InputError(f"{source}, line {line}: not valid JSON ({cause})") from error
        if not isinstance(value, dict):
            raise InputError(f"{source}, line {line}: expected a JSON object")
        for key in value.keys() - names.keys():
            names[key] = _column_name(key, aliases)
        yield Row(source, line, {names[key]: cell for key, cell in value.items()})


def _records(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: a quotation mark is unbalanced ({error})") from error


def _find_header(
    text: str, columns: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, int, list[str]] | None:
    """The separator, the header's line and its column names."""
    found = []
    for separator in SEPARATORS:
        for line, cells in islice(_records(text[:200_000], separator, strict=False), HEADER_WITHIN_ROWS):
            names = [_column_name(cell, aliases) for cell in cells]
            if set(columns) <= set(names):
                found.append((separator, line, names))
    # The widest wins: a title above the header may itself read like a column name.
    return max(found, key=lambda header: (sum(map(bool, header[2])), len(header[2])), default=None)


def _csv_rows(source: str, text: str, separator: str, header_line: int, names: list[str]) -> Iterator[Row]:
    if twice := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{source}, line {header_line}: the column '{twice[0]}' is there twice")
    header: list[str] = []
    # Strict reading finds a quotation mark that is never closed, but also refuses a padded cell.
    strict = text.count('"') % 2 == 1
    try:
        for line, cells in _records(text, separator, strict):
            if line == header_line:
                header = cells
            elif header and cells != header:
                row = Row(
                    source, line, {n: unguard_cell(c) for n, c in zip(names, cells, strict=False) if n and c}
                )
                if any(cells[len(names) :]):
                    raise row.error(
                        f"more cells than the header has; put quotes around text with {separator!r}"
                    )
                if row.values:
                    yield row
    except csv.Error as error:
        raise InputError(f"{source}, {error}") from error
