"""Walks the tree once, into blocks of text and the boxes that hold them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from cadscout.pipelines.page.records import Kind, Layout, PageRefusedError

MAX_DEPTH = 1000
MAX_BOXES, MAX_TEXT = 60_000, 5_000_000
"""The walk ends after so many boxes or blocks, or characters. Links and files past them are still found."""
MAX_BLOCK = 200_000
"""The characters of one block that are read."""
MENU_LINKS = 15
"""A `nav`, `header` or `footer` with more links is left out: it is many nodes, and none about the product."""

# What the walk does with a node. A box's role is its Kind, and those are positive.
_SKIP, _TEXT, _INLINE, _LINK, _STRONG, _BREAK = range(-5, 1)
_TAGS: dict[int, str] = {
    _SKIP: "script style svg template noscript select textarea iframe object video audio canvas datalist "
    "img input link meta source wbr rt rp title math",
    _INLINE: "span em i u s small sub sup font abbr cite code mark q time var bdi bdo ins del strike tt nobr "
    "ruby rb data dfn kbd samp acronym",
    _LINK: "a",
    _STRONG: "b strong big",
    _BREAK: "br hr",
    **{level: f"h{level}" for level in range(1, 7)},
    Kind.PARAGRAPH: "p",
    Kind.ITEM: "li",
    Kind.CELL: "td dd",
    Kind.TERM: "th dt",
    Kind.ROW: "tr",
    Kind.CONTROL: "button summary label legend",
    Kind.CAPTION: "figcaption caption blockquote address",
    Kind.NAVIGATION: "nav",
    Kind.HEADER: "header",
    Kind.FOOTER: "footer",
    Kind.ASIDE: "aside dialog",
    Kind.FORM: "form",
    Kind.MAIN: "main",
    Kind.ARTICLE: "article",
}


def _roles() -> dict[int, int]:
    """By tag id, which is quicker to get than the name. Any other element is a box."""
    tree = LexborHTMLParser("<p>text<!-- -->")
    roles = {tree.create_node(tag).tag_id: int(role) for role, tags in _TAGS.items() for tag in tags.split()}
    text, comment = list(tree.css("p")[0].traverse(include_text=True))[1:]
    return roles | {text.tag_id: _TEXT, comment.tag_id: _SKIP}


_ROLES = _roles()
_MENU_KINDS = frozenset(map(int, (Kind.NAVIGATION, Kind.HEADER, Kind.FOOTER)))


def walk(root: LexborNode) -> Layout:  # noqa: C901
    """One flat loop: it runs for every node, and calls would double its cost."""
    other = int(Kind.OTHER)
    layout = Layout(nodes=[root], kinds=[other], parents=[-1], starts=[0], ends=[0])
    texts, boxes, linked, strong = layout.texts, layout.boxes, layout.linked, layout.strong
    nodes, kinds, parents = layout.nodes, layout.kinds, layout.parents
    starts, ends, anchors = layout.starts, layout.ends, layout.anchors
    role_of = _ROLES.get
    stack: list[tuple[LexborNode, int]] = []
    run = ""
    box = in_link = in_strong = link_size = strong_size = size = 0
    node = root.first_child
    while True:
        if node is not None:
            role = role_of(node.tag_id, other)
            if role == _TEXT:
                if run or not node.is_empty_text_node:
                    piece = node.text_content or " "
                    if run and _style_sheet_parts(run, piece):
                        run += " "
                    run += piece
                    if in_link:
                        link_size += len(piece.strip())
                    if in_strong:
                        strong_size += len(piece.strip())
                node = node.next
                continue
            if role == _SKIP or (role in _MENU_KINDS and _is_menu(node)):
                node = node.next
                continue
            child, leaving = node.first_child, False
        else:
            node, role = stack.pop() if stack else (root, other)
            child, leaving = None, True
        if run and role >= _BREAK:
            if text := " ".join(run[:MAX_BLOCK].split()):
                texts.append(text)
                boxes.append(box)
                linked.append(link_size)
                strong.append(strong_size)
                size += len(text)
                if size > MAX_TEXT or len(texts) >= MAX_BOXES or len(nodes) >= MAX_BOXES:
                    return _closed(layout, box)
            run = ""
            link_size = strong_size = 0
        if child is not None:
            stack.append((node, role))
            if len(stack) > MAX_DEPTH:
                raise PageRefusedError(f"elements are nested more than {MAX_DEPTH} deep")
            if role > _BREAK:
                parents.append(box)
                box = len(nodes)
                nodes.append(node)
                kinds.append(role)
                starts.append(len(texts))
                ends.append(0)
            elif role == _LINK:
                in_link += 1
                anchors[node.mem_id] = len(texts)
            elif role == _STRONG:
                in_strong += 1
            node = child
            continue
        if leaving:
            if role > _BREAK:
                ends[box] = len(texts)
                if node is root:
                    return layout
                box = parents[box]
            elif role == _LINK:
                in_link -= 1
            elif role == _STRONG:
                in_strong -= 1
        node = node.next


def spaced_text(node: LexborNode) -> str:
    """All the text within an element, on one line."""
    return " ".join(node.text(separator=" ").split())


def _closed(layout: Layout, box: int) -> Layout:
    while box >= 0:
        layout.ends[box], box = len(layout.texts), layout.parents[box]
    return layout


def _is_menu(node: LexborNode) -> bool:
    """A `nav` or `header` that was never closed is the last thing in the body, and holds the page."""
    if len(node.css("a")) <= MENU_LINKS or node.css_first("h1, main"):
        return False
    is_last = node.next is None and node.tag != "footer"
    return not (is_last and node.parent is not None and node.parent.tag == "body")


def _style_sheet_parts(before: str, after: str) -> bool:
    """Whether two touching inline elements hold different words, as in `<b>Width</b><i>40</i>`."""
    first, last = after[0], before[-1]
    return (first.isupper() or (first.isdigit() and len(after) > 1)) and (
        last in ":)" or (last.isalnum() and before[-2:-1].isalnum())
    )
