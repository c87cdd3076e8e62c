"""Reads files in other processes, so that one which crashes or hangs its reader costs only itself."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import LifoQueue
from tempfile import TemporaryDirectory
from typing import Self

import cadscout
from cadscout.errors import CadscoutError
from cadscout.pipelines.cad.formats import format_by_signature, format_of, is_binary_stl, is_html, kind_of
from cadscout.pipelines.geometry.limits import MAX_FILE_BYTES, WAIT_FACTOR, seconds_for
from cadscout.pipelines.geometry.messages import receive, send
from cadscout.pipelines.geometry.readers import READERS, why_unreadable
from cadscout.pipelines.geometry.records import PICTURE, Examination, Findings, ModelError, Order

FILES_A_PROCESS = 500
"""A process is replaced after so many, which gives back what its libraries have leaked."""
TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftypavif|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL
)
_PROGRAM = "cadscout.pipelines.geometry.reader_process"


class Sandbox:
    """Threads may share one. It runs up to `processes` readers, each started when it is first needed."""

    def __init__(self, processes: int = 1) -> None:
        self.processes = processes
        self._readers = [_Process() for _ in range(processes)]
        self._idle: LifoQueue[_Process] = LifoQueue()
        for reader in self._readers:
            self._idle.put(reader)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def examine(self, order: Order) -> Examination:
        """A file that cannot be read gives findings with an `error`."""
        if refusal := _refusal(order):
            return failed(order.format, refusal)
        reader = self._idle.get()
        try:
            return reader.examine(order)
        except ModelError as error:
            result = failed(order.format, str(error))
            if "preview" in order.outputs and order.format in READERS and READERS[order.format].thumbnail:
                with suppress(ModelError):
                    result.preview = reader.examine(replace(order, thumbnail_only=True)).preview
            return result
        finally:
            self._idle.put(reader)


def format_in(content: bytes, name: str) -> str:
    """By the content where that tells, else by the name. Empty if neither does."""
    if is_binary_stl(content, len(content)):
        return "stl"
    return format_by_signature(content) or (PICTURE if _PICTURE.match(content) else format_of(name)) or ""


def failed(format: str | None, reason: str) -> Examination:
    return Examination(Findings(format or None, kind_of(format), error=reason))


def _refusal(order: Order) -> str | None:
    if not order.content:
        return "it is empty"
    if len(order.content) + sum(map(len, order.companions.values())) > MAX_FILE_BYTES:
        return TOO_LARGE
    if is_html(order.content):
        return "it is a web page"
    if order.format == PICTURE:
        return None if "picture" in order.outputs else "it is a picture, not a CAD file"
    return why_unreadable(order.format)


class _Process:
    def __init__(self) -> None:
        self._files, self._is_closed = 0, False
        self._running: tuple[subprocess.Popen[bytes], TemporaryDirectory[str]] | None = None

    def examine(self, order: Order) -> Examination:
        if self._running and (self._files >= FILES_A_PROCESS or self._running[0].poll() is not None):
            self._stop()
        process = self._running[0] if self._running else self._start()
        assert process.stdin
        assert process.stdout
        self._files += 1
        seconds = order.seconds or seconds_for(len(order.content) + sum(map(len, order.companions.values())))
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            process.kill()

        watchdog = threading.Timer(WAIT_FACTOR * seconds, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            with suppress(OSError, ValueError):
                send(process.stdin, replace(order, seconds=seconds))
                if result := receive(process.stdout, Examination):
                    return result
            self._stop()
            if is_late.is_set() or -process.wait() == getattr(signal, "SIGXCPU", None):
                raise ModelError(f"reading it takes longer than the limit of {seconds} seconds")
            raise ModelError("it crashes its reader")
        finally:
            watchdog.cancel()

    def close(self) -> None:
        """Another thread may be waiting for the reader, and must not start a new one."""
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        running, self._running, self._files = self._running, None, 0
        if running:
            process, scratch = running
            with suppress(OSError), scratch, process:
                process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._is_closed:
            raise ModelError("the inspection was stopped")
        scratch = TemporaryDirectory(prefix="cadscout-", ignore_cleanup_errors=True)
        # The reader should run this very code, even from a checkout that is not installed.
        paths = [*filter(None, [os.environ.get("PYTHONPATH")]), *_own_folder()]
        settings = {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        folders = dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), scratch.name)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM, scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch.name,
            env={**os.environ, **settings, **folders},
            # Ctrl-C must not reach the reader, or the file that it is on would count as one that crashes it.
            start_new_session=True,
        )
        self._running = process, scratch
        # Were this taken for the file's fault, a catalogue would record every file as unreadable.
        if not (process.stdout and receive(process.stdout, bool)):
            self._stop()
            raise CadscoutError(
                f"no reader process starts; `{sys.executable} -c 'import {_PROGRAM}'` may show why"
            )
        return process


def _own_folder() -> list[str]:
    folder = Path(cadscout.__file__).parent.parent
    return [] if folder.name.endswith("-packages") else [str(folder)]
