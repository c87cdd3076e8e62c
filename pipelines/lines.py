"""A page's lines of text and where each stands, kept so that a correction can be repeated on other pages."""

from dataclasses import dataclass, field

import msgspec

from cadscout.pipelines.page.records import Kind, Page

MOST_LINES = 400
LONGEST_LINE = 240


@dataclass(slots=True)
class Lines:
    """The first lines that are headings or more than a link, as columns in page order."""

    texts: list[str] = field(default_factory=list)
    boxes: list[int] = field(default_factory=list)
    """The innermost box of each line. The next three columns are by box, and box 0 is the body."""
    kinds: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    classes: list[str | None] = field(default_factory=list)


_DECODER = msgspec.msgpack.Decoder(Lines)


def pack_lines(page: Page) -> bytes:
    """They stay bytes within the stored page, so that only a site with lessons pays for reading them."""
    layout, heading = page.layout, int(Kind.H6)
    kinds = layout.kinds
    kept = [
        (text, box)
        for text, box, linked in zip(layout.texts, layout.boxes, layout.linked, strict=True)
        if 1.2 * linked < len(text) or kinds[box] <= heading
    ][:MOST_LINES]
    boxes = [box for _, box in kept]
    end = max(boxes, default=0) + 1
    classes = [node.attributes.get("class") for node in layout.nodes[:end]]
    texts = [text[:LONGEST_LINE] for text, _ in kept]
    return msgspec.msgpack.encode(Lines(texts, boxes, kinds[:end], layout.parents[:end], classes))


def unpack_lines(content: bytes) -> Lines:
    return _DECODER.decode(content) if content else Lines()
