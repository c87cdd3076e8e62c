"""Fits the text models to a user's own data."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cadscout.catalog.catalog import Catalog
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.description.detector import load_detector
from cadscout.classifiers.evaluation.report import Section, render
from cadscout.classifiers.names import characters as character_models
from cadscout.classifiers.names.style import ordinary_words
from cadscout.classifiers.names.tagger import Tagger, load_tagger
from cadscout.classifiers.training.examples import LabelledPassage, LabelledSnippet
from cadscout.classifiers.training.progress import Track, silently
from cadscout.errors import InputError
from cadscout.extras import needs_extra
from cadscout.formats.output import replacing
from cadscout.training.examples import read_names, read_passages, read_snippets

with needs_extra("train", "training"):
    from cadscout.classifiers.evaluation.comparisons import compare_naming, cross_validate_tagger
    from cadscout.classifiers.evaluation.trials import Figures, Trial
    from cadscout.classifiers.training import characters, detectors, taggers, vectors

File = Path | str
TAGGERS = ("network", "lstm")


@dataclass(slots=True, frozen=True)
class Naming:
    learnable: bool
    """Whether cross-validation found a style in the names."""
    stored: bool
    """Whether the model is now in the catalogue, for settling to use."""
    figures: Figures


def _check_choice(model: str, choices: Sequence[str]) -> None:
    if model not in choices:
        raise InputError(f"unknown model {model!r}; choose from {', '.join(choices)}")


def check_output(output: File | None, *inputs: File | None) -> None:
    if (
        output
        and Path(output).exists()
        and any(own and Path(own).exists() and Path(own).samefile(output) for own in inputs)
    ):
        raise InputError(f"{output} is also the input; choose another file to write")


@contextmanager
def reporting(report: File | None, title: str) -> Iterator[list[Section]]:
    """A list to add sections to. The file is opened first, so that a wrong path does not cost a whole run."""
    sections: list[Section] = []
    with replacing(Path(report)) if report else nullcontext() as file:
        yield sections
        if file:
            file.write(render(title, sections).encode(errors="replace"))


def lesson_for(
    snippets: Sequence[LabelledSnippet], model: str, seed: int, track: Track
) -> detectors.TrainingSet:
    """The network starts from the shipped one, so that a few hundred snippets are enough."""
    return detectors.TrainingSet(
        snippets, seed, track, load_detector().arrays if model == "network" else None
    )


def train_description(
    examples: File, output: File, *, model: str = "network", seed: int = 0, track: Track = silently
) -> Figures:
    """Write a calibrated description model, and give its cross-validated figures."""
    _check_choice(model, list(detectors.FITTERS))
    check_output(output, examples)
    snippets = read_snippets(examples)
    lesson = lesson_for(snippets, model, seed, track)
    with replacing(Path(output)) as file:
        detector, probabilities = detectors.train_detector(model, lesson, snippets)
        file.write(detector.to_bytes())
    return Trial(model, lesson.labels, probabilities).figures("description")


def tagger_fitter(
    model: str, passages: Sequence[LabelledPassage], word_vectors: File | None, seed: int
) -> Callable[..., Tagger]:
    """A function from passages, and perhaps a `track`, to a tagger."""
    if model == "network":
        return partial(taggers.fit_on_passages, seed=seed, track=silently, start=load_tagger().arrays)
    texts = [passage.text for passage in passages]
    table: Arrays = (
        vectors.read_vectors(Path(word_vectors)) if word_vectors else vectors.train_vectors(texts, seed)
    )
    return partial(taggers.fit_lstm_tagger, vectors=table, seed=seed, track=silently)


def train_names(
    examples: File,
    output: File,
    *,
    model: str | None = None,
    word_vectors: File | None = None,
    seed: int = 0,
    track: Track = silently,
) -> Figures:
    """Write a name tagger, and give its cross-validated figures by word. `word_vectors` imply the LSTM."""
    model = model or ("lstm" if word_vectors else "network")
    _check_choice(model, TAGGERS)
    if word_vectors and model != "lstm":
        raise InputError("only the lstm model takes word vectors")
    check_output(output, examples, word_vectors)
    passages = read_passages(examples)
    with replacing(Path(output)) as file:
        fit = tagger_fitter(model, passages, word_vectors, seed)
        trial = cross_validate_tagger(model, fit, passages, seed, track)
        file.write(fit(passages, track=track).to_bytes())
    return trial.figures("names")


def naming_words(
    names: File | None, others: File | None, catalog: Catalog | None = None, site: str | None = None
) -> tuple[list[str], list[str]]:
    """The words of a maker's names, and other words. Without files, they come from its crawled site."""
    products = list(catalog.products(site)) if catalog and site else []
    listed = read_names(names) if names else [product.model or product.name for product in products]
    prose = [product.description or "" for product in products]
    rest = characters.words_of(read_names(others) if others else [*prose, *ordinary_words()])
    return characters.name_words(listed), rest


def train_naming(
    names: File | None = None,
    output: File | None = None,
    *,
    others: File | None = None,
    catalog: Catalog | None = None,
    site: str | None = None,
    seed: int = 0,
    track: Track = silently,
) -> Naming:
    """Fit a maker's character model to a list of `names`, or else to the products of its `site`.

    It is written to `output`. If the naming can be learned, it is also stored for the `site`.
    """
    if (site is None) != (catalog is None):
        raise InputError("give both a site and its catalogue, or neither")
    if site is None and not (names and output):
        raise InputError("give a list of names and a file to write, or a crawled site")
    check_output(output, names, others)
    named, rest = naming_words(names, others, catalog, site)
    figures = compare_naming(named, rest, seed, track).figures()[-1]
    content = characters.fit_characters(*characters.balanced(named, rest, seed), seed, track).to_bytes()
    learnable = min(figures.f1, figures.accuracy) >= characters.LEARNABLE_F1
    if output:
        with replacing(Path(output)) as file:
            file.write(content)
    if catalog and site and learnable:
        catalog.save_model(site, character_models.KIND, content)
    return Naming(learnable, learnable and site is not None, figures)
