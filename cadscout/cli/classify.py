"""`cadscout classify description|split|names`"""

import sys
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from cadscout.cli.groups import classify
from cadscout.cli.options import OutputOption
from cadscout.cli.printing import Columns, print_rows, print_table, wants_table
from cadscout.errors import InputError

if TYPE_CHECKING:
    from cadscout.classifiers.tokens import Span

T = TypeVar("T")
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


def read_texts(file: Path | None, text: str | None) -> list[str]:
    from cadscout.classifiers.answers import fault
    from cadscout.examples import ALIASES, text_of
    from cadscout.tables import read_rows

    if text is not None:
        if cause := "give either a file or --text, not both" if file else fault(text):
            raise InputError(cause)
        return [text]
    if file is None and sys.stdin.isatty():
        raise InputError("give a file, --text, or text on standard input")
    if not (rows := read_rows(file or "-", ["text"], aliases=ALIASES, plain=True)):
        raise InputError(f"{file or 'standard input'}: there is no text to judge")
    return list(map(text_of, rows))


def print_answers(
    texts: Sequence[str], answers: Sequence[T], columns: Columns[T], output: Path | None
) -> None:
    """JSON Lines in the order of the texts; on a terminal, a table with the start of each text."""
    if not wants_table(output):
        return print_rows(answers, {}, output)

    def of_answer(cell: Callable[[T], object]) -> Callable[[int], object]:
        return lambda number: cell(answers[number])

    shown = {title: of_answer(cell) for title, cell in columns.items()}
    return print_table(range(len(texts)), shown | {"text": lambda number: texts[number][:SHOWN_CHARACTERS]})


def _print_spans(texts: Sequence[str], found: "Sequence[list[Span]]", output: Path | None) -> None:
    if not wants_table(output):
        return print_rows(({"spans": spans} for spans in found), {}, output)
    rows: list[tuple[object, ...]] = []
    for number, (text, spans) in enumerate(zip(texts, found, strict=True), 1):
        own = [(number, f"{at.start}-{at.end}", at.probability, text[at.start : at.end]) for at in spans]
        rows += own or [(number, "none", "", "")]
    titles = ("text", "span", "probability", "found")
    return print_table(rows, {title: itemgetter(at) for at, title in enumerate(titles)})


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
    from cadscout.classifiers.answers import classify_description

    texts = read_texts(file, text)
    columns = {name: attrgetter(name) for name in ("label", "probability")}
    print_answers(texts, classify_description(texts, model), columns, output)


@classify.command()
def split(file: TextsArgument = None, text: TextOption = None, output: OutputOption = None) -> None:
    """Find the descriptions in text that has run together."""
    from cadscout.classifiers.answers import find_descriptions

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
    from cadscout.classifiers.answers import find_names

    texts = read_texts(file, text)
    _print_spans(texts, find_names(texts, model, naming), output)
