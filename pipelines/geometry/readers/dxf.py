"""DXF, text or binary, through ezdxf."""

from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import recover
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.const import DXFError

from cadscout.pipelines.geometry.readers.drafting import HEADER_NAMES, SOLIDS, UP, BlockBuilder, drawn
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.scene import Scene

_SPLINE_FRAME = 16
"""The flag of a vertex that steers a smoothed polyline, and does not lie on it."""


def read(order: Order, path: Path) -> Scene:
    content = order.content.removeprefix(b"\xef\xbb\xbf")
    if not content.startswith(b"AutoCAD Binary DXF"):
        # Some programs pad their lines, and ezdxf then knows no section or entity by its name.
        path.write_bytes(b"\n".join(map(bytes.rstrip, content.splitlines())))
    document: Any
    try:
        document = readfile(path)
    except (OSError, DXFError):
        # This loader takes twice as long, and forgives what other programs write.
        document, _ = recover.readfile(path)
    hidden = {layer.dxf.name.upper() for layer in document.layers if layer.is_off() or layer.is_frozen()}
    layer_types = {layer.dxf.name.upper(): layer.dxf.linetype for layer in document.layers}

    def draft_of(name: str) -> BlockBuilder:
        draft = BlockBuilder()
        for entity in document.blocks.get(name) or ():
            values = entity.dxf.all_existing_dxf_attribs()
            layer, own_type = values.get("layer", "").upper(), values.get("linetype", "BYLAYER").upper()
            if not values.get("invisible") and layer not in hidden:
                line_type = layer_types.get(layer, "") if own_type == "BYLAYER" else own_type
                _add(draft.part_for(entity.dxftype(), layer, line_type), entity, values)
        return draft

    header = {name: document.header.get(f"${name.upper()}") for name in HEADER_NAMES}
    if b"$INSUNITS" not in order.content:
        # ezdxf makes up a header for a file that has none.
        header["insunits"] = None
    spaces = [document.layouts.get(name).block_record_name for name in document.layout_names_in_taborder()]
    return drawn(spaces, draft_of, header)


def _add(draft: BlockBuilder, entity: Any, values: dict[str, Any]) -> None:
    dxf, normal, thickness = entity.dxf, tuple(values.get("extrusion", UP)), values.get("thickness", 0)
    match entity.dxftype():
        case "LINE":
            draft.line(dxf.start.xyz, dxf.end.xyz, normal, thickness)
        case "ARC" | "CIRCLE":
            angles = values.get("start_angle", 0), values.get("end_angle", 0)
            draft.arc(dxf.center.xyz, dxf.radius, *angles, normal, thickness)
        case "ELLIPSE":
            draft.ellipse(
                dxf.center.xyz, dxf.major_axis.xyz, dxf.ratio, dxf.start_param, dxf.end_param, normal
            )
        case "SPLINE":
            draft.spline(dxf.degree, entity.control_points, entity.knots, entity.weights, entity.fit_points)
        case "LWPOLYLINE":
            draft.polyline(entity.get_points("xyb"), entity.closed, dxf.elevation, normal, thickness)
        case "POLYLINE":
            _add_polyline(draft, entity, normal, thickness)
        case "3DFACE":
            draft.quads([values.get(f"vtx{corner}", dxf.vtx2).xyz for corner in range(4)])
        case "MESH":
            points = np.reshape(entity.vertices, (-1, 3))
            for face in entity.faces:
                draft.polygon(points[list(face)])
        case "INSERT" if block := entity.block():
            draft.insert(dxf.name, values, normal, block.base_point.xyz)
            draft.texts += [attribute.dxf.text for attribute in entity.attribs]
        case "DIMENSION":
            draft.dimension(values.get("geometry"))
        case "LEADER":
            draft.path(list(map(tuple, entity.vertices)))
        case "TEXT" | "MTEXT":
            draft.texts.append(entity.plain_text())
        case kind:
            draft.solids += kind in SOLIDS


def _add_polyline(draft: BlockBuilder, entity: Any, normal: tuple[float, ...], thickness: float) -> None:
    vertices = [vertex for vertex in entity.vertices if not vertex.dxf.flags & _SPLINE_FRAME]
    if entity.is_poly_face_mesh:
        points = [vertex.dxf.location.xyz for vertex in vertices if not vertex.is_face_record]
        faces = [vertex.dxf for vertex in vertices if vertex.is_face_record]
        draft.polyface(points, [[face.get(f"vtx{corner}", 0) for corner in range(4)] for face in faces])
        return
    points = [vertex.dxf.location.xyz for vertex in vertices]
    if entity.is_polygon_mesh:
        draft.grid(points, entity.dxf.m_count, entity.dxf.n_count, (entity.is_m_closed, entity.is_n_closed))
    elif entity.is_3d_polyline:
        draft.path(points, entity.is_closed)
    else:
        corners = [(x, y, vertex.dxf.bulge) for (x, y, _), vertex in zip(points, vertices, strict=True)]
        draft.polyline(corners, entity.is_closed, entity.dxf.elevation.z, normal, thickness)
