"""`cadscout index` beside the engine's own bulk speed, on servers that `.ci/servers` installs.

    python -m benchmarks.indexing opensearch|meilisearch [--products N] [--rounds N] [--catalog PATH_OR_URL]

The engine's own speed is that of plain HTTP requests, built beforehand, with the same documents, index
settings and batches. Ours is the whole command, start-up included. A missing catalogue is filled first.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.search import fill
from cadscout import Catalog
from cadscout.database.records import to_json
from cadscout.indexers.address import parse_address
from cadscout.indexers.connecting import connect
from cadscout.indexers.documents import document
from tests.services import Meilisearch, OpenSearch

INDEX = "benchmark"


def batches(catalog, size, with_actions):
    lines, length = [], 0
    for product in catalog.products():
        action = b'{"index":{"_id":"%b"}}\n' % product.id.encode() if with_actions else b""
        lines.append(action + document(to_json(product), bool(product.cad_files)) + b"\n")
        if (length := length + len(lines[-1])) >= size:
            yield b"".join(lines)
            lines, length = [], 0
    yield from [b"".join(lines)] if lines else []


def post(server, path, body):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", path, body, server.headers | {"Content-Type": "application/x-ndjson"})
        return json.load(connection.getresponse())


def load_directly(server, engine, bodies):
    engine.set_up()
    if isinstance(server, OpenSearch):
        with ThreadPoolExecutor(engine.batches_at_once) as pool:
            list(pool.map(partial(post, server, f"/{INDEX}/_bulk?filter_path=errors"), bodies))
    else:
        last = [post(server, f"/indexes/{INDEX}/documents", body)["taskUid"] for body in bodies][-1]
        while server.ask("GET", f"/tasks/{last}")["status"] in ("enqueued", "processing"):
            time.sleep(0.1)
    engine.count()


def timed(server, work):
    """Seconds of the clock, and processor seconds of the engine and of the command."""

    def now():
        ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
        return time.monotonic(), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(os.times()[2:4])

    before = now()
    work()
    return [end - start for start, end in zip(before, now(), strict=True)]


def compare(server, location, rounds):
    engine = connect(parse_address(server.url(INDEX)))
    is_opensearch = isinstance(server, OpenSearch)
    with Catalog(location) as catalog:
        bodies = list(batches(catalog, engine.batch_bytes, is_opensearch))
        size = sum(1 for _ in catalog.products())
    command = [sys.executable, "-m", "cadscout", "index", server.url(INDEX), "--catalog", location]
    ways = {
        "the engine's own": partial(load_directly, server, engine, bodies),
        "cadscout index": partial(subprocess.run, command, check=True, capture_output=True),
    }
    best = {}
    for name, work in [*ways.items()] * rounds:
        server.ask("DELETE", f"/{INDEX}" if is_opensearch else f"/indexes/{INDEX}")
        seconds, engines, own = timed(server, work)
        assert engine.count() == size
        print(f"{name}: {size:,} in {seconds:.1f} s; processor: engine {engines:.1f} s, command {own:.1f} s")
        best[name] = list(map(min, best.get(name, [1e9] * 2), [seconds, engines + own]))
    print(f"with nothing to send: {timed(server, ways['cadscout index'])[2]:.1f} processor s")
    clock, processor = (direct / ours for direct, ours in zip(*best.values(), strict=True))
    print(f"{clock:.0%} of the engine's own speed by the clock, {processor:.0%} by processor time")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engine", choices=["opensearch", "meilisearch"])
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3, help="the best of each counts")
    parser.add_argument("--catalog")
    arguments = parser.parse_args()
    OpenSearch.java_options = ""
    with TemporaryDirectory() as scratch:
        location = arguments.catalog or f"{scratch}/cadscout.db"
        with Catalog(location, create=True) as catalog:
            if not catalog.sites():
                fill(catalog, arguments.products, random.Random(0))
        with OpenSearch() if arguments.engine == "opensearch" else Meilisearch() as server:
            compare(server, location, arguments.rounds)


if __name__ == "__main__":
    main()
