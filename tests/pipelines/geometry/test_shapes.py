import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cadscout.pipelines.geometry import raster, shape, viewing
from cadscout.pipelines.geometry.alignment import QUARTER_TURNS
from cadscout.pipelines.geometry.matching import ShapeMatcher, ShapeQuery
from cadscout.pipelines.geometry.posture import stand_up
from cadscout.pipelines.geometry.scene import Y_TO_Z, Scene
from tests.models import chair, shelf, stl, table


@pytest.fixture(scope="module")
def stored():
    return [shape.describe(model) for model in (chair(), chair(480, 520, 800), table(), shelf())]


@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), is_quarter_turn=st.booleans())
def test_a_model_finds_itself_and_then_its_kind_however_it_was_saved(stored, seed, is_quarter_turn):
    chance = np.random.default_rng(seed)
    turn = chance.choice(QUARTER_TURNS) if is_quarter_turn else np.linalg.qr(chance.normal(size=(3, 3)))[0]
    saved = (chance.permutation(chair()) @ turn + chance.normal(size=3) * 900) * chance.choice(
        [0.001, 1, 3.7]
    )
    scores = ShapeMatcher(ShapeQuery(shape.describe(saved))).similarities(stored, [0] * 4)
    assert list(np.argsort(-scores)[:2]) == [0, 1]
    assert scores[0] > 0.95


@pytest.mark.parametrize("unit", [1, 10, 25.4, 1000])
def test_of_two_alike_the_one_of_the_querys_size_comes_first_in_any_unit(unit):
    models = [table(1200, 800, 740), table(1200, 800, 740) * 0.35, table(1550, 800, 740)]
    query = ShapeQuery(shape.describe(table()), [1600 / unit * mm for mm in (1, 10, 25.4, 1000)])
    scores = ShapeMatcher(query).similarities(list(map(shape.describe, models)), [1200, 420, 1550])
    assert scores[0] > scores[1] + 0.01


def test_among_copies_of_one_shape_the_very_size_tells_the_querys_unit():
    # Read as inches, the query would be near the many large ones.
    largest = [160, 3900, 4000, 4100, 4200, 200]
    query = ShapeQuery(shape.describe(table()), [160 * mm for mm in (1, 10, 25.4, 1000)])
    scores = ShapeMatcher(query).similarities([query.shape] * len(largest), largest)
    assert list(np.argsort(-scores)[:2]) == [0, 5]


def test_a_rescaled_model_finds_itself_before_a_like_one_of_its_size():
    stored = list(map(shape.describe, (table(), table(1300, 800, 740))))
    assert ShapeMatcher(ShapeQuery(stored[0], [300])).similarities(stored, [1600, 310]).argmax() == 0


@pytest.mark.parametrize("format", ["stl", "obj"])
@pytest.mark.parametrize("turn", [np.eye(3), Y_TO_Z.T], ids=["z up", "y up"])
@pytest.mark.parametrize("model", [chair, table])
def test_a_model_is_stood_up_wherever_its_origin_is(model, turn, format):
    scene = Scene((model() + 777) @ turn, up=None)
    stand_up(scene, format)
    assert scene.triangles == pytest.approx(model() + 777)


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_each_pixel_shows_the_nearest_triangle_over_its_centre(seed):
    triangles = np.random.default_rng(seed).uniform(-4, 20, (6, 3, 3))
    centres = np.column_stack([np.argwhere(np.ones((16, 16)))[:, ::-1] + 0.5, np.ones(256)])
    shares = centres @ np.linalg.inv(np.dstack([triangles[:, :, :2], np.ones((6, 3))]))
    nearness = np.where(
        (shares >= 0).all(axis=2), np.einsum("tpc,tc->tp", shares, triangles[:, :, 2]), -np.inf
    )
    expected = np.where(np.isinf(nearness).all(axis=0), -1, nearness.argmax(axis=0))
    assert (raster.nearest(triangles, 16)[0].ravel() != expected).sum() <= 1


def test_a_chair_is_shown_shaded_and_from_its_front_whichever_way_it_faces(read):
    def shades(model):
        return np.asarray(
            Image.open(io.BytesIO(read("stl", stl(model), "preview").preview)).convert("L"), int
        )

    ahead, turned = shades(chair()), shades(chair() * (-1, -1, 1))
    assert np.abs(ahead - turned).mean() < 1
    assert ahead[0, 0] == 255
    assert (np.bincount(ahead.ravel())[:255] > 0.01 * ahead.size).sum() >= 3


def test_a_large_mesh_is_reduced_for_the_viewer_and_keeps_its_extents(monkeypatch):
    monkeypatch.setattr(viewing, "MAX_TRIANGLES", 500)
    angles = np.linspace(0, 2 * np.pi, 3000)
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(3000)])
    cone = np.stack([rim[:-1], rim[1:], np.tile((0, 0, 1.0), (2999, 1))], axis=1)
    mesh = np.frombuffer(viewing.packed(cone), "<i2").reshape(-1, 3, 3) / 32767
    assert 100 < len(mesh) <= 500
    assert np.ptp(mesh, axis=(0, 1)) == pytest.approx((2, 2, 1), abs=0.02)
