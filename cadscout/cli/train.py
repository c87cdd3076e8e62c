"""`cadscout train description|names|naming|all` and `cadscout evaluate description|names|naming|paper`"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

import typer

from cadscout.cli.groups import evaluate, train
from cadscout.cli.options import CatalogOption
from cadscout.cli.printing import print_rows, tell
from cadscout.cli.progress import track

app = typer.Typer()
Snippets = Annotated[
    Path, typer.Argument(metavar="FILE", help="JSON Lines or CSV with 'text', 'label' and perhaps 'site'.")
]
Passages = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="JSON Lines or CSV with 'text', and 'name', 'spans' or 'title'."),
]
NAMES = "One name a line, or a 'name' column."
Others = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Words that are not names. [default: ordinary words]")
]
Vectors = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="GloVe or word2vec vectors for the lstm. [default: train some]"),
]
ModelFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write the model.")]
Data = Annotated[Path, typer.Option(metavar="FOLDER", help="The folder of training data.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report with charts.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same result.")]


def print_figures(rows: Sequence[Any]) -> None:
    """`rows` are records of one kind. Of the paper's figures, the table shows only the F1."""
    names = [field.name for field in fields(rows[0]) if field.name != "published"]
    columns: dict[str, Callable[[Any], object]] = {name.replace("_", " "): attrgetter(name) for name in names}
    if any(getattr(row, "published", None) for row in rows):
        columns["paper's f1"] = lambda row: (row.published or {}).get("f1")
    print_rows(rows, columns)


@train.command("description")
def train_description(
    file: Snippets,
    output: ModelFile,
    model: Annotated[str, typer.Option(help="network, bayes, svm, paragraph or recurrent.")] = "network",
    seed: Seed = 0,
) -> None:
    """Fit a description model, and show its cross-validated figures."""
    from cadscout.training import text_models

    print_figures([text_models.train_description(file, output, model=model, seed=seed, track=track)])
    tell(f"Wrote {output}. To crawl with it, set CADSCOUT_DESCRIPTION_MODEL to that file.")


@train.command("names")
def train_names(
    file: Passages,
    output: ModelFile,
    model: Annotated[str | None, typer.Option(help="network (the default) or the paper's lstm.")] = None,
    vectors: Vectors = None,
    seed: Seed = 0,
) -> None:
    """Fit a tagger of names in running text, and show its cross-validated figures."""
    from cadscout.training import text_models

    print_figures(
        [text_models.train_names(file, output, model=model, word_vectors=vectors, seed=seed, track=track)]
    )
    tell(f"Wrote {output}. Give it to `cadscout classify names --model`.")


@train.command("naming")
def train_naming(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=NAMES)] = None,
    site: Annotated[
        str | None,
        typer.Option(
            "--site", metavar="SITE", help="Store it for this site; without FILE, learn from it too."
        ),
    ] = None,
    others: Others = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the model here.")
    ] = None,
    catalog: CatalogOption = None,
    seed: Seed = 0,
) -> None:
    """Fit one maker's character model, and say whether its naming can be learned."""
    from cadscout.catalog.catalog import Catalog
    from cadscout.training import text_models

    with Catalog(catalog) if site else nullcontext() as opened:
        naming = text_models.train_naming(
            file, output, others=others, catalog=opened, site=site, seed=seed, track=track
        )
    columns = {
        "learnable": attrgetter("learnable"),
        "stored": attrgetter("stored"),
        "f1": attrgetter("figures.f1"),
    }
    print_rows([naming], columns)
    if not naming.learnable:
        tell("This naming cannot be learned: the names look too much like the other words.")
    else:
        tell(
            "This naming can be learned." + f" The next crawl or settling of {site} uses it." * naming.stored
        )


@train.command("all")
def train_all(
    data: Data,
    part: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this part; may be repeated. [default: all]")
    ] = None,
    work: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Keep the teachers' labels here, and reuse those that are there."
        ),
    ] = None,
) -> None:
    """Rebuild the shipped models, in place."""
    from cadscout.training.rebuild import rebuild

    print_rows(
        rebuild(data, parts=part, work=work, track=track),
        {"part": attrgetter("part"), "seconds": attrgetter("seconds")},
    )


@evaluate.command("description")
def evaluate_description(file: Snippets, report: Report = None, seed: Seed = 0) -> None:
    """Compare the five description models on your snippets."""
    from cadscout.training import evaluation

    print_figures(evaluation.evaluate_description(file, report=report, seed=seed, track=track))


@evaluate.command("names")
def evaluate_names(file: Passages, vectors: Vectors = None, report: Report = None, seed: Seed = 0) -> None:
    """Compare the two name taggers on your passages."""
    from cadscout.training import evaluation

    print_figures(
        evaluation.evaluate_names(file, word_vectors=vectors, report=report, seed=seed, track=track)
    )


@evaluate.command("naming")
def evaluate_naming(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=NAMES)],
    others: Others = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Compare the character models on one maker's names."""
    from cadscout.training import evaluation

    print_figures(evaluation.evaluate_naming(file, others=others, report=report, seed=seed, track=track))


@evaluate.command("paper")
def evaluate_paper(
    data: Data,
    table: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="III, IV, V or dev; may be repeated. [default: all]"),
    ] = None,
    vectors: Vectors = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Repeat the paper's Tables III to V, beside the published figures."""
    from cadscout.training import evaluation

    tables = table or evaluation.TABLES
    print_figures(
        evaluation.evaluate_paper(
            data, tables=tables, word_vectors=vectors, report=report, seed=seed, track=track
        )
    )
