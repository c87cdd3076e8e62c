"""Rhino, through rhino3dm. It cannot mesh, so surfaces come from the meshes that Rhino saved with them."""

from pathlib import Path
from typing import Any

import numpy as np
import rhino3dm

from cadscout.pipelines.geometry.records import ModelError, Order
from cadscout.pipelines.geometry.scene import Points, Scene, assembled, joined, segments
from cadscout.pipelines.geometry.units import unit_named

STEPS_A_SPAN = 8
MAX_STEPS = 256


def read(_: Order, path: Path) -> Scene:
    model: Any = rhino3dm.File3dm.Read(str(path))
    if model is None:
        raise ModelError("it is damaged, or is no Rhino file")
    hidden_layers = {layer.Index for layer in model.Layers if not layer.IsVisible}
    visible = {
        one.Id: one
        for one in model.Objects
        if one.Attributes.Visible and one.Attributes.LayerIndex not in hidden_layers
    }
    members = {definition.Id: definition.GetObjectIds() for definition in model.InstanceDefinitions}
    members[None] = [key for key, one in visible.items() if not one.Attributes.IsInstanceDefinitionObject]

    def block(key: object) -> tuple[Scene, list[tuple[object, Points]]]:
        shapes = [visible[one].Geometry for one in members.get(key, ()) if one in visible]
        inserts = [one for one in shapes if isinstance(one, rhino3dm.InstanceReferenceGeometry)]
        return _content(shapes), [(one.ParentIdefId, _matrix(one.Xform)) for one in inserts]

    scene = assembled(None, block)
    scene.unit = unit_named(model.Settings.ModelUnitSystem.name)
    return scene


def _content(shapes: list[Any]) -> Scene:
    meshes, curves = [], []
    for shape in shapes:
        if isinstance(shape, rhino3dm.Curve):
            curves.append(shape)
        elif saved := [mesh for mesh in _saved_meshes(shape) if mesh]:
            meshes += saved
        elif isinstance(shape, rhino3dm.Brep | rhino3dm.Extrusion):
            # A file that was "saved small" has no meshes, and the edges still show its shape.
            body: Any = shape.ToBrep(True) if isinstance(shape, rhino3dm.Extrusion) else shape
            curves += [edge.ToNurbsCurve() for edge in body.Edges]
    return Scene(joined(list(map(_triangles, meshes)), 3), joined(list(map(_lines, curves)), 2))


def _saved_meshes(shape: Any) -> list[Any]:
    if isinstance(shape, rhino3dm.Brep):
        faces: Any = shape.Faces
        return [face.GetMesh(rhino3dm.MeshType.Any) for face in faces]
    if isinstance(shape, rhino3dm.Extrusion):
        return [shape.GetMesh(rhino3dm.MeshType.Any)]
    if isinstance(shape, rhino3dm.SubD):
        return [rhino3dm.Mesh.CreateFromSubDControlNet(shape)]
    return [shape] if isinstance(shape, rhino3dm.Mesh) else []


def _triangles(mesh: Any) -> Points:
    # Iterating these lists ends in an exception, which costs more than a small mesh.
    vertices, faces = mesh.Vertices, mesh.Faces
    points = np.reshape([_xyz(vertices[at]) for at in range(len(vertices))], (-1, 3))
    corners = (faces[at] for at in range(len(faces)))
    quads = np.array([(face.A, face.B, face.C, face.D) for face in corners], int).reshape(-1, 4)
    result: Points = points[np.concatenate([quads[:, :3], quads[quads[:, 2] != quads[:, 3]][:, [0, 2, 3]]])]
    return result


def _lines(curve: Any) -> Points:
    is_polyline, polyline = curve.TryGetPolyline()
    if is_polyline:
        return segments([_xyz(polyline[at]) for at in range(len(polyline))])
    steps = min(MAX_STEPS, STEPS_A_SPAN * (curve.SpanCount + 1))
    return segments(
        [_xyz(curve.PointAt(t)) for t in np.linspace(curve.Domain.T0, curve.Domain.T1, steps + 1)]
    )


def _xyz(point: Any) -> tuple[float, float, float]:
    return point.X, point.Y, point.Z


def _matrix(transform: Any) -> Points:
    return np.array([[getattr(transform, f"M{row}{column}") for column in range(4)] for row in range(4)])
