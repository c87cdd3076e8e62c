"""Runs a command and says what it cost."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

CADSCOUT = [sys.executable, "-m", "cadscout"]
# A child inherits its parent's peak memory figure, so a small parent stands in between.
_PARENT = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(sys.argv[1], "w") as file:
    print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=file)
sys.exit(code)
"""


@dataclass
class Cost:
    seconds: float
    """Of processor time."""
    megabytes: float
    wall: float
    output: str


def measure(command, folder, codes=(0,)):
    began = time.monotonic()
    with tempfile.NamedTemporaryFile("r") as usage:
        metered = [sys.executable, "-c", _PARENT, usage.name, *map(str, command)]
        done = subprocess.run(metered, cwd=folder, capture_output=True, text=True)
        if done.returncode not in codes:
            sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}: {done.stderr[-1000:]}")
        return Cost(*map(float, usage.read().split()), time.monotonic() - began, done.stdout)
