import json
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import cadscout
from cadscout.classifiers.core.recurrent import lstm_states
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.description.detector import SHIPPED, load_detector
from cadscout.classifiers.evaluation.trials import Trial
from cadscout.classifiers.training import characters, detectors
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.folds import folds_of
from cadscout.classifiers.training.name_data import labelled_by_title, lowered, renamed
from cadscout.classifiers.training.network import arrays_of
from cadscout.classifiers.training.recurrent import Lstm
from cadscout.classifiers.training.vectors import read_vectors
from cadscout.errors import InputError
from tests.classifiers import samples
from tests.classifiers.samples import DESCRIPTION, FOOTER


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(detectors, "FEWEST_STEPS", 25)
    monkeypatch.setattr(characters, "FEWEST_STEPS", 25)


@pytest.fixture
def saved(tmp_path):
    def save(rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "rows.jsonl"

    return save


def test_numpy_runs_the_network_as_torch_does():
    model, tokens = detectors.TrainableDetector().eval(), Tokens([DESCRIPTION, "Hi", FOOTER])
    model.start_from(load_detector().arrays)
    assert load_detector().scorer.scores(tokens) == pytest.approx(model(tokens).detach().numpy(), abs=1e-3)


def test_numpy_runs_an_lstm_as_torch_does():
    model, bounds = Lstm(4, 6, layers=3).eval(), np.array([0, 2, 9, 12])
    inputs, arrays = np.random.default_rng(0).normal(size=(12, 4)).astype(np.float32), arrays_of(model)
    scores = lstm_states(arrays, inputs, bounds) @ arrays["head"] + arrays["bias"]
    assert scores == pytest.approx(model(inputs, bounds).detach().numpy(), abs=1e-5)


@pytest.mark.parametrize("model", SHIPPED)
def test_each_description_model_learns_and_can_be_loaded(saved, tmp_path, model):
    figures = cadscout.train_description(saved(samples.snippets()), tmp_path / "model", model=model)
    texts = ["This stool is made of solid oak and is easy to clean.", "Click here to find a job today."]
    assert figures.f1 > 0.9
    description, other = cadscout.classify_description(texts, tmp_path / "model")
    assert description.probability > 0.5 > other.probability


@pytest.mark.parametrize("model", ["network", "paragraph"])
def test_the_same_seed_gives_the_same_weights(model):
    snippets = [LabelledSnippet(row["text"], row["label"] == "description") for row in samples.snippets()]
    first, second = (detectors.FITTERS[model](detectors.TrainingSet(snippets, seed=3)) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_adapting_moves_the_shipped_detector_towards_new_labels():
    snippets = [LabelledSnippet(DESCRIPTION, False), LabelledSnippet(FOOTER, False)]
    assert detectors.adapt(load_detector(), snippets).probabilities([DESCRIPTION])[0] < 0.5


@given(
    st.lists(st.sampled_from("abcdefgh"), min_size=10).filter(lambda sites: len(set(sites)) >= 5),
    st.integers(0, 9),
)
def test_a_site_is_in_one_fold_and_no_fold_is_empty(sites, seed):
    folds = folds_of(sites, seed).tolist()
    assert len(set(zip(sites, folds, strict=True))) == len(set(sites))
    assert set(folds) == set(range(5))


def test_cross_validation_cannot_use_what_only_the_site_gives_away():
    snippets = [
        LabelledSnippet(f"{word} {word}x", number % 2 == 0, word) for number, word in enumerate("abcdefghij")
    ] * 5
    scores = detectors.held_out_scores("bayes", detectors.TrainingSet(snippets), snippets)
    assert np.abs(scores).max() < 1.2


def test_figures_follow_from_the_confusion_matrix():
    trial = Trial("m", np.array([1, 1, 1, 0, 0], bool), np.array([0.9, 0.6, 0.2, 0.7, 0.1]))
    figures = trial.figures("t")
    assert trial.confusion() == [[2, 1], [1, 1]]
    assert (figures.precision, figures.recall, figures.accuracy, figures.f1) == (0.667, 0.667, 0.6, 0.667)
    assert trial.precision_by_recall() == [(1 / 3, 1), (2 / 3, 2 / 3), (1, 3 / 4)]


def test_the_report_has_every_chart_and_keeps_text_as_text(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(characters, "FEWEST_WORDS", 5)
    (tmp_path / "names.txt").write_text("\n".join(samples.styled_names()))
    figures = cadscout.evaluate_naming(tmp_path / "names.txt", report=tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert [own.model for own in figures] == ["lstm", "counts", "linear", "combined"]
    assert all(part in report for part in ("Precision and recall", "Calibration", "true \\ found", "telling"))


@pytest.mark.parametrize("header", ["", "3 2\n"], ids=["glove", "word2vec"])
def test_word_vectors_are_read_in_either_format(tmp_path, header):
    (tmp_path / "vectors.txt").write_text(f"{header}chair 1 2\nChair 3 4\ntable 5 6\n")
    assert sorted(read_vectors(tmp_path / "vectors.txt")["vectors"].tolist()) == [[1, 2], [5, 6]]


@pytest.mark.parametrize("content", ["", "just some words\n", "chair 1 2\ntable 1\n", "chair 1 nan\n"])
def test_other_files_are_no_word_vectors(tmp_path, content):
    (tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(InputError, match="not a GloVe or word2vec file"):
        read_vectors(tmp_path / "vectors.txt")


def test_the_papers_tagger_takes_an_unknown_word_for_a_name(saved, tmp_path):
    words = {word for row in samples.passages() for word in row["text"].lower()[:-1].split()}
    known = sorted(words - set(map(str.lower, samples.NAMES)))
    vectors = np.random.default_rng(0).normal(size=(len(known), 8))
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(known, vectors, strict=True))
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    figures = cadscout.train_names(
        saved(samples.passages()), tmp_path / "model", word_vectors=tmp_path / "glove.txt"
    )
    (span,) = cadscout.find_names("we love the zorbo lamp in solid oak.", tmp_path / "model")
    assert (figures.model, span.start, span.end) == ("lstm", 12, 17)


def test_titles_label_long_descriptions_only():
    text = "Our ergo-max stapler binds forty sheets. " + "It lasts. " * 20
    assert labelled_by_title(text, "Ergo Max Stapler, black").spans == [(4, 20)]
    assert labelled_by_title(text, "Other Stapler") is None
    assert labelled_by_title(text[:100], "Ergo Max Stapler") is None


def test_varied_passages_keep_their_spans_on_the_names():
    passage = LabelledPassage("İyi Ada chair, Ada table", [(4, 7), (15, 18)])
    varied = lowered(renamed(passage, SimpleNamespace(name=lambda: "Brisa", random=Random(0))))
    assert [varied.text[start:end] for start, end in varied.spans] == ["brisa", "brisa"]


def test_a_naming_style_is_learned_and_a_random_split_of_words_is_not(tmp_path):
    words = Random(0).sample(characters.words_of([*cadscout.classifiers.names.style.ordinary_words()]), 120)
    for name, lines in {"styled": samples.styled_names(), "some": words[:60], "rest": words[60:]}.items():
        (tmp_path / name).write_text("\n".join(lines))
    assert cadscout.train_naming(tmp_path / "styled", tmp_path / "model").learnable
    like, unlike = cadscout.classifiers.names.characters.load_character_model(
        tmp_path / "model"
    ).probabilities(["Xykkå armchair", "Delivery terms"])
    assert like > 0.5 > unlike
    assert not cadscout.train_naming(
        tmp_path / "some", tmp_path / "model", others=tmp_path / "rest"
    ).learnable


def test_the_kind_of_product_is_no_part_of_a_naming():
    assert characters.name_words(["BYHOLMA Armchair", "Cloud", "Orvo dining table"]) == [
        "byholma",
        "cloud",
        "orvo",
    ]


def relabelled(label, count=None):
    return [row | {"label": label} for row in samples.snippets()][:count]


@pytest.mark.parametrize(
    ("train", "rows", "message"),
    [
        ("description", relabelled("other"), "every row is labelled other"),
        ("description", relabelled("Yes", 3) + relabelled(0, 20), "too few rows: 3 description and 20 other"),
        ("description", relabelled("other", 1) + relabelled("spam", 1), "line 2: unknown label 'spam'"),
        ("description", [{"text": " ", "label": "other"}], "line 1: the text is empty"),
        ("description", [], "too few rows"),
        ("names", samples.passages()[:3], "too few rows: 3 have a name"),
        ("names", [{"text": "A chair", "name": "Orvo"}], "line 1: the name 'Orvo' is not in the text"),
        ("names", [{"text": "A chair", "spans": [[2, 99]]}], r"line 1: the span \[2, 99\] is not within"),
        ("names", [{"text": "A chair", "spans": "2-5"}], "line 1: 'spans' should be a list"),
        ("naming", [{"name": "Orvo"}], "too few names: found 1"),
    ],
)
def test_bad_examples_are_refused_and_the_old_model_stays(saved, tmp_path, train, rows, message):
    (tmp_path / "model").write_text("old")
    with pytest.raises(InputError, match=message):
        getattr(cadscout, f"train_{train}")(saved(rows), tmp_path / "model")
    assert (tmp_path / "model").read_text() == "old"


def test_a_model_is_not_written_over_its_examples(saved):
    path = saved(samples.snippets())
    with pytest.raises(InputError, match="is also the input"):
        cadscout.train_description(path, path)
