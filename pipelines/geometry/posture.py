"""Which way up a model stands, and where its front is."""

import numpy as np

from cadscout.pipelines.geometry.raster import normals
from cadscout.pipelines.geometry.scene import Y_TO_Z, Points, Scene, bounds

Y_UP_ODDS, OTHER_ODDS = {"obj": 1.5, "ply": 0.6}, -1.4
"""The log odds that a format's up axis is y and not z, by its custom."""
ON_FLOOR = 4.0
"""What speaks for an axis if the model rests on the plane at 0."""
SPREAD, TIPPING, FEET, SHELVES, LOPSIDED = 3.3, -2.0, 1.4, 2.0, 1.8
"""The weights in `_footing`. They are from a logistic regression on made-up and real furniture."""
GROUND, FOOT_HEIGHT, FOOT_AREA = 0.01, 0.05, 0.03
"""As shares of the height and the surface: what touches the ground, and what makes mere feet."""
LEVEL = 0.975
"""The cosine between the up axis and a level face."""
BACK_HEIGHT, BACK_OFFSET = 0.82, 0.17
"""A model has a back if what lies above this share of its height is so far off its middle."""


def stand_up(scene: Scene, format: str) -> None:
    """Make z the up axis. Where the file does not say, the model should stand as products do."""
    if scene.up is None and len(scene.triangles):
        odds = Y_UP_ODDS.get(format, OTHER_ODDS) + _footing(scene.triangles, 1) - _footing(scene.triangles, 2)
        scene.up = "y" if odds > 0 else "z"
    if scene.up == "y":
        scene.move(Y_TO_Z)
    scene.up = "z"


def _footing(triangles: Points, axis: int) -> float:
    """How much speaks for an axis as the one that points up."""
    low, high = bounds(triangles)
    extents = np.maximum(high - low, 1e-30)
    places, facing = (triangles - low) / extents, normals(triangles)
    areas, middles = np.linalg.norm(facing, axis=1), np.einsum("ijk->ik", places) / 3
    shares, heights = areas / max(areas.sum(), 1e-30), middles[:, axis]
    centre = shares @ middles
    feet = np.array(bounds(places[places[:, :, axis] <= GROUND]))
    spread = np.sqrt(np.delete(np.ptp(feet, axis=0), axis).prod())
    # Seats and shelves are level faces between the foot and the top.
    is_shelf = (np.abs(facing[:, axis]) > LEVEL * areas) & (np.abs(heights - 0.5) < 0.4)
    return float(
        ON_FLOOR * (abs(low[axis]) < GROUND / 2 * extents[axis])
        + spread * (SPREAD + FEET * (shares @ (heights < FOOT_HEIGHT) < FOOT_AREA))
        + TIPPING * np.abs(np.delete(feet.mean(axis=0) - centre, axis)).max()
        + SHELVES * (shares @ is_shelf)
        + LOPSIDED * abs(centre[axis] - 0.5)
    )


def front(triangles: Points) -> Points:
    """The turn that brings a seat's open side to the front. A model without a clear back is not turned."""
    low, high = bounds(triangles)
    places = (triangles.reshape(-1, 3) - low) / np.maximum(high - low, 1e-30)
    top = places[places[:, 2] >= BACK_HEIGHT * places[:, 2].max()]
    offset = np.mean(bounds(top), axis=0)[:2] - 0.5
    axis = int(np.abs(offset).argmax())
    if abs(offset[axis]) < BACK_OFFSET or abs(offset[1 - axis]) > BACK_OFFSET / 3:
        return np.eye(3)
    back = np.eye(3)[axis] * np.sign(offset[axis])
    return np.column_stack([np.cross(back, (0, 0, 1)), back, (0, 0, 1)])
