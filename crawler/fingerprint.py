"""A checksum of everything that decides how a page is read. Pages are read again when it changes."""

import ast
import sys
import sysconfig
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from importlib.resources import files
from importlib.util import resolve_name
from pathlib import Path

from cadscout import __version__
from cadscout.config import Config


def fingerprint(config: Config, pipelines: Iterable[object]) -> str:
    """Of the release, the models, all shipped code, weights and word lists, and the user's own pipelines."""
    models = [getattr(config, option.name) for option in fields(config) if option.name.endswith("_model")]
    checksum = zlib.crc32(repr((models, sorted(config.page_pipelines.items()))).encode())
    folders = [Path(str(files(f"cadscout.{package}"))) for package in ("classifiers", "pipelines")]
    shipped = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix != ".pyc"]
    modules = {base.__module__ for pipeline in pipelines for base in type(pipeline).__mro__}
    for path in filter(
        Path.is_file, [*map(Path, filter(None, models)), *shipped, *sorted(_sources(modules))]
    ):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{__version__}-{checksum:08x}"


def _sources(modules: set[str]) -> set[Path]:
    """The modules' files, and those of all that they import, less other installed packages."""
    installed = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    packages = {name.partition(".")[0] for name in modules}
    found, waiting = set[Path](), list(modules)
    while waiting:
        name = waiting.pop()
        module, package = sys.modules.get(name), name.partition(".")[0]
        if package == "cadscout" or not (file := getattr(module, "__file__", None)):
            continue
        is_own = package in packages or not any(map(Path(file).is_relative_to, installed))
        if is_own and Path(file) not in found:
            found.add(path := Path(file))
            with suppress(OSError, SyntaxError, ValueError, ImportError):
                waiting += _imports(path, getattr(module, "__package__", None))
    return found


def _imports(path: Path, package: str | None) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
