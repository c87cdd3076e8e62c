"""DWG, through the entities of ezdwg. Its conversion to DXF misplaces some of them."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import ezdwg
from ezdwg import raw

from cadscout.pipelines.geometry.readers.drafting import SOLIDS, UP, BlockBuilder, drawn
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.scene import Scene

MODEL, PAPER = "*MODEL_SPACE", "*PAPER_SPACE"
_SPACES = {1: PAPER, 2: MODEL}
_READ = (
    "LINE ARC CIRCLE ELLIPSE SPLINE LWPOLYLINE POLYLINE_2D POLYLINE_3D POLYLINE_MESH POLYLINE_PFACE 3DFACE"
    " INSERT MINSERT DIMENSION LEADER TEXT MTEXT ATTRIB"
)


def read(_: Order, path: Path) -> Scene:
    try:
        return _scene(str(path))
    finally:
        ezdwg.clear_decode_caches()


def _scene(path: str) -> Scene:
    document: Any = ezdwg.read(path)
    names = {handle: name.upper() for handle, name in raw.decode_block_header_names(path)}
    bases = {block["name"].upper(): block["base_point"] for block in raw.decode_write_blocks(path)}
    hidden = {layer for layer, frozen, off, *_ in raw.decode_layer_states(path) if frozen or off}
    layers = dict(raw.decode_layer_names(path))
    line_types = {handle: name for handle, name, *_ in raw.decode_linetypes(path)}
    layer_types = {layer: line_types.get(handle, "") for layer, handle in raw.decode_layer_linetypes(path)}
    drafts: dict[str, BlockBuilder] = defaultdict(BlockBuilder)

    def draft_for(handle: int) -> BlockBuilder:
        mode, owner = document.entity_placement(handle) or (2, None)
        return drafts[_SPACES.get(mode) or names.get(owner, "")]

    for entity in document.entities().query(_READ):
        values = entity.dxf
        if not values.get("invisible") and values.get("layer_handle") not in hidden:
            holder = values.get("owner_handle") if entity.dxftype == "ATTRIB" else None
            layer, own_type = values.get("layer_handle"), values.get("linetype") or "BYLAYER"
            line_type = layer_types.get(layer, "") if own_type == "BYLAYER" else own_type
            draft = draft_for(holder or entity.handle).part_for(
                entity.dxftype, layers.get(layer, ""), line_type
            )
            _add(draft, entity.dxftype, values, bases)
    for handle, _, _, _, kind, _ in raw.list_object_headers_with_type(path):
        # ezdwg does not decode a subdivision mesh either.
        if kind in SOLIDS or kind == "MESH":
            draft_for(handle).solids += 1
    return drawn([MODEL, PAPER], lambda name: drafts[name.upper()], document.header_variables())


def _add(draft: BlockBuilder, kind: str, values: dict[str, Any], bases: dict[str, Any]) -> None:
    normal, thickness = values.get("extrusion") or UP, values.get("thickness") or 0
    points = values.get("points") or []
    match kind:
        case "LINE":
            draft.line(values["start"], values["end"], normal, thickness)
        case "ARC" | "CIRCLE":
            angles = values.get("start_angle", 0), values.get("end_angle", 0)
            draft.arc(values["center"], values["radius"], *angles, normal, thickness)
        case "ELLIPSE":
            angles = values["start_angle"], values["end_angle"]
            draft.ellipse(values["center"], values["major_axis"], values["axis_ratio"], *angles, normal)
        case "SPLINE":
            draft.spline(
                values["degree"], values["control_points"], values["knots"], values["weights"], points
            )
        case "LWPOLYLINE" | "POLYLINE_2D":
            bulges = [*(values.get("bulges") or ()), *[0.0] * len(points)]
            corners = [(x, y, bulge) for (x, y, _), bulge in zip(points, bulges, strict=False)]
            draft.polyline(corners, values["closed"], values.get("elevation") or 0, normal, thickness)
        case "POLYLINE_3D":
            draft.path(points, values["closed"])
        case "POLYLINE_MESH":
            closed = bool(values["flags"] & 1), bool(values["flags"] & 32)
            draft.grid(points, values["m_vertex_count"], values["n_vertex_count"], closed)
        case "POLYLINE_PFACE":
            draft.polyface(values["vertices"], values["faces"])
        case "3DFACE":
            draft.quads(points)
        case "INSERT" | "MINSERT":
            name = (values.get("name") or "?").upper()
            draft.insert(name, values, normal, bases.get(name, (0, 0, 0)))
        case "DIMENSION":
            draft.dimension(values.get("anonymous_block_name"))
        case "LEADER":
            draft.path(points)
        case _:
            draft.texts.append(values.get("text") or "")
