"""Finds the topics of a corpus: word vectors, then clusters of words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse
from sklearn.cluster import KMeans

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.core.lexicon import TRAITS, load_lexicon
from cadscout.classifiers.core.listings import Listing, in_batches, trait, unit
from cadscout.classifiers.core.tokens import Floats, Tokens
from cadscout.classifiers.core.vocabulary import Vocabulary, words_of
from cadscout.classifiers.topics.model import FILE, METHODS, NO_TOPIC, TopicModel, is_name
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.vectors import repeatable
from cadscout.errors import InputError

TOPICS = 100
WORDS_A_TOPIC = 8
"""A small corpus gets fewer topics, so that each has about this many words."""
WORD2VEC_SIZE = 100
WORD2VEC_WORDS = 3_000_000
"""A smaller corpus is read more often."""
OWN_MEANING = 0.5
"""How much a word's own vector counts beside those of the products that use it."""
SHORTEST_WORD = 3
COMMONEST = 0.5
"""A word in a greater share of the products belongs to no topic."""
FUNCTION_WORD = 1.6
"""Nor does one that the lexicon's `common` trait puts above this."""


def _word2vec(listings: Sequence[Listing], words: list[str]) -> Floats:
    sentences = [own for batch in in_batches(listings) for own in words_of(batch)]
    epochs = int(np.clip(WORD2VEC_WORDS // sum(map(len, sentences)), 3, 100))
    model = Word2Vec(sentences, vector_size=WORD2VEC_SIZE, sg=1, min_count=1, epochs=epochs, **repeatable(1))
    vectors: Floats = model.wv[words] - model.wv[words].mean(axis=0)
    return vectors


def _in_use(model: TopicModel, listings: Sequence[Listing]) -> Floats:
    """For each word, the mean vector of the products that use it."""
    sums = np.zeros((len(model.vocabulary), model.width), np.float32)
    for batch in in_batches(listings):
        rows = model.vocabulary.find(batch.tokens)
        shape = len(sums), len(batch.listings)
        uses = sparse.csr_matrix((model.vocabulary.weigh(batch, rows), (rows, batch.owners)), shape)
        own = np.unique(rows)
        sums[own] += uses[own] @ model.vectors(batch.listings)
    return unit(sums)


def train_topics(
    texts: Sequence[str | Listing],
    method: str = "blend",
    topics: int = TOPICS,
) -> TopicModel:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    lexicon, listings = load_lexicon(), [Listing.of(text) for text in texts]
    vocabulary = Vocabulary.count(listings, min_texts=2)
    tokens = Tokens(vocabulary.words)
    traits = tokens.totals(lexicon.describe(lexicon.locate(tokens)))
    is_telling = (vocabulary.idf > 1 - np.log(COMMONEST)) & (trait(traits, "common") < FUNCTION_WORD)
    rows = np.flatnonzero(is_telling & [len(word) >= SHORTEST_WORD for word in vocabulary.words])
    if method != "word2vec":
        rows = rows[~is_name(traits[rows])]
    if len(rows) < 2 * WORDS_A_TOPIC:
        raise InputError(f"too little text for topics: only {len(rows)} words occur in more than one product")
    clusters = np.full(len(vocabulary), NO_TOPIC, np.int16)
    model = TopicModel(method, vocabulary, clusters, lexicon, load_category())
    if method == "word2vec":
        vectors = _word2vec(listings, [vocabulary.words[row] for row in rows])
    else:
        vectors = np.hstack(
            [unit(traits[rows, : -len(TRAITS)]) * OWN_MEANING, _in_use(model, listings)[rows]]
        )
    # Words count by how often they occur, so that topics form where the products are.
    means = KMeans(min(topics, len(rows) // WORDS_A_TOPIC), n_init=1, max_iter=50, random_state=0)
    clusters[rows] = means.fit_predict(unit(vectors), sample_weight=np.exp(-vocabulary.idf[rows] / 2))
    return replace(model, clusters=clusters)


def corpus_listings(corpus: Corpus) -> list[Listing]:
    rows = (row for collection in corpus.products.values() for row in collection)
    return list(dict.fromkeys(Listing(row["title"], (), row["description"]) for row in rows))


def shipped_files(corpus: Corpus) -> dict[str, bytes]:
    return {FILE: train_topics(corpus_listings(corpus)).to_bytes()}
