"""Do a product's nearest neighbours from other makers share its category?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import safe_sparse_dot

from cadscout.classifiers.category.model import NOTHING
from cadscout.classifiers.topics.model import TopicModel
from cadscout.classifiers.training.category.examples import LabelledListing, makers
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.topics.fitting import train_topics
from cadscout.errors import InputError

NEAREST = 10
MAX_PRODUCTS = 5000
"""Every pair is compared, so a larger set is sampled."""


@dataclass(slots=True, frozen=True)
class Result:
    task: str
    method: str
    products: int
    other_makers: float
    """How many of the ten nearest share the category."""
    other_languages: float | None
    """The same among those in another language."""


def makers_tasks(corpus: Corpus) -> dict[str, list[LabelledListing]]:
    """The unseen makers' products that belong to a category, with and without those that are a bare name."""
    return {
        task: [one for _, one in makers(corpus, only_described) if one.labels != (NOTHING,)]
        for task, only_described in (("makers", False), ("makers that describe", True))
    }


def _differs(values: Sequence[str | None]) -> NDArray[np.bool_]:
    codes = np.unique([value or "" for value in values], return_inverse=True)[1]
    differs: NDArray[np.bool_] = codes[:, None] != codes
    return differs


def _shared(scores: Any, allowed: NDArray[np.bool_], right: NDArray[np.bool_]) -> tuple[int, float | None]:
    """How many products were scored, and how many of their ten nearest are right on average.

    A product is scored only if ten right answers exist for it. Ties are broken at random.
    """
    asked = np.flatnonzero((allowed & right).sum(axis=1) >= NEAREST)
    if not len(asked):
        return 0, None
    order = np.random.default_rng(0).permutation(len(scores))
    ranked = np.where(allowed, -scores, np.inf)[asked][:, order].argsort(axis=1, kind="stable")
    return len(asked), round(float(right[asked[:, None], order[ranked[:, :NEAREST]]].sum(axis=1).mean()), 2)


def compare(
    task: str, examples: Sequence[LabelledListing], model: TopicModel, word2vec: TopicModel | None = None
) -> list[Result]:
    """An example's `group` is its maker. Without `word2vec`, one is trained on the examples."""
    examples = examples[:: 1 + (len(examples) - 1) // MAX_PRODUCTS]
    listings = [example.listing for example in examples]
    labels = sorted({label for example in examples for label in example.labels})
    has = np.array([[label in example.labels for label in labels] for example in examples], np.float32)
    right, others = has @ has.T > 0, _differs([example.group for example in examples])
    if not (right & others).sum(axis=1).max(initial=0) >= NEAREST:
        raise InputError(
            f"no product has {NEAREST} of its category from other makers, so there is nothing to measure"
        )
    foreign = others & _differs([example.language for example in examples])
    words = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(
        " ".join(one.fields()) for one in listings
    )
    scores = {"tf-idf": words}
    scores["word2vec"] = (word2vec or train_topics(listings, "word2vec")).vectors(listings)
    scores |= {method: replace(model, method=method).vectors(listings) for method in ("static", "blend")}
    results = []
    for method, vectors in scores.items():
        products = safe_sparse_dot(vectors, vectors.T, dense_output=True)
        count, shared = _shared(products, others, right)
        results.append(Result(task, method, count, shared or 0.0, _shared(products, foreign, right)[1]))
    return results
