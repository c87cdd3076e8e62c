"""Repeats the paper's Tables III to V on public data, and scores the shipped models on dev."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.description.detector import SHIPPED, load_detector
from cadscout.classifiers.evaluation import comparisons
from cadscout.classifiers.evaluation.trials import ModelComparison, Trial
from cadscout.classifiers.names.tagger import load_tagger
from cadscout.classifiers.training.corpus import Corpus
from cadscout.classifiers.training.detectors import TrainingSet
from cadscout.classifiers.training.examples import LabelledPassage
from cadscout.classifiers.training.name_data import labelled_by_title, labelled_passages, lowered
from cadscout.classifiers.training.progress import Track, silently
from cadscout.classifiers.training.snippets import labelled_snippets, training_snippets
from cadscout.classifiers.training.taggers import fit_lstm_tagger, fit_on_passages
from cadscout.classifiers.training.vectors import train_vectors

Published = tuple[float, float, float, float]
"""Precision, recall, accuracy and F1."""
TABLE_III = {
    "bayes": (0.93, 0.72, 0.83, 0.81),
    "svm": (0.74, 0.62, 0.70, 0.67),
    "paragraph": (0.85, 0.94, 0.88, 0.89),
    "recurrent": (0.85, 0.89, 0.87, 0.87),
}
TABLE_IV = {"lstm": (0.84, 0.86, 0.85, 0.85)}
TABLE_V = {"amazon_office": (0.34, 0.83, 0.92, 0.48), "amazon_industrial": (0.32, 0.91, 0.91, 0.47)}
"""The paper has no industrial goods; its Tools and Home Improvement come nearest."""
FEWEST_OF_A_LANGUAGE = 5


def _beside(
    comparison: ModelComparison, published: Mapping[str, Published], title: str, note: str
) -> ModelComparison:
    trials = [replace(trial, published=published.get(trial.model)) for trial in comparison.trials]
    return replace(comparison, trials=trials, title=title, text=f"{comparison.text} {note}")


def table_iii(corpus: Corpus, seed: int, track: Track) -> ModelComparison:
    lesson = TrainingSet(training_snippets(corpus), seed, track)
    comparison = comparisons.compare_detectors(lesson, labelled_snippets(corpus))
    note = "The paper's snippets are private, so these are from other sites. No teacher is used."
    return _beside(comparison, TABLE_III, "Table III: description or other", note)


def table_iv(corpus: Corpus, seed: int, track: Track) -> ModelComparison:
    names, surnames = (
        sorted(set(map(str.lower, corpus.words(own)))) for own in ("ikea_names", "german_surnames")
    )
    comparison = comparisons.compare_naming(names, surnames, seed, track)
    note = "The paper's German native speakers reached an F1 of 0.85."
    return _beside(comparison, TABLE_IV, "Table IV: IKEA name or German surname", note)


def table_v(corpus: Corpus, seed: int, track: Track, vectors: Arrays | None) -> ModelComparison:
    rows = {name: corpus.records(f"text/products/{name}.jsonl.gz") for name in TABLE_V}
    table = vectors or train_vectors([row["description"] for own in rows.values() for row in own], seed)
    trials, everything = [], list[LabelledPassage]()
    for name, published in TABLE_V.items():
        found = (
            labelled_by_title(row["description"], row["title"], row.get("brand", "")) for row in rows[name]
        )
        cased = [passage for passage in found if passage]
        lower = list(map(lowered, cased))
        everything += cased
        lstm = comparisons.cross_validate_tagger(
            f"{name}: lstm", lambda rest: fit_lstm_tagger(rest, table, seed, silently), lower, seed, track
        )
        trials.append(replace(lstm, published=published))
        for model, passages in (("network", lower), ("network with capitals", cased)):
            trials.append(
                comparisons.cross_validate_tagger(
                    f"{name}: {model}",
                    lambda rest: fit_on_passages(rest, seed, silently),
                    passages,
                    seed,
                    track,
                )
            )
    text = (
        f"Five-fold cross-validation by word, grouped by brand, on the {len(everything)} descriptions that "
        "hold their title. The industrial goods stand beside the paper's Tools and Home Improvement."
    )
    telling = [comparisons.telling_neighbours(everything)]
    return ModelComparison(
        "names", "Table V: names in running text", text, ("name", "other"), trials, telling
    )


def shipped_detectors(corpus: Corpus) -> ModelComparison:
    snippets = labelled_snippets(corpus, "dev")
    parts = {kind: (kind, snippets) for kind in SHIPPED}
    for language, count in Counter(snippet.language for snippet in snippets).most_common():
        if count >= FEWEST_OF_A_LANGUAGE:
            parts[f"network, {language}"] = ("default", [own for own in snippets if own.language == language])
    trials = [
        Trial(
            name,
            TrainingSet(own).labels,
            load_detector(kind).probabilities([snippet.text for snippet in own]),
        )
        for name, (kind, own) in parts.items()
    ]
    title, text = "The shipped description models on dev", "Sites that no model has seen, and by language."
    return ModelComparison("dev description", title, text, ("description", "other"), trials, charts=False)


def shipped_tagger(corpus: Corpus) -> ModelComparison:
    passages = labelled_passages(corpus, "names", "dev")
    parts = {"network": passages, "network, lower case": list(map(lowered, passages))}
    for language, count in Counter(passage.language for passage in passages if passage.spans).most_common():
        if count > 1:
            parts[f"network, {language}"] = [own for own in passages if own.language == language]
    trials = [comparisons.tag_words(name, load_tagger(), own) for name, own in parts.items()]
    title, text = "The shipped tagger on dev", "By word, on sites that it has not seen, and by language."
    return ModelComparison("dev names", title, text, ("name", "other"), trials, charts=False)
