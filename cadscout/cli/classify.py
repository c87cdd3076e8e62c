"""`cadscout classify description|split|names`"""

import sys
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cadscout.cli.groups import classify
from cadscout.cli.options import OutputOption
from cadscout.cli.printing import print_rows, print_table, wants_table
from cadscout.errors import InputError

if TYPE_CHECKING:
    from cadscout.classifiers.core.prediction import Guess
    from cadscout.classifiers.core.tokens import Span
    from cadscout.classifiers.predict import Verdict

SHOWN_CHARACTERS = 200

app = typer.Typer()
TextsArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="[FILE]",
        help="JSON Lines or CSV with a 'text' column, or one text a line. [default: standard input]",
    ),
]
TextOption = Annotated[
    str | None, typer.Option("--text", "-t", help="Judge this one text instead of a file.")
]


def given_text(file: Path | None, text: str | None) -> str | None:
    """The text of `--text`, or None if the texts are in the file or on standard input."""
    from cadscout.classifiers.core.prediction import fault

    if text is not None and (cause := "give either a file or --text, not both" if file else fault(text)):
        raise InputError(cause)
    if text is None and file is None and sys.stdin.isatty():
        raise InputError("give a file, --text, or text on standard input")
    return text


def read_texts(file: Path | None, text: str | None, or_else: Sequence[str] = ()) -> list[str]:
    """The texts to judge. A row without `text` may have one of the columns `or_else` instead."""
    from cadscout.training.examples import text_of, text_rows

    if given := given_text(file, text):
        return [given]
    return [text_of(row, or_else) for row in text_rows(file or "-", or_else=or_else)]


def print_answers(texts: Sequence[str], answers: "Sequence[Guess | Verdict]", output: Path | None) -> None:
    """JSON Lines in the order of the texts; on a terminal, a table with the start of each text."""
    if not wants_table(output):
        return print_rows(answers, {}, output)
    both = zip(answers, texts, strict=True)
    rows = [(answer.label or "none", answer.probability, text[:SHOWN_CHARACTERS]) for answer, text in both]
    return _print_cells(rows, "label", "probability", "text")


def _print_cells(rows: Sequence[Sequence[object]], *titles: str) -> None:
    print_table(rows, {title: itemgetter(at) for at, title in enumerate(titles)})


def _print_spans(texts: Sequence[str], found: "Sequence[list[Span]]", output: Path | None) -> None:
    if not wants_table(output):
        return print_rows(({"spans": spans} for spans in found), {}, output)
    rows: list[tuple[object, ...]] = []
    for number, (text, spans) in enumerate(zip(texts, found, strict=True), 1):
        own = [(number, f"{at.start}-{at.end}", at.probability, text[at.start : at.end]) for at in spans]
        rows += own or [(number, "none", "", "")]
    return _print_cells(rows, "text", "span", "probability", "found")


@classify.command()
def description(
    file: TextsArgument = None,
    text: TextOption = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FILE",
            envvar="CADSCOUT_DESCRIPTION_MODEL",
            help="network (the default), bayes, svm, paragraph, recurrent, or a file from `cadscout train`.",
        ),
    ] = None,
    output: OutputOption = None,
) -> None:
    """Is each text a product description, other text, or undecided?"""
    from cadscout.classifiers.predict import classify_description

    texts = read_texts(file, text)
    print_answers(texts, classify_description(texts, model), output)


@classify.command()
def split(file: TextsArgument = None, text: TextOption = None, output: OutputOption = None) -> None:
    """Find the descriptions in text that has run together."""
    from cadscout.classifiers.predict import find_descriptions

    texts = read_texts(file, text)
    _print_spans(texts, find_descriptions(texts), output)


@classify.command()
def names(
    file: TextsArgument = None,
    text: TextOption = None,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help="A tagger from `cadscout train names`.")
    ] = None,
    naming: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A maker's model from `cadscout train naming`, to add its vote."),
    ] = None,
    output: OutputOption = None,
) -> None:
    """Find the product names in running text."""
    from cadscout.classifiers.predict import find_names

    texts = read_texts(file, text)
    _print_spans(texts, find_names(texts, model, naming), output)
