"""Fits the model that ships, and the two learned models that it is compared with."""

from collections.abc import Callable, Sequence

import numpy as np
from gensim.models import FastText
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.party.model import BITS, FILE, PartyModel, dense_features, sparse_features
from cadscout.classifiers.party.names import normalise
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.party.examples import LabelledParty, as_credited, composed, listed
from cadscout.classifiers.training.vectors import repeatable
from cadscout.errors import InputError

Judge = Callable[[Sequence[str]], Floats]
"""Gives the probability that each name is a company's."""
STRENGTH = 2.0
COUNTED_FEATURES = 15_000
EMBEDDING_SIZE = 100


def _columns(examples: Sequence[LabelledParty]) -> tuple[list[str], list[bool]]:
    labels = [example.is_company for example in examples]
    if len(set(labels)) < 2:
        raise InputError("training needs both companies and persons")
    return [example.name for example in examples], labels


def train_party(examples: Sequence[LabelledParty]) -> PartyModel:
    lexicon = load_lexicon()
    names, labels = _columns(as_credited(examples))
    owners, places, values = sparse_features(names)
    spelled = sparse.csr_matrix((values, (owners, places)), (len(names), 1 << BITS))
    rows = sparse.hstack([spelled, sparse.csr_matrix(dense_features(names, lexicon))], "csr")
    model = LogisticRegression(
        C=STRENGTH, solver="liblinear", dual=True, max_iter=5000, tol=0.1, random_state=0
    )
    weights = model.fit(rows, labels).coef_[0].astype(np.float32)
    return PartyModel(lexicon, weights[: 1 << BITS], weights[1 << BITS :], float(model.intercept_[0]))


def shipped_files(corpus: Corpus) -> dict[str, bytes]:
    examples, _ = listed(corpus)
    return {FILE: train_party(examples + composed(examples)).to_bytes()}


def fit_ngrams(examples: Sequence[LabelledParty]) -> Judge:
    """Counts of words and of two to four characters, with logistic regression."""
    words = CountVectorizer(preprocessor=normalise, max_features=COUNTED_FEATURES)
    grams = CountVectorizer(
        preprocessor=normalise, analyzer="char", ngram_range=(2, 4), max_features=COUNTED_FEATURES
    )
    model = make_pipeline(make_union(words, grams), LogisticRegression(solver="liblinear"))
    model.fit(*_columns(examples))
    return lambda names: model.predict_proba(names)[:, 1]


def fit_fasttext(examples: Sequence[LabelledParty]) -> Judge:
    """The mean of a name's fastText vectors, with a random forest."""
    names, labels = _columns(examples)
    sentences = [normalise(name).split() for name in names]
    embedding = FastText(
        sentences, vector_size=EMBEDDING_SIZE, min_count=1, sg=1, epochs=10, bucket=100_000, **repeatable(1)
    ).wv

    def vectors(names: Sequence[str]) -> list[Floats]:
        return [embedding.get_sentence_vector(normalise(name).split() or ["0"]) for name in names]

    forest = RandomForestClassifier(60, min_samples_leaf=2, random_state=0).fit(vectors(names), labels)
    return lambda names: forest.predict_proba(vectors(names))[:, 1]
