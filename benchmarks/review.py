"""Simulates review from labels: what is flagged, and how errors fall with each decision.

python -m benchmarks.review SHARED [flags] [pages] [mirrors] [blurred] [training] [speed]

SHARED holds the labelled `data` and its scorers in `bench`. The simulated reviewer takes the
queue from the top, is always right, and skips what the labels say nothing about.
"""

import argparse
import json
import lzma
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import accumulate
from pathlib import Path

import cadscout
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.description.adaptation import adapt
from cadscout.classifiers.description.detector import load_detector
from cadscout.database.records import PageRow, now, pack
from cadscout.pipelines.extract.choice import choose, description_confidence
from cadscout.pipelines.extract.steps import finish, score
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.answers import cuttable_parts

POOR = 0.7
"""A description with a lower word F1 is an error."""
SHARES = (0.05, 0.15, 0.3, 0.5)
BLUR = 3.0
STEPS = (0, 1, 2, 5, 10, 20, 40, 80, 160)


class Pages:
    """The labelled pages. Each is a site of its own, so no decision teaches another."""

    def __init__(self, data, split):
        self.labels = {page["url"]: page for page in common.read_lines(data / "pages" / f"{split}.jsonl")}
        self.readings = {
            url: finish(score(read_page(lzma.decompress((data / "pages" / page["file"]).read_bytes()), url)))
            for url, page in self.labels.items()
        }

    def is_wrong(self, product):
        """Its name, and its description."""
        page = self.labels[product.url]
        is_poor = (
            len(common.words(page["description"])) >= 3 and description_f1(product.description, page) < POOR
        )
        return common.words(product.name) not in map(common.words, page["names"]), is_poor

    def fill(self, catalog):
        for number, reading in enumerate(self.readings.values()):
            store(catalog, f"{number}.example", [StoredPage(reading)])

    def errors(self, products):
        right = [product for product in products if self.labels[product.url]["is_product"]]
        missed = sum(page["is_product"] for page in self.labels.values()) - len(right)
        return missed + len(products) - len(right) + sum(sum(self.is_wrong(product)) for product in right)

    def answer(self, question):
        page = self.labels[question.url]
        if question.kind == "page" or not page["is_product"]:
            return verdict_on_page(question, page["is_product"])
        if question.kind == "name":
            return verdict_on_name(question, page["names"])
        said, right = common.words(question.text), common.words(page["description"])
        kept = [part for part in cuttable_parts(question) if share(common.words(part), right) >= 0.5]
        if 0 < len(kept) < len(cuttable_parts(question)):
            return question.id, "correct", " ".join(kept)
        return question.id, "accept" if share(said, right) >= 0.5 else "reject"


class Mirror:
    """A real site with its list of products. It has no labels for descriptions."""

    def __init__(self, truth):
        listed = json.loads(truth.read_text("utf-8"))
        self.truth, self.products = truth, listed["products"]
        self.numbers = {page_key(path): n for n, one in enumerate(self.products) for path in one["paths"]}
        self.unsure = set(map(page_key, listed.get("unsure", [])))

    def crawl(self, path):
        from score_crawl import mirror
        from server import Host

        # Addresses outside this machine end at an empty loopback proxy.
        dead_end = Host().url
        proxies = {"http_proxy": dead_end, "https_proxy": dead_end, "no_proxy": "127.0.0.1"}
        command = ["cadscout", "crawl", mirror(self.truth).start, "--catalog", path, "--delay", "0"]
        subprocess.run(command, env=os.environ | proxies, capture_output=True, check=True)

    def errors(self, products):
        """Products that are missing, misnamed, false or given twice."""
        named, false = {}, 0
        for product in products:
            number = self.numbers.get(page_key(product.url))
            if number is None or named.setdefault(number, product) is not product:
                false += page_key(product.url) not in self.unsure
        accepted = (map(common.words, self.products[number]["names"]) for number in named)
        right = sum(common.words(p.name) in names for p, names in zip(named.values(), accepted, strict=True))
        return false + len(self.products) - right

    def answer(self, question):
        number = self.numbers.get(page_key(question.url))
        if page_key(question.url) in self.unsure or question.kind in ("link", "file"):
            return None
        if question.kind == "page" or number is None:
            return verdict_on_page(question, number is not None)
        return verdict_on_name(question, self.products[number]["names"]) if question.kind == "name" else None


def verdict_on_page(question, is_product):
    return question.page_question or question.id, "accept" if is_product else "reject"


def verdict_on_name(question, names):
    accepted = list(map(common.words, names))
    right = (option.value for option in question.options if common.words(option.value) in accepted)
    return question.id, "correct", next(right, names[0])


def share(words, reference):
    if len(words) < 3:
        return f" {' '.join(words)} " in f" {' '.join(reference)} "
    return len(covered(words, reference)) / len(words)


def store(catalog, name, pages):
    log = CrawlLog(catalog.database, catalog.add_site(name))
    report, _ = log.begin(name, "benchmark")
    log.record([], [PageRow(page.reading.url, "page", content=pack(page)) for page in pages], changed=True)
    report.finished, report.complete = now(), True
    log.save(report)
    cadscout.settle(catalog, name)


def blur(crawled, catalog, seed):
    """Misjudge each layout and each place of a name by a random amount, as on a site unlike any seen."""
    chance = random.Random(seed)
    shifts = defaultdict(lambda: chance.gauss(0, BLUR))

    def shifted(probability, cause):
        odds = math.log((probability + 1e-3) / (1 - probability + 1e-3))
        return 1 / (1 + math.exp(-odds / 2 - shifts[cause] - chance.gauss(0, 0.5)))

    with cadscout.Catalog(crawled) as source, source.database.reading() as connection:
        (site,) = source.sites()
        pages = list(SiteData(connection, site.id).pages())
    for reading in (page.reading for page in pages):
        reading.product_probability = shifted(
            reading.product_probability, tuple(sorted(reading.template)[:3])
        )
        reading.names = [name.scored(shifted(name.probability, name.place)) for name in reading.names]
    store(catalog, site.name, pages)


def simulate(catalog, truth, most, teach=True):
    """The errors before any decision, and after each."""
    review, curve = cadscout.Review(catalog), [truth.errors(list(catalog.products()))]
    while len(curve) <= most and (
        answer := next(filter(None, map(truth.answer, list(review.questions()))), None)
    ):
        review.decide(*answer)
        if teach:
            review.learn()
        curve.append(truth.errors(list(catalog.products())))
    return curve


def flags(pages):
    """Of the true product pages: the share that is flagged, and the errors that lie among them."""
    chosen = [(choose(r), r) for url, r in pages.readings.items() if pages.labels[url]["is_product"]]
    flagged = [product for product, _ in chosen if product.needs_review]
    chosen.sort(key=lambda pair: pair[0].confidence * description_confidence(pair[1]))
    found = list(accumulate(sum(pages.is_wrong(product)) for product, _ in chosen))
    return {
        "products": len(chosen),
        "errors": found[-1],
        "flagged": len(flagged),
        "errors_flagged": sum(sum(pages.is_wrong(product)) for product in flagged),
        "errors_among_least_sure": {share: found[round(share * len(found)) - 1] for share in SHARES},
    }


def show(name, curve):
    points = {step: curve[step] for step in (*STEPS, len(curve) - 1) if step < len(curve)}
    print(json.dumps({"case": name, "errors_after": points}), flush=True)


def on_mirrors(arguments, scratch):
    for truth in sorted((arguments.shared / "data" / "sites").glob("*.json")):
        mirror, crawled = Mirror(truth), (arguments.keep or scratch) / f"{truth.stem}.db"
        if not crawled.exists():
            mirror.crawl(crawled)

        def run(seed=None, teach=True, crawled=crawled, mirror=mirror):
            with tempfile.TemporaryDirectory() as folder:
                path = shutil.copy(crawled, folder) if seed is None else Path(folder, "blurred.db")
                with cadscout.Catalog(path, create=True) as catalog:
                    cadscout.settle(catalog) if seed is None else blur(crawled, catalog, seed)
                    return simulate(catalog, mirror, 20, teach)

        if "mirrors" in arguments.parts:
            show(truth.stem, run())
        for teach in (True, False) * ("blurred" in arguments.parts):
            curves = [run(seed, teach) for seed in range(arguments.seeds)]
            total = [sum(curve[min(step, len(curve) - 1)] for curve in curves) for step in range(21)]
            show(f"{truth.stem}, blurred{'' if teach else ', no teaching'}", total)


def training(data, split):
    """Decide the most doubtful snippets of half the sites; the other half shows what is forgotten."""
    rows = common.read_lines(data / "snippets" / f"description-{split}.jsonl")
    rows = [row for row in rows if row["label"] != "undecided"]
    detector, sites = load_detector(), sorted({row["site"] for row in rows})
    for half in (sites[::2], sites[1::2]):
        own, other = (
            {row["text"]: row["label"] == "description" for row in rows if (row["site"] in half) == wanted}
            for wanted in (True, False)
        )
        doubt = dict(zip(own, abs(detector.probabilities(list(own)) - 0.5), strict=True))
        ranked = sorted(own, key=doubt.get)
        adapted, figures = adapt(detector, {text: own[text] for text in ranked[:150]}, ranked[150:])
        right = [
            (model.probabilities(list(other)) > 0.5) == list(other.values()) for model in (detector, adapted)
        ]
        print(json.dumps(asdict(figures) | {"other_sites": [round(one.mean(), 3) for one in right]}))


def speed(pages, path, size=10_000):
    """Processor time on one site made of renumbered copies of the product pages."""

    def copy(number, reading):
        return replace(
            reading,
            url=f"https://large.example/products/{number}",
            canonical=None,
            translations={},
            names=[replace(name, text=f"{name.text} {number}") for name in reading.names],
            snippets=[replace(one, text=f"{number} {one.text}") for one in reading.snippets],
        )

    def timed(action, *values):
        began = time.process_time()
        action(*values)
        return time.process_time() - began

    models = [reading for url, reading in pages.readings.items() if pages.labels[url]["is_product"]]
    with cadscout.Catalog(path, create=True) as catalog:
        store(catalog, "large.example", [StoredPage(copy(n, models[n % len(models)])) for n in range(size)])
        review, settling = cadscout.Review(catalog), timed(cadscout.settle, catalog)
        times = sorted(timed(review.decide, one.id, "accept") for one in list(review.questions(100)))
    figures = {"pages": size, "settling_s": round(settling, 1), "decision_ms": round(1000 * times[94], 1)}
    print(json.dumps(figures | {"ratio": round(settling / times[94])}))


def main(arguments):
    with tempfile.TemporaryDirectory() as scratch:
        if {"flags", "pages", "speed"} & set(arguments.parts):
            pages = Pages(arguments.shared / "data", arguments.split)
            print(json.dumps(flags(pages)), flush=True)
        if "pages" in arguments.parts:
            with cadscout.Catalog(Path(scratch, "pages.db"), create=True) as catalog:
                pages.fill(catalog)
                show("pages", simulate(catalog, pages, STEPS[-1]))
        if {"mirrors", "blurred"} & set(arguments.parts):
            on_mirrors(arguments, Path(scratch))
        if "training" in arguments.parts:
            training(arguments.shared / "data", arguments.split)
        if "speed" in arguments.parts:
            speed(pages, Path(scratch, "large.db"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument(
        "parts", nargs="*", default=["flags", "pages", "mirrors", "blurred", "training", "speed"]
    )
    parser.add_argument("--split", default="dev")
    parser.add_argument("--seeds", type=int, default=5, help="blurred versions of each mirror")
    parser.add_argument("--keep", type=Path, help="keep the mirrors' catalogues here, and use them again")
    parsed = parser.parse_args()
    sys.path.insert(0, str(parsed.shared / "bench"))
    import common
    from score_crawl import page_key
    from score_pages import covered, description_f1

    main(parsed)
