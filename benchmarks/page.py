"""Where a real page's processor time goes.

python -m benchmarks.page [--data ../shared/data]
"""

import argparse
import json
import lzma
import os
import time
from collections import Counter
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.extract import steps
from cadscout.pipelines.page.blocks import walk
from cadscout.pipelines.page.reader import read_page


def split(pages):
    spent, detector = Counter(), load_detector()

    def timed(step, job, *arguments):
        began = time.process_time()
        result = job(*arguments)
        spent[step] += time.process_time() - began
        return result

    for body, url in pages:
        page = timed("decode and parse", read_page, body, url)
        timed("walk the blocks", walk, page.tree.body or page.tree.root)
        draft = timed("markup and candidates", steps.survey, page)
        timed("description: layout trees, detector, window", steps.describe, [draft], detector)
        timed("name: tagger, ranker", steps.name, [draft])
        timed("verdict, article number, pictures, attributes", steps.finish, [draft])
        timed("find downloads", find_downloads, page)
    # Reading a page includes one walk.
    spent["decode and parse"] -= spent["walk the blocks"]
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    folder = parser.parse_args().data / "pages"
    rows = map(json.loads, (folder / "dev.jsonl").read_bytes().splitlines())
    pages = [(lzma.decompress((folder / row["file"]).read_bytes()), row["url"]) for row in rows]
    split(pages[:3])
    spent = split(pages)
    print("| step | ms | share |\n|---|---:|---:|")
    for step, seconds in spent.items():
        print(f"| {step} | {1000 * seconds / len(pages):.2f} | {seconds / spent.total():.0%} |")


if __name__ == "__main__":
    main()
