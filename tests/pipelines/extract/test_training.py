import gzip
import json
import lzma
from pathlib import Path

import pytest

from cadscout.classifiers.description.detector import load_detector
from cadscout.classifiers.description.window import load_window
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.pipelines.extract.steps import load_models

pytest.importorskip("lightgbm")
from cadscout.pipelines.extract.training import composing, fitting, mirrors

FOLDERS = sorted((Path(__file__).parent / "pages").iterdir())
WOODS = ["oak", "ash", "elm", "beech", "birch", "pine", "teak", "maple", "larch", "walnut"]


def write_lines(path, rows, compress=bytes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


@pytest.fixture
def data(tmp_path):
    """The test pages as if from six sites each, and corpora of a few lines."""
    rows = []
    for folder in FOLDERS:
        label = json.loads((folder / "output.json").read_text("utf-8"))
        (tmp_path / folder.name).write_bytes(lzma.compress((folder / "input.html").read_bytes()))
        row = label | {"file": f"../{folder.name}", "set": "makers", "optional": ""}
        row |= {
            "names": [label["name"]] if "name" in label else [],
            "description": label.get("description") or "",
        }
        row["sku"] = [label["sku"]] if label.get("sku") else []
        rows += [row | {"site": f"site{number}"} for number in range(6)]
    write_lines(tmp_path / "pages/train.jsonl", rows)
    text = "A stool of solid {0} with three turned legs and an oiled finish. The {0} darkens with age."
    products = [{"title": f"{wood} stool", "description": text.format(wood), "lang": "en"} for wood in WOODS]
    write_lines(
        tmp_path / "text/products/a.jsonl.gz", [*products, {**products[0], "description": ""}], gzip.compress
    )
    other = [
        {"text": "The council met on Friday, a spokesman said.", "lang": "en", "kind": k}
        for k in ("news", "help")
    ]
    write_lines(tmp_path / "text/other/a.jsonl.gz", other, gzip.compress)
    (tmp_path / "text/words").mkdir()
    (tmp_path / "text/words/companies.txt").write_text("Norrby Works\nAuer GmbH\n")
    return tmp_path


def test_training_writes_every_model_and_learns_its_pages(data, monkeypatch):
    monkeypatch.setattr(composing, "SITES", 10)
    monkeypatch.setattr(fitting, "FOLDS", 2)
    monkeypatch.setattr(mirrors, "WRITTEN", data / "none")
    text_models = load_detector(), load_window(), load_tagger()
    figures = fitting.train(data, data / "out", lambda site: text_models, data)
    trained, shipped = load_models(data / "out/pages.npz"), load_models()
    assert (set(trained.trees), set(trained.lexicons)) == (set(shipped.trees), set(shipped.lexicons))
    assert figures["name_accuracy"] > 0.8
    assert figures["page_f1"] > 0.8
