"""Reads a table that has a row, or a column, for each thing."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from cadscout.pipelines.cad.wording import says_cad
from cadscout.pipelines.extract import entries
from cadscout.pipelines.extract.cues import NUMBER_LABELS, Cue, cues
from cadscout.pipelines.extract.records import Entry, EntryList
from cadscout.pipelines.extract.tables import Cell, Grid, GridRow
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.sizes.statements import names_size

MOST = 0.7
"""The share of a column's cells that says what the column holds."""
SAMPLE = 30
MAX_HEAD = 50
MAX_VALUE = 200
BARCODE_DIGITS = 12


@dataclass(slots=True)
class _Columns:
    heads: list[str]
    name: int | None
    sku: int | None
    description: int | None
    values: list[int]


def read_rows(page: Page, grid: Grid, files: Set[str], has_files: bool) -> EntryList | None:
    """A table without a head is read only if it `has_files`."""
    heads, rows = grid.heads, grid.rows
    if not heads and _are_heads(rows[0].texts):
        heads, rows = rows[0].texts, rows[1:]
    rows = [row for row in rows if row.texts != heads]
    if (heads or has_files) and (columns := _columns(heads, [row.cells for row in rows[:SAMPLE]])):
        found = [_of_row(page, row, columns, files) for row in rows if len(row.cells) >= len(columns.heads)]
        return _listing(found, columns)
    return _read_across(grid)


def _read_across(grid: Grid) -> EntryList | None:
    """The labels are in the first column, and each further column is a variant."""
    rows = [row for row in grid.rows if len(row.cells) == len(grid.rows[0].cells) > 2]
    if not rows or not any(_is_number_head(row.texts[0]) for row in rows[:SAMPLE]):
        return None
    lines = [row.cells for row in rows]
    if len(grid.heads) == len(lines[0]):
        lines.insert(0, [Cell(text, rows[0].node, False) for text in ("Name", *grid.heads[1:])])
    labels, *things = zip(*lines, strict=True)
    columns = _columns([cell.text for cell in labels], things)
    blocks = grid.start, grid.start
    return _listing([_entry(cells, columns, blocks) for cells in things], columns) if columns else None


def _listing(found: list[Entry], columns: _Columns) -> EntryList | None:
    # Short numbers without a name only count the rows.
    found = [one for one in found if one.name or (one.sku and (len(one.sku) > 3 or not one.sku.isdigit()))]
    if len({(entry.name, entry.sku) for entry in found}) < 2:
        return None
    says_variants = columns.name is None or "variant" in entries.roles_of(columns.heads[columns.name])
    return EntryList(found, are_variants=says_variants)


def _is_number_head(text: str) -> bool:
    return len(text) <= MAX_HEAD and bool(cues(text) & NUMBER_LABELS)


def _are_heads(texts: list[str]) -> bool:
    """For a table whose markup does not set its head apart."""
    if any(len(text) > MAX_HEAD or entries.is_code(text) for text in texts):
        return False
    return any(map(_is_number_head, texts)) or sum(bool(entries.roles_of(text)) for text in texts) > 1


def _columns(heads: list[str], rows: Sequence[Sequence[Cell]]) -> _Columns | None:
    """By their heads, as far as their cells bear those out; without heads, by the cells alone."""
    width = len(heads) or max((len(row) for row in rows), default=0)
    cells = [[row[at] for row in rows if len(row) >= width and row[at].text] for at in range(width)]
    labels = heads or [""] * width
    free = [at for at in range(width) if cells[at] and "other" not in entries.roles_of(labels[at])]

    def holding(test: Callable[[str], bool], among: list[int]) -> int | None:
        fitting = (at for at in among if fmean(test(cell.text) for cell in cells[at]) >= MOST)
        return next(fitting, None)

    def headed(cue: Cue) -> list[int]:
        return [at for at in free if cues(labels[at]) & cue.value] if heads else list(free)

    sku = holding(entries.is_code, headed(Cue.SKU))
    free = [at for at in free if at != sku]
    named = [at for at in free if "name" in entries.roles_of(labels[at])] + headed(Cue.MODEL_NUMBER)
    name = holding(entries.is_name, named + headed(Cue.DESCRIPTION))
    if sku is None:
        sku = holding(_is_model_number, headed(Cue.MODEL_NUMBER)) if heads else None
        if sku is not None and sku == name:
            # Beside a model's code, a description of a few words is its name.
            brief = [at for at in headed(Cue.DESCRIPTION) if holding(entries.is_prose, [at]) is None]
            others = [at for at in named + brief if at != sku]
            name = next((at for at in others if holding(entries.is_name, [at]) is not None), name)
    if name is None:
        # The first column names the rows, unless it is a measure or a property of one product's versions.
        variant = [at for at in free if "variant" in entries.roles_of(labels[at]) and sku is not None]
        first = [at for at in free[:1] if not labels[at] and sku is not None]
        name = holding(entries.is_name, first or variant[:1])
    if name is None and sku is None:
        return None
    free = [at for at in free if at not in (name, sku)]
    description = holding(entries.is_prose, headed(Cue.DESCRIPTION))
    is_value = [
        at != description and not says_cad(labels[at]) and not all(cell.is_link for cell in cells[at])
        for at in free
    ]
    values = [at for at, keep in zip(free, is_value, strict=True) if keep and labels[at]]
    if (
        name is not None
        and labels[name]
        and ("variant" in entries.roles_of(labels[name]) or names_size(labels[name]))
    ):
        values.insert(0, name)
    return _Columns(labels, name, sku, description, values)


def _is_model_number(text: str) -> bool:
    return entries.is_code(text) and not (text.isdigit() and len(text) >= BARCODE_DIGITS)


def _of_row(page: Page, row: GridRow, columns: _Columns, files: Set[str]) -> Entry:
    entry = _entry(row.cells, columns, row.blocks)
    entry.image = entries.picture_in(page, [row.node])
    own = [row.cells[at].node for at in (columns.name, columns.sku) if at is not None]
    entry.pages = sorted(entries.pages_linked(page, [row.node, *own], files))
    return entry


def _entry(cells: Sequence[Cell], columns: _Columns, blocks: tuple[int, int]) -> Entry:
    name, sku, description = (
        "" if at is None else cells[at].text for at in (columns.name, columns.sku, columns.description)
    )
    values = ((columns.heads[at].strip(" :"), cells[at].text) for at in columns.values)
    return Entry(
        name=name if entries.is_name(name) else None,
        sku=sku if entries.is_code(sku) else None,
        description=description or None,
        attributes={head: text for head, text in values if len(text) <= MAX_VALUE and entries.is_value(text)},
        blocks=blocks,
    )
