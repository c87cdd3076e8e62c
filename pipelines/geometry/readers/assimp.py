"""3DS, FBX and COLLADA, through Assimp. Its readers of these three open no file that a model names."""

import re
from pathlib import Path

import assimp_py
import numpy as np

from cadscout.pipelines.geometry.records import ModelError, Order
from cadscout.pipelines.geometry.scene import Points, Scene, check_count, joined, placed

_STEPS = assimp_py.Process_Triangulate | assimp_py.Process_SortByPType | assimp_py.Process_GlobalScale

# The binding refuses a whole model for one line in it, and SketchUp and Rhino export many.
_COLLADA_LINES = re.compile(rb"<(lines|linestrips)\b[^>]*(?<!/)>.*?</\1>", re.DOTALL)
_FBX_LINE = re.compile(rb'(?<=\0\x01GeometryS\x04\0\0\0)Line|(?<=", ")Line(?=" \{)')


def read(order: Order, path: Path) -> Scene:
    """Assimp turns the file's own up axis to y, and its own unit to metres. 3DS has no unit."""
    lines, instead = (_COLLADA_LINES, b"") if order.format == "dae" else (_FBX_LINE, b"Null")
    path.write_bytes(lines.sub(instead, order.content))
    try:
        loaded = assimp_py.import_file(str(path), _STEPS)
    except RuntimeError as error:
        detail = str(error).rpartition(str(path))[2].strip("': ")
        raise ModelError(f"it is damaged: {detail}") from error
    meshes = [_triangles(mesh) for mesh in loaded.meshes]
    uses: list[tuple[Points, Points]] = []
    nodes = [(loaded.root_node, np.eye(4))]
    for node, outer in nodes:
        matrix = outer @ np.array(node.transformation)
        uses += [(meshes[number], matrix) for number in node.mesh_indices]
        nodes += [(child, matrix) for child in node.children]
    check_count(sum(len(mesh) for mesh, _ in uses))
    triangles = joined([placed(mesh, matrix) for mesh, matrix in uses], 3)
    return Scene(triangles, unit=None if order.format == "3ds" else "m", up="y")


def _triangles(mesh: assimp_py.Mesh) -> Points:
    if not mesh.num_faces or len(mesh.indices) != 3 * mesh.num_faces:
        return np.zeros((0, 3, 3))
    result: Points = np.asarray(mesh.vertices, float).reshape(-1, 3)[np.asarray(mesh.indices).reshape(-1, 3)]
    return result
