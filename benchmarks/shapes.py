"""How well search by shape finds a model's class, and how often a model is stood upright.

python -m benchmarks.shapes [--each N] [--seed N]      N made-up models of each of 24 classes
"""

import argparse
import json

import numpy as np

from benchmarks.furniture import models
from cadscout.pipelines.geometry import shape
from cadscout.pipelines.geometry.matching import ShapeMatcher, ShapeQuery
from cadscout.pipelines.geometry.posture import stand_up
from cadscout.pipelines.geometry.records import Findings, Measurement
from cadscout.pipelines.geometry.scene import Y_TO_Z, Scene

QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
UP_AXES = {"z": np.eye(3), "y": Y_TO_Z.T}


def stood_up(triangles):
    scene = Scene(triangles, up=None)
    stand_up(scene, "stl")
    return scene.triangles


def search(classes, made, chance):
    """Each query is a model of the catalogue, saved again with another turn, up axis, origin and unit."""
    shapes = [shape.describe(model) for model in made]
    largest = [np.ptp(model, axis=(0, 1)).max() for model in made]
    for number, model in enumerate(made):
        turn = np.linalg.matrix_power(QUARTER_TURN, chance.integers(4)) @ UP_AXES[chance.choice(["y", "z"])]
        saved = stood_up((model @ turn + chance.uniform(-500, 500)) / chance.choice([1, 10, 25.4, 1000]))
        findings = Findings("stl", measurement=Measurement(tuple(np.ptp(saved, axis=(0, 1)))))
        matcher = ShapeMatcher(ShapeQuery.of(shape.describe(saved), findings))
        found = np.argsort(-matcher.similarities(shapes, largest))
        alike = [classes[other] == classes[number] for other in found if other != number][:5]
        yield found[0] == number, alike[0], np.mean(alike)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--each", type=int, default=14)
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    classes, made = zip(*models(args.each, args.seed), strict=True)
    scores = np.mean(list(search(classes, made, np.random.default_rng(args.seed))), axis=0)
    figures = dict(zip(("same_first", "class_at_1", "class_at_5"), scores, strict=True))
    for place, shift in (("on_floor", 0), ("floating", 777)):
        for axis, turn in UP_AXES.items():
            upright = [np.allclose(stood_up((model + shift) @ turn), model + shift) for model in made]
            figures[f"upright_{axis}_{place}"] = np.mean(upright)
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
