import numpy as np
import pytest

import cadscout
from cadscout.api.review import GivenAnswer
from cadscout.classifiers.core.offsets import fit_shifts
from cadscout.classifiers.description.detector import load_detector
from cadscout.errors import InputError
from cadscout.pipelines.extract.records import Candidate
from tests.doubtful import CARE, description, reading


def sample_note(number):
    return f"This sturdy swatch {number} of soft woven fabric has a durable finish and elegant stitching."


def decide_notes(site, answer_for):
    for number in range(60):
        site.pages[number] = reading(f"Item {number}", snippets=[Candidate(sample_note(number), 0.5, 70, 2)])
    asked = {question.text: question.id for question in site.crawl().review.questions()}
    site.review.decide_all(
        GivenAnswer(asked[sample_note(number)], answer_for(number)) for number in range(60)
    )


def test_a_model_that_is_better_on_decisions_set_aside_is_written(doubtful, cli, tmp_path):
    decide_notes(doubtful, lambda number: "reject")
    (figures,) = cli("train", "decisions", "-o", "adapted.npz").rows
    assert (figures["kept"], figures["learned_from"], figures["set_aside"]) == (True, 42, 18)
    texts = [sample_note(99), description("Alva Armchair")]
    before, after = (
        load_detector(model).probabilities(texts) for model in ("default", tmp_path / "adapted.npz")
    )
    assert after[0] < 0.5 < before[0]
    assert after[1] > 0.5


def test_a_model_that_is_no_better_replaces_nothing(doubtful, tmp_path, monkeypatch):
    decide_notes(doubtful, lambda number: "reject")
    path = tmp_path / "adapted.npz"
    assert cadscout.train_from_decisions(doubtful.catalog, path).kept
    good = path.read_bytes()
    monkeypatch.setattr(
        "cadscout.classifiers.description.adaptation.fit_shifts", lambda *given: -fit_shifts(*given)
    )
    assert not cadscout.train_from_decisions(doubtful.catalog, path).kept
    assert path.read_bytes() == good


def test_too_few_decisions_are_refused(doubtful, tmp_path):
    doubtful.decide(CARE, "reject")
    with pytest.raises(InputError, match="takes at least 20 decided snippets; there are 1"):
        cadscout.train_from_decisions(doubtful.catalog, tmp_path / "adapted.npz")


@pytest.mark.parametrize("seed", range(5))
def test_shifts_reach_the_optimum(seed):
    chance = np.random.default_rng(seed)
    matrix = chance.random((80, 30)) * 3 * (chance.random((80, 30)) < 0.2)
    scores, labels = chance.normal(0, 4, 80), chance.random(80) < 0.3
    weights = fit_shifts(*matrix.nonzero(), matrix[matrix.nonzero()], scores, labels)
    errors = labels - 1 / (1 + np.exp(-scores - matrix @ weights))
    assert weights == pytest.approx(errors @ matrix, abs=0.05)
