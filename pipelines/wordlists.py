"""Word lists ship as text files: an entry a line, with `#` comments that name the language."""

from functools import cache
from importlib.resources import files


@cache
def load_words(package: str, name: str) -> tuple[str, ...]:
    """The entries of the file `name` in the `data` folder of `package`."""
    lines = files(package).joinpath("data", name).read_text("utf-8").splitlines()
    return tuple(entry for line in lines if (entry := line.strip()) and not entry.startswith("#"))
