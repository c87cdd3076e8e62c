"""Compares the text models by cross-validation, on a user's own data or as in the paper."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cadscout.classifiers.training.progress import Track, silently
from cadscout.errors import InputError
from cadscout.extras import needs_extra
from cadscout.training.examples import read_passages, read_snippets
from cadscout.training.rebuild import open_corpus
from cadscout.training.text_models import (
    TAGGERS,
    File,
    check_output,
    lesson_for,
    naming_words,
    reporting,
    tagger_fitter,
)

with needs_extra("train", "evaluation"):
    from cadscout.classifiers.evaluation import comparisons, paper
    from cadscout.classifiers.evaluation.trials import Figures, ModelComparison
    from cadscout.classifiers.training.vectors import read_vectors

TABLES = ("III", "IV", "V", "dev")


def _report(title: str, compare: Callable[[], list[ModelComparison]], report: File | None) -> list[Figures]:
    with reporting(report, title) as sections:
        found = compare()
        sections += [own.section() for own in found]
    return [figures for own in found for figures in own.figures()]


def evaluate_description(
    examples: File, *, report: File | None = None, seed: int = 0, track: Track = silently
) -> list[Figures]:
    """All five description models on labelled snippets. `report` is an HTML file to write."""
    check_output(report, examples)
    snippets = read_snippets(examples)
    lesson = lesson_for(snippets, "network", seed, track)
    return _report("Description models", lambda: [comparisons.compare_detectors(lesson, snippets)], report)


def evaluate_names(
    examples: File,
    *,
    word_vectors: File | None = None,
    report: File | None = None,
    seed: int = 0,
    track: Track = silently,
) -> list[Figures]:
    """Both name taggers on labelled passages."""
    check_output(report, examples, word_vectors)
    passages = read_passages(examples)

    def compare() -> list[ModelComparison]:
        fitters = {model: tagger_fitter(model, passages, word_vectors, seed) for model in TAGGERS}
        trials = [comparisons.cross_validate_tagger(*own, passages, seed, track) for own in fitters.items()]
        text, telling = (
            "Five-fold cross-validation by word, grouped by site.",
            comparisons.telling_neighbours(passages),
        )
        return [ModelComparison("names", "Names in running text", text, ("name", "other"), trials, [telling])]

    return _report("Name taggers", compare, report)


def evaluate_naming(
    names: File,
    *,
    others: File | None = None,
    report: File | None = None,
    seed: int = 0,
    track: Track = silently,
) -> list[Figures]:
    """The character models on a maker's names against other words."""
    check_output(report, names, others)
    named, rest = naming_words(names, others)
    return _report("Character models", lambda: [comparisons.compare_naming(named, rest, seed, track)], report)


def evaluate_paper(
    data: File,
    *,
    tables: Sequence[str] = TABLES,
    word_vectors: File | None = None,
    report: File | None = None,
    seed: int = 0,
    track: Track = silently,
) -> list[Figures]:
    """The paper's tables on the folder of training data, and the shipped models on its dev split."""
    corpus = open_corpus(Path(data))
    vectors = read_vectors(Path(word_vectors)) if word_vectors else None
    makers: dict[str, Callable[[], list[ModelComparison]]] = {
        "iii": lambda: [paper.table_iii(corpus, seed, track)],
        "iv": lambda: [paper.table_iv(corpus, seed, track)],
        "v": lambda: [paper.table_v(corpus, seed, track, vectors)],
        "dev": lambda: [paper.shipped_detectors(corpus), paper.shipped_tagger(corpus)],
    }
    if unknown := [name for name in tables if name.lower() not in makers]:
        raise InputError(f"unknown table {unknown[0]!r}; choose from {', '.join(TABLES)}")
    title = "cadscout's text models beside the paper's"
    return _report(title, lambda: [own for name in tables for own in makers[name.lower()]()], report)
