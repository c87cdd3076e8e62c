"""Small CAD files, made from boxes. Sizes are in mm, with z up, unless a function says otherwise."""

import io
import struct

import numpy as np
from PIL import Image

QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
Z_TO_Y = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def box(width, depth, height, at=(0, 0, 0)):
    corners = np.array(list(np.ndindex(2, 2, 2)), float) * (width, depth, height) + at
    return corners[[face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]]


def table(width=1600, depth=800, height=740):
    legs = [box(50, 50, height - 30, (x, y, 0)) for x in (0, width - 50) for y in (0, depth - 50)]
    return np.concatenate([box(width, depth, 30, (0, 0, height - 30)), *legs])


def chair(width=450, depth=480, height=850):
    return np.concatenate([table(width, depth, 450), box(width, 40, height - 450, (0, depth - 40, 450))])


def shelf(width=800, depth=300, height=2000):
    boards = [box(width, depth, 20, (0, 0, z)) for z in np.linspace(0, height - 20, 6)]
    sides = [box(20, depth, height, (x, 0, 0)) for x in (0, width - 20)]
    return np.concatenate([*boards, *sides, box(width, 8, height, (0, depth - 8, 0))])


def stl(triangles):
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = triangles
    return b"solid, though binary".ljust(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def text_stl(triangles):
    corners = ("".join("vertex {} {} {}\n".format(*corner) for corner in one) for one in triangles)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{one}endloop\nendfacet\n" for one in corners)
    return f"solid part\n{facets}endsolid part\n".encode()


def obj(triangles, head=""):
    vertices = "".join("v {} {} {}\n".format(*corner) for corner in triangles.reshape(-1, 3) @ Z_TO_Y)
    faces = "".join(f"f {n} {n + 1} {n + 2}\n" for n in range(1, 3 * len(triangles), 3))
    return f"{head}{vertices}{faces}".encode()


def gltf(triangles, uri):
    """The file, and the buffer that it names by `uri`."""
    buffer = (triangles @ Z_TO_Y / 1000).astype("<f4").tobytes()
    text = f"""{{"asset": {{"version": "2.0"}}, "scene": 0,
      "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
      "accessors": [{{"bufferView": 0,
        "componentType": 5126, "count": {3 * len(triangles)}, "type": "VEC3"}}],
      "bufferViews": [{{"buffer": 0, "byteLength": {len(buffer)}}}],
      "buffers": [{{"uri": "{uri}", "byteLength": {len(buffer)}}}]}}"""
    return text.encode(), buffer


def dxf(draw, units=4):
    """`draw` gets the model space."""
    import ezdxf

    document, text = ezdxf.new(units=units, setup=["linetypes"]), io.StringIO()
    draw(document.modelspace())
    document.write(text)
    return text.getvalue().encode()


def rectangle(width, depth, at=(0, 0)):
    return [(at[0] + x, at[1] + y) for x, y in [(0, 0), (width, 0), (width, depth), (0, depth), (0, 0)]]


def png(background=(33, 40, 48), ink=(255, 255, 255)):
    """A bar on a plain background."""
    image, file = Image.new("RGB", (128, 96), background), io.BytesIO()
    image.paste(ink, (30, 40, 100, 50))
    image.paste(ink, (30, 20, 36, 80))
    image.save(file, "PNG")
    return file.getvalue()


def sides(size):
    return size and [size.width, size.depth, size.height]
