"""The page that stands for a merged product. The choice holds from one crawl to the next."""

from collections.abc import Set
from dataclasses import replace

from cadscout.pipelines.items import Alternate
from cadscout.pipelines.settle.drafts import ProductDraft
from cadscout.pipelines.settle.records import Found


def combine(group: list[ProductDraft], preferred: list[str], leading: Set[str]) -> Found:
    """`preferred` holds language tags, the most wanted first. A page that is `leading` stays so."""
    if len(group) == 1:
        return Found(group[0].product, [group[0].place], group[0].context)
    canonicals = {draft.canonical for draft in group}
    tags = {
        url: tag for draft in group for tag, url in sorted(draft.translations.items()) if tag != "x-default"
    }

    def tag(draft: ProductDraft) -> str | None:
        return tags.get(draft.place.url, draft.product.language)

    def rank(draft: ProductDraft) -> tuple[object, ...]:
        url, address = draft.place.url, draft.address
        spoken = [_spoken(tag(draft), draft.marks, wanted) for wanted in preferred]
        plainness = len(address.parameters), url not in leading, len(address.segments), len(url), url
        return spoken, url not in canonicals, *plainness

    leader, *others = ordered = sorted(group, key=rank)
    versions: dict[object, ProductDraft] = {}
    for draft in ordered:
        versions.setdefault((draft.locale, tags.get(draft.place.url)), draft)
    alternates = [
        Alternate(draft.place.url, tag(draft), draft.product.name, draft.product.description)
        for draft in versions.values()
        if draft.locale != leader.locale or (draft is not leader and draft.place.url in tags)
    ]
    skus = [sku for draft in ordered for sku in (draft.product.sku, *draft.product.variant_skus) if sku]
    sku = leader.product.sku or next(iter(skus), None)
    same_language = [draft.product for draft in ordered if draft.locale == leader.locale]
    product = replace(
        leader.product,
        alternates=alternates,
        sku=sku,
        variant_skus=[other for other in dict.fromkeys(skus) if other != sku],
        description=next(filter(None, (product.description for product in same_language)), None),
        images=next(filter(None, (draft.product.images for draft in ordered)), []),
        attributes=next(filter(None, (product.attributes for product in same_language)), {}),
        size_mm=next(filter(None, (draft.product.size_mm for draft in ordered)), None),
        variants=next(filter(None, (product.variants for product in same_language)), []),
    )
    return Found(product, [leader.place, *(draft.place for draft in others)], leader.context)


def _spoken(tag: str | None, marks: str, wanted: str) -> int:
    """0 for the very tag, 1 for its language in another region, 2 for any other."""
    tag, wanted = (tag or "").lower(), wanted.lower().replace("_", "-")
    language, _, region = wanted.partition("-")
    if tag.partition("-")[0] != language:
        return 2
    return int(bool(region) and tag != wanted and marks.replace("_", "-") not in (wanted, region))
