import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.pipelines.page.links import find_links
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES, read_page
from cadscout.pipelines.page.records import PageRefusedError

URL = "https://maker.example/range/stool"


def texts(html, charset=None):
    return read_page(html, URL, charset and f"text/html; charset={charset}").layout.texts


def test_boxes_and_breaks_end_blocks_but_inline_elements_do_not():
    html = "<div>One <b>bold</b> line<p>Two<br>Three</p>Four<script>no()</script><style>p{}</style></div>"
    assert texts(html) == ["One bold line", "Two", "Three", "Four"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span>Width</span><span>40 cm</span>", "Width 40 cm"),
        ("<span>TARN</span><span>Stool</span>", "TARN Stool"),
        ("<span>Up</span><span>holstered</span>", "Upholstered"),
        ("<b>T</b>ARN", "TARN"),
        ("4 cm<sup>2</sup>", "4 cm2"),
    ],
)
def test_touching_inline_elements(html, text):
    assert texts(html) == [text]


def test_a_large_menu_is_no_text_but_its_links_count():
    menu = "".join(f'<a href="/{number}">Range {number}</a>' for number in range(30))
    page = read_page(f"<nav>{menu}</nav><p>Stool</p>", URL)
    assert page.layout.texts == ["Stool"]
    assert len(find_links(page, str)) == 30
    assert page.block_of(page.tree.css_first("a")) == 0
    assert texts(f"<nav>{menu}<p>Never closed")[-1] == "Never closed"


@pytest.mark.parametrize(
    ("text", "encoding", "declaration", "charset"),
    [
        ("Größe", "utf-8", "", None),
        ("„Œuvre™“", "cp1252", "", "iso-8859-1"),
        ("椅子Ⅱ型", "cp932", "", "Windows-31J"),
        ("丸スツール", "iso2022_jp", "", "iso-2022-jp"),
        ("Größe", "utf-8-sig", "", None),
        ("Größe", "utf-16", "", None),
        ("Größe", "cp1252", "", "iso-8859-1"),
        ("Стул из дуба", "cp1251", '<meta charset="windows-1251">', None),
        (
            "木製の椅子",
            "shift_jis",
            '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">',
            None,
        ),
        ("木椅", "gbk", "", "gbk"),
        ("Größe", "utf-8", "", "no-such-charset"),
    ],
)
def test_encodings(text, encoding, declaration, charset):
    assert texts(f"<html>{declaration}<p>{text}</p>".encode(encoding), charset) == [text]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (" \n", "empty"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "PDF"),
        (b"PK\x03\x04\x14\x00\x00\x00", "binary"),
        (b"x" * (MAX_PAGE_BYTES + 1), "larger than 20 MB"),
        ("<div>" * 2000 + "x", "nested"),
        ("<div>" * 100_000 + "</div>" * 100_000, "nested"),
        ("<br>" * 4_750_000, "more than 300,000 tags"),
        (f"<i {' '.join(f'a{number}' for number in range(70))}></i>" * 10_000, "600,000 attributes"),
        ("<span>" * 2000 + "x", "nested"),
    ],
    ids=range(10),
)
def test_refusals_name_their_cause(body, reason):
    with pytest.raises(PageRefusedError, match=reason):
        read_page(body, URL)


def test_unclosed_cells_are_not_nesting():
    assert len(texts("<table>" + "<tr><td>a<br><td><p>b" * 9000)) == 18_000


def test_links_of_every_kind():
    page = read_page(
        """<base href="/shop/"><meta http-equiv="Refresh" content="0; URL='moved.html'">
        <link rel="alternate" hreflang="de" href="/de/"><link rel="stylesheet" href="a.css">
        <a href="a"> The  <b>stool</b></a><a href="b"><img alt="Bench"></a><a name="top"></a>
        <map><area href="c" alt="Table"></map><iframe src="d"></iframe>""",
        URL,
    )
    assert page.base == "https://maker.example/shop/"
    assert dict(find_links(page, str)) == {
        "a": "The stool",
        "b": "Bench",
        "c": "Table",
        "d": "",
        "/de/": "",
        "moved.html": "",
    }


def test_a_frameset_leads_to_its_frames():
    page = read_page('<frameset><frame src="menu.html"><frame src="main.html"></frameset>', URL)
    assert [href for href, _ in find_links(page, str)] == ["menu.html", "main.html"]


def test_robots_shells_and_logins():
    page = read_page('<meta name="ROBOTS" content="NoIndex, nofollow"><input type="Password">', URL)
    assert page.robots == {"noindex", "nofollow"}
    assert page.has_password_field
    assert not page.is_shell
    assert read_page('<div id="app"></div><script src="app.js"></script>', URL).is_shell


def test_a_node_knows_its_block_and_heading():
    page = read_page('<h1>Stool</h1><p>Oak</p><h2>Files</h2><p>Plan <a href="a.dwg">DWG</a></p>', URL)
    block = page.block_of(page.tree.css_first("a"))
    assert page.layout.texts[block] == "Plan DWG"
    assert page.heading_above(block) == (2, 2, "Files")


PIECES = [
    "<div>",
    "</div>",
    "<p>",
    "</p>",
    "<b>",
    "</b>",
    "<a href=x>",
    "</a>",
    "<br>",
    "<h2>",
    "oak ",
    "é",
    "&amp;",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_blocks_hold_all_text_once_and_boxes_nest(pieces):
    html = "<body>" + "".join(pieces)
    layout = read_page(html, URL).layout
    reference = BeautifulSoup(html, "html.parser").get_text()
    assert "".join("".join(layout.texts).split()) == "".join(reference.split())
    assert all(layout.starts[box] <= block < layout.ends[box] for block, box in enumerate(layout.boxes))
    for box, parent in enumerate(layout.parents[1:], 1):
        assert layout.starts[parent] <= layout.starts[box] <= layout.ends[box] <= layout.ends[parent]


@pytest.mark.parametrize("label", ["cp1250", "windows-1250", "iso-8859-2"])
def test_an_encoding_that_is_never_guessed_is_believed_when_declared(label):
    text = "Křeslo Łódź"
    assert read_page(f'<meta charset="{label}"><p>{text}'.encode(label), "").layout.texts == [text]
    assert read_page(f"<p>{text}".encode(label), "", f"text/html; charset={label}").layout.texts == [text]
