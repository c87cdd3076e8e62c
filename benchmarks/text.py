"""The text models' speed on one core: in a batch, on one long text, for a page, and through the command.

python -m benchmarks.text [--data ../shared/data]
"""

import argparse
import gzip
import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.meter import CADSCOUT, measure

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cadscout
from cadscout.classifiers.description.detector import SHIPPED, load_detector

SNIPPET_WORDS = 20
BLOCKS_A_PAGE = 30


def seconds(job, turns=3):
    best = float("inf")
    for _ in range(turns):
        started = time.process_time()
        job()
        best = min(best, time.process_time() - started)
    return best


def read_snippets(data):
    """Half descriptions and half other text, from the corpora."""
    snippets = []
    for name, field in (("products/wdc_mwpd", "description"), ("other/trafilatura", "text")):
        with gzip.open(data / "text" / f"{name}.jsonl.gz") as file:
            words = [word for line in file for word in json.loads(line)[field].split()][:100_000]
        snippets += [" ".join(words[at : at + SNIPPET_WORDS]) for at in range(0, len(words), SNIPPET_WORDS)]
    return snippets


def scikit_learn_rate(snippets):
    """The usual way, as a yardstick from the same run: TF-IDF of words and pairs into a linear model."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
    model.fit(snippets[::10], [at % 2 for at in range(len(snippets[::10]))])
    return len(snippets) / seconds(lambda: model.predict_proba(snippets))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    snippets = read_snippets(parser.parse_args().data)
    count, words = len(snippets), len(snippets) * SNIPPET_WORDS
    figures = {
        "load_ms": 1000 * seconds(lambda: (cadscout.find_descriptions("a"), cadscout.find_names("a")), 1)
    }
    for kind in SHIPPED:
        rate = count / seconds(lambda kind=kind: cadscout.classify_description(snippets, kind))
        figures[f"{kind}_snippets_a_second"] = rate
    figures["network_to_scikit_learn"] = figures["network_snippets_a_second"] / scikit_learn_rate(snippets)
    pages = [snippets[at : at + BLOCKS_A_PAGE] for at in range(0, count, BLOCKS_A_PAGE)]
    figures["ms_a_page"] = (
        1000 * seconds(lambda: list(map(load_detector().probabilities, pages))) / len(pages)
    )
    passages = [" ".join(snippets[at : at + 5]) for at in range(0, count, 5)]
    for name, find in (("window", cadscout.find_descriptions), ("tagger", cadscout.find_names)):
        figures[f"{name}_words_a_second"] = words / seconds(lambda find=find: find(passages))
        short, long = (
            seconds(lambda find=find, size=size: find(" ".join(snippets[:size]))) for size in (500, 5000)
        )
        figures[f"{name}_time_for_ten_times_the_text"] = long / short
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.jsonl").write_text(
            "".join(json.dumps({"text": text}) + "\n" for text in snippets)
        )
        for task, amount, unit in (
            ("description", count, "snippets"),
            ("split", words, "words"),
            ("names", words, "words"),
        ):
            run = measure([*CADSCOUT, "classify", task, "texts.jsonl", "-o", "out.jsonl"], Path(folder))
            figures[f"command_{task}_{unit}_a_second"] = amount / run.seconds
    print(
        json.dumps(
            {name: round(value, 2 if value < 100 else None) for name, value in figures.items()}, indent=1
        )
    )


if __name__ == "__main__":
    main()
