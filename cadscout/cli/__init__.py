"""The `cadscout` command. Command modules import the library only once they run."""

import gc
import os
import sys

from cadscout.cli.printing import tell
from cadscout.errors import CadscoutError, InputError

START_UP_OBJECTS = 150_000
"""About as many as importing the crawler makes. They are never searched for garbage."""
COLLECT_EVERY = 50_000
"""New objects between garbage collections. At Python's 700, these would take a tenth of the time."""


def main() -> None:
    # The models multiply small matrices, where more threads only spin. NumPy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(START_UP_OBJECTS)
    gc.callbacks.append(_end_start_up)
    from cadscout.cli.app import app

    try:
        app(prog_name="cadscout")
    except CadscoutError as error:
        tell(f"cadscout: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        # Spares the collection of everything at exit.
        gc.freeze()


def _end_start_up(*_: object) -> None:
    gc.callbacks.remove(_end_start_up)
    gc.freeze()
    gc.set_threshold(COLLECT_EVERY)
