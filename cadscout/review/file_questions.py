"""Words the doubts about files as questions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from cadscout.catalog.changes import REJECTED
from cadscout.catalog.identity import file_key
from cadscout.catalog.identity.files import file_name
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.records import Linked, OpenFile, Rival
from cadscout.pipelines.linking.site import CLOSE_CALL_BELOW
from cadscout.review.files import as_cad_file, path_of
from cadscout.review.records import PROMPTS, Asked, Holding, Kind, Option, Passage, Question, Scope
from cadscout.review.rulings import Rulings

FILE_SIZE = 0.6
"""Of a wrong link, beside a wrong product's 1."""
UNCLAIMED = 0.02
"""The chance taken for a file without a candidate, which is slow to answer and so comes last."""
MOST_UNCLAIMED = 500
"""Of those, a site is asked about so many at a time. A library of symbols may have 100,000."""
MOST_SUGGESTED = 5
_WORD = re.compile(r"[^\W\d_]{3,}")
_VIEW = re.compile(r"\.\w{1,8}$|(?<![a-z\d])[23]d(?![a-z\d])|[\W_]", re.IGNORECASE)


def ask_about_files(
    site: str, rulings: Rulings, products: Mapping[str, Product], linked: Linked
) -> Iterator[Asked]:
    """One drawing in several formats and views is one question."""
    held = defaultdict(list)
    close = set(map(file_key, linked.close_calls))
    for product in products.values() if close else ():
        for own in product.cad_files:
            if (key := file_key(own)) in close:
                held[key].append(Holding(own, product.id))
    groups = defaultdict(list)
    undecided = (file for file in (*linked.unlinked, *linked.close_calls) if file.reason != REJECTED)
    for file in {file_key(file): file for file in undecided}.values():
        holders = tuple(holding.product for holding in held[file_key(file)])
        stem = _VIEW.sub("", file_name(file).casefold()) or file_key(file)
        groups[stem, file.page, holders, *(rival.product for rival in file.rivals[:2])].append(file)
    claimed = [files for files in groups.values() if files[0].rivals]
    unclaimed = [files for files in groups.values() if not files[0].rivals]
    for files in [*claimed, *_with_suggestions(unclaimed[:MOST_UNCLAIMED], products)]:
        holdings = [h for file in files for h in held[file_key(file)] or [Holding(as_cad_file(file), None)]]
        identity = rulings.fresh_id(site, "file", *sorted(map(repr, map(file_key, files))))
        concerns = sorted({h.product for h in holdings if h.product})
        yield Asked(_question(identity, site, files, holdings, products), Scope(files=holdings), concerns)


def _with_suggestions(
    groups: list[list[OpenFile]], products: Mapping[str, Product]
) -> Iterator[list[OpenFile]]:
    """Where linking has no candidate, a person still wants to see the products that share a rare word."""
    bearers = defaultdict(list)
    for product in products.values() if groups else ():
        for word in set(_WORD.findall(product.name.casefold())):
            bearers[word].append(product)
    for file, *others in groups:
        words = _WORD.findall(file_name(file).rpartition(".")[0].casefold())
        shared = {
            one.id: word for word in words if len(bearers[word]) <= MOST_SUGGESTED for one in bearers[word]
        }
        rivals = [Rival(product, UNCLAIMED, f"Both names have “{word}”.") for product, word in shared.items()]
        yield [replace(file, rivals=rivals[:MOST_SUGGESTED]), *others]


def _question(
    identity: str, site: str, files: list[OpenFile], holdings: list[Holding], products: Mapping[str, Product]
) -> Question:
    first = files[0]
    weak = {h.product for h in holdings if h.product and h.file.confidence < CLOSE_CALL_BELOW}
    kind: Kind = "link" if weak else "file"
    options = [
        _option(rival, products) for rival in sorted(first.rivals, key=lambda r: r.product not in weak)
    ]
    probability = options[0].probability if options else 0.0
    product = products[options[0].value] if options else None
    others = sorted(products[other].name for other in weak - {product.id}) if product else []
    context = [f"In the archive {first.url}" if first.member else f"At {first.url}"]
    context += [f"The same answer holds for {', '.join(others)}"] * bool(others)
    return Question(
        id=identity,
        site=site,
        kind=kind,
        prompt=PROMPTS[kind],
        text="\n".join(map(path_of, files)),
        reason=first.reason,
        probability=probability,
        worth=round(FILE_SIZE * max(UNCLAIMED, 1 - probability if weak else probability), 4),
        url=first.page,
        product=product.id if product else None,
        product_name=product.name if product else None,
        image=options[0].image if options else None,
        products=max(len(weak), 1),
        context=[Passage(line, "other") for line in context],
        options=options,
    )


def _option(rival: Rival, products: Mapping[str, Product]) -> Option:
    product = products[rival.product]
    label = f"{product.name} ({product.sku})" if product.sku else product.name
    return Option(product.id, label, rival.confidence, rival.evidence, next(iter(product.images), None))
