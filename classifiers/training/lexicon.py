"""Builds the lexicon from the encoder's embeddings and from how the corpora use each word."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from cadscout.classifiers.core.lexicon import INDEX_BITS, PROBES, SCALE, Lexicon, checks, places
from cadscout.classifiers.core.tokens import Floats, Hashes, Tokens
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.encoder import load_encoder

DIMENSIONS = 106
WORDS_BY_SCRIPT = {"LATIN": 30_000, "CYRILLIC": 6000, "CJK": 2500}
WORDS_OF_OTHER_SCRIPTS = 300
MIN_TEXTS = 3
"""A word of the corpora needs this many texts, so that names stay unknown."""
RAREST_SCORE = -15.0
WORD = re.compile(r"[^\W\d_]+")


class Usage:
    """How the corpora and the encoder's vocabulary use each word."""

    def __init__(self, corpus: Corpus, tokenizer: Any) -> None:
        self.pieces: dict[str, float] = dict(
            json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
        )
        self.texts: Counter[str] = Counter()
        self.lower: Counter[str] = Counter()
        self.capitalised: Counter[str] = Counter()
        texts = [row["description"] or row["title"] for rows in corpus.products.values() for row in rows]
        texts += [row["text"] for rows in corpus.others.values() for row in rows]
        for text in dict.fromkeys(texts):
            self.texts.update(_words([text]))
            self.lower.update({word for word in WORD.findall(text) if word.islower()})
            self.capitalised.update(_words(re.findall(r"(?<=[a-z,] )[A-ZÀ-Ý]\w*", text)))
        self.types = _words(name for row in corpus.product_types for name in row.values())
        brands = [row.get("brand", "") for rows in corpus.products.values() for row in rows]
        self.companies = _words(
            name.split()[0] for name in [*brands, *corpus.words("companies")] if name.strip()
        )

    def vocabulary(self) -> list[str]:
        """The words worth a row, the most used first."""
        by_script = defaultdict(list)
        for piece in sorted(self.pieces, key=self.pieces.__getitem__, reverse=True):
            word = piece.removeprefix("▁").lower()
            if len(word) == 1 or (piece.startswith("▁") and word.isalpha()):
                by_script[unicodedata.name(word[0], "?").split()[0]].append(word)
        words = {word for word, count in self.texts.items() if count >= MIN_TEXTS}
        words |= self.types | {word for word in self.texts if self.score(word)}
        for script, own in by_script.items():
            words.update(list(dict.fromkeys(own))[: WORDS_BY_SCRIPT.get(script, WORDS_OF_OTHER_SCRIPTS)])
        return sorted(words, key=lambda word: (-self.texts[word], -self.score(word), word))

    def score(self, word: str) -> float:
        return max(0.0, self.pieces.get(f"▁{word}", RAREST_SCORE) - RAREST_SCORE)

    def traits(self, word: str) -> list[float]:
        lower, capitalised = self.lower[word], self.capitalised[word]
        return [
            self.score(word) / 3,
            self.score(word.title()) / 3,
            0.5 + np.log1p(lower) / 3,
            2 * (capitalised - lower) / (capitalised + lower + 2),
            word in self.types,
            word in self.companies,
        ]


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text.lower())}


def embed(words: list[str], tokenizer: Any, model: Any) -> Floats:
    """The mean input embedding of each word's pieces, which proved better than the encoder's output."""
    table = model.get_input_embeddings().weight.detach().numpy()
    pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
    return np.stack([table[own or [tokenizer.unk_token_id]].mean(axis=0) for own in pieces])


def reduce(vectors: Floats, weights: Floats) -> Floats:
    """Keep the principal components of the words in use, and partly even out their variances."""
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred / weights.sum())
    reduced: Floats = centred @ (axes * variances.clip(1e-9) ** -0.25)[:, : -DIMENSIONS - 1 : -1]
    return np.asarray(reduced / reduced.std())


def assemble(keys: Hashes, rows: Floats) -> Lexicon:
    """Build the hash index. A word is left out if commoner words have taken all its slots."""
    index = np.zeros(1 << INDEX_BITS, np.int32)
    kept: list[int] = []
    options = np.stack([places(keys, probe) for probe in range(PROBES)], axis=1).tolist()
    for number in np.sort(np.unique(keys, return_index=True)[1]).tolist():
        free = [place for place in options[number] if not index[place]]
        if free and len(set(options[number])) == PROBES:
            kept.append(number)
            index[free[0]] = len(kept)
    stored = np.rint(rows[kept] * SCALE).clip(-127, 127).astype(np.int8)
    return Lexicon(np.insert(checks(keys[kept]), 0, 0), index, np.insert(stored, 0, 0, axis=0))


def build_lexicon(corpus: Corpus) -> Lexicon:
    tokenizer, model = load_encoder()
    usage = Usage(corpus, tokenizer)
    words = usage.vocabulary()
    words = [word for word, count in zip(words, Tokens(words).counts, strict=True) if count == 1]
    use = np.log1p([usage.texts[word] + 0.2 for word in words]).astype(np.float32)
    vectors = reduce(embed(words, tokenizer, model), use)
    traits = np.array([usage.traits(word) for word in words], np.float32)
    return assemble(Tokens(words).words, np.hstack([vectors, traits]))
