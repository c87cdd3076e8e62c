"""STEP and IGES, through Open CASCADE."""

import re
from pathlib import Path

import cascadio
import numpy as np

from cadscout.pipelines.geometry.readers import meshes
from cadscout.pipelines.geometry.records import CUT_SHORT, ModelError, Order
from cadscout.pipelines.geometry.scene import Scene

DEFLECTION = 0.02
"""How far a triangle may lie from its surface, as a share of an edge's length."""
ANGLE = 0.35
"""The most radians between neighbouring triangles of a curved surface."""
RUNAWAY_MM = 1e6
"""A surface whose trimming fails can reach this far and much farther."""
HEADER_BYTES = 2048
# Neither format names an up axis. These programs draw with y up, and write their names into the header.
_Y_UP_PROGRAM = re.compile(rb"SolidWorks|SwSTEP|Inventor|Pro/ENGINEER|Creo", re.IGNORECASE)
# An assembly names the files of its parts in these, and Open CASCADE would open them.
_OTHER_FILE = re.compile(rb"DOCUMENT_FILE|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT", re.IGNORECASE)
_ENDINGS = {"step": re.compile(rb"END-ISO-10303-21"), "iges": re.compile(rb"S[ \d]+G[ \d]+D[ \d]+P[ \d]+T")}


def read(order: Order, _: Path) -> Scene:
    content, references = _OTHER_FILE.subn(b"UNREAD", order.content.removeprefix(b"\xef\xbb\xbf"))
    if not _ENDINGS[order.format].search(content):
        raise ModelError(CUT_SHORT)
    kind = cascadio.STEP if order.format == "step" else cascadio.IGES
    glb = cascadio.to_glb_bytes(content, kind, DEFLECTION, ANGLE, tol_relative=True, use_parallel=False)
    scene = meshes.load(glb, "glb", {}) if glb else Scene()
    if not len(scene.triangles):
        raise ModelError(
            "its parts are in other files" if references else "it is damaged, or has no surfaces"
        )
    scene.triangles *= 1000 if order.format == "step" else 1
    scene.triangles = scene.triangles[np.abs(scene.triangles).max(axis=(1, 2)) < RUNAWAY_MM]
    scene.unit, scene.up = "mm", "y" if _Y_UP_PROGRAM.search(content, 0, HEADER_BYTES) else None
    return scene
