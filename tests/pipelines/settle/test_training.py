import numpy as np
import pytest

from cadscout.errors import CadscoutError
from cadscout.pipelines.settle.scores import SiteScores, load_scores
from tests.pipelines.settle.readings import found, others

pytest.importorskip("lightgbm")
import io
import json
import tarfile

from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.extract.steps import load_models
from cadscout.pipelines.extract.training import mirrors
from cadscout.pipelines.extract.training.fitting import fold_file
from cadscout.pipelines.settle.training import fitting
from tests.pipelines.made_sites import DESIGNS, ORIGIN, made_site


def write_mirror(folder, name, pages):
    paths = [page.url.removeprefix(ORIGIN) for page in pages]
    with tarfile.open(folder / f"{name}.tar.xz", "w:xz") as archive:
        for path, page in zip(paths, pages, strict=True):
            entry = tarfile.TarInfo((path[1:].removesuffix(".html") or "index") + ".html")
            entry.size = len(body := page.html.encode())
            archive.addfile(entry, io.BytesIO(body))
    products = [
        {"paths": [path], "names": [page.name], "description": page.description, "sku": page.sku}
        for path, page in zip(paths, pages, strict=True)
        if page.name
    ]
    truth = {"split": "train", "hosts": [], "start": "/", "unsure": [], "products": products}
    (folder / f"{name}.json").write_text(json.dumps(truth))


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(mirrors, "WRITTEN", tmp_path / "none")
    (tmp_path / "sites").mkdir()
    for name in ("shop", "flat and bare"):
        write_mirror(tmp_path / "sites", name, made_site(DESIGNS[name]))
    return tmp_path


def test_training_writes_every_score_and_validates_by_site(data, monkeypatch):
    monkeypatch.setattr(fitting, "COPIES", 12)
    for name in ("shop", "flat and bare"):
        load_models().save(fold_file(data, name))
    figures = fitting.train(data, data / "out", load_detector(), data)
    trained, shipped = load_scores(data / "out/settling.json").weights, load_scores().weights
    assert {name: set(own) for name, own in trained.items()} == {n: set(own) for n, own in shipped.items()}
    assert min(figures["product_f1"], figures["name_accuracy"]) > 0.8


def test_training_says_that_it_needs_the_page_models_of_the_folds(data):
    with pytest.raises(CadscoutError, match="--part pages"):
        fitting.train(data, data / "out", load_detector(), data)


def test_a_weight_keeps_its_sign_against_the_data():
    rows, labels = np.array([[1.0, 0], [0, 1], [1, 0], [0, 1]]), np.array([0.0, 1, 0, 1])
    weights = fitting.fit_weights(["has_own_files", "is_home"], rows, labels, np.ones(4))
    assert (weights["has_own_files"], weights["is_home"]) == (0, 0)


def test_scores_for_other_features_are_refused():
    weights = load_scores().weights | {"snippets": {"bias": 0.0, "own_score": 1.0}}
    with pytest.raises(CadscoutError, match="like_by_place"):
        found(others(), scores=SiteScores(weights))


def test_every_shipped_weight_earns_its_place():
    idle = [name for own in load_scores().weights.values() for name in own if abs(own[name]) < 0.05]
    assert set(idle) <= {"bias"}
