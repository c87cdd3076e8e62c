"""Word vectors for the paper's models: from a GloVe or word2vec file, or trained with gensim."""

import re
import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Tokens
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


def _read_lines(path: Path) -> tuple[list[str], Floats]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = [line.rstrip() for line in islice(file, MOST_WORDS) if line.strip()]
    if lines and re.fullmatch(r"\d+ \d+", lines[0]):
        del lines[0]
    if not lines or not (width := lines[0].count(" ")):
        raise ValueError("it holds no vectors")
    # The line is split from the right, because a few of GloVe's words have spaces in them.
    rows = (line.rsplit(" ", width) for line in lines)
    words, vectors = zip(*((word, np.array(numbers, np.float32)) for word, *numbers in rows), strict=True)
    return list(words), np.stack(vectors)


def _read_binary(path: Path) -> tuple[list[str], Floats]:
    read = KeyedVectors.load_word2vec_format(
        str(path.resolve()), binary=True, limit=MOST_WORDS, unicode_errors="replace"
    )
    return [word or "" for word in read.index_to_key], read.vectors


def read_vectors(path: Path) -> Arrays:
    """GloVe's text, or word2vec's text or, if the name ends in `.bin`, its binary format."""
    try:
        table = keyed(*(_read_binary if path.suffix == ".bin" else _read_lines)(path))
        if not table["vectors"].size or not np.isfinite(table["vectors"]).all():
            raise ValueError("it holds no usable vectors")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"{path}: not a GloVe or word2vec file ({str(error)[:100]})") from error
    return table
