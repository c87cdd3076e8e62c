"""The commands that have one sub-command a task. A module adds its own with `@train.command()`."""

import typer

classify = typer.Typer(no_args_is_help=True, help="Judge plain text: a file of JSON Lines, CSV or lines.")
train = typer.Typer(no_args_is_help=True, help="Fit a model to your own data.")
evaluate = typer.Typer(no_args_is_help=True, help="Compare the models by cross-validation.")

app = typer.Typer()
app.add_typer(classify, name="classify")
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
