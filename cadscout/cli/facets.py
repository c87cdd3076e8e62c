"""`cadscout classify category|party`, and `cadscout train|evaluate category|party|topics`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cadscout.cli.classify import TextOption, TextsArgument, given_text, print_answers, read_texts
from cadscout.cli.groups import classify, evaluate, train
from cadscout.cli.options import CatalogOption, OutputOption
from cadscout.cli.printing import print_rows, tell
from cadscout.cli.progress import track
from cadscout.cli.similar import TOPIC_COLUMNS
from cadscout.cli.train import ModelFile, Report, print_figures
from cadscout.errors import InputError

CATEGORISED = "JSON Lines or CSV with 'category', and 'name', 'breadcrumb', 'description' or 'text'."
NAMES = "JSON Lines or CSV with 'name' and 'label': company or person."

app = typer.Typer()
Data = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Instead of a file, the folder of training data.")
]


@classify.command()
def category(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="JSON Lines or CSV with 'text', or with 'name', 'breadcrumb' and 'description'; "
            "or one text a line. [default: standard input]",
        ),
    ] = None,
    text: TextOption = None,
    model: Annotated[
        str,
        typer.Option(
            metavar="FILE", envvar="CADSCOUT_CATEGORY_MODEL", help="From `cadscout train category`."
        ),
    ] = "default",
    output: OutputOption = None,
) -> None:
    """Give each product's category. The label is null where the model would have to guess."""
    from cadscout.classifiers.category.model import load_category
    from cadscout.classifiers.core.listings import Listing
    from cadscout.training.facet_examples import listing_in, listing_rows

    loaded = load_category(model)
    given = given_text(file, text)
    listings = [Listing.of(given)] if given else list(map(listing_in, listing_rows(file or "-")))
    shown = [listing.name or listing.description for listing in listings]
    print_answers(shown, loaded.classify(listings), output)


@classify.command()
def party(
    file: TextsArgument = None,
    text: TextOption = None,
    model: Annotated[str, typer.Option(metavar="FILE", help="From `cadscout train party`.")] = "default",
    output: OutputOption = None,
) -> None:
    """Is each name a company's or a person's?"""
    from cadscout.classifiers.party.model import load_party

    loaded = load_party(model)
    names = read_texts(file, text, or_else=("name",))
    print_answers(names, loaded.classify(names), output)


@train.command("category")
def train_category(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=CATEGORISED)], output: ModelFile
) -> None:
    """Fit a model of your own categories, and show its cross-validated figures."""
    from cadscout.training import facet_models

    print_figures([facet_models.train_category(file, output, track=track)])
    tell(f"Wrote {output}. To crawl with it, set CADSCOUT_CATEGORY_MODEL to that file.")


@train.command("party")
def train_party(file: Annotated[Path, typer.Argument(metavar="FILE", help=NAMES)], output: ModelFile) -> None:
    """Fit a model that tells companies from persons, and show its figures on held-out names."""
    from cadscout.training import facet_models

    print_figures([facet_models.train_party(file, output)])
    tell(f"Wrote {output}. Give it to `cadscout classify party` as --model.")


@train.command("topics")
def train_topics(
    output: ModelFile,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="Products, as for `classify category`. [default: the catalogue]"
        ),
    ] = None,
    method: Annotated[str, typer.Option(help="blend, static or word2vec.")] = "blend",
    topics: Annotated[
        int, typer.Option(min=2, max=10_000, metavar="N", help="The most topics to make.")
    ] = 100,
    catalog: CatalogOption = None,
) -> None:
    """Find the topics of your own products; no labels are needed."""
    from cadscout.catalog.catalog import Catalog
    from cadscout.training import facet_models

    if file and catalog:
        raise InputError("give either a file or --catalog, not both")
    with nullcontext(file) if file else Catalog(catalog) as products:
        print_rows(facet_models.train_topics(products, output, method=method, count=topics), TOPIC_COLUMNS)
    tell(f"Wrote {output}. Give it to `cadscout similar` or `cadscout topics` as --model.")


@evaluate.command("category")
def evaluate_category(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=CATEGORISED)] = None,
    data: Data = None,
    report: Report = None,
) -> None:
    """Compare Naive Bayes, the perceptron, a linear SVM, logistic regression and the default model."""
    from cadscout.training import facet_models

    print_figures(facet_models.evaluate_category(file, data=data, report=report, track=track))


@evaluate.command("party")
def evaluate_party(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=NAMES)] = None,
    data: Data = None,
    report: Report = None,
) -> None:
    """Compare rules, n-grams, fastText and the default model."""
    from cadscout.training import facet_models

    print_figures(facet_models.evaluate_party(file, data=data, report=report))


@evaluate.command("topics")
def evaluate_topics(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help=f"{CATEGORISED} Also 'maker' and perhaps 'language'."),
    ] = None,
    data: Data = None,
    report: Report = None,
) -> None:
    """Compare TF-IDF, word2vec clusters, static vectors and their blend with the category."""
    from cadscout.training import facet_models

    print_figures(facet_models.evaluate_topics(file, data=data, report=report))
