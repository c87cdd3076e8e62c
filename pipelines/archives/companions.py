"""The textures, materials and buffers that a model refers to."""

import mmap
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from cadscout.pipelines.cad.formats import extension_of

MAX_COMPANIONS = 2000
MAX_REFERENCE = 260
_REFERRING = frozenset(
    ["3ds", "c4d", "dae", "fbx", "gltf", "max", "mtl", "obj", "usda", "vrml", "wrl", "x3d"]
)
_EXTENSIONS = (
    "bin",
    "bmp",
    "dds",
    "exr",
    "gif",
    "hdr",
    "jpeg",
    "jpg",
    "ktx2",
    "mtl",
    "png",
    "tga",
    "tiff",
    "tif",
    "webp",
)
_NARROW = re.compile(rf"\.(?:{'|'.join(_EXTENSIONS)})(?![a-z])".encode(), re.IGNORECASE)
# 3ds Max writes names as UTF-16.
_WIDE = re.compile(
    b"\\.\0(?:%s)" % b"|".join(name.encode("utf-16-le") for name in _EXTENSIONS), re.IGNORECASE
)
_BEFORE_NAME = re.compile(r'[\x00-\x1f"<>@]')
_STATEMENT = re.compile(
    r"^\s*(?:mtllib|map_\w+|bump|disp|decal|refl|norm)\s+(?:-\w+\s+(?:(?:[-\d.]+|on|off)\s+)*)*",
    re.IGNORECASE,
)


def references(name: str, content: Path) -> list[str]:
    """The file names written in a model called `name`. In a binary model, stray bytes may precede them."""
    if extension_of(name) not in _REFERRING or not content.stat().st_size:
        return []
    found: dict[str, None] = {}
    with content.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for pattern, encoding, width in ((_NARROW, "utf-8", 1), (_WIDE, "utf-16-le", 2)):
            # A scanner would keep the map from being closed.
            at = 0
            while len(found) < MAX_COMPANIONS and (match := pattern.search(data, at)):
                at = match.end()
                text = data[max(at % width, at - MAX_REFERENCE * width) : at].decode(encoding, "replace")
                found[_STATEMENT.sub("", _BEFORE_NAME.split(text)[-1]).strip().replace("\\", "/")] = None
    return list(found)


class Neighbours:
    """The members of an archive that a model could refer to."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.by_name: dict[str, list[str]] = {}
        for path in paths:
            if extension_of(path) in (*_EXTENSIONS, "txt"):
                self.by_name.setdefault(posixpath.basename(path).lower(), []).append(path)

    def needed_by(self, model: str, written: Iterable[str]) -> set[str]:
        """Models often keep their author's own folders, so a name is sought anywhere, nearest first."""
        folder, needed = posixpath.dirname(model), set()
        for reference in written:
            reference = reference.replace("%20", " ")
            name = posixpath.basename(reference).lower()
            paths = next(
                (self.by_name[name[at:]] for at in range(len(name)) if name[at:] in self.by_name), None
            )
            if paths:
                meant = posixpath.normpath(posixpath.join(folder, reference)).lower()
                needed.add(
                    max(
                        paths,
                        key=lambda path: (len(posixpath.commonprefix([meant, path.lower()])), -len(path)),
                    )
                )
        if extension_of(model) == "rfa":
            # A Revit family's types are in a text file of the same name.
            types = f"{model[:-4]}.txt".lower()
            needed.update(
                path for path in self.by_name.get(posixpath.basename(types), ()) if path.lower() == types
            )
        return needed
