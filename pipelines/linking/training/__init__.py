"""Trains the two models of linking: what a file's name names, and whose a file on a site is."""

from pathlib import Path

from cadscout.pipelines.linking.matching import load_model
from cadscout.pipelines.linking.training.names import train_names
from cadscout.pipelines.linking.training.placement import train_placement


def train(data: Path, out: Path) -> dict[str, float]:
    """Write both to the folder `out`. Placement learns from the installed name model."""
    figures = train_names(data, out)
    load_model.cache_clear()
    return figures | {f"placement_{name}": value for name, value in train_placement(data, out).items()}
