"""How fast `similar` answers among 100,000 products, and the facets' share of a crawl's processor time.

python -m benchmarks.facets [--data ../shared/data] [--products N]
"""

import argparse
import gzip
import json
import lzma
import random
import re
import statistics
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.meter import measure
from tests.server import Server

PER_SITE = 500
QUERIES = 200


def similar_times(data, count, folder):
    """Real titles and descriptions, drawn again and again."""
    import cadscout
    from tests.catalogs import cad_file, product, store

    files = sorted((data / "text" / "products").glob("*.jsonl.gz"))
    rows = [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
    draw, files = random.Random(0), [cad_file("a.dwg")]
    with cadscout.Catalog(folder / "many.db", create=True) as catalog:
        for first in range(0, count, PER_SITE):
            drawn = enumerate(draw.choices(rows, k=PER_SITE), first)
            own = {"site": f"maker{first}.example", "cad_files": files}
            store(
                catalog,
                *(
                    product(f"p{n}", row["title"], description=row["description"][:400], **own)
                    for n, row in drawn
                ),
            )
    with cadscout.Catalog(folder / "many.db") as catalog:
        times = []
        for number in range(QUERIES):
            query = f"p{draw.randrange(count)}" if number % 2 else draw.choice(rows)["title"] or "chair"
            began = time.process_time()
            cadscout.similar(catalog, query)
            times.append(1000 * (time.process_time() - began))
    return {"first_ms": times[0], "median_ms": statistics.median(times), "p99_ms": sorted(times)[-3]}


def serve_pages(data):
    """The train pages on one site; their own links lead nowhere."""
    routes = {}
    for number, line in enumerate((data / "pages" / "train.jsonl").read_text().splitlines()):
        body = lzma.decompress((data / "pages" / json.loads(line)["file"]).read_bytes())
        body = re.sub(rb"""(?i)\b(href=["']?)(?!["'])""", rb"\1#", body)
        routes[f"/page/{number}"] = re.sub(r"(?i)<(link|base)[^>]*>", "", body.decode(errors="replace"))
    routes["/"] = "".join(f'<a href="{path}">Page</a>' for path in routes)
    return Server(routes, poll=60)


def timed_crawl(url):
    """Runs in a process of its own, and prints the seconds spent in each facet's entry point."""
    from cadscout.classifiers.category import model
    from cadscout.cli import main
    from cadscout.pipelines.facets import cues, labelling
    from cadscout.search import topic_store

    spent, running = Counter(), []

    def clock(module, name):
        plain = getattr(module, name)

        def timed(*arguments, **options):
            running.append(time.thread_time())
            result = plain(*arguments, **options)
            seconds = time.thread_time() - running.pop()
            spent[name] += 0 if running else seconds
            return result

        for loaded in list(sys.modules.values()):
            if loaded.__name__.startswith("cadscout.") and vars(loaded).get(name) is plain:
                setattr(loaded, name, timed)

    for entry in (
        (model, "load_category"),
        (cues, "credit_lines"),
        (labelling, "label"),
        (topic_store, "update"),
    ):
        clock(*entry)
    sys.argv = ["cadscout", "crawl", url, "--delay", "0", "-o", "items.jsonl"]
    with suppress(SystemExit):
        main()
    print(json.dumps(spent))


def crawl_share(server, folder):
    root = str(Path(__file__).parents[1])
    script = (
        f"import sys; sys.path.append({root!r}); import benchmarks.facets as f; f.timed_crawl({server.url!r})"
    )
    cost = measure([sys.executable, "-c", script], folder)
    spent = json.loads(cost.output)
    products = len((folder / "items.jsonl").read_text().splitlines())
    return {
        "products": products,
        "seconds": cost.seconds,
        "share": sum(spent.values()) / cost.seconds,
    } | spent


def main():
    from benchmarks.sites import serve_maker

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--products", type=int, default=100_000)
    options = parser.parse_args()
    jobs = {
        "real_pages": lambda folder: crawl_share(serve_pages(options.data), folder),
        "only_products": lambda folder: crawl_share(serve_maker(1000, 300), folder),
        "similar": lambda folder: similar_times(options.data, options.products, folder),
    }
    for name, job in jobs.items():
        with TemporaryDirectory() as scratch:
            print(
                name,
                json.dumps({key: round(value, 3) for key, value in job(Path(scratch)).items()}),
                flush=True,
            )


if __name__ == "__main__":
    main()
