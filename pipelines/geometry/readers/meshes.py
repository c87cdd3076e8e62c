"""OBJ, PLY and glTF, through trimesh. It gets a stream and no folder, so it can open no other file."""

import io
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import trimesh

from cadscout.pipelines.geometry.records import ModelError, Order
from cadscout.pipelines.geometry.scene import Scene, check_count, joined, placed
from cadscout.pipelines.geometry.units import unit_named

_UNIT_COMMENT = re.compile(rb"^#.{0,60}?\bunits?\b\W+(?:are |in |is )?([a-z]+)", re.IGNORECASE | re.MULTILINE)
_HEADER_BYTES = 1024


class _Companions(dict[str, bytes]):
    def __missing__(self, reference: str) -> bytes:
        name = unquote(reference).replace("\\", "/").rpartition("/")[2]
        if name not in self:
            raise ModelError(f"its geometry is in another file, {name}, which did not come with it")
        return self[name]


def read(order: Order, _: Path) -> Scene:
    scene = load(order.content.removeprefix(b"\xef\xbb\xbf"), order.format, order.companions)
    if order.format in ("glb", "gltf"):
        scene.unit, scene.up = "m", "y"
    elif comment := _UNIT_COMMENT.search(order.content, 0, _HEADER_BYTES):
        scene.unit = unit_named(comment[1].decode())
    return scene


def load(content: bytes, format: str, companions: dict[str, bytes]) -> Scene:
    if format == "obj":
        # Names and comments come in any encoding, and only the numbers matter here.
        content = content.decode("ascii", "ignore").replace("\r\n", "\n").replace("\r", "\n").encode()
    loaded = trimesh.load_scene(
        io.BytesIO(content), format, _Companions(companions), skip_materials=True, process=False
    )
    nodes = [loaded.graph[node] for node in loaded.graph.nodes_geometry]
    meshes = [
        (mesh, matrix) for matrix, name in nodes if isinstance(mesh := loaded.geometry[name], trimesh.Trimesh)
    ]
    check_count(sum(len(mesh.faces) for mesh, _ in meshes))
    return Scene(joined([placed(np.asarray(mesh.triangles), matrix) for mesh, matrix in meshes], 3), up=None)
