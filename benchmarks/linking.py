"""How `cadscout link` grows: processor time, memory and F1 at a size and at a tenth of it.

python -m benchmarks.linking [PRODUCTS]      ten files a product; 10,000 products by default
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

TYPES = [
    "Chair",
    "Armchair",
    "Table",
    "Coffee Table",
    "Sofa",
    "Stool",
    "Bench",
    "Shelf",
    "Pendant Lamp",
    "Desk",
]
VARIANTS = ["", "", "Lounge", "High", "Low", "Outdoor", "120", "160", "200", "Wood Base", "Swivel"]
FINISHES = ["", "oak", "walnut", "black", "white", "chrome", "plan", "front", "v2", "2024"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SPELLINGS = ["_".join, "".join, lambda words: "-".join(words).lower()]


def catalogue(size):
    """Products, files with all-different names, and the true links. One product in ten is unlisted."""
    chance, names = random.Random(0), set()
    while len(names) < size * 10 // 9:
        series = "".join(chance.choices(SYLLABLES, k=3)).title()
        for _ in range(chance.choice([1, 3, 10])):
            names.add(" ".join(filter(None, [series, chance.choice(TYPES), chance.choice(VARIANTS)])))
    products, files, links = [], [], set()
    for number, name in enumerate(chance.sample(sorted(names), size * 10 // 9)):
        sku = f"A{number * 37 + 100_000}"
        if number < size:
            products.append({"id": f"p{number}", "name": name, "sku": sku})
        for finish in chance.sample(FINISHES, 9):
            stem = sku if chance.random() < 0.2 else chance.choice(SPELLINGS)(name.split())
            links |= {(f"p{number}", f"f{len(files)}")} if number < size else set()
            files.append({"id": f"f{len(files)}", "path": f"CAD/{name.split()[0]}/{stem}_{finish}_3D.dwg"})
    return products, files, links


def run(size):
    *tables, links = catalogue(size)
    with tempfile.TemporaryDirectory() as scratch:
        products, files, out = (
            Path(scratch, name) for name in ("products.jsonl", "files.jsonl", "out.jsonl")
        )
        for path, rows in zip((products, files), tables, strict=True):
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        with subprocess.Popen(
            [sys.executable, "-m", "cadscout", "link", products, files, "-o", out]
        ) as process:
            used = os.wait4(process.pid, 0)[2]
        found = {(row["product"], row["file"]) for row in map(json.loads, out.read_text().splitlines())}
    seconds, f1 = used.ru_utime + used.ru_stime, 2 * len(found & links) / (len(found) + len(links))
    megabytes = used.ru_maxrss // 1024
    print(f"{size:,} products, {len(tables[1]):,} files: {seconds:.1f} s, {megabytes} MB, F1 {f1:.3f}")
    return seconds


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    small = run(size // 10)
    print(f"ten times the size takes {run(size) / small:.1f} times as long")
