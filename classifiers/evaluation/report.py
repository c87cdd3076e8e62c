"""An HTML report in one file: tables, confusion matrices and curves, with no scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

TEMPLATE = Path(__file__).with_name("report.html")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    @classmethod
    def of(cls, title: str, records: Sequence[Any]) -> "Table":
        """A column for each field of these dataclasses."""
        columns = [field.name.replace("_", " ") for field in fields(records[0])]
        return cls(title, columns, list(map(astuple, records)))


@dataclass(frozen=True)
class Confusion:
    title: str
    labels: Sequence[str]
    counts: Sequence[Sequence[int]]
    """A row for each true label, a column for each predicted one."""


@dataclass(frozen=True)
class Curves:
    title: str
    x: str
    y: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    """Points between 0 and 1, by name."""
    diagonal: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    parts: Sequence[Table | Confusion | Curves]


def render(title: str, sections: Sequence[Section]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda part: type(part).__name__
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(title=title, sections=sections)
