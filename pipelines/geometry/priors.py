"""What is believed about a file's unit and a product's size before the file is looked at."""

import math
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.taxonomy.table import load_taxonomy

UNUSUAL_SHARE = 0.05
"""Of products are far from the typical size of their format."""
ANY_PRODUCT = (300.0, 0.9)
"""The largest side in mm of such a product, and how many powers of ten it varies by."""


@dataclass(frozen=True, slots=True)
class Habits:
    """An entry of `data/units.toml`."""

    trust: float | dict[str, float]
    odds: dict[str, float]
    typical: tuple[float, float]

    def chances(self, declared: str | None, is_imperial: bool = False) -> dict[str, float]:
        if declared is None:
            return dict(self.odds)
        trust = self.trust
        if isinstance(trust, dict):
            trust = (
                trust["other"] if is_imperial and declared == "in" else trust.get(declared, trust["other"])
            )
        chances = {unit: (1 - trust) * chance for unit, chance in self.odds.items()}
        return chances | {declared: trust + chances.get(declared, 0)}


@cache
def habits() -> dict[str, Habits]:
    return {
        name: Habits(entry["trust"], entry["odds"], tuple(entry["typical"]))
        for entry in _data("units.toml")["formats"]
        for name in entry["names"]
    }


@cache
def typical_size(type_id: str | None) -> tuple[float, float] | None:
    """For a type of the taxonomy, as `plausibility` takes it."""
    concept, sizes = load_taxonomy().types.get(type_id or ""), _data("typical_sizes.toml")
    if concept is None or concept.is_part:
        return None
    return next(((sizes[one][0], sizes[one][1]) for one in concept.lineage if one in sizes), None)


def typical_size_by_name(name: str) -> tuple[float, float] | None:
    """For the type that a file's name states."""
    concept = type_of_name(name.rpartition("/")[2].rpartition(".")[0].replace("_", " "))
    return typical_size(concept.id) if concept else None


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads(files("cadscout.pipelines.geometry").joinpath("data", name).read_text("utf-8"))


def plausibility(largest: float, typical: tuple[float, float]) -> float:
    """How likely a product is to have a largest side of so many mm, as a density over powers of ten."""

    def bell(middle: float, spread: float) -> float:
        return math.exp(-0.5 * (math.log10(largest / middle) / spread) ** 2) / spread

    return (1 - UNUSUAL_SHARE) * bell(*typical) + UNUSUAL_SHARE * bell(*ANY_PRODUCT)
