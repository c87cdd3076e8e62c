"""The table of formats. A reader's module, and with it its library, is imported on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from cadscout.errors import CadscoutError
from cadscout.extras import needs_extra


@dataclass(frozen=True, slots=True)
class FormatReader:
    geometry: str | None = None
    """The module whose `read(order, path)` gives a `Scene`."""
    thumbnail: str | None = None
    """The function in `thumbnails` that gives the pictures which the file embeds."""
    library: str | None = None
    """One that a plain install may lack. The extra `kernels` has them all."""


_COMPOUND = FormatReader(thumbnail="of_compound_file")
_ASSIMP = FormatReader("assimp", library="assimp_py")
READERS: dict[str, FormatReader] = {
    # The formats that tell most about a product for the fewest bytes and seconds come first.
    "glb": FormatReader("meshes"),
    "step": FormatReader("brep", library="cascadio"),
    "skp": FormatReader("sketchup", "of_embedded_png"),
    "ifc": FormatReader("ifc", library="ifcopenshell"),
    "fbx": _ASSIMP,
    "dae": _ASSIMP,
    "3ds": _ASSIMP,
    "obj": FormatReader("obj"),
    "stl": FormatReader("stl"),
    "gltf": FormatReader("meshes"),
    "3dm": FormatReader("rhino"),
    "iges": FormatReader("brep", library="cascadio"),
    "ply": FormatReader("meshes"),
    "sldprt": FormatReader("solidworks", "of_solidworks"),
    "dwg": FormatReader("dwg", "of_dwg"),
    "dxf": FormatReader("dxf", "of_dxf"),
    "rfa": FormatReader("revit", "of_compound_file"),
    "sldasm": FormatReader(thumbnail="of_solidworks"),
    "slddrw": FormatReader(thumbnail="of_solidworks"),
    "gsm": FormatReader(thumbnail="of_embedded_png"),
    "ipt": _COMPOUND,
    "iam": _COMPOUND,
    "idw": _COMPOUND,
    "max": _COMPOUND,
    "rvt": _COMPOUND,
}


def why_unreadable(format: str | None) -> str | None:
    """None if this installation reads the format."""
    if format not in READERS:
        return f"there is no reader for {format.upper()} files" if format else "it is no CAD file"
    library = READERS[format].library
    try:
        with needs_extra("kernels", f"reading {format.upper()}"):
            if library and not find_spec(library):
                raise ModuleNotFoundError(name=library)
    except CadscoutError as error:
        return str(error)
    return None


def function(module: str, name: str) -> Callable[..., Any]:
    found: Callable[..., Any] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
