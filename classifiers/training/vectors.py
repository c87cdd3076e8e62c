"""Word vectors for the paper's models: from a GloVe or word2vec file, or trained with gensim."""

import re
import warnings
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from cadscout.classifiers.storage import Arrays
from cadscout.classifiers.tokens import Floats, Tokens
from cadscout.errors import InputError

DIMENSIONS = 50
MOST_WORDS = 100_000
"""Both formats list the commonest words first."""


def word_lists(texts: Sequence[str]) -> list[list[str]]:
    """The texts as gensim takes them."""
    tokens = Tokens(texts)
    words = [word.lower() for word in tokens.written(np.arange(len(tokens)))]
    return [words[first:end] for first, end in zip(tokens.bounds, tokens.bounds[1:], strict=False)]


def repeatable(seed: int) -> dict[str, Any]:
    """The options that make a gensim model the same on every run."""
    return {"seed": seed, "workers": 1, "hashfxn": lambda text: zlib.crc32(text.encode(errors="replace"))}


def keyed(words: Sequence[str], vectors: Floats) -> Arrays:
    """The table that `scorers.look_up` reads. Of words that differ only in case, the first is kept."""
    tokens = Tokens(words)
    single = np.flatnonzero(tokens.counts == 1)
    keys, firsts = np.unique(tokens.words[tokens.bounds[single]], return_index=True)
    return {"keys": keys, "vectors": vectors[single[firsts]]}


def train_vectors(texts: Sequence[str], seed: int) -> Arrays:
    model = Word2Vec(vector_size=DIMENSIONS, min_count=3, epochs=8, **repeatable(seed))
    model.build_vocab(sentences := word_lists(texts))
    if not len(model.wv):
        raise InputError("too little text to train word vectors: no word is there three times")
    model.train(sentences, total_examples=model.corpus_count, epochs=model.epochs)
    centred = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return keyed(model.wv.index_to_key, centred / (2 * centred.std() + 1e-9))


def read_vectors(path: Path) -> Arrays:
    """GloVe's text, or word2vec's text or, if the name ends in `.bin`, its binary format."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=ResourceWarning):
            has_header = re.fullmatch(rb"\d+ \d+\s*", file.readline(100)) is not None
            read = KeyedVectors.load_word2vec_format(
                str(path.resolve()),
                binary=path.suffix == ".bin",
                no_header=not has_header,
                limit=MOST_WORDS,
                unicode_errors="replace",
            )
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (ValueError, EOFError, TypeError, MemoryError) as error:
        raise InputError(f"{path}: not a GloVe or word2vec file ({str(error)[:100]})") from error
    table = keyed([word or "" for word in read.index_to_key], read.vectors)
    if not table["vectors"].size or not np.isfinite(table["vectors"]).all():
        raise InputError(f"{path}: not a GloVe or word2vec file (it holds no usable vectors)")
    return table
