"""Finds the addresses in a table of sites that has no header."""

import csv
import re
from collections.abc import Container, Sequence
from dataclasses import replace

from cadscout.errors import InputError
from cadscout.formats.tables import Row
from cadscout.pipelines.urls import typed_url

_SEPARATORS = "\t;,|"
_LIKE_AN_ADDRESS = re.compile(r"https?://\S+|([\w-]+\.)+([^\W\d]{2,}|xn--[\w-]+)(:\d+)?([/?]\S*)?", re.I)


def with_addresses(rows: Sequence[Row], column_names: Container[str]) -> list[Row] | None:
    """Each of the `rows` has a whole line as its `url`, which becomes the one cell that is an address.

    None if the lines are plain addresses.
    """
    lines = [row["url"] for row in rows]
    separator = max(_SEPARATORS, key=lambda one: sum(_is_split(line, one) for line in lines))
    if not any(_is_split(line, separator) for line in lines):
        return None
    return [_with_address(row, separator, column_names) for row in rows]


def is_address(cell: str) -> bool:
    """Stricter than what may be typed as a site, since "S.p.A" and "1.000" would pass for host names."""
    return bool(_LIKE_AN_ADDRESS.fullmatch(cell))


def _is_split(line: str, separator: str) -> bool:
    """Whether it is surely several cells. A path or a query may have a comma of its own."""
    cells = list(filter(None, _cells(line, separator)))
    if cells == [line.rstrip(_SEPARATORS).strip('"')] or not any(map(is_address, cells)):
        return False
    try:
        typed_url(line)
    except InputError:
        return True
    return not is_address(cells[0]) or bool(re.search(rf"\s|/{re.escape(separator)}", line))


def _cells(line: str, separator: str) -> list[str]:
    reader = csv.reader(line.splitlines(), delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cells in reader for cell in cells]


def _with_address(row: Row, separator: str, column_names: Container[str]) -> Row:
    cells = _cells(row["url"], separator)
    addresses = list(dict.fromkeys(filter(is_address, cells)))
    if len(addresses) > 1:
        raise row.error("it has several addresses; add a header row that calls the site's column 'url'")
    if not addresses and any(cell.lower() in column_names for cell in cells):
        raise row.error("the header row has no column 'url'")
    return replace(row, values={"url": addresses[0]} if addresses else {})
