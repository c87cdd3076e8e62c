"""`cadscout review`: in the terminal, or by way of a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cadscout.cli.edit import ReviewerOption, print_effects, tell_lesson
from cadscout.cli.options import CatalogOption, OutputOption, SiteOption
from cadscout.cli.printing import minute, print_rows, print_table, tell, wants_table

if TYPE_CHECKING:
    from cadscout.api.review import Review
    from cadscout.review.records import Outcome

review = typer.Typer()
app = typer.Typer()
app.add_typer(review, name="review")

KindOption = Annotated[
    str | None,
    typer.Option("--kind", metavar="KIND", help="Only page, name, sku, snippet, link or file questions."),
]
ProductOption = Annotated[str | None, typer.Option("--product", metavar="ID", help="Only this product's.")]
LimitOption = Annotated[
    int | None, typer.Option("--limit", min=1, max=10**9, metavar="N", help="Only the N most useful.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="FORMAT", help="csv or jsonl. [default: by the file's name, else jsonl]"
    ),
]


@review.callback(invoke_without_command=True)
def ask(
    context: typer.Context,
    site: SiteOption = None,
    kind: KindOption = None,
    product: ProductOption = None,
    reviewer: ReviewerOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Settle what is doubtful, one key a question. When piped, list the open questions."""
    import sys

    context.obj = {"site": site, "kind": kind, "product": product, "reviewer": reviewer, "catalog": catalog}
    if context.invoked_subcommand:
        return
    with _opened(context) as queue:
        if sys.stdin.isatty() and sys.stdout.isatty():
            from cadscout.cli.review_session import Session

            Session(queue).run()
        else:
            columns: Any = {"Id": lambda q: q.id, "Question": lambda q: q.prompt, "Text": lambda q: q.text}
            print_rows(queue.questions(), columns)


@review.command()
def export(
    context: typer.Context,
    output: OutputOption = None,
    format: FormatOption = None,
    limit: LimitOption = None,
    site: SiteOption = None,
    kind: KindOption = None,
    product: ProductOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Write the open questions, with empty `answer` and `correction` columns."""
    from cadscout.api.review_sheets import export_questions
    from cadscout.database.records import counted

    with _opened(context, site=site, kind=kind, product=product, catalog=catalog) as queue:
        count = export_questions(queue, output, format, limit)
    tell(f"Exported {counted(count, 'question')}." if count else "There is nothing to review.")


@review.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="An export with answers filled in, or - for standard input.")],
    reviewer: ReviewerOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Take the answers from a file: all of them or, if one is unclear, none."""
    from cadscout.api.review_sheets import import_answers

    with _opened(context, reviewer=reviewer, catalog=catalog) as queue:
        outcomes = import_answers(queue, file)
        _report(queue, outcomes)
    if not outcomes:
        tell(f"{file} has no answers; fill in its `answer` or `correction` column.")


@review.command()
def decide(
    context: typer.Context,
    question: Annotated[str, typer.Argument(help="Its id.")],
    answer: Annotated[str, typer.Argument(help="accept, reject, correct, or an option's number.")],
    value: Annotated[
        str | None, typer.Argument(help="To correct: the name, the text to keep or the product.")
    ] = None,
    reviewer: ReviewerOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Answer one question."""
    from cadscout.api.review_sheets import read_answer

    with _opened(context, reviewer=reviewer, catalog=catalog) as queue:
        asked = queue.asked([queue.question(question).id])[question]
        reply = read_answer(asked, answer, value)
        _report(queue, queue.decide_all([reply] if reply else []))


@review.command()
def undo(
    context: typer.Context,
    decisions: Annotated[list[int], typer.Argument(help="Their numbers in `cadscout review log`.")],
    reviewer: ReviewerOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Take decisions back, with what they taught. Gives a line for each product that changed."""
    with _opened(context, reviewer=reviewer, catalog=catalog) as queue:
        try:
            for decision in sorted(set(decisions), reverse=True):
                tell(queue.undo(decision).undo_summary())
        finally:
            print_effects(queue.learn(), not queue.unlearned)


@review.command()
def log(
    context: typer.Context,
    output: OutputOption = None,
    format: FormatOption = None,
    site: SiteOption = None,
    catalog: CatalogOption = None,
) -> None:
    """List every decision, oldest first."""
    from cadscout.api import export
    from cadscout.review.records import Decision

    with _opened(context, site=site, catalog=catalog) as queue:
        decisions = queue.decisions()
        words = {decision.id: text for decision, text in queue.worded(decisions)}
    if format or not wants_table(output):
        export.export(decisions, output, format, Decision)
        return
    print_table(
        decisions,
        {
            "No.": lambda row: row.id,
            "Time": lambda row: minute(row.time),
            "By": lambda row: row.reviewer,
            "Product": lambda row: row.product_name,
            "Decision": lambda row: words[row.id],
            "": lambda row: "undone" * row.undone,
        },
    )
    if not decisions:
        tell("Nothing has been decided yet.")


@contextmanager
def _opened(context: typer.Context, **given: str | None) -> "Iterator[Review]":
    """An option may stand before or after the sub-command."""
    from cadscout.api.review import Review
    from cadscout.catalog.catalog import Catalog

    options = context.obj | {name: value for name, value in given.items() if value}
    with Catalog(options.pop("catalog")) as catalog:
        yield Review(catalog, **options)


def _report(queue: "Review", outcomes: "list[Outcome]") -> None:
    from cadscout.database.records import counted

    effects = queue.learn()
    for outcome in outcomes:
        if outcome.is_late:
            later = outcome.decision
            tell(f"The answer on {later.text[:60]!r} was not taken: {later.summary()} came later.")
        if outcome.overruled:
            tell(f"Decision {outcome.decision.id} overrules {outcome.overruled.summary()}.")
    if outcomes:
        repeats = sum(outcome.is_repeat for outcome in outcomes)
        parts = [f"{counted(sum(outcome.is_logged for outcome in outcomes), 'decision')} logged"]
        parts += [f"{repeats:,} already in the log"] * bool(repeats)
        parts += [f"{counted(sum(queue.counts().values()), 'question')} left"]
        tell(", ".join(parts) + ".")
    tell_lesson(effects, not queue.unlearned)
