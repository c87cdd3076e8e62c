"""How fast search and product pages answer, over HTTP, and how often a search finds what was meant.

An empty or missing catalogue is filled with made-up products first. Queries are drawn from its products.
"""

import argparse
import json
import random
import threading
import time
from collections import defaultdict
from http.client import HTTPConnection
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from sqlalchemy import func, select

from cadscout import Catalog, Product
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.taxonomy.sources import names_of
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.database import schema
from cadscout.database.records import Change, StoredProduct, now
from cadscout.pipelines.items import CadFile, Size
from cadscout.web.server import WebServer

PER_SITE = 500
WORDS = 150_000
FORMATS = ["dwg", "dxf", "step", "skp", "rfa", "obj", "3ds", "ifc"]
TYPES = [one for one in load_taxonomy().types.values() if one.category]
MATERIALS = ["oak", "steel", "walnut", "aluminium", "leather", "glass"]
SYLLABLES = [
    first + second for first in "bcdfghklmnprstvwz" for second in ("a", "e", "i", "o", "u", "an", "er")
]


def fill(catalog, count, chance):
    """Words follow Zipf's law, so the commonest are in nearly every description, as "the" is."""
    words = ["".join(chance.choices(SYLLABLES, k=1 + min(3, len(str(rank)) - 1))) for rank in range(WORDS)]
    weights = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    spent = 0.0
    for start in range(0, count, PER_SITE):
        site = catalog.add_site(f"maker{start}.example")
        made = []
        for number in range(start, min(count, start + PER_SITE)):
            text = chance.choices(words, cum_weights=weights, k=70)
            kind = words[100 + int(chance.paretovariate(0.7)) % 300]
            made.append(
                make_product(number, site.name, f"{chance.choice(words)} {text[0]} {kind}", text, chance)
            )
        began = time.process_time()
        with catalog.database.writing() as connection:
            data = SiteData(connection, site.id)
            data.write_products([StoredProduct(one, []) for one in made])
            data.add_changes([Change(now(), one.site, one.id, "new", one.name, one.url) for one in made])
        spent += time.process_time() - began
    print(f"stored and indexed {count:,} products in {spent / count * 1000:.2f} processor ms each")


def make_product(number, site, name, text, chance):
    files = [
        CadFile(
            f"https://{site}/cad.zip", f"{name}_3D.{kind}", kind, "3d", 9000, "1", "open", 0.9, "Its name."
        )
        for kind in chance.sample(FORMATS, chance.randrange(6))
    ]
    kind = TYPES[int(chance.paretovariate(0.5)) % len(TYPES)]
    return Product(
        id=f"p{number}",
        url=f"https://{site}/{number}",
        site=site,
        language=chance.choice(["en", "en", "de", "fr", "it"]),
        name=f"{name} {kind.label}".title(),
        type=kind.id,
        size_mm=Size(*(chance.randrange(100, 2500) for _ in range(3))),
        sku=f"{''.join(chance.choices('ABCDEFGH', k=2))}-{chance.randrange(10**6):06}",
        description=" ".join(text),
        category=name.split()[-1],
        designer=f"Designer {chance.randrange(3000)}",
        images=[f"https://{site}/{number}.jpg"],
        attributes={
            "Width": f"{chance.randrange(2000)} mm",
            "Finish": text[1],
            "Frame": chance.choice(MATERIALS),
        },
        cad_files=files,
    )


def misspelt(name, chance):
    """Two neighbouring letters of the longest word change places."""
    word = max(name.split(), key=len)
    at = chance.randrange(max(1, len(word) - 1))
    return name.replace(word, word[:at] + word[at : at + 2][::-1] + word[at + 2 :], 1)


def requests_for(product, chance):
    """By kind: the query's parameters, and whether the product must be on the first page."""
    text = (product.description or product.name).split()
    start = chance.randrange(max(1, len(text) - 5))
    name = product.name[:200]
    return {
        "name": ({"q": name}, True),
        "article number": ({"q": (product.sku or name).replace("-", "").lower()}, True),
        "typo": ({"q": misspelt(name, chance)}, True),
        "unfinished name": ({"q": name[:-2]}, True),
        "first letters": ({"q": name[: chance.randrange(1, 5)]}, False),
        "common word": ({"q": chance.choice(text)[:200]}, False),
        "five words": ({"q": " ".join(text[start : start + 5])[:200]}, False),
        "filters": ({"q": name.split()[-1], "format": chance.choice(FORMATS), "language": "en"}, False),
        "type": ({"q": chance.choice(names_of(product.type or "chair"))}, False),
        "wordy": (
            {"q": f"revit wooden {chance.choice(names_of(product.type or 'chair'))} under 140 cm"},
            False,
        ),
        "browsing": ({"page": chance.randrange(1, 200)}, False),
    }


def timed(connection, address):
    wall, processor = time.perf_counter(), time.process_time()
    connection.request("GET", address)
    answer = connection.getresponse()
    page = answer.read().decode()
    assert answer.status == 200, (address, answer.status)
    return page, (time.perf_counter() - wall) * 1000, (time.process_time() - processor) * 1000


def percentile(values, share):
    return round(sorted(values)[int(share * (len(values) - 1))], 1)


def scan(catalog, word):
    """The baseline: milliseconds to count a word's products with LIKE, without ranks or facets."""
    began = time.perf_counter()
    with catalog.database.reading() as connection:
        connection.scalar(select(func.count()).where(schema.products.c.body.contains(word)))
    return (time.perf_counter() - began) * 1000


def measure(catalog, rounds, chance):
    total = catalog.search().total
    sample = [catalog.search(limit=1, offset=chance.randrange(total))[0] for _ in range(rounds)]
    server = WebServer(catalog)
    thread = threading.Thread(target=server.run)
    thread.start()
    connection = HTTPConnection(server.url.removeprefix("http://"))
    walls, processors, found = defaultdict(list), defaultdict(list), defaultdict(list)
    try:
        first = timed(connection, "/")
        for product in sample:
            asked = {
                kind: (f"/?{urlencode(query)}", aimed)
                for kind, (query, aimed) in requests_for(product, chance).items()
            }
            for kind, (address, aimed) in (
                asked | {"product page": (f"/products/{product.id}", False)}
            ).items():
                page, wall, processor = timed(connection, address)
                for key in (kind, "all searches") if kind in asked else (kind,):
                    walls[key].append(wall)
                    processors[key].append(processor)
                found[kind] += [f'/products/{product.id}"' in page] * aimed
    finally:
        connection.close()
        server.stop()
        thread.join()
    print(f"{total:,} products; the first page took {first[2]:.0f} processor ms")
    print(f"{'ms':18}{'median':>8}{'95%':>8}{'95% processor':>15}{'on page 1':>11}")
    for kind in sorted(walls, key=lambda kind: kind in ("all searches", "product page")):
        share = f"{sum(found[kind]) / len(found[kind]):.0%}" if found[kind] else ""
        figures = (
            percentile(walls[kind], 0.5),
            percentile(walls[kind], 0.95),
            percentile(processors[kind], 0.95),
        )
        print("{:18}{:8}{:8}{:15}{:>11}".format(kind, *figures, share))
    baseline = percentile([scan(catalog, one.name.split()[0]) for one in sample[:5]], 0.5)
    return {
        "products": total,
        "search_p95_ms": percentile(walls["all searches"], 0.95),
        "product_p95_ms": percentile(walls["product page"], 0.95),
        "times_faster_than_like": round(baseline / percentile(walls["all searches"], 0.5), 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalog", help="a path or PostgreSQL URL [default: a scratch file]")
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=100, help="requests of each kind")
    options = parser.parse_args()
    with (
        TemporaryDirectory() as scratch,
        Catalog(options.catalog or Path(scratch, "s.db"), create=True) as catalog,
    ):
        if not catalog.sites():
            fill(catalog, options.products, random.Random(1))
        print(json.dumps(measure(catalog, options.rounds, random.Random(2))))


if __name__ == "__main__":
    main()
