"""Fits the description models: the paper's four, and the default network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from torch import Tensor
from torch.nn import functional

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Tokens, batches, sigmoid
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.scorers import (
    CUE_BITS,
    SCORERS,
    WORD_BITS,
    bag_of_words,
    cues,
    paragraph_vectors,
)
from cadscout.classifiers.training.examples import LabelledSnippet
from cadscout.classifiers.training.folds import FOLDS, folds_of
from cadscout.classifiers.training.network import (
    TrainableNetwork,
    arrays_of,
    cross_entropy,
    dropped,
    fit,
    parameter,
    seeded,
)
from cadscout.classifiers.training.progress import Track, silently
from cadscout.classifiers.training.recurrent import Lstm
from cadscout.classifiers.training.vectors import DIMENSIONS, keyed, repeatable, word_lists

BATCH = 64
PASSES = 3
FEWEST_STEPS, MOST_STEPS = 120, 3000
MOST_CHARACTERS = 2000
"""Of a longer snippet, only the start is learned from."""
LOWER_CASE_SHARE = 0.1
MOST_PARAGRAPH_WORDS = 6000
NOISE_WORDS = 256
DECIDED_SHARE = 0.83
"""The band is as wide as leaves this share decided in cross-validation, or narrower if that is enough."""
DECIDED_ACCURACY = 0.97


@dataclass(frozen=True)
class TrainingSet:
    """The snippets to learn from, and how."""

    snippets: Sequence[LabelledSnippet]
    seed: int = 0
    track: Track = silently
    start: Arrays | None = None
    """A network to start from in place of random weights."""

    @property
    def texts(self) -> list[str]:
        return [snippet.text[:MOST_CHARACTERS] for snippet in self.snippets]

    @property
    def labels(self) -> NDArray[np.bool_]:
        return np.array([snippet.is_description for snippet in self.snippets])

    @property
    def weights(self) -> Floats:
        return np.array([snippet.weight for snippet in self.snippets], np.float32)

    def descend(self, model: torch.nn.Module, score: Callable[[Tokens], Tensor], most_steps: int) -> None:
        """Fit a torch model on batches drawn by weight."""
        random, texts = seeded(self.seed), self.texts
        weights = list(accumulate(snippet.weight for snippet in self.snippets))
        targets = np.array([snippet.target for snippet in self.snippets]) * 0.98 + 0.01

        def loss() -> Tensor:
            drawn = random.choices(range(len(texts)), cum_weights=weights, k=BATCH)
            batch = [texts[at].lower() if random.random() < LOWER_CASE_SHARE else texts[at] for at in drawn]
            return cross_entropy(score(Tokens(batch)), targets[drawn])

        steps = int(np.clip(PASSES * len(texts) / BATCH, FEWEST_STEPS, most_steps))
        fit(model, loss, steps, self.track, "Training", rate=4e-3 if self.start is None else 7e-4, decay=0.3)


class TrainableDetector(TrainableNetwork):
    """The torch version of `scorers.NetworkScorer`, for training."""

    WIDTH = 48

    def __init__(self) -> None:
        super().__init__(load_lexicon(), self.WIDTH, distances=(1,), bits=12, dropout=0.15)
        self.head, self.bias = parameter(2, self.WIDTH, spread=0.05), parameter()
        self.cues = parameter(1 << CUE_BITS)

    def forward(self, tokens: Tokens) -> Tensor:
        states = self.states(tokens)
        states = dropped(states, 0.15, (len(tokens), 1)) if self.training else states
        lengths = torch.from_numpy(tokens.counts)
        cued = functional.embedding(torch.from_numpy(cues(tokens)), self.cues[:, None]).sum(dim=(0, 2))
        means = _totals(tokens, states @ self.head[0]) / (lengths + 2)
        peaks = torch.segment_reduce(states, "max", lengths=lengths) @ self.head[1]
        scores: Tensor = means + _totals(tokens, cued) / (lengths + 1) ** 0.5 + peaks + self.bias
        return scores


def _totals(tokens: Tokens, values: Tensor) -> Tensor:
    return torch.zeros(len(tokens.counts)).index_add(0, torch.from_numpy(tokens.owners), values)


def fit_network(lesson: TrainingSet) -> Arrays:
    seeded(lesson.seed)
    model = TrainableDetector()
    if lesson.start is not None:
        model.start_from(lesson.start)
    lesson.descend(model, model, MOST_STEPS)
    return model.arrays()


def _word_matrix(texts: Sequence[str]) -> sparse.csr_matrix:
    owners, words = bag_of_words(Tokens(texts))
    return sparse.csr_matrix((np.ones(len(words)), (owners, words)), shape=(len(texts), 1 << WORD_BITS))


def fit_bayes(lesson: TrainingSet) -> Arrays:
    matrix = _word_matrix(lesson.texts)
    seen = matrix.getnnz(axis=0) > 0
    model = MultinomialNB(alpha=0.3).fit(matrix[:, seen], lesson.labels, lesson.weights)
    weights = np.zeros(len(seen), np.float32)
    weights[seen] = np.diff(model.feature_log_prob_, axis=0)[0]
    return {"weights": weights, "bias": np.diff(model.class_log_prior_)[0]}


def fit_svm(lesson: TrainingSet) -> Arrays:
    weighting = TfidfTransformer()
    matrix = weighting.fit_transform(_word_matrix(lesson.texts))
    model = LinearSVC(C=0.5, random_state=lesson.seed).fit(matrix, lesson.labels, lesson.weights)
    return {"weights": model.coef_[0], "rarities": weighting.idf_, "bias": model.intercept_[0]}


def fit_paragraph(lesson: TrainingSet) -> Arrays:
    documents = [TaggedDocument(words, [number]) for number, words in enumerate(word_lists(lesson.texts))]
    model = Doc2Vec(
        documents,
        dm=0,
        # Training the words against each other as well gives short texts far better vectors.
        dbow_words=1,
        window=4,
        sample=1e-4,
        alpha=0.05,
        vector_size=DIMENSIONS,
        min_count=1,
        max_final_vocab=MOST_PARAGRAPH_WORDS,
        epochs=int(np.clip(300_000 / len(documents), 5, 60)),
        **repeatable(lesson.seed),
    )
    chances = np.diff(model.cum_table, prepend=0) / model.cum_table[-1]
    noise = np.random.default_rng(lesson.seed).choice(len(chances), NOISE_WORDS, p=chances / chances.sum())
    arrays = keyed(model.wv.index_to_key, model.syn1neg) | {"noise": model.syn1neg[noise]}
    vectors = np.concatenate([paragraph_vectors(arrays, tokens) for tokens in batches(lesson.texts)])
    spread = vectors.std() + 1e-6
    head = LogisticRegression(C=0.1, max_iter=500).fit(vectors / spread, lesson.labels, lesson.weights)
    return arrays | {"head": head.coef_[0] / spread, "bias": head.intercept_[0]}


def fit_recurrent(lesson: TrainingSet) -> Arrays:
    seeded(lesson.seed)
    lexicon = load_lexicon()
    model = Lstm(lexicon.vectors(Tokens([])).shape[1], units=48, layers=1)

    def score(tokens: Tokens) -> Tensor:
        return _totals(tokens, model(lexicon.vectors(tokens), tokens.bounds)) / torch.from_numpy(
            tokens.counts
        )

    lesson.descend(model, score, MOST_STEPS // 6)
    return arrays_of(model) | {"lexicon": np.array(lexicon.edition)}


FITTERS = {
    "bayes": fit_bayes,
    "svm": fit_svm,
    "paragraph": fit_paragraph,
    "recurrent": fit_recurrent,
    "network": fit_network,
}


def scores_of(kind: str, arrays: Arrays, snippets: Sequence[LabelledSnippet]) -> Floats:
    scorer = SCORERS[kind](arrays)
    return np.concatenate([scorer.scores(tokens) for tokens in batches([own.text for own in snippets])])


def held_out_scores(
    kind: str,
    lesson: TrainingSet,
    judged: Sequence[LabelledSnippet],
    fitter: Callable[[TrainingSet], Arrays] | None = None,
) -> Floats:
    """The score of each of `judged` from a model that learned nothing from its site."""
    folds, scores = folds_of([own.site for own in judged], lesson.seed), np.zeros(len(judged), np.float32)
    for fold in lesson.track(range(FOLDS), f"Cross-validating {kind}"):
        held = [own for own, its in zip(judged, folds, strict=True) if its == fold]
        kept = {own.site for own, its in zip(judged, folds, strict=True) if its != fold}
        sites, texts = {own.site for own in held} - kept - {""}, {own.text for own in held}
        rest = [own for own in lesson.snippets if own.site not in sites and own.text not in texts]
        if len({own.is_description for own in rest}) > 1:
            arrays = (fitter or FITTERS[kind])(TrainingSet(rest, lesson.seed, start=lesson.start))
            scores[folds == fold] = scores_of(kind, arrays, held)
    return scores


def calibration(scores: Floats, labels: NDArray[np.bool_]) -> Arrays:
    """Fit Platt scaling with both classes weighted equally, and the range that is left undecided.

    The scores must come from a model that has not seen these snippets.
    """
    spread = scores.std() + 1e-6
    model = LogisticRegression(C=10, class_weight="balanced").fit(scores[:, None] / spread, labels)
    slope, shift = max(model.coef_[0, 0], 0.01) / spread, model.intercept_[0]
    probabilities = sigmoid(slope * scores + shift)
    surest_first = np.argsort(-np.abs(probabilities - 0.5))
    accuracies = np.cumsum(((probabilities >= 0.5) == labels)[surest_first]) / np.arange(1, len(scores) + 1)
    last = np.flatnonzero(accuracies >= DECIDED_ACCURACY).max(initial=int(DECIDED_SHARE * (len(scores) - 1)))
    margin = max(abs(probabilities[surest_first[last]] - 0.5), 0.05)
    return {"calibration": np.array([slope, shift]), "band": np.array([0.5 - margin, 0.5 + margin])}


def train_detector(
    kind: str, lesson: TrainingSet, judged: Sequence[LabelledSnippet]
) -> tuple[Detector, Floats]:
    """The model, calibrated on `judged`, and the cross-validated probability of each of those."""
    scores = held_out_scores(kind, lesson, judged)
    calibrated = calibration(scores, TrainingSet(judged).labels)
    detector = Detector(kind, FITTERS[kind](lesson) | calibrated)
    return detector, sigmoid(detector.slope * scores + detector.shift)


def adapt(
    detector: Detector, snippets: Sequence[LabelledSnippet], seed: int = 0, track: Track = silently
) -> Detector:
    """A network that has gone on learning from more snippets. It keeps its calibration."""
    return Detector(
        "network", detector.arrays | fit_network(TrainingSet(snippets, seed, track, detector.arrays))
    )
