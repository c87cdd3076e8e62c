import time
from contextlib import suppress

PATIENCE_SECONDS = 120


def eventually(condition, *passing_errors):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(*passing_errors):
            if value := condition():
                return value
        time.sleep(0.05)
    raise AssertionError("it never happened")
