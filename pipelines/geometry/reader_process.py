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


def main(scratch: Path) -> None:
    # Libraries print to standard output, so the answers take its place and it leads nowhere.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")
    confine(scratch)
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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
