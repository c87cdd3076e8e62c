"""Five-fold cross-validation of each task's models, with what each model goes by."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from cadscout.classifiers.core.tokens import Tokens, batches, sigmoid
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.evaluation.report import Table
from cadscout.classifiers.evaluation.trials import ModelComparison, Trial
from cadscout.classifiers.names.characters import MEMBERS
from cadscout.classifiers.names.tagger import Tagger
from cadscout.classifiers.training import characters
from cadscout.classifiers.training.detectors import FITTERS, TrainingSet, train_detector
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.folds import FOLDS, folds_of
from cadscout.classifiers.training.progress import Track

TELLING = 15
FEWEST_SIGHTINGS = 3


def _ends(ranked: Sequence[str]) -> list[str]:
    shown = min(TELLING, len(ranked) // 2)
    return [", ".join(ranked[:shown]), ", ".join(ranked[::-1][:shown])]


def telling_words(detector: Detector, snippets: Sequence[LabelledSnippet]) -> list[str]:
    """The words that on their own speak most for a description, and most against."""
    sightings = Counter(word for own in snippets for word in characters.words_of([own.text]))
    words = [word for word, count in sightings.items() if count >= FEWEST_SIGHTINGS and word.isalpha()]
    return _ends([words[at] for at in np.argsort(-detector.probabilities(words), kind="stable")])


def compare_detectors(lesson: TrainingSet, judged: Sequence[LabelledSnippet]) -> ModelComparison:
    trials, telling = [], []
    for kind in FITTERS:
        own = lesson if kind == "network" else replace(lesson, start=None)
        detector, probabilities = train_detector(kind, own, judged)
        trials.append(Trial(kind, TrainingSet(judged).labels, probabilities))
        telling.append([kind, *telling_words(detector, judged)])
    text = "Five-fold cross-validation. No model is judged on a site that it learned from."
    table = Table("Most telling words", ["Model", "For a description", "Against"], telling)
    return ModelComparison(
        "description", "Description or other", text, ("description", "other"), trials, [table]
    )


def compare_naming(names: Sequence[str], others: Sequence[str], seed: int, track: Track) -> ModelComparison:
    words, labels = characters.balanced(names, others, seed)
    votes = characters.held_out_votes(words, labels, seed, track)
    trials = [Trial(name, labels, sigmoid(own)) for name, own in zip(MEMBERS, votes, strict=True)]
    trials.append(Trial("combined", labels, sigmoid(np.array(characters.SHARES) @ votes)))
    named, other = (_trigrams(words[at] for at in np.flatnonzero(labels == side)) for side in (True, False))
    ranked = sorted(
        named | other, key=lambda gram: (other[gram] + FEWEST_SIGHTINGS) / (named[gram] + FEWEST_SIGHTINGS)
    )
    table = Table(
        "Most telling letters (_ is the edge of a word)", ["For a name", "Against"], [_ends(ranked)]
    )
    text = "Five-fold cross-validation on as many names as other words, in lower case."
    return ModelComparison("naming", "Name or other word", text, ("name", "other"), trials, [table])


def _trigrams(words: Iterable[str]) -> Counter[str]:
    return Counter(f"_{word}_"[at : at + 3] for word in words for at in range(len(word)))


def tag_words(model: str, tagger: Tagger, passages: Sequence[LabelledPassage]) -> Trial:
    """Run the tagger on the passages, and count each word as one example."""
    texts = [passage.text for passage in passages]
    tokens = Tokens(texts)
    right = tokens.inside([passage.spans for passage in passages])
    probabilities = np.concatenate([tagger.probabilities(batch) for batch in batches(texts)])
    return Trial(model, right[tokens.is_word], probabilities[tokens.is_word], tagger.threshold)


def cross_validate_tagger(
    model: str,
    fit: Callable[[list[LabelledPassage]], Tagger],
    passages: Sequence[LabelledPassage],
    seed: int,
    track: Track,
) -> Trial:
    folds, trials = folds_of([passage.site for passage in passages], seed), []
    for fold in track(range(FOLDS), f"Cross-validating {model}"):
        rest, held = (
            [passages[at] for at in np.flatnonzero((folds == fold) == side).tolist()]
            for side in (False, True)
        )
        trials.append(tag_words(model, fit(rest), held))
    right, probabilities = (
        np.concatenate([getattr(trial, name) for trial in trials]) for name in ("right", "probabilities")
    )
    return replace(trials[0], right=right, probabilities=probabilities)


def telling_neighbours(passages: Sequence[LabelledPassage]) -> Table:
    """The words that most often stand just before a name, and just after."""
    before, after = Counter[str](), Counter[str]()
    for passage in passages:
        for start, end in passage.spans:
            before.update(passage.text[max(0, start - 40) : start].lower().split()[-1:])
            after.update(passage.text[end : end + 40].lower().split()[:1])
    row = [", ".join(word for word, _ in own.most_common(TELLING)) for own in (before, after)]
    return Table("Most telling neighbours", ["Before a name", "After a name"], [row])
