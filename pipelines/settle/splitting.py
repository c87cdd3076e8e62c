"""A page that presents several products, each with its own heading and download, gives several."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.records import Candidate, Heading, Reading
from cadscout.pipelines.sections import sections
from cadscout.pipelines.settle.columns import plain

LAST_BLOCK = 1 << 30
SHORTEST_TEXT = 30
PLAUSIBLE_TEXT = 0.05
DESCRIBED_SHARE = 0.6
PART_PROBABILITY = 0.75
"""Of a part's name, text and being a product: the page's own scores were for a single product."""


@dataclass(slots=True)
class Part:
    reading: Reading
    blocks: tuple[int, int]
    files: frozenset[str]


def split(reading: Reading, files: list[FileLink], may_be_name: Callable[[str], bool]) -> list[Part]:
    """Two parts or more, or none. `may_be_name` knows the headings that the site uses for other things."""
    files = sorted((file for file in files if file.block >= 0 and not file.neighbour), key=lambda f: f.block)
    if len(files) < 2:
        return []
    runs = defaultdict(list)
    for heading, end in _sections(reading.headings):
        runs[heading.level, heading.place].append((heading, end))
    options = (_parts(reading, run, files, may_be_name) for run in runs.values() if len(run) > 1)
    return max(options, key=len, default=[])


def _sections(headings: list[Heading]) -> list[tuple[Heading, int]]:
    """Each heading with the block at which the next one of its level or above begins."""
    ends, pending = [LAST_BLOCK] * len(headings), list[int]()
    for at, heading in enumerate(headings):
        while pending and headings[pending[-1]].level >= heading.level:
            ends[pending.pop()] = heading.block
        pending.append(at)
    return list(zip(headings, ends, strict=True))


def _parts(
    reading: Reading,
    run: list[tuple[Heading, int]],
    files: list[FileLink],
    may_be_name: Callable[[str], bool],
) -> list[Part]:
    file_blocks = [file.block for file in files]
    snippets = sorted(
        (s for s in reading.snippets if s.probability >= PLAUSIBLE_TEXT and len(s.text) >= SHORTEST_TEXT),
        key=lambda snippet: snippet.block,
    )
    snippet_blocks = [snippet.block for snippet in snippets]
    parts, taken = list[Part](), set[str]()
    for heading, end in run:
        first, last = bisect_left(file_blocks, heading.block), bisect_left(file_blocks, end)
        own = frozenset(file.url for file in files[first:last]) - taken
        if own and may_be_name(heading.text) and not sections(heading.text) & {"download", "action"}:
            taken |= own
            # The last section would run on into the footer; it ends as its siblings do.
            if end == LAST_BLOCK and parts:
                longest = max(stop - start for start, stop in (part.blocks for part in parts))
                end = max(file_blocks[first] + 1, heading.block + 2 * longest)
            text = snippets[bisect_left(snippet_blocks, heading.block + 1) : bisect_left(snippet_blocks, end)]
            parts.append(Part(_reading(reading, heading, text), (heading.block, end), own))
    described = sum(bool(part.reading.snippets) for part in parts)
    named_apart = len({plain(part.reading.title) for part in parts}) == len(parts)
    return parts if described >= max(2, DESCRIBED_SHARE * len(parts)) and named_apart else []


def _reading(page: Reading, heading: Heading, snippets: list[Candidate]) -> Reading:
    best = max((snippet.probability for snippet in snippets), default=1.0)
    scale = max(1.0, PART_PROBABILITY / best)
    return Reading(
        url=page.url,
        title=heading.text,
        language=page.language,
        canonical=page.canonical,
        translations=page.translations,
        product_probability=PART_PROBABILITY,
        names=[Candidate(heading.text, PART_PROBABILITY, heading.place, heading.block)],
        snippets=[snippet.scored(snippet.probability * scale) for snippet in snippets],
        brand=page.brand,
        breadcrumb=page.breadcrumb,
        images=[heading.image] if heading.image else [],
        skus=[heading.sku] if heading.sku else [],
    )
