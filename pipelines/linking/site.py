"""Links a site's files, documents and portals to its products. docs/linking.md explains how."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from sys import intern

from cadscout.pipelines.cad.documents import document_of
from cadscout.pipelines.cad.formats import kind_of
from cadscout.pipelines.cad.labels import file_name, label_of
from cadscout.pipelines.cad.name_words import telling_words
from cadscout.pipelines.cad.records import Downloads, File
from cadscout.pipelines.items import Access, CadFile, Product
from cadscout.pipelines.linking.hangings import SiteMap
from cadscout.pipelines.linking.matching import LINKED_FROM
from cadscout.pipelines.linking.offers import Offer, gather_links, gather_offers
from cadscout.pipelines.linking.placement import Judged, evidence, judge
from cadscout.pipelines.linking.records import Linked, Names, OpenFile, Rival
from cadscout.pipelines.linking.variant_files import VariantIndex
from cadscout.pipelines.linking.witnesses import PossibleOwner, Witnesses
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.urls import without_tokens

CLOSE_CALL_BELOW = 0.75
CLOSE_CALL = "a CAD file's link is a close call"
MAX_RIVALS = 5
MAX_VARIANT_NAMES = 50


def link_site(
    found: Sequence[Found],
    downloads: Mapping[str, Downloads],
    files: Mapping[str, File],
    redirects: Mapping[str, str] | None = None,
) -> Linked:
    """Fill in each product's `cad_files`, `cad_portals` and `documents`. Gives the files in doubt."""
    found = sorted(found, key=lambda each: (each.product.id, each.product.url, each.product.name))
    products = [each.product for each in found]
    for product in products:
        product.cad_files, product.cad_portals, product.documents = [], [], []
    cad, portals, documents = hear_witnesses(
        found,
        redirects or {},
        gather_offers(downloads, files),
        gather_links({page: own.portals for page, own in downloads.items()}, by_name=False),
        gather_links({page: own.documents for page, own in downloads.items()}, by_name=True),
    )
    linked, variants = Linked(), cache(lambda number: VariantIndex(products[number]))
    for judged in judge(cad):
        for confidence, candidate in _winners(judged):
            file = _cad_file(judged, confidence, candidate, variants(candidate.product))
            _attach(products[candidate.product], file)
        _report(judged, products, linked)
    for product in products:
        product.cad_files = _distinct(product.cad_files)
    for _, candidate in chain.from_iterable(map(_winners, judge(portals))):
        products[candidate.product].cad_portals.append(candidate.hanging.link.url)
    for _, candidate in chain.from_iterable(map(_winners, judge(documents))):
        products[candidate.product].documents.append(document_of(candidate.hanging.link))
    return linked


def hear_witnesses(
    found: Sequence[Found], redirects: Mapping[str, str], *groups: Sequence[Offer]
) -> list[Witnesses]:
    """One for each group of offers, since the names of one kind of file say nothing of another's habits."""
    names = [_names_of(each.product) for each in found]
    links = (link for offers in groups for offer in offers for link in offer.links)
    site = SiteMap(found, names, links, redirects)
    return [Witnesses(site, names, offers) for offers in groups]


def _names_of(product: Product) -> Names:
    names = [product.name, *(alternate.name for alternate in product.alternates if alternate.name)]
    # "Borg 1600" is a name of the Borg table. "Black" is none.
    variants = (variant.name for variant in product.variants[:MAX_VARIANT_NAMES] if variant.name)
    names += [name for name in variants if telling_words(name) & telling_words(product.name)]
    return Names(names, [sku for sku in (product.sku, *product.variant_skus) if sku])


def _winners(judged: Judged) -> Iterator[tuple[float, PossibleOwner]]:
    return (pair for pair in judged.ranked if pair[0] >= LINKED_FROM)


def _access(judged: Judged) -> Access:
    return "login" if judged.member.encrypted else judged.case.offer.file.access


def _cad_file(judged: Judged, confidence: float, candidate: PossibleOwner, variants: VariantIndex) -> CadFile:
    offer, member, link = judged.case.offer, judged.member, candidate.hanging.link
    path = offer.path_of(member)
    on_page = (one.link for one in judged.case.hangings if one.page == candidate.hanging.page)
    return CadFile(
        url=offer.file.url,
        member=member.path,
        format=member.format,
        kind=kind_of(member.format, *reversed(path.split("/")), link.text, link.row, *link.titles),
        size=member.size,
        version=member.version,
        access=_access(judged),
        confidence=confidence,
        evidence=intern(evidence(candidate)),
        name=file_name(offer.file.name, member.path, member.format),
        label=intern(label) if (label := label_of(link)) else None,
        variant=variants.variant_of(path, on_page),
    )


def _attach(product: Product, file: CadFile) -> None:
    product.cad_files.append(file)
    if file.confidence < CLOSE_CALL_BELOW and CLOSE_CALL not in product.review_reasons:
        product.needs_review = True
        product.review_reasons.append(CLOSE_CALL)


def _distinct(files: list[CadFile]) -> list[CadFile]:
    """Each copy of a page may offer the same file under a signature or a time stamp of its own."""
    kept: dict[object, CadFile] = {}
    for file in files:
        address = without_tokens(file.url) if file.version else file.url
        source = (file.name, file.size) if file.version and file.name else address
        kept.setdefault((source, file.member, file.format, file.version, file.variant), file)
    return list(kept.values())


def _report(judged: Judged, products: list[Product], linked: Linked) -> None:
    """Note a file that no product got, or whose link is a close call."""
    winners, case, member = list(_winners(judged)), judged.case, judged.member
    if winners and winners[-1][0] >= CLOSE_CALL_BELOW:
        return
    if winners:
        reason = "the link is a close call"
    elif judged.ranked:
        reason = "no product fits well enough"
    else:
        reason = "it is offered all over the site" if len(case.plain_hosts) > 1 else "it names no product"
    shown = judged.ranked[: max(MAX_RIVALS, len(winners))]
    (linked.close_calls if winners else linked.unlinked).append(
        OpenFile(
            url=case.offer.file.url,
            member=member.path,
            format=member.format,
            size=member.size,
            version=member.version,
            access=_access(judged),
            page=case.hangings[0].page,
            reason=reason,
            rivals=[
                Rival(products[one.product].id, confidence, intern(evidence(one)))
                for confidence, one in shown
            ],
        )
    )
