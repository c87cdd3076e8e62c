import numpy as np
import pytest

from cadscout.classifiers.core.trees import Trees

lightgbm = pytest.importorskip("lightgbm")


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(900, 3)), random.integers(-2, 3, (900, 3))]).astype(
        np.float32
    )
    return rows, (rows[:, 0] * rows[:, 3] + rows[:, 4] > 0).astype(float)


def booster(rows, labels, leaves):
    settings = {"objective": "binary", "num_leaves": leaves, "verbose": -1, "num_threads": 1}
    return lightgbm.train(settings, lightgbm.Dataset(rows, labels), 30)


@pytest.mark.parametrize("leaves", [2, 5, 9])
def test_arrays_score_as_the_trainer_does(sample, leaves):
    rows, labels = sample
    trained = booster(rows, labels, leaves)
    trees = Trees.from_lightgbm(trained.dump_model())
    assert trees.probabilities(rows) == pytest.approx(trained.predict(rows), abs=1e-5)


def test_larger_trees_are_refused(sample):
    with pytest.raises(ValueError, match="at most 9 leaves"):
        Trees.from_lightgbm(booster(*sample, 20).dump_model())


def test_saved_trees_score_the_same(sample, tmp_path):
    rows, labels = sample
    trees = Trees.fit(rows, labels, num_iterations=60)
    np.savez(tmp_path / "trees.npz", **trees.arrays("sign"))
    with np.load(tmp_path / "trees.npz") as arrays:
        loaded = Trees.from_arrays(arrays, "sign")
    assert (loaded.scores(rows) == trees.scores(rows)).all()
    assert ((loaded.scores(rows) > 0) == labels).mean() > 0.9
    assert loaded.scores(rows[:0]).shape == (0,)
