"""Links a site's files to its products, weighing where each hangs against what it is called."""

from collections.abc import Mapping, Sequence
from itertools import chain

from cadscout.pipelines.cad.formats import kind_of
from cadscout.pipelines.cad.name_words import says_retired
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.items import Access, CadFile, Product
from cadscout.pipelines.linking.matching import (
    LINKED_FROM,
    MAX_CONFIDENCE,
    WORTH_SHOWING,
    NameMatch,
    among_retired,
    match_names,
)
from cadscout.pipelines.linking.offers import Offer, gather_offers
from cadscout.pipelines.linking.placement import Claims, Placement, Placer, is_retired
from cadscout.pipelines.linking.records import Linked, Names, OpenFile, Rival
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.urls import without_tokens

CLOSE_CALL_BELOW = 0.75
MAX_RIVALS = 5
LIBRARY_FROM = 3
"""An archive whose members name this many products is a library: its page vouches for no member."""
# What is left of a claim by place, or by name, when the other kind of evidence disagrees.
UNNAMED_IN_LIBRARY = 0.35
NAMED_FOR_KIN = 0.7
NAMED_FOR_ANOTHER = 0.3
PLACED_WITH_ANOTHER = 0.4
CLOSE_CALL = "a CAD file's link is a close call"


def link_site(
    found: Sequence[Found], downloads: Mapping[str, Downloads], files: Mapping[str, File]
) -> Linked:
    """Fill in each product's `cad_files` and `cad_portals`. Gives the files that need a person."""
    found = sorted(found, key=lambda each: (each.product.id, each.product.url, each.product.name))
    products = [each.product for each in found]
    for product in products:
        product.cad_files, product.cad_portals = [], []
    offers, portals = gather_offers(downloads, files), _gather_portals(downloads)
    names = [_names_of(product) for product in products]
    placer = Placer(found, names, chain(*(offer.links for offer in offers), *portals.values()))
    paths = [_paths(offer, placer) for offer in offers]
    named = iter(match_names(names, list(chain.from_iterable(paths))))
    linked = Linked()
    for offer, own_paths in zip(offers, paths, strict=True):
        placement, retired = placer.place(offer.links), all(is_retired(link) for _, link in offer.links)
        matches = [
            among_retired(next(named)) if retired or says_retired(p) else next(named) for p in own_paths
        ]
        named_within = {match.product for row in matches for match in _named_alone(row)}
        is_library = len(named_within) >= LIBRARY_FROM or len(named_within & placement.claims.keys()) > 1
        for member, row in zip(offer.members, matches, strict=True):
            claims = _weigh(placement, row, named_within, is_library, placer)
            _record(offer, member, claims, placement, products, linked)
    for product in products:
        product.cad_files = _distinct(product.cad_files)
    for url, offered in portals.items():
        for number, (confidence, _) in placer.place(offered).claims.items():
            if confidence >= LINKED_FROM:
                products[number].cad_portals.append(url)
    return linked


def _distinct(files: list[CadFile]) -> list[CadFile]:
    """Each copy of a page may offer the same file under a signature of its own."""
    kept: dict[object, CadFile] = {}
    for file in files:
        url = without_tokens(file.url) if file.version else file.url
        kept.setdefault((url, file.member, file.format, file.version), file)
    return list(kept.values())


def _paths(offer: Offer, placer: Placer) -> list[str]:
    """The folders of an address count in a download area. Products' pages share them freely."""
    folders = "" if any(placer.owners(*hanging) for hanging in offer.links) else offer.folders
    return [folders + offer.path_of(member) for member in offer.members]


def _gather_portals(downloads: Mapping[str, Downloads]) -> dict[str, list[tuple[str, FileLink]]]:
    portals: dict[str, list[tuple[str, FileLink]]] = {}
    for page in sorted(downloads):
        for link in downloads[page].portals:
            portals.setdefault(link.url, []).append((page, link))
    return dict(sorted(portals.items()))


def _names_of(product: Product) -> Names:
    names = [product.name, *(alternate.name for alternate in product.alternates if alternate.name)]
    return Names(names, [sku for sku in (product.sku, *product.variant_skus) if sku])


def _named_alone(matches: list[NameMatch]) -> list[NameMatch]:
    """A series file names several products, and makes no library of its archive."""
    named = [match for match in matches if match.confidence >= LINKED_FROM]
    return named if len(named) == 1 else []


def _weigh(
    placement: Placement, matches: list[NameMatch], named_within: set[int], is_library: bool, placer: Placer
) -> Claims:
    """Place and name are two witnesses: agreeing, they add up; disagreeing, each weakens the other."""
    by_name = {match.product: match for match in matches}
    leader = matches[0] if matches and matches[0].confidence >= LINKED_FROM else None
    claims: Claims = {}
    # A library on every page of a series would otherwise be weighed for each product and member.
    contenders = (
        by_name.keys() & placement.claims.keys()
        if is_library and (leader or len(placement.claims) > MAX_RIVALS)
        else placement.claims
    )
    for product in contenders:
        confidence, evidence = placement.claims[product]
        match = by_name.get(product)
        if match and (match.confidence >= LINKED_FROM or not (leader or is_library)):
            confidence = 1 - (1 - confidence) * (1 - match.confidence)
            evidence += f", and its path {match.finding}"
        elif is_library:
            confidence *= UNNAMED_IN_LIBRARY
            evidence += ", but its archive serves several products"
        elif leader and (leader.is_whole or not placer.are_kin({leader.product, product})):
            has_own = product in named_within or placement.claims.get(leader.product, (0,))[0] >= LINKED_FROM
            is_kin = placer.words[leader.product] <= placer.words[product] and not has_own
            confidence *= NAMED_FOR_KIN if is_kin else 1 - leader.confidence * (1 - NAMED_FOR_ANOTHER)
            evidence += f", but its path {leader.finding}"
        claims[product] = confidence, evidence
    is_taken = any(confidence >= LINKED_FROM for confidence, _ in claims.values())
    for match in matches:
        if match.product not in placement.claims or not is_taken:
            confidence = match.confidence * (PLACED_WITH_ANOTHER if is_taken and not is_library else 1)
            if confidence > claims.get(match.product, (0,))[0]:
                claims[match.product] = confidence, f"Its path {match.finding}"
    return claims


def _record(
    offer: Offer,
    member: Member,
    claims: Claims,
    placement: Placement,
    products: list[Product],
    linked: Linked,
) -> None:
    file, (page, link) = offer.file, offer.links[0]
    access: Access = "login" if member.encrypted else file.access
    ranked = sorted(
        (-round(min(confidence, MAX_CONFIDENCE), 3), product, f"{evidence}.")
        for product, (confidence, evidence) in claims.items()
        if confidence >= WORTH_SHOWING
    )
    kind = kind_of(
        member.format, *reversed(offer.path_of(member).split("/")), link.text, link.row, *link.titles
    )
    winners = [
        (-negative, products[number], evidence)
        for negative, number, evidence in ranked
        if -negative >= LINKED_FROM
    ]
    for confidence, product, evidence in winners:
        product.cad_files.append(
            CadFile(
                file.url,
                member.path,
                member.format,
                kind,
                member.size,
                member.version,
                access,
                confidence,
                evidence,
            )
        )
        if confidence < CLOSE_CALL_BELOW and CLOSE_CALL not in product.review_reasons:
            product.needs_review = True
            product.review_reasons.append(CLOSE_CALL)
    if winners and winners[-1][0] >= CLOSE_CALL_BELOW:
        return
    reason = (
        "the link is a close call"
        if winners
        else "no product fits well enough"
        if ranked
        else "it names no product"
    )
    (linked.close_calls if winners else linked.unlinked).append(
        OpenFile(
            url=file.url,
            member=member.path,
            format=member.format,
            size=member.size,
            version=member.version,
            access=access,
            page=page,
            reason="it is offered all over the site" if placement.is_site_wide and not ranked else reason,
            rivals=[
                Rival(products[number].id, -negative, evidence)
                for negative, number, evidence in ranked[: max(MAX_RIVALS, len(winners))]
            ],
        )
    )
