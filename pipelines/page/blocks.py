"""Walks the tree once, into blocks of text and the boxes that hold them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from cadscout.pipelines.page.records import Layout, PageRefusedError

MAX_DEPTH = 1000

_SKIP, _TEXT, _BOX, _INLINE, _LINK, _STRONG, _BREAK = range(7)
_TAGS = {
    _SKIP: "script style svg template noscript select textarea iframe object video audio canvas datalist "
    "img input link meta source wbr rt rp title math",
    _INLINE: "span em i u s small big sub sup font abbr cite code mark q time var bdi bdo ins del strike tt nobr "
    "ruby rb data dfn kbd samp acronym",
    _LINK: "a",
    _STRONG: "b strong",
    _BREAK: "br hr",
}


def _roles() -> dict[int, int]:
    """By tag id, which is quicker to get than the name. Any other element is a box."""
    tree = LexborHTMLParser("<p>text<!-- -->")
    roles = {tree.create_node(tag).tag_id: role for role, tags in _TAGS.items() for tag in tags.split()}
    text, comment = list(tree.css("p")[0].traverse(include_text=True))[1:]
    return roles | {text.tag_id: _TEXT, comment.tag_id: _SKIP}


_ROLES = _roles()


def walk(root: LexborNode) -> Layout:  # noqa: C901
    """One flat loop: it runs for every node, and calls would double its cost."""
    layout = Layout(nodes=[root], parents=[-1], starts=[0], ends=[0])
    texts, boxes, linked, strong = layout.texts, layout.boxes, layout.linked, layout.strong
    nodes, parents, starts, ends = layout.nodes, layout.parents, layout.starts, layout.ends
    role_of = _ROLES.get
    stack: list[tuple[LexborNode, int]] = []
    run = ""
    box = in_link = in_strong = link_size = strong_size = 0
    node = root.first_child
    while True:
        leaving = node is None
        if node is not None:
            role = role_of(node.tag_id, _BOX)
        elif stack:
            node, role = stack.pop()
        else:
            node, role = root, _BOX
        if role == _TEXT:
            if run or not node.is_empty_text_node:
                piece = node.text_content or ""
                run += piece
                if in_link:
                    link_size += len(piece.strip())
                if in_strong:
                    strong_size += len(piece.strip())
        elif role:
            if run and role in (_BOX, _BREAK):
                if text := " ".join(run.split()):
                    texts.append(text)
                    boxes.append(box)
                    linked.append(link_size)
                    strong.append(strong_size)
                run = ""
                link_size = strong_size = 0
            if leaving:
                if role == _BOX:
                    ends[box] = len(texts)
                    if node is root:
                        return layout
                    box = parents[box]
                elif role == _LINK:
                    in_link -= 1
                elif role == _STRONG:
                    in_strong -= 1
            elif (child := node.first_child) is not None:
                stack.append((node, role))
                if role == _BOX:
                    parents.append(box)
                    box = len(nodes)
                    nodes.append(node)
                    starts.append(len(texts))
                    ends.append(0)
                elif role == _LINK:
                    in_link += 1
                    layout.anchors[node.mem_id] = len(texts)
                elif role == _STRONG:
                    in_strong += 1
                if len(stack) > MAX_DEPTH:
                    raise PageRefusedError(f"elements are nested more than {MAX_DEPTH} deep")
                node = child
                continue
        node = node.next
