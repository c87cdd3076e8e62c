import pickle
from pathlib import Path

import numpy as np
import pytest

from cadscout.classifiers.core.storage import pack
from cadscout.classifiers.description.detector import load_detector
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.errors import InputError


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def changed(**arrays):
    return pack("description/network", load_detector().arrays | arrays)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "damaged"),
        (lambda: changed()[:50_000], "damaged"),
        (lambda: changed()[:50_000] + b"flip" + changed()[50_004:], "CRC"),
        (lambda: changed(head=np.zeros((2, 3))), "damaged"),
        (lambda: changed(cues=np.zeros(7)), "wrong size"),
        (lambda: changed(bias=np.array(np.nan)), "not numbers"),
        (lambda: changed(lexicon=np.array(1)), "train it again"),
        (lambda: changed(format=np.array(99)), "another version"),
        (lambda: pack("description/svm", {}), "'weights' is missing"),
        (lambda: load_tagger().to_bytes(), "holds a 'names/network' model"),
    ],
)
def test_a_bad_model_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "model").write_bytes(content())
    with pytest.raises(InputError, match=f"model: .*{message}"):
        load_detector(tmp_path / "model")


def test_a_missing_model_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"No such file.*bayes"):
        load_detector("bays")


def test_loading_runs_no_code(tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "pickled.npz").write_bytes(pickle.dumps(trap))
    np.savez(tmp_path / "objects.npz", kind=np.array([trap], object))
    for name in ("pickled.npz", "objects.npz"):
        with pytest.raises(InputError, match="not a cadscout model"):
            load_detector(tmp_path / name)
    assert not trap.path.exists()


def test_a_file_is_read_again_once_it_has_changed(tmp_path):
    for kind in ("svm", "bayes"):
        (tmp_path / "model").write_bytes(load_detector(kind).to_bytes())
        assert load_detector(tmp_path / "model") is load_detector(tmp_path / "model")
        assert load_detector(tmp_path / "model").kind == kind
