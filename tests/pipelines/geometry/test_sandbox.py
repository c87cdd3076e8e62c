import os
import signal
import subprocess
import sys
import threading

import pytest

from cadscout.errors import CadscoutError
from cadscout.pipelines.geometry import readers
from cadscout.pipelines.geometry import sandbox as module
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.sandbox import Sandbox
from tests.models import png, stl, table
from tests.waiting import eventually

GOOD = Order("stl", stl(table()), ())
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as opened:
        yield opened


def reader_of(sandbox):
    assert sandbox.examine(GOOD).findings.triangles == 60
    return sandbox._readers[0]._running[0].pid


@posix
def test_a_crash_costs_one_file_which_still_gets_its_thumbnail(sandbox):
    reader = reader_of(sandbox)
    os.kill(reader, signal.SIGSTOP)

    def crash():
        eventually(sandbox._idle.empty)
        eventually(lambda: sandbox._readers[0]._files > 1)
        os.kill(reader, signal.SIGKILL)

    threading.Thread(target=crash).start()
    result = sandbox.examine(Order("skp", b"SketchUp" + png()))
    assert (result.findings.error, bool(result.preview)) == ("it crashes its reader", True)
    assert reader_of(sandbox) != reader


@posix
def test_a_reader_that_hangs_is_ended(sandbox, monkeypatch):
    os.kill(reader_of(sandbox), signal.SIGSTOP)
    monkeypatch.setattr(module, "WAIT_FACTOR", 0.01)
    assert sandbox.examine(GOOD).findings.error == "reading it takes longer than the limit of 6 seconds"


def test_a_reader_that_cannot_start_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(module, "_PROGRAM", "missing_program")
    with Sandbox() as sandbox, pytest.raises(CadscoutError, match="no reader process starts"):
        sandbox.examine(GOOD)


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (Order("stl", b""), "it is empty"),
        (Order("dwg", b"<!doctype html><title>Log in</title>"), "it is a web page"),
        (Order("c4d", b"model"), "there is no reader for C4D files"),
        (Order("picture", png()), "it is a picture, not a CAD file"),
        (Order("stl", bytes(2000)), "it is larger than the limit"),
        (Order("step", b"ISO-10303-21;"), "run `pip install '.[kernels]'`"),
    ],
)
def test_what_cannot_be_read_is_refused_without_a_reader(order, reason, monkeypatch):
    monkeypatch.setattr(module, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(readers, "find_spec", lambda _: None)
    with Sandbox() as sandbox:
        assert reason in sandbox.examine(order).findings.error
        assert sandbox._readers[0]._running is None


CONFINED = """
import ctypes, socket, sys
from pathlib import Path
from cadscout.pipelines.geometry.confinement import allow_seconds, confine
scratch, other, port = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
confine(scratch)
for name, attempt in dict(
    scratch=(scratch / "own").touch,
    network=lambda: socket.socket().connect(("127.0.0.1", port)),
    memory=lambda: bytes(5 << 30),
    file=other.read_bytes,
).items():
    try:
        attempt()
        print(name, flush=True)
    except (PermissionError, MemoryError):
        pass
print("locks" * (ctypes.CDLL(None).syscall(444, None, 0, 1) > 0), flush=True)
allow_seconds(0)
while True:
    pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep fewer limits")
def test_a_confined_process_has_only_its_scratch_folder_and_its_time(serve, tmp_path):
    server, scratch, other = serve(), tmp_path / "scratch", tmp_path / "other.stl"
    scratch.mkdir()
    other.touch()
    command = [sys.executable, "-c", CONFINED, scratch, other, str(server.server_port)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() in (["scratch", "locks"], ["scratch", "file"]), done.stderr
    assert done.returncode == -signal.SIGXCPU
