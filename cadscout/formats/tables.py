"""Reads the tables that users bring: JSON Lines, CSV as a spreadsheet saves it, or a plain list."""

import csv
import io
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from cadscout.errors import InputError
from cadscout.formats.encodings import decode
from cadscout.formats.output import unguard_cell

MAX_BYTES = 1 << 30
HEADER_WITHIN_ROWS = 30
QUOTED = 60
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
    used: Container[str] | None = None,
) -> list[Row]:
    """The rows of a file, or of standard input for "-".

    A CSV header is the first row that has all of `columns` or, failing that, one of `or_else`.
    `aliases` maps other names to ours. Of several names for one column, ours wins, and then the first alias.
    With `plain`, a file without such a header is a list: each line is a value of the first column.
    If `used` names the columns that the caller reads, faults in the others are no reason to refuse the file.
    """
    source = "standard input" if str(path) == "-" else str(path)
    text, is_sure = _read_text(path)
    rows = _rows(source, text, columns, aliases or {}, plain, or_else, used) if text.strip() else []
    for row in () if is_sure else rows:
        for column, value in row.values.items():
            is_comment = plain and column == columns[0] and str(value).startswith("#")
            if (used is None or column in used) and not str(value).isascii() and not is_comment:
                raise row.error(
                    f"the file is not in UTF-8, so '{column}' may not be {str(value)[:QUOTED]!r}; "
                    "save it as UTF-8 (in Excel, as “CSV UTF-8”)"
                )
    return rows


def _rows(
    source: str,
    text: str,
    columns: Sequence[str],
    aliases: Mapping[str, str],
    plain: bool,
    or_else: Sequence[str],
    used: Container[str] | None,
) -> list[Row]:
    if JSON_START.match(text):
        return list(_json_rows(source, text, aliases))
    for wanted in (columns, *([column] for column in or_else)):
        if header := _find_header(text, wanted, aliases):
            _, line, names = header
            read = [name for name in names if name and (used is None or name in used)]
            if twice := sorted(name for name, count in Counter(read).items() if count > 1):
                raise InputError(f"{source}, line {line}: the column '{twice[0]}' is there twice")
            return list(_csv_rows(source, text, *header))
    if not plain:
        raise InputError(f"{source}: found no header row with {', '.join(map(repr, columns))}")
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return [Row(source, number, {columns[0]: line.strip()}) for number, line in lines if line.strip()]


def _read_text(path: Path | str) -> tuple[str, bool]:
    try:
        if str(path) != "-" and Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GB")
        data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    text, is_sure = decode(data)
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as CSV or JSON Lines")
    return text, is_sure


def _column_names(cells: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    """An alias that loses to a better name for the same column keeps its own name."""
    names = [
        re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_") for cell in cells
    ]
    winners = {name: name for name in names if name not in aliases}
    for alias in filter(set(names).__contains__, aliases):
        winners.setdefault(aliases[alias], alias)
    ours = {name: column for column, name in winners.items()}
    return [ours.get(name, name) for name in names]


def _json_rows(source: str, text: str, aliases: Mapping[str, str]) -> Iterator[Row]:
    """Objects one after another, on a line each or indented, with or without an array around them."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    names: dict[tuple[str, ...], list[str]] = {}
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
        if (keys := tuple(value)) not in names:
            names[keys] = _column_names(keys, aliases)
        yield Row(source, line, dict(zip(names[keys], value.values(), strict=True)))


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
            names = _column_names(cells, aliases)
            if set(columns) <= set(names):
                found.append((separator, line, names))
    # The widest wins: a title above the header may itself read like a column name.
    return max(found, key=lambda header: (sum(map(bool, header[2])), len(header[2])), default=None)


def _csv_rows(source: str, text: str, separator: str, header_line: int, names: list[str]) -> Iterator[Row]:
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
