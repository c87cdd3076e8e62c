"""SketchUp, through OpenSKP: what is visible, without the flat figure that is there to show the scale."""

from pathlib import Path
from typing import Any

import numpy as np
from openskp import SkpFile

from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.scene import Points, Scene, assembled, joined, triangulated


def read(_: Order, path: Path) -> Scene:
    model = SkpFile.open(path).parse()
    hidden_layers = {layer.name for layer in model.layers if layer.hidden}

    def block(key: int | None) -> tuple[Scene, list[tuple[int | None, Points]]]:
        definition = model.root if key is None else model.definitions[key]
        return _content(definition), [
            (instance.ref_idx, _matrix(instance.matrix))
            for instance in definition.instances
            if not instance.hidden
            and instance.layer not in hidden_layers
            and (inner := model.definitions.get(instance.ref_idx))
            and not (inner.always_faces_camera or inner.is_image)
        ]

    root: int | None = None
    scene = assembled(root, block)
    scene.unit = "in"
    if len(scene.triangles):
        scene.lines = scene.lines[:0]
    return scene


def _content(definition: Any) -> Scene:
    places = {key: (vertex.x, vertex.y, vertex.z) for key, vertex in definition.vertices.items()}
    edges = {
        key: (places[edge.v1_id], places[edge.v2_id])
        for key, edge in definition.edges.items()
        if edge.v1_id in places and edge.v2_id in places
    }
    triangles, polygons = [], []
    for face in definition.faces.values():
        rings = [[edges[key][sense != 1] for key, sense in loop if key in edges] for loop in face.loops]
        if face.hidden or not (rings := [ring for ring in rings if len(ring) >= 3]):
            continue
        if len(rings) == 1 and len(rings[0]) == 3:
            triangles.append(rings[0])
        else:
            polygons.append(triangulated([np.array(ring) for ring in rings]))
    lines = [edge for key, edge in edges.items() if not definition.edges[key].hidden]
    return Scene(joined([np.reshape(triangles, (-1, 3, 3)), *polygons], 3), np.reshape(lines, (-1, 2, 3)))


def _matrix(values: list[float]) -> Points:
    """SketchUp stores a rotation by rows, a translation, and a factor for both."""
    matrix = np.eye(4)
    if len(values) >= 12:
        matrix[:3, :3], matrix[:3, 3] = np.reshape(values[:9], (3, 3)), values[9:12]
        matrix[:3] *= values[12] if len(values) > 12 else 1
    return matrix
