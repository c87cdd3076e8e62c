"""What crawls cost: again, at ten times the size, for many sites, and on two workers.

python -m benchmarks.crawling [recrawl] [size] [sites] [workers]
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.meter import CADSCOUT, measure
from benchmarks.sites import serve_maker
from cadscout import Catalog
from tests.services import Postgresql, Redis


def crawl(folder, *arguments, codes=(0,)):
    return measure([*CADSCOUT, "crawl", *arguments, "--delay", "0", "-o", "items.jsonl"], folder, codes)


def recrawl(folder):
    """The second crawl of an unchanged site as a share of the first, less the start-up."""
    empty = serve_maker(0).url
    start_up = min(crawl(folder, empty, "--catalog", f"{turn}.db", codes=(1,)).seconds for turn in range(3))
    figures = {"start_up_seconds": start_up}
    for name, menu in (("bare", 0), ("heavy", 300)):
        server = serve_maker(1000, menu)
        first, sent = crawl(folder, server.url), server.bytes_sent
        second = crawl(folder, server.url)
        figures[f"{name}_bytes"] = (server.bytes_sent - sent) / sent
        figures[f"{name}_time"] = (second.seconds - start_up) / (first.seconds - start_up)
        figures[f"{name}_ms_a_product"] = first.seconds - start_up
    return figures


def size(folder):
    small, large = (
        crawl(folder, serve_maker(count).url, "--catalog", f"{count}.db") for count in (1000, 10_000)
    )
    return {
        "time_ratio": large.seconds / small.seconds,
        "megabytes_1000": small.megabytes,
        "megabytes_10000": large.megabytes,
        "catalogue_kb_a_product": (folder / "10000.db").stat().st_size / 10_000_000,
    }


def sites(folder):
    (folder / "sites.txt").write_text("\n".join(serve_maker(10, seed=seed).url for seed in range(300)))
    one, two = (crawl(folder, "--sites", "sites.txt", "--catalog", f"{n}.db", "--jobs", n) for n in (1, 2))
    return {
        "megabytes": one.megabytes,
        "ms_a_site": 1000 * one.seconds / 300,
        "two_jobs_speed": one.wall / two.wall,
    }


def workers(folder):
    """Sites a second with two workers over that with one, at a polite pace and flat out."""
    figures = {}
    with Postgresql() as postgresql, Redis() as redis:
        for name, delay, products in (("paced", 0.05, 20), ("flat_out", 0, 200)):
            urls = [serve_maker(products, 300, seed).url for seed in range(12)]
            walls = []
            for count in (1, 2):
                with postgresql.database() as catalog:
                    settings = {"CATALOG": catalog, "BROKER": redis.url, "DELAY": str(delay)}
                    env = os.environ | {f"CADSCOUT_{key}": value for key, value in settings.items()}
                    walls.append(_work(urls, count, env))
            figures[name] = walls[0] / walls[1]
    return figures


def _work(urls, count, env):
    command = [*CADSCOUT, "worker", "--jobs", "1"]
    options = {"env": env, "stderr": subprocess.PIPE, "start_new_session": True}
    processes = [subprocess.Popen(command, **options) for _ in range(count)]
    try:
        for process in processes:
            process.stderr.readline()
        subprocess.run([*CADSCOUT, "queue", *urls], env=env, check=True, capture_output=True)
        began = time.monotonic()
        with Catalog(env["CADSCOUT_CATALOG"]) as catalog:
            while sum(line.state == "ok" for line in catalog.status()) < len(urls):
                time.sleep(0.25)
        return time.monotonic() - began
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate()


if __name__ == "__main__":
    for job in (recrawl, size, sites, workers):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                measured = job(Path(scratch))
            print(
                job.__name__,
                json.dumps({name: round(value, 3) for name, value in measured.items()}),
                flush=True,
            )
