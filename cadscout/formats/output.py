"""Writes results: whole files or nothing, JSON Lines, and CSV that a spreadsheet will not run."""

import csv
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from cadscout.errors import CadscoutError, InputError

DATABASE_START = b"SQLite format 3\0"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def replacing(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well; standard output for None or "-"."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        # A device or a pipe is written to; renaming a file over it would destroy it.
        in_place = path.exists() and not path.is_file()
        _refuse_database(path)
        # The draft has no name until it is whole, so a kill leaves nothing behind.
        file = path.open("wb") if in_place else TemporaryFile(dir=path.resolve().parent)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            yield file
            if not in_place:
                _install(file, path.resolve())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CadscoutError(f"cannot write {path}: {error.strerror}") from error


def _refuse_database(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(DATABASE_START)) == DATABASE_START:
                raise InputError(f"will not replace {path}: it is a database, perhaps a catalogue")


def _install(draft: IO[bytes], target: Path) -> None:
    named = target.with_name(f".cadscout-{secrets.token_hex(4)}.part")
    try:
        with named.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, named)
            draft.seek(0)
            shutil.copyfileobj(draft, file)
            file.flush()
            os.fsync(file.fileno())
        _refuse_database(target)
        named.replace(target)
    finally:
        named.unlink(missing_ok=True)


def json_line(row: object) -> bytes:
    """A dataclass or a mapping as one line."""
    return msgspec.json.encode(row) + b"\n"


def guard_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    return f"'{text}" if text.lstrip("' ").startswith(FORMULA_STARTS) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and guard_cell(text) != text else text


def csv_line(values: Iterable[Any]) -> bytes:
    """One record. Lists and mappings become JSON within their cell."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue().encode()


def csv_header(columns: Sequence[str]) -> bytes:
    # Without the byte order mark, Excel reads UTF-8 as its local code page.
    return "\ufeff".encode() + csv_line(columns)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guard_cell(value)
    return "" if value in (None, [], {}) else msgspec.json.encode(value).decode()
