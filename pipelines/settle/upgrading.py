"""Pages that version 1 stored have no listings until a crawl reads them again. Their headings stand in."""

from collections import defaultdict

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.entries import is_prose
from cadscout.pipelines.extract.records import Entry, EntryList, Reading

PLAUSIBLE_TEXT = 0.05


def listings_from_headings(reading: Reading, links: list[FileLink]) -> list[EntryList]:
    """The longest run of like headings that each have a text and a download of their own."""
    files = {link.url: link.block for link in links if link.block >= 0 and not link.neighbour}
    runs: defaultdict[tuple[int, int], list[Entry]] = defaultdict(list)
    for at, heading in enumerate(reading.headings if len(files) > 1 else ()):
        later = (other.block for other in reading.headings[at + 1 :] if other.level <= heading.level)
        span = range(heading.block, next(later, max(files.values()) + 1))
        lines = [s.text for s in reading.snippets if s.block in span and s.probability >= PLAUSIBLE_TEXT]
        if any(block in span for block in files.values()) and any(map(is_prose, lines)):
            entry = Entry(
                name=heading.text, sku=heading.sku, image=heading.image, blocks=(span.start, span.stop)
            )
            entry.description, entry.has_heading, entry.has_cad = "\n".join(lines), True, True
            runs[heading.level, heading.place].append(entry)
    longest = max(runs.values(), key=len, default=[])
    return [EntryList(longest)] if len(longest) > 1 else []
