"""PLY and glTF, through trimesh. It gets a stream and no folder, so it can open no other file."""

import io
import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import trimesh

from cadscout.pipelines.geometry.records import ModelError, Order
from cadscout.pipelines.geometry.scene import Scene, check_count, joined, placed

_GLB_JSON_START = 20
_FULL_SCALE = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}
"""The whole number that stands for 1, by glTF's code for its type."""


class _Companions(dict[str, bytes]):
    def __missing__(self, reference: str) -> bytes:
        name = unquote(reference).replace("\\", "/").rpartition("/")[2]
        if name not in self:
            raise ModelError(f"its geometry is in another file, {name}, which did not come with it")
        return self[name]


def read(order: Order, _: Path) -> Scene:
    content = order.content.removeprefix(b"\xef\xbb\xbf")
    if order.format == "ply":
        return load(content, "ply", {})
    text = content[_GLB_JSON_START:] if order.format == "glb" else content.lstrip()
    header = json.JSONDecoder().raw_decode(text.decode("latin-1"))[0]
    if any("meshopt" in name for name in header.get("extensionsRequired", ())):
        raise ModelError("it is packed with meshopt, for which there is no reader")
    scene = load(content, order.format, order.companions, _full_scale(header))
    scene.unit, scene.up = "m", "y"
    return scene


def _full_scale(header: dict[str, Any]) -> int:
    """Optimisers store points as whole numbers that stand for fractions, which trimesh does not heed."""
    parts = (part for mesh in header.get("meshes", ()) for part in mesh["primitives"])
    points = (header["accessors"][part["attributes"].get("POSITION", 0)] for part in parts)
    return next((_FULL_SCALE[one["componentType"]] for one in points if one.get("normalized")), 1)


def load(content: bytes, format: str, companions: dict[str, bytes], full_scale: int = 1) -> Scene:
    loaded = trimesh.load_scene(
        io.BytesIO(content), format, _Companions(companions), skip_materials=True, process=False
    )
    nodes = [loaded.graph[node] for node in loaded.graph.nodes_geometry]
    meshes = [
        (mesh, matrix) for matrix, name in nodes if isinstance(mesh := loaded.geometry[name], trimesh.Trimesh)
    ]
    check_count(sum(len(mesh.faces) for mesh, _ in meshes))
    parts = [placed(np.asarray(mesh.triangles) / full_scale, matrix) for mesh, matrix in meshes]
    return Scene(joined(parts, 3), up=None)
