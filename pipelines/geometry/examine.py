"""Reads one file and makes what was ordered from it. This runs in a reader process."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from cadscout.errors import CadscoutError
from cadscout.pipelines.cad.formats import kind_of
from cadscout.pipelines.geometry import layout, posture, preview, shape, viewing
from cadscout.pipelines.geometry.limits import MAX_MEMORY_BYTES
from cadscout.pipelines.geometry.readers import READERS, FormatReader, function
from cadscout.pipelines.geometry.records import PICTURE, Examination, Findings, Measurement, ModelError, Order
from cadscout.pipelines.geometry.scene import Scene, bounds, check_count

FEW_STRAYS = 50
"""Beside solids, so few lines and triangles show nothing of the product."""
LONGEST_REASON = 200
LARGEST_COORDINATE = 1e15


def examine(order: Order, path: Path) -> Examination:
    """`path` is a free place in an empty folder, for the libraries that read only from a disk."""
    result = Examination(Findings(order.format, kind_of(order.format)))
    findings, reader = result.findings, READERS.get(order.format, FormatReader())
    try:
        if order.format == PICTURE:
            result.preview = preview.of_picture(order.content, is_thumbnail=False)
        elif reader.geometry and not order.thumbnail_only:
            _describe(_read(order, reader.geometry, path), order, result)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        findings.error = _reason(error)
    if "preview" in order.outputs and not result.preview:
        result.preview = _thumbnail(order)
    if not (findings.error or result.preview or findings.measurement or findings.no_size):
        findings.error = "it is blank" if order.format == PICTURE else "it has no geometry that can be read"
        findings.error += ", and no picture" * bool(reader.thumbnail and "preview" in order.outputs)
    return result


def _read(order: Order, module: str, path: Path) -> Scene:
    path.write_bytes(order.content)
    scene: Scene = function(module, "read")(order, path)
    check_count(len(scene.triangles) + len(scene.lines))
    scene.triangles, scene.lines, scene.notes = (
        part[(np.abs(part) < LARGEST_COORDINATE).all(axis=(1, 2))]
        for part in (scene.triangles, scene.lines, scene.notes)
    )
    return scene


def _describe(scene: Scene, order: Order, result: Examination) -> None:
    findings = result.findings
    is_empty = not len(scene.points()) or not np.ptp(bounds(scene.points()), axis=0).any()
    is_drawing = not is_empty and layout.is_drawing(scene)
    if is_empty or (scene.solids and not is_drawing):
        findings.measurement = scene.stated
        if scene.solids:
            findings.kind, findings.no_size = "3d", "its solids cannot be measured"
        if (
            "preview" in order.outputs
            and not is_empty
            and len(scene.triangles) + len(scene.lines) > FEW_STRAYS
        ):
            result.preview = _thumbnail(order) or preview.of_model(scene)
        return
    findings.triangles = len(scene.triangles)
    if findings.kind != "bim":
        findings.kind = "2d" if is_drawing else "3d"
    if not is_drawing:
        posture.stand_up(scene, order.format)
    if len(scene.triangles) and not is_drawing:
        scene.triangles = layout.without_floor(scene.triangles)
    if "shape" in order.outputs and len(scene.triangles):
        result.shape = shape.describe(scene.triangles if is_drawing else layout.main_object(scene.triangles))
    if "mesh" in order.outputs and len(scene.triangles):
        result.mesh = viewing.packed(scene.triangles @ posture.front(scene.triangles))
    if is_drawing:
        layout.lay_flat(scene)
    findings.no_size = (layout.why_drawing_has_no_size if is_drawing else layout.why_model_has_no_size)(scene)
    if not findings.no_size:
        width, depth, height = np.ptp(bounds(scene.points()), axis=0).tolist()
        findings.measurement = Measurement((width, depth, height), scene.unit, is_imperial=scene.is_imperial)
    if "preview" in order.outputs:
        result.preview = (
            preview.of_drawing(scene.lines, scene.notes) if is_drawing else preview.of_model(scene)
        )


def _thumbnail(order: Order) -> bytes | None:
    finder = READERS.get(order.format, FormatReader()).thumbnail
    # A damaged thumbnail is as good as none, whatever its decoder raises.
    with suppress(Exception):
        for picture in function("thumbnails", finder)(order.content) if finder else ():
            with suppress(OSError, ValueError, ModelError):
                if made := preview.of_picture(picture, is_thumbnail=True):
                    return made
    return None


def _reason(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"reading it takes more than the limit of {MAX_MEMORY_BYTES >> 30} GB of memory"
    detail = " ".join(str(error).split())[:LONGEST_REASON]
    if isinstance(error, CadscoutError):
        return detail
    if isinstance(error, ImportError | PermissionError):
        return f"its reader cannot be loaded ({detail})"
    return f"it is damaged, or of a version that cannot be read ({detail or type(error).__name__})"
