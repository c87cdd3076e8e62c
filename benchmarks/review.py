"""Simulates review on mirrored sites whose products are known, and fits the model of page families.

python -m benchmarks.review SHARED [teaching] [queue] [adapting] [fit] [--split dev] [--folds FOLDER]

SHARED holds the labelled `data` and its scorers in `bench`. The simulated reviewer is always right.
An error is a missing, false or misnamed product, or a wrong article number. The shipped models were
trained on the `train` sites, so for those give the folds that `cadscout train all --work` writes.
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import cadscout
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.description.adaptation import adapt
from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.training.fitting import fold_file
from cadscout.pipelines.settle import scores
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.products import find_products
from cadscout.review.teaching import families, training
from cadscout.review.teaching.likeness import Likeness
from cadscout.review.teaching.made_up_sites import made_up_site

CORRECTIONS = 5
TOP = 0.15
MOST_ANSWERS = 12
VERSIONS = 200
MADE_UP_SITES = 500
OPTIONS = {"--name": "name", "--sku": "sku"}


class Mirror:
    """A real site with its list of products, crawled into `folder` unless it is there already."""

    def __init__(self, truth, folder, folds):
        listed = json.loads(truth.read_text("utf-8"))
        self.name, self.folds, self.path = truth.stem, folds, folder / f"{truth.stem}.db"
        self.products, self.unsure = listed["products"], set(map(page_key, listed.get("unsure", [])))
        self.listed = {page_key(path): one for one in self.products for path in one["paths"]}
        self.case = mirror(truth)
        self._use_models()
        if not self.path.exists():
            cadscout.crawl(self.case.start, catalog=self.path, delay=0)

    def _use_models(self):
        if self.folds:
            steps.WEIGHTS, scores.WEIGHTS = (
                fold_file(self.folds, self.name),
                self.folds / f"settling-{self.name}.json",
            )
            steps.load_models.cache_clear()
            scores.load_scores.cache_clear()

    @contextmanager
    def opened(self):
        """A copy of its catalogue."""
        self._use_models()
        with (
            tempfile.TemporaryDirectory() as folder,
            cadscout.Catalog(shutil.copy(self.path, folder)) as catalog,
        ):
            cadscout.settle(catalog)
            yield catalog

    def errors(self, catalog):
        """Each with the arguments of the edit that corrects it."""
        home = SimpleNamespace(url="http://" + catalog.sites()[0].name)
        case = SimpleNamespace(products=self.products, unsure=self.unsure, hosts=[home])
        return errors(
            case, [{"id": p.id, "url": p.url, "name": p.name, "sku": p.sku} for p in catalog.products()]
        )

    def answer(self, question):
        """None where the labels say nothing."""
        key = page_key(question.url)
        if key in self.unsure or question.kind in ("link", "file"):
            return None
        if question.kind == "page" or key not in self.listed:
            return question.page_question or question.id, "accept" if key in self.listed else "reject"
        if question.kind == "name":
            names = self.listed[key]["names"]
            right = (
                one.value for one in question.options if common.words(one.value) in map(common.words, names)
            )
            return question.id, "correct", next(right, names[0])
        if question.kind == "sku" and (sku := self.listed[key].get("sku")):
            return question.id, "correct", sku
        return None


def teaching(mirrors, seeds):
    """As the shared scorer does it, in one process and with several seeds."""
    totals = Counter()
    for site in mirrors:
        own = Counter()
        for seed in range(seeds):
            with site.opened() as catalog:
                chance, tried = random.Random(seed), []
                before = left = site.errors(catalog)
                while len(tried) < CORRECTIONS and (
                    untried := [error for error in left if error not in tried]
                ):
                    tried.append(chance.choice(untried))
                    target, option, *value = left[tried[-1]]
                    values = {OPTIONS[option]: value[0]} if value else {"is_product": option == "--product"}
                    try:
                        cadscout.edit(catalog, target, **values)
                    except cadscout.CadscoutError as error:
                        print(f"{site.name}: {error}", file=sys.stderr)
                    left = site.errors(catalog)
            made = [error for error in left if error not in before and ("missed", error[1]) not in before]
            times = seeds if len(before) < 2 else 1
            own.update(before=times * len(before), left=times * len(left), made=times * len(made))
            if times > 1:
                break
        totals.update(own)
        print(
            json.dumps({"site": site.name, **{name: count / seeds for name, count in own.items()}}),
            flush=True,
        )
    shares = {f"share_{name}": round(totals[name] / max(totals["before"], 1), 3) for name in ("left", "made")}
    print(json.dumps({"errors": totals["before"] / seeds, **shares}))


def queue(mirrors):
    """Answers each site's queue from the top, and merges the sites' answers by their worth."""
    runs, asked, before = [], 0, 0
    for site in mirrors:
        with site.opened() as catalog:
            review, left, passed, run = cadscout.Review(catalog), len(site.errors(catalog)), [], []
            before += left
            asked += sum(site.answer(question) is not None for question in review.questions())
            while len(run) < MOST_ANSWERS and (
                question := next(iter(list(review.questions(1, skip=passed))), None)
            ):
                passed.append(question.id)
                if answer := site.answer(question):
                    review.decide(*answer)
                    review.learn()
                    now = len(site.errors(catalog))
                    run.append((min([question.worth, *(worth for worth, _ in run)]), left - now))
                    left = now
            runs += run
    removed = np.cumsum([0, *(gain for _, gain in sorted(runs, key=lambda step: -step[0]))])
    counts = (10, 30, round(TOP * asked))
    shares = {count: round(removed[min(count, len(runs))] / max(before, 1), 2) for count in counts}
    print(json.dumps({"errors": before, "questions": asked, "top": counts[-1], "share_removed_by": shares}))


def known_site(site):
    with site.opened() as catalog, catalog.database.reading() as connection:
        data, pages = SiteData(connection, catalog.sites()[0].id), []
        stored = list(data.pages())
        find_products(lambda: stored, redirects=data.addresses("moved"), preview=pages.extend)
    likeness, keys = Likeness(), [page_key(page.reading.url) for page in pages]
    for page in pages:
        likeness.add(page)
    labels = np.array([1 if key in site.listed else -1 if key in site.unsure else 0 for key in keys])
    folders = [Address.parse(page.reading.url).delocalised()[0].parent.segments for page in pages]
    layouts = [sorted(page.reading.template) for page in pages]
    groupings = [
        folders,
        [(len(folder), folder[:1]) for folder in folders],
        [layout[:6] for layout in layouts],
        [
            (label, layout[:2], folder[:1])
            for label, layout, folder in zip(labels, layouts, folders, strict=True)
        ],
    ]
    scored = [np.array([page.reading.product_probability for page in some]) for some in (pages, stored)]
    return training.KnownSite(likeness, scored, labels, groupings)


def fit(mirrors):
    """Replaces the shipped model of families."""
    chance = np.random.default_rng(0)
    parts = [part for site in mirrors for part in training.examples(known_site(site), VERSIONS)]
    parts += [part for n in range(MADE_UP_SITES) for part in training.examples(made_up_site(chance), 5, n)]
    path = Path(families.__file__).with_name(families.WEIGHTS)
    np.savez_compressed(path, **training.fit(parts).arrays("families"))


def adapting(data, split):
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


def main(arguments, scratch):
    if "fit" in arguments.parts and arguments.split != "train":
        sys.exit("fit takes --split train")
    # Addresses outside this machine end at an empty loopback proxy.
    dead_end = Host().url
    os.environ |= {"http_proxy": dead_end, "https_proxy": dead_end, "no_proxy": "127.0.0.1,127.0.0.2"}
    truths = sorted((arguments.shared / "data" / "sites").glob("*.json"))
    truths = [path for path in truths if json.loads(path.read_text("utf-8"))["split"] == arguments.split]
    mirrors = [Mirror(truth, arguments.keep or scratch, arguments.folds) for truth in truths]
    if "fit" in arguments.parts:
        fit(mirrors)
    if "teaching" in arguments.parts:
        teaching(mirrors, arguments.seeds)
    if "queue" in arguments.parts:
        queue(mirrors)
    if "adapting" in arguments.parts:
        adapting(arguments.shared / "data", arguments.split)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=["teaching", "queue", "adapting"])
    parser.add_argument("--split", default="dev")
    parser.add_argument("--seeds", type=int, default=5, help="orders in which the errors are corrected")
    parser.add_argument("--folds", type=Path, help="the models without each site")
    parser.add_argument("--keep", type=Path, help="keep the mirrors' catalogues here, and use them again")
    parsed = parser.parse_args()
    sys.path.insert(0, str(parsed.shared / "bench"))
    import common
    from score_crawl import mirror, page_key
    from score_teaching import errors
    from server import Host

    with tempfile.TemporaryDirectory() as temporary:
        main(parsed, Path(temporary))
