"""Looks inside CAD files on this machine."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path

from cadscout.errors import InputError
from cadscout.inspection.local import Loaded, load_all
from cadscout.pipelines.archives.saving import numbered, safe_path
from cadscout.pipelines.geometry.records import Examination, Findings, Order
from cadscout.pipelines.geometry.sandbox import Sandbox
from cadscout.pipelines.geometry.sizes import sizes_of
from cadscout.pipelines.items import Kind, Size

Location = str | PathLike[str]


@dataclass(slots=True)
class InspectedFile:
    file: str
    format: str | None
    kind: Kind | None
    triangles: int | None
    size_mm: Size | None
    size_basis: str | None
    """The grounds for the size, or why there is none."""
    preview: str | None
    """The picture's path."""
    error: str | None

    @property
    def was_read(self) -> bool:
        return not self.error or bool(self.preview)


def inspect(
    files: Location | Iterable[Location],
    previews: Location | None = None,
    *,
    jobs: int = 1,
    on_file: Callable[[int], object] = lambda _: None,
) -> list[InspectedFile]:
    """A line for each CAD file among files, folders and archives, in order.

    With `previews`, a picture of each is written to that folder. `jobs` is the number of reader processes.
    `on_file` is told how many files are done.
    """
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    folder = None if previews is None else PreviewFolder(Path(previews))
    found: list[tuple[str, Findings, str | None]] = []
    for name, result in _examined(load_all(paths), jobs):
        picture = folder.save(name, result.preview) if folder and result.preview else None
        found.append((os.fsencode(name).decode(errors="replace"), result.findings, picture))
        on_file(len(found))
    sizes = sizes_of([(name, findings) for name, findings, _ in found])
    return [
        InspectedFile(name, one.format, one.kind, one.triangles, size.size_mm, size.basis, picture, one.error)
        for (name, one, picture), size in zip(found, sizes, strict=True)
    ]


class PreviewFolder:
    """Names each picture after its file. A second run gives the same names."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._taken = folder, set[str]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error

    def save(self, file: str, picture: bytes) -> str:
        wanted = safe_path(os.fsencode(Path(file).name).decode(errors="replace") + ".png")
        names = (numbered(wanted, number) for number in count(1))
        path = self._folder / next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(path.name.casefold())
        try:
            path.write_bytes(picture)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        return str(path)


def _examined(files: Iterable[tuple[str, Loaded]], jobs: int) -> Iterator[tuple[str, Examination]]:
    """In order, with only a few files in memory at a time."""

    def examine(name: str, loaded: Loaded) -> tuple[str, Examination]:
        return name, sandbox.examine(loaded) if isinstance(loaded, Order) else loaded

    running: deque[Future[tuple[str, Examination]]] = deque()
    with ThreadPoolExecutor(jobs) as threads, Sandbox(jobs) as sandbox:
        try:
            for file in files:
                running.append(threads.submit(examine, *file))
                if len(running) > 2 * jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
