"""How often the category is right, wrong or null without a breadcrumb, on makers that were not trained on."""

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.category.product_types import type_listings
from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.training.category.examples import makers
from cadscout.classifiers.training.corpus import Corpus


def groups_of(listing):
    """Makers file a cover or a leg with what it is for, so parts are also counted apart."""
    stated = type_of_name(listing.name, listing.language)
    if stated is None:
        return ["no type word"]
    return ["type word", *([] if stated.is_part else ["type word, no part"])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of training data")
    filed = makers(Corpus(parser.parse_args().data, lambda *_: []))
    cases = [(one.listing, one.labels, groups_of(one.listing)) for _, one in filed]
    cases += [(replace(one.listing, breadcrumb=[own]), one.labels, ["with breadcrumb"]) for own, one in filed]
    counts = defaultdict(Counter)
    found = type_listings([listing for listing, _, _ in cases], load_category())
    for (_, labels, groups), typed in zip(cases, found, strict=True):
        outcome = "right" if (typed.category or "") in labels else "wrong" if typed.category else "null"
        for group in groups:
            counts[group][outcome] += 1
    shares = {
        group: {"products": own.total(), **{name: round(own[name] / own.total(), 3) for name in sorted(own)}}
        for group, own in counts.items()
    }
    print(json.dumps(shares))


if __name__ == "__main__":
    main()
