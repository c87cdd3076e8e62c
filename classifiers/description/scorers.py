"""The description models. Each gives a text a score that rises with its odds of being a description."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.network import Network
from cadscout.classifiers.core.recurrent import lstm_states
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Hashes, Indices, Tokens, buckets, salts, sigmoid

CUE_BITS = 17
WORD_BITS = 17
INFERENCE_STEPS = 20
NEGATIVE_SAMPLES = 5


class Scorer(Protocol):
    def scores(self, tokens: Tokens) -> Floats: ...


def cues(tokens: Tokens) -> Indices:
    """For each token, the weight indices of its word, start, end, word pair and pair of shapes."""
    pairs = map(tokens.after_previous, (tokens.words, tokens.shapes.view(np.uint64)))
    return buckets(
        np.stack([tokens.words, tokens.prefixes(5), tokens.suffixes(3), *pairs]), CUE_BITS, salts(5)
    )


def checked(weights: Floats, bits: int) -> Floats:
    if weights.shape != (1 << bits,):
        raise ValueError("its arrays have the wrong size")
    return weights


class NetworkScorer:
    """The default: the network's mean and strongest states, and a weight for each hashed cue."""

    def __init__(self, arrays: Arrays) -> None:
        self.network = Network.from_arrays(arrays, load_lexicon())
        self.mean_head, self.peak_head = arrays["head"]
        self.cues = checked(arrays["cues"], CUE_BITS)
        self.bias = float(arrays["bias"])

    def scores(self, tokens: Tokens) -> Floats:
        return self.stretch_scores(tokens, tokens.bounds[:-1], tokens.bounds[1:])

    def stretch_scores(self, tokens: Tokens, firsts: Indices, ends: Indices) -> Floats:
        """The score of each stretch of tokens, as if it stood alone. Stretches may overlap."""
        states = self.network.states(tokens)
        sums = np.zeros((2, len(tokens) + 1))
        np.cumsum(
            [states @ self.mean_head, self.cues.take(cues(tokens)).sum(axis=0)], axis=1, out=sums[:, 1:]
        )
        means, cued = sums[:, ends] - sums[:, firsts]
        lengths = ends - firsts
        peaks = _peaks(states, firsts, lengths) @ self.peak_head
        scores: Floats = means / (lengths + 2) + cued / np.sqrt(lengths + 1) + peaks + self.bias
        return scores


def _peaks(states: Floats, firsts: Indices, lengths: Indices) -> Floats:
    """The highest value of each column in each stretch. A loop is faster here than `maximum.reduceat`."""
    peaks = np.zeros((len(firsts), states.shape[1]), np.float32)
    for peak, first, length in zip(peaks, firsts.tolist(), lengths.tolist(), strict=True):
        if length:
            np.maximum.reduce(states[first : first + length], out=peak)
    return peaks


def bag_of_words(tokens: Tokens) -> tuple[Indices, Indices]:
    """The distinct words of each text, as two arrays: the text's index and the word's hash bucket."""
    pairs = np.unique((tokens.owners << WORD_BITS | buckets(tokens.words, WORD_BITS))[tokens.is_word])
    return pairs >> WORD_BITS, pairs & ((1 << WORD_BITS) - 1)


class LinearScorer:
    """Naive Bayes adds up a weight a word. The SVM does too, on TF-IDF vectors of unit length."""

    def __init__(self, arrays: Arrays) -> None:
        self.weights = checked(arrays["weights"], WORD_BITS)
        self.rarities = checked(arrays["rarities"], WORD_BITS) if "rarities" in arrays else None
        self.bias = float(arrays["bias"])

    def scores(self, tokens: Tokens) -> Floats:
        owners, words = bag_of_words(tokens)
        weights, count = self.weights[words], len(tokens.counts)
        if self.rarities is not None:
            lengths = np.sqrt(np.bincount(owners, self.rarities[words] ** 2, count))
            weights = weights * self.rarities[words] / np.maximum(lengths[owners], 1e-6)
        return (np.bincount(owners, weights, count) + self.bias).astype(np.float32)


def look_up(keys: Hashes, vectors: Floats, words: Hashes) -> Floats:
    """Each word's vector, all zeros for an unknown word. `keys` are sorted."""
    rows = np.minimum(np.searchsorted(keys, words), len(keys) - 1)
    found: Floats = vectors[rows] * (keys[rows] == words)[:, None]
    return found


def paragraph_vectors(arrays: Arrays, tokens: Tokens) -> Floats:
    """Fit each text's vector to predict its words, as gensim's distributed bag of words does.

    A fixed set of noise words takes the place of gensim's random draws, so the result repeats.
    """
    words = look_up(arrays["keys"], arrays["vectors"], tokens.words)
    known = tokens.totals(np.sign(np.abs(words).sum(axis=1)))[:, None]
    noise = arrays["noise"]
    vectors = np.zeros((len(known), words.shape[1]), np.float32)
    for rate in np.linspace(1, 0.1, INFERENCE_STEPS, dtype=np.float32):
        missed = 1 - sigmoid(np.einsum("ij,ij->i", vectors[tokens.owners], words))
        pull = tokens.totals(words * missed[:, None]) / np.maximum(known, 1)
        push = sigmoid(vectors @ noise.T) @ noise * (NEGATIVE_SAMPLES / len(noise))
        vectors += rate * 0.3 * (pull - push)
    return vectors


class ParagraphScorer:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def scores(self, tokens: Tokens) -> Floats:
        scores: Floats = paragraph_vectors(self.arrays, tokens) @ self.arrays["head"] + self.arrays["bias"]
        return scores


class RecurrentScorer:
    """An LSTM over the lexicon's word vectors, judged by its mean state."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.lexicon = arrays, load_lexicon().as_in(arrays)

    def scores(self, tokens: Tokens) -> Floats:
        states = lstm_states(self.arrays, self.lexicon.vectors(tokens), tokens.bounds)
        means = tokens.totals(states @ self.arrays["head"]) / np.maximum(tokens.counts, 1)
        scores: Floats = means + self.arrays["bias"]
        return scores


SCORERS: dict[str, Callable[[Arrays], Scorer]] = {
    "network": NetworkScorer,
    "bayes": LinearScorer,
    "svm": LinearScorer,
    "paragraph": ParagraphScorer,
    "recurrent": RecurrentScorer,
}
