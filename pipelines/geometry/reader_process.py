"""The program of a reader process: it answers orders from standard input until that closes."""

import os
import sys
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path

from cadscout.pipelines.geometry.confinement import allow_seconds, confine
from cadscout.pipelines.geometry.examine import examine
from cadscout.pipelines.geometry.limits import MAX_SECONDS
from cadscout.pipelines.geometry.messages import receive, send
from cadscout.pipelines.geometry.readers import READERS, function
from cadscout.pipelines.geometry.records import Order

UNUSED_LIBRARIES = ("scipy", "networkx", "matplotlib", "pyarrow", "jsonschema", "httpx")
"""The readers' libraries load these if they are installed, which takes a second and gains nothing here."""


def main(scratch: Path) -> None:
    # Libraries print to standard output, so the answers take its place and it leads nowhere.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")
    sys.modules.update(dict.fromkeys(UNUSED_LIBRARIES))  # type: ignore[arg-type]
    _spare_font_search(scratch)
    confine(scratch)
    send(answers, True)
    for number in count():
        if (order := receive(sys.stdin.buffer, Order)) is None:
            return
        allow_seconds(MAX_SECONDS)
        # Loading a library is not the file's time. If it fails, examining says so.
        with suppress(Exception):
            function(READERS[order.format].geometry or "thumbnails", "read")
        allow_seconds(order.seconds or MAX_SECONDS)
        # Some libraries remember a file by its name, so each gets a new one.
        path = scratch / f"{number}.{order.format}"
        result = examine(order, path)
        path.unlink(missing_ok=True)
        send(answers, result)


def _spare_font_search(scratch: Path) -> None:
    """On import, ezdxf opens every font of the system unless it finds a list of them. We draw no text."""
    (folder := scratch / "ezdxf").mkdir()
    (folder / "font_manager_cache.json").write_text('{"version": 2, "font-faces": []}')


if __name__ == "__main__":
    main(Path(sys.argv[1]))
