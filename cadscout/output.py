"""Writes results: whole files or nothing, JSON Lines, and CSV that a spreadsheet will not run."""

import csv
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from cadscout.errors import CadscoutError, InputError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def replacing(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well; standard output for None or "-"."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # A device or a pipe is written to; renaming a file over it would destroy it.
    in_place = path.exists() and not path.is_file()
    target = path if in_place else path.resolve()
    draft = target if in_place else target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            yield file
            if not in_place:
                file.flush()
                os.fsync(file.fileno())
        if not in_place:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CadscoutError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)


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


def write_csv(file: IO[bytes], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    file.write(csv_header(columns))
    file.writelines(csv_line(map(row.get, columns)) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guard_cell(value)
    return "" if value in (None, [], {}) else msgspec.json.encode(value).decode()
