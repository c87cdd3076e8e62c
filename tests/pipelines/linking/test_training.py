import gzip
import json

import numpy as np

from cadscout.pipelines.linking import training


def test_training_reports_held_out_figures_and_writes_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training.names, "MADE_UP", 12)
    monkeypatch.setattr(training.placement, "MADE_SITES", 80)
    for folder in ("linking", "text/products", "text/words"):
        (tmp_path / folder).mkdir(parents=True)
    for maker in ("Aero", "Bolt"):
        products = [{"id": n, "name": f"{maker} Chair {n}"} for n in range(10, 40)]
        files = [{"id": n, "path": f"{maker}_Chair_{n}.dwg"} for n in range(10, 45)]
        catalogue = {"products": products, "files": files, "links": [[n, n] for n in range(10, 40)]}
        (tmp_path / f"linking/{maker}.json").write_text(json.dumps(catalogue))
    titles = "".join(json.dumps({"title": f"Cleo {n} oak table with two drawers"}) + "\n" for n in range(200))
    (tmp_path / "text/products/a.jsonl.gz").write_bytes(gzip.compress(titles.encode()))
    (tmp_path / "text/words/product_types.jsonl.gz").write_bytes(gzip.compress(b'{"en": "Drawers"}\n'))

    figures = training.train(tmp_path, tmp_path / "out")
    assert figures["f1"] > 0.9
    assert figures["placement_f1_made"] > 0.7
    assert (tmp_path / "out/placement.npz").exists()
    with np.load(tmp_path / "out/linker.npz") as weights:
        assert b" drawer " in weights["generic"].tobytes()
