"""The `cadscout` command. Command modules import the library only once they run."""

import gc
import os
import sys

from cadscout.cli.printing import tell
from cadscout.errors import CadscoutError, InputError

COLLECT_EVERY = 30_000
"""New objects between garbage collections. At Python's 700, a tenth of the start-up goes into them."""


def main() -> None:
    # The models multiply small matrices, where more threads only spin. NumPy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(COLLECT_EVERY)
    from cadscout.cli.app import app

    try:
        app(prog_name="cadscout")
    except CadscoutError as error:
        tell(f"cadscout: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        # Spares the collection of everything at exit.
        gc.freeze()
