"""The words of `data/query_words.toml`, ready to be looked up."""

import tomllib
from functools import cache
from importlib.resources import files

from cadscout.classifiers.core.words import pieces, runs
from cadscout.pipelines.cad.formats import formats

Phrase = tuple[str, ...]
KINDS = ("2d", "3d", "bim")


@cache
def lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("data", "query_words.toml").read_text("utf-8"))


@cache
def written(name: str) -> list[str]:
    """The phrases of one list, in all languages."""
    return [phrase.strip() for line in lists()[name].values() for phrase in line.split(",")]


@cache
def phrases(name: str) -> frozenset[Phrase]:
    return frozenset(tuple(pieces(phrase)) for phrase in written(name))


@cache
def digits() -> dict[str, str]:
    """For each count that is written out."""
    return {word: digit for digit, line in lists()["counts"].items() for word in runs(line)}


@cache
def format_names() -> dict[str, tuple[str, ...]]:
    """Each format, extension, kind of file and CAD program, with the formats or the kind that it means."""
    names = {kind: (kind,) for kind in KINDS}
    names |= {name: (one.name,) for one in formats().values() for name in (*one.extensions, one.name)}
    return names | {program: tuple(saved.split()) for program, saved in lists()["programs"].items()}


@cache
def format_phrases() -> dict[Phrase, tuple[str, ...]]:
    """Those of `format_names` that mean a format in a query."""
    names = format_names()
    return {tuple(pieces(name)): names[name] for name in names if name not in written("no_format")}
