"""Keeps of a scored Draft what settling needs."""

from zlib import crc32

from cadscout.pipelines.extract import attributes, pictures
from cadscout.pipelines.extract.choice import DESCRIPTION_THRESHOLD, PLAIN_PAGE
from cadscout.pipelines.extract.draft import Code, Draft
from cadscout.pipelines.extract.language import SAMPLE, find_language
from cadscout.pipelines.extract.records import Candidate, Heading, Reading
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.extract.specifications import add_specifications
from cadscout.pipelines.extract.trails import marked_trail
from cadscout.pipelines.extract.trimming import without_heading
from cadscout.pipelines.facets.cues import credit_lines
from cadscout.pipelines.page.markup import plain_lines
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve_page

PLAUSIBLE_NAME = 0.01
PLAUSIBLE_SNIPPET = 0.03
SKU_THRESHOLD = 0.3
MAX_CODES = 5
FEWEST_NAMES, MAX_NAMES = 5, 10
MAX_HEADINGS = 200
MAX_SNIPPET = 10_000
MAX_VARIANTS = 200
TEMPLATE_HASHES = 32
MARGIN_BLOCKS = 6
MARGIN_LENGTHS = range(50, 600)
UNSEEN_DESCRIPTION = 0.6
"""The probability of a description that only the markup has, on a page that shows none."""
_MARKUP_PLACE = 100


def summarise(draft: Draft) -> Reading:
    page, codes = draft.page, _codes(draft)
    region = Region(draft) if draft.thorough or draft.product_probability >= PLAIN_PAGE else None
    reading = Reading(
        url=page.url,
        title=page.title[:300],
        product_probability=round(draft.product_probability, 4),
        names=_names(draft),
        snippets=_snippets(draft),
        breadcrumb=draft.markup.breadcrumb or marked_trail(draft.outline, draft.anchor) or draft.trail.steps,
        language=find_language(page, _own_text(draft)),
        is_brief=region is None,
        model=draft.model,
        codes=codes,
        skus=_skus(draft, codes),
        sku_probability=round(draft.sku_probability, 4),
    )
    if region:
        reading.images = pictures.find_pictures(draft, region)
        add_specifications(reading, draft, region)
        reading.credits = credit_lines(page.layout.texts, page.layout.linked, draft.anchor)
    reading.brand = attributes.find_brand(draft)
    return reading


def add_site_clues(reading: Reading, draft: Draft) -> None:
    """What only serves to compare a page with the others of its site."""
    outline = draft.outline
    for candidate in (*reading.names, *reading.snippets):
        if candidate.block >= 0:
            candidate.place = outline.place(min(candidate.block, outline.count - 1))
    for code in reading.codes:
        code.place ^= outline.place(min(code.block, outline.count - 1)) if code.block >= 0 else 0
    reading.headings, reading.template = _headings(draft), _template(draft)
    reading.margins = _margins(draft.page, reading.snippets)
    _add_relations(reading, draft.page)


def _names(draft: Draft) -> list[Candidate]:
    ranked = sorted(draft.names, key=lambda name: -name.probability)[:MAX_NAMES]
    return [
        Candidate(
            name.text,
            round(name.probability, 4),
            int(name.place),
            name.block,
        )
        for rank, name in enumerate(ranked)
        if rank < FEWEST_NAMES or name.probability >= PLAUSIBLE_NAME
    ]


def _snippets(draft: Draft) -> list[Candidate]:
    snippets = [
        Candidate(
            snippet.text[:MAX_SNIPPET],
            round(snippet.probability, 4),
            0,
            snippet.block,
            round(snippet.text_probability, 4),
        )
        for snippet in draft.snippets
        if snippet.probability >= PLAUSIBLE_SNIPPET or snippet.is_cut or snippet.text_probability > 0.7
    ]
    claim = draft.claim
    if claim and claim.description and all(s.probability < DESCRIPTION_THRESHOLD for s in snippets):
        lines = [rest for line in plain_lines(claim.description) if (rest := without_heading(line))]
        shown = draft.outline.text
        is_unseen = not any(line[:30] in shown for line in lines)
        is_summary = " ".join(lines)[:60] in draft.page.meta.get("description", "") and len(lines) == 1
        if (
            is_unseen
            and (not is_summary or draft.page.is_shell)
            and sum(map(len, lines)) > len(claim.name) + 40
        ):
            snippets += [
                Candidate(line[:MAX_SNIPPET], UNSEEN_DESCRIPTION, _MARKUP_PLACE) for line in lines[:50]
            ]
    return snippets


def _margins(page: Page, snippets: list[Candidate]) -> list[str]:
    texts, taken = page.layout.texts, {snippet.block for snippet in snippets}
    last = range(max(0, len(texts) - MARGIN_BLOCKS), len(texts))
    return [texts[block] for block in last if block not in taken and len(texts[block]) in MARGIN_LENGTHS][-2:]


def _headings(draft: Draft) -> list[Heading]:
    outline = draft.outline
    return [
        Heading(text[:200], level, outline.place(block), block)
        for block, level, text in draft.page.headings[:MAX_HEADINGS]
        if block < outline.count and level <= 4 and not outline.is_link[block]
    ]


def _own_text(draft: Draft) -> str:
    ranked = sorted(draft.snippets, key=lambda snippet: -snippet.probability)[:10]
    return " ".join(snippet.text[:SAMPLE] for snippet in ranked) or " ".join(draft.outline.texts[:100])


def _template(draft: Draft) -> list[int]:
    """The least hashes of the kinds of box, each with its parent, around the page's text."""
    looks, parents = draft.outline.looks, draft.page.layout.parents
    pairs = {
        (look.hash * 31 + looks[parent].hash) * 2654435761 & 0xFFFFFFFF
        for box, look in looks.items()
        if (parent := parents[box]) > 0 and parent in looks
    }
    return sorted(pairs)[:TEMPLATE_HASHES]


def _codes(draft: Draft) -> list[Candidate]:
    ranked = sorted(draft.codes, key=lambda code: -code.probability)[:MAX_CODES]
    return [Candidate(one.text, round(one.probability, 4), _place(one), one.block) for one in ranked]


def _place(code: Code) -> int:
    """Of its label and its first source, since all of a table's cells stand in boxes that look alike."""
    return crc32(code.label.encode(), code.sources & -code.sources)


def _skus(draft: Draft, codes: list[Candidate]) -> list[str]:
    own = [code.text for code in codes[:1] if code.probability >= SKU_THRESHOLD]
    variants = draft.claim.variant_skus if draft.claim else []
    return list(dict.fromkeys(own + variants[:MAX_VARIANTS]))


def _add_relations(reading: Reading, page: Page) -> None:
    reading.canonical = (href := page.canonical) and resolve_page(page.base, href)
    for link in page.relations:
        language, href = link.get("hreflang"), link.get("href")
        if language and href and (url := resolve_page(page.base, href)):
            reading.translations[language.strip().lower()] = url
