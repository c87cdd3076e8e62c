"""Questions about files, and what their answers do to a product's `cad_files`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from cadscout.catalog.changes import steady
from cadscout.pipelines.cad.formats import kind_of, name_in
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.linking.records import Linked, OpenFile, Rival
from cadscout.pipelines.linking.site import CLOSE_CALL, CLOSE_CALL_BELOW
from cadscout.review.records import PROMPTS, Asked, Holding, Kind, Option, Passage, Question, Ruling, Scope
from cadscout.review.rulings import Rulings

FileKey = tuple[str, str | None, str | None]
DECIDED = "Decided in review."
REJECTED = "it was rejected in review"
FILE_SIZE = 0.6
"""Of a wrong link, beside a wrong product's 1."""
UNCLAIMED = 0.02
"""The chance taken for a file without a candidate, which is slow to answer and so comes last."""
MOST_UNCLAIMED = 500
"""Of those, a site is asked about so many at a time. A library of symbols may have 100,000."""
_VIEW = re.compile(r"\.\w{1,8}$|(?<![a-z\d])[23]d(?![a-z\d])|[\W_]", re.IGNORECASE)


def file_key(file: CadFile | OpenFile) -> FileKey:
    """Changes with the content. A member's checksum identifies it, wherever its archive lies."""
    return "" if file.member and file.version else steady(file.url), file.member, file.version


def owners(ruling: Ruling) -> dict[FileKey, set[str]]:
    """The products that have each file after a decision. A link that was never in doubt stays."""
    decision = ruling.decision
    result: dict[FileKey, set[str]] = {}
    for holding in ruling.scope.files:
        kept = result.setdefault(file_key(holding.file), {decision.value} if decision.value else set())
        is_sure = holding.file.confidence >= CLOSE_CALL_BELOW
        if holding.product and (decision.answer == "accept" or (decision.answer == "reject" and is_sure)):
            kept.add(holding.product)
    return result


def move(products: Iterable[Product], files: Mapping[FileKey, Mapping[str, CadFile]]) -> None:
    """Give each of `files` to just the products that it names."""
    gained: defaultdict[str, dict[FileKey, CadFile]] = defaultdict(dict)
    for key, holders in files.items():
        for holder, file in holders.items():
            gained[holder][key] = file
    for product in products:
        own = gained.get(product.id, {})
        kept = ((file_key(file), file) for file in product.cad_files)
        after = {key: own.get(key, file) for key, file in kept if key in own or key not in files}
        if own or len(after) < len(product.cad_files):
            # Mirrors of one archive share their members' keys, and each keeps its address.
            product.cad_files = [
                replace(after[key], url=file.url)
                for file in product.cad_files
                if (key := file_key(file)) in after
            ] + [file for key, file in own.items() if key not in after]
            flag_close_calls(product)


def as_decided(file: CadFile) -> CadFile:
    return replace(file, confidence=1.0, evidence=DECIDED)


def flag_close_calls(product: Product) -> None:
    is_close = any(file.confidence < CLOSE_CALL_BELOW for file in product.cad_files)
    product.review_reasons = [r for r in product.review_reasons if r != CLOSE_CALL] + [CLOSE_CALL] * is_close
    product.needs_review = bool(product.review_reasons)


def apply_rulings(rulings: Iterable[Ruling], products: Mapping[str, Product], linked: Linked) -> None:
    """After linking. A decision lapses with its file's content, or with the product that it named."""
    decided = {key: ids for ruling in rulings for key, ids in owners(ruling).items()}
    decided = {key: ids & products.keys() for key, ids in decided.items() if not ids or ids & products.keys()}
    if not decided:
        return
    offered = {file_key(file): _unlinked(file) for file in linked.unlinked}
    offered |= {file_key(file): file for product in products.values() for file in product.cad_files}
    files = {
        key: dict.fromkeys(ids, as_decided(offered[key])) for key, ids in decided.items() if key in offered
    }
    move(products.values(), files)
    linked.unlinked = [file for file in linked.unlinked if file_key(file) not in files] + [
        replace(file, reason=REJECTED)
        for file in (*linked.unlinked, *linked.close_calls)
        if files.get(file_key(file)) == {}
    ]
    linked.close_calls = [file for file in linked.close_calls if file_key(file) not in files]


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
        stem = _VIEW.sub("", _path(file).rpartition("/")[2].casefold())
        groups[stem, file.page, holders, *(rival.product for rival in file.rivals[:2])].append(file)
    claimed = [files for files in groups.values() if files[0].rivals]
    unclaimed = [files for files in groups.values() if not files[0].rivals]
    for files in claimed + unclaimed[:MOST_UNCLAIMED]:
        holdings = [h for file in files for h in held[file_key(file)] or [Holding(_unlinked(file), None)]]
        identity = rulings.fresh_id(site, "file", *sorted(map(repr, map(file_key, files))))
        concerns = sorted({h.product for h in holdings if h.product})
        yield Asked(_question(identity, site, files, holdings, products), Scope(files=holdings), concerns)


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
        text="\n".join(map(_path, files)),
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


def _path(file: OpenFile) -> str:
    return file.member or name_in(file.url) or file.url


def _unlinked(file: OpenFile) -> CadFile:
    kind = kind_of(file.format, *reversed(_path(file).split("/")))
    return CadFile(file.url, file.member, file.format, kind, file.size, file.version, file.access, 0.0, "")
