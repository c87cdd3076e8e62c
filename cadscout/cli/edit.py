"""`cadscout edit`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cadscout.cli.options import CatalogOption
from cadscout.cli.printing import print_rows, tell

if TYPE_CHECKING:
    from cadscout.review.records import Effect

app = typer.Typer()

ReviewerOption = Annotated[
    str | None, typer.Option("--reviewer", metavar="NAME", help="The name to log with the decisions.")
]


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


@app.command()
def edit(
    product: Annotated[
        str, typer.Argument(metavar="PRODUCT_OR_URL", help="An id, an address, an article number or a name.")
    ],
    name: Annotated[str | None, _option("--name", "TEXT", "The right name.")] = None,
    sku: Annotated[str | None, _option("--sku", "TEXT", 'The right article number, or "" for none.')] = None,
    description: Annotated[str | None, _option("--description", "TEXT", "The right description.")] = None,
    category: Annotated[str | None, _option("--category", "CATEGORY", "The right category.")] = None,
    type: Annotated[str | None, _option("--type", "TYPE", "The right type, such as armchair.")] = None,
    images: Annotated[
        list[str] | None, _option("--image", "URL", "The pictures, in place of the present ones. Repeatable.")
    ] = None,
    is_product: Annotated[
        bool, typer.Option("--product", help="The page shows a product of its own.")
    ] = False,
    not_product: Annotated[bool, typer.Option("--not-product", help="The page shows no product.")] = False,
    merge_into: Annotated[
        str | None, _option("--merge-into", "PRODUCT", "Keep that product, and give it this one's files.")
    ] = None,
    add_files: Annotated[
        list[str] | None,
        _option("--add-file", "FILE", "Give it a file, by name, path or address. Repeatable."),
    ] = None,
    move_files: Annotated[
        list[str] | None, _option("--move-file", "FILE", "Give it a file, and take that from other products.")
    ] = None,
    remove_files: Annotated[
        list[str] | None, _option("--remove-file", "FILE", "Take a file from it.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="Teach the site's other pages nothing.")] = False,
    reviewer: ReviewerOption = None,
    catalog: CatalogOption = None,
) -> None:
    """Correct a product, and let its site learn from that. Gives a line for each product that changed."""
    from cadscout.api import edit
    from cadscout.catalog.catalog import Catalog
    from cadscout.errors import InputError

    if is_product and not_product:
        raise InputError("give --product or --not-product, not both")
    with Catalog(catalog) as opened:
        edited = edit.edit(
            opened,
            product,
            name=name,
            sku=sku,
            description=description,
            category=category,
            type=type,
            images=images,
            is_product=is_product if is_product or not_product else None,
            merge_into=merge_into,
            add_files=add_files or (),
            move_files=move_files or (),
            remove_files=remove_files or (),
            only=only,
            reviewer=reviewer,
        )
    print_effects(edited.effects, edited.has_learned)
    numbers = " ".join(str(decision.id) for decision in edited.decisions)
    tell(f"To take it back: cadscout review undo {numbers}" if numbers else "The log already says so.")


def print_effects(effects: "Sequence[Effect]", has_learned: bool) -> None:
    from cadscout.review.effects import VERBS, described

    columns: Any = {
        "Id": lambda effect: effect.id,
        "Name": lambda effect: effect.name,
        "Change": lambda effect: "\n".join(described(effect)) or VERBS[effect.status],
        "": lambda effect: "learned" * effect.taught,
    }
    print_rows(effects, columns)
    tell_lesson(effects, has_learned)


def tell_lesson(effects: "Sequence[Effect]", has_learned: bool) -> None:
    from cadscout.review.effects import taught_summary

    if message := taught_summary(effects if has_learned else None):
        tell(message)
