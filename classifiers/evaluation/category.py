"""Compares the category model with four linear models over TF-IDF alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from cadscout.classifiers.category.model import NOTHING, CategoryModel, load_category
from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.evaluation.report import Section, Table
from cadscout.classifiers.evaluation.scores import Predictions, Score
from cadscout.classifiers.training.category import examples as sources
from cadscout.classifiers.training.category.examples import LabelledListing
from cadscout.classifiers.training.category.fitting import (
    features_for,
    matrices,
    shipped_examples,
    train_category,
)
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.progress import Track, silently

OURS = "terms"
LINEAR: dict[str, Callable[[], Any]] = {
    "bayes": lambda: MultinomialNB(alpha=0.05),
    "perceptron": lambda: Perceptron(random_state=0),
    "svm": lambda: LinearSVC(random_state=0, max_iter=10_000),
    "logistic": lambda: LogisticRegression(C=20, max_iter=1000),
}
FOLDS = 5
TELLING_WORDS = 10


@dataclass(frozen=True)
class Contender:
    guess: Callable[[Sequence[Listing]], list[str]]
    labels: list[str]
    words: list[str]
    weights: Any
    """A row for each label and a column for each word."""

    def telling_words(self) -> dict[str, str]:
        best = np.argsort(self.weights.mean(axis=0) - self.weights, axis=1, kind="stable")[:, :TELLING_WORDS]
        return {
            label: " ".join(self.words[at] for at in own)
            for label, own in zip(self.labels, best, strict=True)
        }


def _ours(model: CategoryModel) -> Contender:
    def guess(listings: Sequence[Listing]) -> list[str]:
        return [one.label or NOTHING for one in model.classify(listings)]

    return Contender(guess, model.labels, model.features.vocabulary.words, model.word_weights.T)


def _linear(
    examples: Sequence[LabelledListing], names: Sequence[str] = tuple(LINEAR)
) -> dict[str, Contender]:
    listings = [example.listing for example in examples]
    features = features_for(listings)
    rows = matrices(features, listings)[0]

    def contender(model: Any) -> Contender:
        weights = model.feature_log_prob_ if isinstance(model, MultinomialNB) else model.coef_
        weights = np.vstack([-weights, weights]) if len(weights) == 1 else weights
        return Contender(
            lambda asked: model.predict(matrices(features, asked)[0]).tolist(),
            model.classes_.tolist(),
            features.vocabulary.words,
            weights,
        )

    return {name: contender(LINEAR[name]().fit(rows, [one.labels[0] for one in examples])) for name in names}


def _outcome(
    task: str, model: str, examples: Sequence[LabelledListing], guesses: Sequence[str]
) -> Predictions:
    truths = [
        guess if guess in one.labels else one.labels[0] for one, guess in zip(examples, guesses, strict=True)
    ]
    return Predictions(task, model, truths, guesses)


@dataclass(frozen=True)
class CategoryComparison:
    text: str
    outcomes: list[Predictions]
    contenders: dict[str, Contender]

    def scores(self) -> list[Score]:
        return [outcome.score() for outcome in self.outcomes]

    def section(self) -> Section:
        first = self.outcomes[0].task
        words = {name: contender.telling_words() for name, contender in self.contenders.items()}
        rows = [[label, *(own.get(label, "") for own in words.values())] for label in words[OURS] if label]
        confusions = [outcome.confusion() for outcome in self.outcomes if outcome.task == first]
        telling = Table("Telling words", ["category", *words], rows)
        return Section(
            first.capitalize(), self.text, [Table.of("Figures", self.scores()), *confusions, telling]
        )


def cross_validate(
    examples: Sequence[LabelledListing],
    task: str,
    track: Track = silently,
    rivals: Sequence[str] = tuple(LINEAR),
) -> CategoryComparison:
    """Examples of one `group` stay together. The telling words are those of the last fold."""
    groups = [example.group for example in examples]
    folds = list(GroupKFold(min(FOLDS, len({*groups}))).split(groups, groups=groups))
    tested: list[LabelledListing] = []
    guesses, contenders = defaultdict[str, list[str]](list), {}
    for train_rows, test_rows in track(folds, "Cross-validating"):
        train, test = [examples[row] for row in train_rows], [examples[row] for row in test_rows]
        if len({example.labels for example in train}) < 2:
            return cross_validate(
                [replace(one, group=str(at)) for at, one in enumerate(examples)], task, track, rivals
            )
        contenders = (_linear(train, rivals) if rivals else {}) | {OURS: _ours(train_category(train))}
        tested += test
        for name, contender in contenders.items():
            guesses[name] += contender.guess([example.listing for example in test])
    text = (
        f"Cross-validation in {len(folds)} folds, in which the products of one maker or name stay together."
    )
    return CategoryComparison(
        text, [_outcome(task, name, tested, own) for name, own in guesses.items()], contenders
    )


def on_makers(corpus: Corpus) -> CategoryComparison:
    """The shipped model and its rivals on the makers that none of them was trained on."""
    contenders = _linear(shipped_examples(corpus)) | {OURS: _ours(load_category())}
    contenders["logistic, no written terms"] = _linear(sources.labelled(corpus), ["logistic"])["logistic"]
    filed = sources.makers(corpus)
    tasks = {
        "unseen makers": [example for _, example in filed],
        "unseen makers that describe": [
            example for _, example in sources.makers(corpus, only_described=True)
        ],
        "unseen makers with breadcrumb": [
            replace(example, listing=replace(example.listing, breadcrumb=(category,)))
            for category, example in filed
        ],
    }
    outcomes = [
        _outcome(task, name, examples, contender.guess([example.listing for example in examples]))
        for task, examples in tasks.items()
        for name, contender in contenders.items()
    ]
    text = (
        "The truth is each maker's own category, mapped to the taxonomy. Those that describe leave out the "
        "collections that list bare model names. With breadcrumb, the maker's category is given as input too."
    )
    return CategoryComparison(text, outcomes, contenders)


def on_own_classes(corpus: Corpus, track: Track = silently) -> CategoryComparison:
    """One maker's 17 categories, as a user would train them, split by product name."""
    rows = corpus.records("text/products/ikea_saudi.jsonl.gz")
    examples = [
        LabelledListing(sources.listing_of(row), (row["category"],), row["title"].split()[0]) for row in rows
    ]
    return cross_validate(examples, "one maker's own classes", track)
