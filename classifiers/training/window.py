"""Fits the trees with which the window tells descriptions from the text that they have run into."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import numpy as np

from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.core.trees import Trees
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.pieces import cut_into_pieces
from cadscout.classifiers.description.window import as_rows, load_boundaries
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.examples import LabelledPassage
from cadscout.classifiers.training.passages import SENTENCE_END
from cadscout.classifiers.training.snippets import labelled_snippets, page_snippets

COPIES = 20
"""Each description is run together with other text this many times."""
PATTERNS = ("oo", "oo", "do", "do", "od", "od", "odo", "odo", "dod", "dod", "d")
"""The order of the parts: d is a part of the description, and o other text."""
SENTENCES = (6, 12, 20)
UNLABELLED_SHARE = 0.4
"""The share that is used of the passages that count as other text only by where they stand."""
SETTINGS = {"num_iterations": 100, "learning_rate": 0.08, "min_data_in_leaf": 150, "feature_fraction": 0.6}


def run_together(corpus: Corpus) -> Iterator[LabelledPassage]:
    """Each train page's description among other passages, most of them from its own site."""
    random, others = Random(0), defaultdict(list)
    for snippet in labelled_snippets(corpus) + page_snippets(corpus):
        if not snippet.is_description and (snippet.weight >= 1 or random.random() < UNLABELLED_SHARE):
            others[snippet.site].append(snippet.text)
    anywhere = [text for texts in others.values() for text in texts[:30]]
    for page in [page for page in corpus.pages if len(page["description"].split()) > 10] * COPIES:
        lines = page["description"].splitlines()
        sentences = [one for line in lines for one in SENTENCE_END.split(line)][: random.choice(SENTENCES)]
        pattern, own = random.choice(PATTERNS), others[page["site"]]
        cut = random.randint(1, len(sentences)) if pattern.count("d") > 1 else len(sentences)
        parts, text, spans = [sentences[cut:], sentences[:cut]], "", []
        for kind in pattern:
            pool = own if len(own) > 3 and random.random() < 0.8 else anywhere
            part = " ".join(parts.pop() if kind == "d" else random.choices(pool, k=random.randint(1, 3)))
            if kind == "d" and part:
                spans.append((len(text), len(text) + len(part)))
            text += f"{part} "
        yield LabelledPassage(text.strip(), spans, page["site"])


def fit_window(passages: Mapping[Detector, Sequence[LabelledPassage]]) -> Arrays:
    """Each detector must not have learned from its passages, or the trees would trust it too much."""
    inside, changes, arrays = [], [], {}
    for detector, own in passages.items():
        tokens = Tokens([passage.text for passage in own])
        pieces = cut_into_pieces(tokens, detector, load_boundaries())
        marked = tokens.inside([passage.spans for passage in own]).astype(np.float32)
        labels = np.add.reduceat(marked, np.cumsum(pieces.sizes) - pieces.sizes) > pieces.sizes / 2
        changing, later = pieces.change_features(), ~pieces.opens_text
        inside.append((as_rows(pieces.features, list(pieces.features)), labels))
        changes.append((as_rows(changing, list(changing))[later], (labels != np.roll(labels, 1))[later]))
        arrays = {"inside.names": np.array(list(pieces.features)), "change.names": np.array(list(changing))}
    for name, parts in (("inside", inside), ("change", changes)):
        rows, targets = map(np.concatenate, zip(*parts, strict=True))
        arrays |= Trees.fit(rows, targets.astype(np.float32), None, **SETTINGS).arrays(name)
    return arrays
