"""Fits a category model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from cadscout.classifiers.category.clues import NO_CATEGORY, ClueFeatures
from cadscout.classifiers.category.model import FILE, NOTHING, CategoryModel, Features
from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.listings import Listing, in_batches
from cadscout.classifiers.core.vocabulary import Vocabulary
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.classifiers.training.category.examples import LabelledListing, by_terms, composed, labelled
from cadscout.classifiers.training.category.names import type_names
from cadscout.classifiers.training.corpus import Corpus
from cadscout.errors import InputError

MAX_CATEGORIES = 500
SMALL = 2000
"""With fewer examples than this, a word that occurs once is kept."""
TERM_WEIGHT = 20.0
"""Scaling a feature up weakens the penalty on its weight."""
SHIPPED_STRENGTH, OWN_STRENGTH = 0.05, 10.0
"""The inverse of the penalty. A user's labels are cleaner and fewer than those that terms give."""
WITHOUT_TERMS_EVERY = 2
"""So many examples apart, one is seen again without its terms, or the words would learn nothing."""


def features_for(listings: Sequence[Listing]) -> Features:
    return Features(
        Vocabulary.count(listings, 1 if len(listings) < SMALL else 2),
        ClueFeatures.of_taxonomy(),
        load_lexicon(),
    )


def matrices(features: Features, listings: Sequence[Listing]) -> tuple[Any, Any]:
    """The TF-IDF rows, and the rows of terms and meaning."""
    words, others = [], []
    for batch in in_batches(listings):
        rows, values, dense = features.of(batch)
        shape = len(batch.listings), len(features.vocabulary)
        places = batch.owners.astype(np.int32), rows.astype(np.int32)
        words.append(sparse.csr_matrix((values, places), shape))
        others.append(sparse.csr_matrix(dense))
    return sparse.vstack(words, "csr"), sparse.vstack(others, "csr")


def fit(examples: Sequence[LabelledListing], strength: float) -> CategoryModel:
    """At least one example has the label `NOTHING`."""
    listings, labels = [example.listing for example in examples], [example.labels[0] for example in examples]
    features = features_for(listings)
    words, others = matrices(features, listings)
    is_term = np.arange(others.shape[1]) < features.terms.width
    scale = np.where(is_term, TERM_WEIGHT, 1).astype(np.float32)
    again = slice(None, None, WITHOUT_TERMS_EVERY)
    rows = sparse.bmat(
        [[words, others.multiply(scale)], [words[again], others[again].multiply(~is_term)]], "csr"
    )
    model = LogisticRegression(C=strength, tol=2e-4, max_iter=1000).fit(rows, labels + labels[again])
    word_weights, weights = np.split(model.coef_.T.astype(np.float32), [words.shape[1]])
    step = float(np.abs(word_weights).max()) / 127 or 1.0
    stored = np.rint(word_weights / step).astype(np.int8)
    bias = model.intercept_.astype(np.float32)
    return CategoryModel(model.classes_.tolist(), features, stored, step, weights * scale[:, None], bias)


def train_category(examples: Sequence[LabelledListing]) -> CategoryModel:
    """A model for the categories of these examples. It gives None for kinds of product that they lack."""
    counts = Counter(example.labels[0] for example in examples)
    if len(counts) < 2:
        raise InputError(f"training needs at least two categories; found {len(counts)}")
    if len(counts) > MAX_CATEGORIES:
        raise InputError(f"found {len(counts)} categories; the limit is {MAX_CATEGORIES}")
    # Otherwise a missing description would look like a stranger.
    names = [
        replace(one, listing=Listing(one.listing.name)) for one in examples if any(one.listing.fields()[1:])
    ]
    return fit([*examples, *(one for one in names if one.listing.name), *_strangers(examples)], OWN_STRENGTH)


def _strangers(examples: Sequence[LabelledListing]) -> list[LabelledListing]:
    """Blank listings, and the types of product that no example mentions."""
    texts = (field for example in examples for field in example.listing.fields())
    senses = (mention.type for text in texts for mention in find_mentions(text) if not mention.is_foreign)
    known = {sense.concept.category or NO_CATEGORY for sense in senses if sense}
    strange = [name.text for name in type_names() if name.category not in known]
    chosen = strange[:: max(1, len(strange) // (20 + len(examples) // 10))]
    return [
        LabelledListing(Listing(text), (NOTHING,)) for text in [*chosen, *[""] * (5 + len(examples) // 100)]
    ]


def shipped_examples(corpus: Corpus) -> list[LabelledListing]:
    return labelled(corpus) + by_terms(corpus) + composed(corpus)


def shipped_files(corpus: Corpus) -> dict[str, bytes]:
    return {FILE: replace(fit(shipped_examples(corpus), SHIPPED_STRENGTH), follows_types=True).to_bytes()}
