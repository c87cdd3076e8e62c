from dataclasses import replace

import pytest

from cadscout.errors import CadscoutError
from cadscout.pipelines.extract.memo import Memo
from cadscout.pipelines.extract.models import WEIGHTS, PageModels
from cadscout.pipelines.extract.steps import load_models


@pytest.mark.parametrize("name", PageModels.read(WEIGHTS).trees)
def test_a_model_that_was_trained_on_features_in_another_order_is_refused_on_load(name, tmp_path):
    models = PageModels.read(WEIGHTS)
    first, second, *rest = models.trees[name].features
    models.trees[name] = replace(models.trees[name], features=(second, first, *rest))
    models.save(tmp_path / "pages.npz")
    with pytest.raises(CadscoutError, match="trained on other features"):
        load_models(tmp_path / "pages.npz")


def test_a_text_that_comes_again_is_not_judged_again():
    asked = []
    lengths = Memo(lambda texts: [asked.append(text) or len(text) for text in texts])
    assert (lengths(["oak", "ash tree", "oak"]), lengths(["elm", "oak"])) == ([3, 8, 3], [3, 3])
    assert asked == ["oak", "ash tree", "elm"]
