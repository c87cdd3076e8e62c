"""Reads the cards of a grid, the items of a list and the sections of a long page, each as one thing."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract import entries
from cadscout.pipelines.extract.attributes import labelled_line
from cadscout.pipelines.extract.codes import labelled_code
from cadscout.pipelines.extract.cues import NUMBER_LABELS, cues
from cadscout.pipelines.extract.records import Entry, EntryList
from cadscout.pipelines.page.records import Kind, Page

MAX_CLIMB = 8
MAX_CARD_BLOCKS = 200
MAX_LABEL = 50
MAX_SIBLINGS = 200
_SEPARATOR = re.compile(r" [|·•–—-] | ?[()\[\]] ?")
_TITLE_CLASS = re.compile(r"title|name|head", re.IGNORECASE)
_NO_CARDS = frozenset([Kind.ROW, Kind.CONTROL, Kind.NAVIGATION, Kind.FOOTER, Kind.MAIN, *range(Kind.H6 + 1)])


class _Card(NamedTuple):
    start: int
    end: int
    nodes: list[LexborNode]


class CardReader:
    def __init__(self, page: Page, links: Sequence[FileLink]) -> None:
        self._page, self._layout = page, page.layout
        self._files = {link.url for link in links}
        self._buttons: defaultdict[int, list[str]] = defaultdict(list)
        for link in links:
            if link.text and not says_something(link.text):
                self._buttons[link.block].append(link.text)

    def listings(self, seeds: Sequence[int]) -> Iterator[EntryList]:
        """Each way to cut the page into like parts around the ascending blocks `seeds`. They overlap."""
        seen = set()
        for cards in (*self._like_boxes(seeds), *self._like_sections(seeds)):
            spans = tuple((card.start, card.end) for card in cards)
            if len(cards) > 1 and spans not in seen:
                seen.add(spans)
                found = [entry for card in cards if (entry := self._entry(card))]
                if len({entry.name for entry in found}) > max(1, len(cards) / 2):
                    yield EntryList(found)

    def _like_boxes(self, seeds: Sequence[int]) -> Iterator[list[_Card]]:
        """Boxes of one tag and class at one depth, the outermost first, with their seedless siblings."""
        layout = self._layout
        groups: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        for block in seeds:
            chain = layout.outwards(layout.boxes[block])[:-1]
            for at, box in enumerate(chain[:MAX_CLIMB]):
                if layout.ends[box] - layout.starts[box] > MAX_CARD_BLOCKS:
                    break
                if layout.kinds[box] not in _NO_CARDS and layout.nodes[box].tag not in ("table", "tbody"):
                    groups[len(chain) - at, _look(layout.nodes[box])].add(box)
        for (_, look), boxes in sorted(groups.items()):
            if len(boxes) > 1:
                parents = [layout.nodes[parent] for parent in {layout.parents[box] for box in boxes}]
                like = (node.mem_id for parent in parents for node in parent.iter() if _look(node) == look)
                boxes |= set(filter(None, map(self._page.box_numbers.get, like)))
                yield [_Card(layout.starts[b], layout.ends[b], [layout.nodes[b]]) for b in sorted(boxes)]

    def _like_sections(self, seeds: Sequence[int]) -> Iterator[list[_Card]]:
        """Headings of one level that have no box each, with what follows them."""
        headings, layout = self._page.headings, self._layout
        runs: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        ends = [len(layout.texts)] * (Kind.H6 + 1)
        for start, level, _ in reversed(headings):
            if bisect_left(seeds, start) < bisect_left(seeds, ends[level]):
                runs[level].append((start, ends[level]))
            ends[level:] = [start] * (len(ends) - level)
        for run in runs.values():
            if len(run) > 1:
                yield [self._section(start, end) for start, end in reversed(run)]

    def _section(self, start: int, end: int) -> _Card:
        """It ends with the box that holds it, so that the last one does not run on into the footer."""
        layout = self._layout
        box = next(box for box in layout.outwards(layout.boxes[start]) if layout.kinds[box] <= Kind.H6)
        while layout.parents[box] > 0 and layout.ends[layout.parents[box]] == layout.ends[box]:
            box = layout.parents[box]
        end = min(end, layout.ends[max(layout.parents[box], 0)], start + MAX_CARD_BLOCKS)
        nodes, node = list[LexborNode](), layout.nodes[box].next
        while node is not None and len(nodes) < MAX_SIBLINGS:
            own = self._page.box_numbers.get(node.mem_id)
            if own is not None and layout.ends[own] > end:
                break
            nodes += [node] * node.is_element_node
            node = node.next
        return _Card(start, end, nodes)

    def _entry(self, card: _Card) -> Entry | None:
        lines = {block: self._line(block) for block in range(card.start, card.end)}
        levels = {block: level for block in lines if (level := self._levels.get(block))}
        top = min(levels.values(), default=0)
        titles = [block for block, level in levels.items() if level == top]
        if len(titles) > 1:
            return None
        entry = Entry(blocks=(card.start, card.end), has_heading=bool(titles))
        title = titles[0] if titles else next((block for block in lines if self._is_title(block)), None)
        if title is not None and entries.is_name(lines[title]):
            entry.name = lines.pop(title)
        self._read_lines(entry, lines)
        if not entry.name:
            return None
        entry.image = entries.picture_in(self._page, card.nodes)
        entry.pages = sorted(entries.pages_linked(self._page, card.nodes, self._files))
        return entry

    def _read_lines(self, entry: Entry, lines: dict[int, str]) -> None:
        layout, prose, skipped = self._layout, [], -1
        for block, line in lines.items():
            if block == skipped or not line or block in self._levels:
                continue
            following, kind = lines.get(block + 1, ""), layout.kinds[layout.boxes[block]]
            is_label = len(line) <= MAX_LABEL and (line[-1] in ":：" or self._opens_pair(block, kind))
            if is_label and following:
                line, skipped = f"{line.rstrip(' :：')}: {following}", block + 1
            pair = labelled_line(line)
            is_sentence = entries.is_prose(line) and line[-1] in ".!。"
            is_numbered = not is_sentence and len(line) <= entries.MAX_NAME and cues(line) & NUMBER_LABELS
            if is_numbered and not entry.sku and (code := labelled_code([line], 0)):
                entry.sku = code
                lead = _SEPARATOR.split(line)[0]
                entry.name = entry.name or (lead if code not in lead and entries.is_name(lead) else None)
            elif pair and len(pair[1]) <= entries.MAX_NAME:
                if entries.is_value(pair[1]) and "other" not in entries.roles_of(pair[0]):
                    entry.attributes.setdefault(*pair)
            elif entry.name and entries.is_prose(line):
                prose += [line] * (2 * layout.linked[block] < len(line))
            else:
                _read_pieces(entry, _SEPARATOR.split(line))
        entry.description = "\n".join(prose) or None

    def _opens_pair(self, block: int, kind: int) -> bool:
        """The term of a definition, or the first cell of a row of two."""
        layout = self._layout
        row = layout.parents[layout.boxes[block]]
        is_pair = layout.kinds[row] == Kind.ROW and (layout.starts[row], layout.ends[row]) == (
            block,
            block + 2,
        )
        return is_pair or (kind == Kind.TERM and layout.kinds[row] != Kind.ROW)

    def _line(self, block: int) -> str:
        """A block without the words of its download buttons."""
        text = self._layout.texts[block]
        for button in self._buttons.get(block, ()):
            text = "".join(text.rsplit(button, 1))
        return text.strip(" |·•–—-,/")

    def _is_title(self, block: int) -> bool:
        layout = self._layout
        is_bold = layout.strong[block] > 0.7 * len(self._line(block)) and not self._line(block).endswith(":")
        return is_bold or bool(
            _TITLE_CLASS.search(layout.nodes[layout.boxes[block]].attrs.get("class") or "")
        )

    @cached_property
    def _levels(self) -> dict[int, int]:
        return {start: level for start, level, _ in self._page.headings}


def _read_pieces(entry: Entry, pieces: list[str]) -> None:
    """Of a line such as "Halo Wall – HP-110 – Ø 400 mm"."""
    for piece in filter(None, pieces):
        if entries.is_code(piece) and not entry.sku and len(piece) > 3:
            entry.sku = piece
        elif entries.is_size(piece):
            entry.attributes.setdefault("Size", piece)
        elif not entry.name and entries.is_name(piece):
            entry.name = piece


def _look(node: LexborNode) -> str:
    """The tag and the first class, less a running number."""
    classes = (node.attrs.get("class") or "").split() if node.is_element_node else []
    return f"{node.tag}.{classes[0].rstrip('0123456789') if classes else ''}"
