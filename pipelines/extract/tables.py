"""Reads tables into grids of cells, and finds the labelled values in those of more than two columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from cadscout.pipelines.page.records import Page
from cadscout.pipelines.sizes.statements import names_size

MAX_ROWS = 20_000
MAX_COLUMNS = 40
MAX_HEAD_ROWS = 3
_UNIT = re.compile(r"(?![A-Z][a-z]{2})[^\d\s]{0,6}")


class Cell(NamedTuple):
    text: str
    node: LexborNode
    is_link: bool


@dataclass(slots=True)
class GridRow:
    cells: list[Cell]
    """A cell that spans several rows or columns stands in each."""
    node: LexborNode
    blocks: tuple[int, int]

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def is_title(self) -> bool:
        """One cell fills it."""
        return all(cell is self.cells[0] for cell in self.cells)

    @property
    def is_head(self) -> bool:
        in_head = self.node.parent is not None and self.node.parent.tag == "thead"
        return in_head or all(cell.node.tag == "th" or not cell.text for cell in self.cells)


@dataclass(slots=True)
class Grid:
    """A table, less its title rows."""

    heads: list[str]
    """Empty unless the markup sets the head apart. Several rows of heads are joined, as in "Size (mm) W"."""
    rows: list[GridRow]
    start: int
    """Its first block."""


def read_grids(page: Page, *, thorough: bool = False) -> Iterator[Grid]:
    """Two columns without a head are labels and values, and are read only if `thorough`.

    Tables that hold other tables only lay the page out, and are passed over.
    """
    for table in page.tree.tags("table"):
        nodes = [row for section in table.iter() for row in section.iter() if row.tag == "tr"][:MAX_ROWS]
        box = page.box_numbers.get(table.mem_id)
        width = max((sum(1 for _ in row.iter()) for row in nodes[:MAX_HEAD_ROWS]), default=0)
        if box is None or len(nodes) < 2 or width < 2 or len(table.css("table")) > 1:
            continue
        if width == 2 and not thorough and nodes[0].css_first("td"):
            continue
        # A title such as "Dimensions (cm)" is part of each head below it.
        rows = [r for r in _rows(page, nodes) if not r.is_title or (r.is_head and names_size(r.texts[0]))]
        count = next((at for at, row in enumerate(rows) if not row.is_head), MAX_HEAD_ROWS + 1)
        count = count if count <= MAX_HEAD_ROWS else int(len(rows) > 1)
        columns = zip(*(row.texts for row in rows[:count]), strict=False)
        heads = [" ".join(dict.fromkeys(filter(None, column))) for column in columns]
        if rows[count:]:
            yield Grid(heads, rows[count:], page.layout.starts[box])


def _rows(page: Page, nodes: list[LexborNode]) -> Iterator[GridRow]:
    layout = page.layout
    reaching: dict[int, tuple[Cell, int]] = {}
    """The cells that reach down from earlier rows, by column, each with its last row."""
    for number, node in enumerate(nodes):
        if (box := page.box_numbers.get(node.mem_id)) is None:
            continue
        cells = {column: cell for column, (cell, last) in reaching.items() if last >= number}
        column = 0
        for child in islice(node.iter(), MAX_COLUMNS):
            if child.tag not in ("td", "th"):
                continue
            cell, attributes = _cell(page, child), child.attributes
            for _ in range(min(_span(attributes.get("colspan")), MAX_COLUMNS)):
                while column in cells:
                    column += 1
                cells[column] = cell
                if "rowspan" in attributes:
                    reaching[column] = cell, number + _span(attributes["rowspan"]) - 1
        ordered = [cells[column] for column in sorted(cells)][:MAX_COLUMNS]
        if ordered:
            yield GridRow(ordered, node, (layout.starts[box], layout.ends[box]))


def _cell(page: Page, node: LexborNode) -> Cell:
    layout, box = page.layout, page.box_numbers.get(node.mem_id)
    if box is None:
        return Cell("", node, False)
    blocks = slice(layout.starts[box], layout.ends[box])
    text = " ".join(layout.texts[blocks])
    return Cell(text, node, 2 * sum(layout.linked[blocks]) > len(text))


def _span(value: str | None) -> int:
    return max(1, int(value[:5])) if value and value.isdecimal() else 1


def wide_pairs(grid: Grid) -> Iterator[tuple[str, str]]:
    """(label, value) of "label, value, unit" rows, and of the columns whose rows all agree."""
    body = [row.texts for row in grid.rows]
    measures = [(row[0], _with_unit(*row[1:])) for row in body if len(row) == 3]
    if len(measures) > 1 and all(value for _, value in measures):
        yield from measures
    elif all(len(row) == len(grid.heads) for row in body):
        for label, cell, *values in zip(grid.heads, grid.rows[0].cells, *body, strict=True):
            if len(set(values)) == 1 and not cell.is_link:
                yield label, values[0]


def _with_unit(first: str, second: str) -> str:
    """Empty unless one is a number and the other a unit or blank."""
    for value, unit in ((first, second), (second, first)):
        if value and _UNIT.fullmatch(unit) and (not unit or any(map(str.isdigit, value))):
            return f"{value} {unit}".strip()
    return ""
