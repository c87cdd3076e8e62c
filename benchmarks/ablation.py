"""What each text model adds to the reading of single pages.

python -m benchmarks.ablation [--data ../shared/data]
"""

import argparse
from html import escape
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from cadscout.classifiers.description.detector import load_detector
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.choice import choose
from cadscout.pipelines.extract.draft import UNJUDGED
from cadscout.pipelines.extract.training.examples import LabelledPage, read_lines, real_examples
from cadscout.pipelines.extract.training.figures import description_f1, figures
from cadscout.pipelines.page.reader import read_page

FOOTER = "Prices include tax. Subscribe to our newsletter. Copyright 2027 Harrow Works, all rights reserved."


class Silent:
    """Stands in for a model that is switched off."""

    def spans(self, texts):
        return [[] for _ in texts]

    def probabilities(self, texts):
        return np.full(len(texts), UNJUDGED)


def bare_page(heading, text, **labels):
    body = f"<title>Harrow Works</title><h1>{escape(heading)}</h1><p>{escape(text)}</p>"
    return LabelledPage(body=body, url="https://maker.example/p/1", site="", is_product=True, **labels)


def read(examples, detector):
    drafts = [steps.survey(read_page(example.body, example.url)) for example in examples]
    steps.score(drafts, detector)
    products = map(choose, steps.finish(drafts))
    return list(zip(examples, drafts, products, strict=True))


def measure(pages, detector):
    row = figures([(example, draft) for example, draft, _ in read(pages.real, detector)])
    named, run_on = read(pages.untitled, detector), read(pages.run_on, detector)
    row["name in running text"] = np.mean([product.name in one.names for one, _, product in named])
    row["footer run in"] = np.mean([description_f1(product.description, one) for one, _, product in run_on])
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    real = list(real_examples(data, "dev"))
    marked = (
        row for row in read_lines((data / "snippets/names-dev.jsonl").read_text("utf-8")) if row["spans"]
    )
    texts = [(one.names[0], max(one.description.split("\n"), key=len)) for one in real if one.description]
    pages = SimpleNamespace(
        real=real,
        untitled=[
            bare_page("Products", r["text"], names=[r["text"][a:b] for a, b in r["spans"]]) for r in marked
        ],
        run_on=[
            bare_page(name, f"{text} {FOOTER}", description=text) for name, text in texts if len(text) > 100
        ],
    )
    rows = {"all models": measure(pages, load_detector()), "no detector": measure(pages, Silent())}
    for name in ("window", "tagger"):
        with patch.object(steps, f"_{name}", Silent):
            rows[f"no {name}"] = measure(pages, load_detector())
    print("| |", " | ".join(rows), "|\n|---" + "|---:" * len(rows) + "|")
    for figure in rows["all models"]:
        print(f"| {figure} |", " | ".join(f"{row[figure]:.3f}" for row in rows.values()), "|")
    print(
        f"\n{len(real)} real pages, {len(pages.untitled)} without a name, {len(pages.run_on)} with a footer"
    )


if __name__ == "__main__":
    main()
