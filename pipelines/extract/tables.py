"""Tables of more than two columns."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from cadscout.pipelines.extract.outline import Outline
from cadscout.pipelines.page.blocks import spaced_text
from cadscout.pipelines.page.records import Kind

MAX_ROWS = 200
MAX_TABLES = 10
MAX_COLUMNS = 30
_UNIT = re.compile(r"(?![A-Z][a-z]{2})[^\d\s]{0,6}")


def column_under(outline: Outline, block: int) -> list[str]:
    """The cells below the one that holds a block, if that one is in a table's head."""
    layout = outline.layout
    cell = next((box for box in outline.around(block)[::-1][:3] if _is_cell(layout.kinds[box])), None)
    row = None if cell is None else layout.nodes[cell].parent
    if cell is None or row is None or row.tag != "tr":
        return []
    rows = _rows_around(row)
    if not rows or rows[0].mem_id != row.mem_id:
        return []
    heads = [node.mem_id for node in row.iter()]
    at = heads.index(layout.nodes[cell].mem_id)
    below = (list(other.iter()) for other in rows[1:])
    return [spaced_text(cells[at]) for cells in below if len(cells) == len(heads)]


def wide_pairs(outline: Outline, anchor: int) -> Iterator[tuple[int, str, str]]:
    """(block, label, value) of "label, value, unit" rows, and of the columns whose rows all agree."""
    is_wide = (outline.box_kinds == Kind.ROW) & (outline.spans > 2) & (outline.starts > anchor)
    seen: set[int] = set()
    nodes = outline.layout.nodes
    unseen = (box for box in is_wide.nonzero()[0].tolist() if nodes[box].mem_id not in seen)
    for box in islice(unseen, MAX_TABLES):
        rows = _rows_around(nodes[box])
        seen.update(row.mem_id for row in rows)
        if rows and not any(row.css_first("table") for row in rows[:3]):
            yield from ((int(outline.starts[box]), label, value) for label, value in _pairs(rows))


def _pairs(rows: list[LexborNode]) -> Iterator[tuple[str, str]]:
    texts = [[spaced_text(cell) for cell in islice(row.iter(), MAX_COLUMNS)] for row in rows]
    has_head = (
        all(cell.tag == "th" for cell in rows[0].iter()) or getattr(rows[0].parent, "tag", "") == "thead"
    )
    body = texts[has_head:]
    measures = [(row[0], _with_unit(*row[1:])) for row in body if len(row) == 3]
    if len(measures) > 1 and all(value for _, value in measures):
        yield from measures
    elif has_head and body and all(len(row) == len(texts[0]) for row in body):
        for label, *values in zip(*texts, strict=True):
            if len(set(values)) == 1:
                yield label, values[0]


def _with_unit(first: str, second: str) -> str:
    """Empty unless one is a number and the other a unit or blank."""
    for value, unit in ((first, second), (second, first)):
        if value and _UNIT.fullmatch(unit) and (not unit or any(map(str.isdigit, value))):
            return f"{value} {unit}".strip()
    return ""


def _rows_around(row: LexborNode) -> list[LexborNode]:
    table = row.parent and row.parent.parent
    rows = (own for section in (table.iter() if table else ()) for own in section.iter() if own.tag == "tr")
    return list(islice(rows, MAX_ROWS))


def _is_cell(kind: int) -> bool:
    return kind in (Kind.CELL, Kind.TERM)
