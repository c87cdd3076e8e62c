"""Previews of one style: a grey model or a dark drawing, in the middle of a white square."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cadscout.pipelines.geometry.layout import main_object
from cadscout.pipelines.geometry.limits import MAX_PIXELS
from cadscout.pipelines.geometry.posture import front
from cadscout.pipelines.geometry.raster import nearest, normals, traced, unit_length
from cadscout.pipelines.geometry.records import ModelError
from cadscout.pipelines.geometry.scene import Points, Scene, bounds

SIZE = 384
DRAWN = 2 * SIZE
"""Pictures are drawn larger and then reduced, which smooths their edges."""
MARGIN = 0.06
AZIMUTH, ELEVATION = np.radians(32), np.radians(24)
LIGHT = unit_length(np.array([-0.35, -0.75, 0.56]))
"""To the right, down and towards the viewer."""
CREASE = np.cos(np.radians(38))
STEP_PIXELS = 4
"""A change in nearness of so many pixels, beyond the slope of the surface, is an edge."""
INK, NOTE_INK = 0.1, 0.65
"""Shades, from 0 for black to 1 for white."""
SHADES = 64
BLANK_SHARE = 0.998
"""An embedded picture with so much of one colour shows nothing."""
BACKGROUND_TOLERANCE, PLAIN_BORDER_SHARE = 8, 0.8
PICTURE_FORMATS = ["PNG", "DIB", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF"]
_DARKEST, _MIDDLE = (24, 31, 42), (128, 141, 158)

Shades = NDArray[np.float32]


def of_model(scene: Scene) -> bytes:
    """Seen from the front, the right and above. The scene stands upright."""
    right = np.array([np.cos(AZIMUTH), np.sin(AZIMUTH), 0])
    towards = np.array([right[1] * np.cos(ELEVATION), -right[0] * np.cos(ELEVATION), np.sin(ELEVATION)])
    camera = np.column_stack([right, np.cross(right, towards), towards])
    parts = main_object(scene.triangles if len(scene.triangles) else scene.lines)
    seen = parts.reshape(-1, 3) @ (front(parts) @ camera if len(scene.triangles) else camera)
    on_screen = fitted(seen, seen, DRAWN)
    if len(scene.triangles):
        return _png(_shaded(on_screen.reshape(-1, 3, 3)))
    return _png(np.where(_thick(traced(on_screen.reshape(-1, 2, 3), DRAWN)), INK, 1).astype(np.float32))


def of_drawing(lines: Points, notes: Points) -> bytes:
    """The lines lie in the plane of x and y."""
    lines, notes = lines * (1, -1, 0), notes * (1, -1, 0)
    frame = np.concatenate([lines, notes]).reshape(-1, 3)
    shades = np.ones((DRAWN, DRAWN), np.float32)
    for part, ink in ((notes, NOTE_INK), (lines, INK)):
        shades[_thick(traced(fitted(part, frame, DRAWN), DRAWN))] = ink
    return _png(shades)


def of_picture(content: bytes, *, is_thumbnail: bool) -> bytes | None:
    """None if it is blank. A thumbnail's background turns white, and its colours turn grey."""
    with Image.open(io.BytesIO(content), formats=PICTURE_FORMATS) as opened:
        if opened.width * opened.height > MAX_PIXELS:
            raise ModelError(f"it has more than the limit of {MAX_PIXELS:,} pixels")
        opened.draft("RGB", (DRAWN, DRAWN))
        image = ImageOps.exif_transpose(opened).convert("RGBA")
    image.thumbnail((DRAWN, DRAWN))
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if is_thumbnail:
        # The outermost pixels often belong to the window that was captured.
        image = ImageOps.crop(image, 1)
    behind = _background(np.asarray(image).astype(np.int16))
    if behind.mean() > BLANK_SHARE:
        return None
    if is_thumbnail:
        grey = np.asarray(image.convert("L"))
        # Light lines on a dark screen would vanish on white.
        is_negative = behind.any() and np.median(grey[behind]) < 110 and np.median(grey[~behind]) > 190
        image = Image.fromarray(np.where(behind, 255, 255 - grey if is_negative else grey).astype(np.uint8))
    inner = round(SIZE * (1 - 2 * MARGIN))
    image = ImageOps.contain(image.crop(Image.fromarray(~behind).getbbox()), (inner, inner))
    square = Image.new(image.mode, (SIZE, SIZE), "white")
    square.paste(image, ((SIZE - image.width) // 2, (SIZE - image.height) // 2))
    return _encoded(_tinted(square) if is_thumbnail else square)


def _background(pixels: NDArray[np.int16]) -> NDArray[np.bool_]:
    """The pixels of the border's colour, which may shade from top to bottom. None if the border is busy."""
    height = np.indices(pixels.shape[:2], np.float32)[0] / len(pixels)
    terms = height[:, :, None] ** np.arange(3, dtype=np.float32)
    border = np.ones(pixels.shape[:2], bool)
    border[1:-1, 1:-1] = False
    known, colours = terms[border], pixels[border]
    fit = np.vstack([np.median(colours, axis=0), np.zeros((2, 3))])
    for _ in range(3):
        misses = np.abs(known @ fit - colours).max(axis=1)
        near = misses <= np.quantile(misses, PLAIN_BORDER_SHARE)
        fit = np.linalg.lstsq(known[near], colours[near])[0]
    behind: NDArray[np.bool_] = (
        np.abs(terms @ fit.astype(np.float32) - pixels).max(axis=2) <= BACKGROUND_TOLERANCE
    )
    return behind if behind[border].mean() >= PLAIN_BORDER_SHARE else np.zeros_like(behind)


def fitted(points: Points, frame: Points, size: int) -> Points:
    """Scaled and moved so that the points of `frame` fill a square of `size` pixels, but for its margin."""
    low, high = bounds(frame)
    scale = size * (1 - 2 * MARGIN) / max((high - low)[:2].max(), 1e-30)
    result: Points = (points - (low + high) / 2) * scale + size / 2
    return result


def _shaded(triangles: Points) -> Shades:
    numbers, nearness = nearest(triangles, DRAWN)
    facing = unit_length(normals(triangles))
    # Makers' meshes often face inwards, so both sides of a triangle are lit alike.
    facing *= np.where(facing[:, 2:] < 0, -1, 1)
    light = 0.36 + 0.46 * np.maximum(facing @ LIGHT, 0) + 0.14 * facing[:, 2]
    shades: Shades = np.append(light, 1).astype(np.float32)[numbers]
    numbers, nearness, edges = numbers.ravel(), nearness.ravel(), np.zeros(DRAWN * DRAWN, bool)
    for axis, step in enumerate((1, DRAWN)):
        here = np.flatnonzero(numbers[:-step] != numbers[step:])
        one, other = numbers[here], numbers[here + step]
        slope = np.abs(facing[one, axis]) / np.maximum(facing[one, 2], 0.05)
        is_step = np.abs(nearness[here] - nearness[here + step]) > STEP_PIXELS + 2 * slope
        is_crease = np.einsum("ij,ij->i", facing[one], facing[other]) < CREASE
        is_outline = (one < 0) | (other < 0)
        edges[here[is_step | is_crease | is_outline]] = True
        edges[here[is_outline] + step] = True
    shades[edges.reshape(DRAWN, DRAWN)] *= 0.35
    return shades


def _thick(touched: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return touched | np.roll(touched, 1, axis=0) | np.roll(touched, 1, axis=1)


def _png(shades: Shades) -> bytes:
    return _encoded(_tinted(Image.fromarray((shades * 255).astype(np.uint8)).reduce(DRAWN // SIZE)))


def _tinted(grey: Image.Image) -> Image.Image:
    """With a palette of few shades, the file is a third of the size."""
    image = Image.fromarray(np.asarray(grey) // (256 // SHADES))
    ramp = np.linspace(0, 1, SHADES)
    channels = [
        np.interp(ramp, [0, 0.5, 1], stops) for stops in zip(_DARKEST, _MIDDLE, (255,) * 3, strict=True)
    ]
    image.putpalette(np.column_stack(channels).astype(np.uint8).tobytes())
    return image


def _encoded(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
