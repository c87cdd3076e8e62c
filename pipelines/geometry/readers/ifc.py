"""IFC, through IfcOpenShell: the product itself, without the wall or the room that hosts it."""

import io
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ifcopenshell
import ifcopenshell.geom
import numpy as np

from cadscout.pipelines.geometry.records import CUT_SHORT, ModelError, Order
from cadscout.pipelines.geometry.scene import Points, Scene, joined

HOSTS = ("IfcWall", "IfcSlab", "IfcRoof", "IfcCovering")
UNSEEN = ("IfcFeatureElement", "IfcVirtualElement")
_NO_BODY = ("Box", "Axis", "FootPrint", "Annotation", "Clearance", "Lighting", "LightSource", "Profile")
# Drafts and early editions of the standard, whose geometry is that of the edition that followed.
_EDITION = re.compile(rb"'IFC2X(?:(4)\w*|2?_\w+|2)?'", re.IGNORECASE)
DEFLECTION = 0.002
"""In metres."""


def read(order: Order, path: Path) -> Scene:
    content = order.content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = archive.read(max(archive.infolist(), key=lambda entry: entry.file_size))
    if b"END-ISO-10303-21" not in content:
        raise ModelError(CUT_SHORT)
    path.write_bytes(_EDITION.sub(lambda found: b"'IFC4'" if found[1] else b"'IFC2X3'", content, count=1))
    model: Any = ifcopenshell.open(path)
    elements = [one for one in model.by_type("IfcElement") if not any(map(one.is_a, UNSEEN))]
    hosts = [one for one in elements if any(map(one.is_a, HOSTS))]
    # A library file may hold only a type, and no placed copy of it. Several types would overlap.
    maps = [one.MappedRepresentation for one in model.by_type("IfcRepresentationMap")]
    choices = [
        _bodies(set(elements) - set(hosts)),
        _bodies(hosts),
        *([(one,)] for one in filter(_is_body, maps)),
    ]
    for shapes in choices:
        if len(triangles := joined([_mesh(*shape) for shape in shapes], 3)):
            return Scene(triangles, unit="m")
    raise ModelError("it has no geometry that can be built")


def _is_body(representation: Any) -> bool:
    is_box = representation.RepresentationType == "BoundingBox"
    return not is_box and representation.RepresentationIdentifier not in _NO_BODY


def _bodies(elements: Iterable[Any]) -> list[tuple[Any, ...]]:
    return [
        (element, representation)
        for element in sorted(elements, key=lambda one: one.id())
        if element.Representation
        for representation in filter(_is_body, element.Representation.Representations)
    ]


def _mesh(*shape: Any) -> Points:
    settings: Any = ifcopenshell.geom.settings()  # type: ignore[no-untyped-call]
    settings.set("use-world-coords", True)
    settings.set("mesher-linear-deflection", DEFLECTION)
    with suppress(RuntimeError):
        made: Any = ifcopenshell.geom.create_shape(settings, *shape)
        mesh = getattr(made, "geometry", made)
        result: Points = np.reshape(mesh.verts, (-1, 3))[np.array(mesh.faces, int).reshape(-1, 3)].astype(
            float
        )
        return result
    return np.zeros((0, 3, 3))
