"""Each folder in pages/ has an input.html, and in output.json its url and the fields to expect."""

import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cadscout

FOLDERS = sorted((Path(__file__).parent / "pages").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_page(folder):
    expected = json.loads((folder / "output.json").read_text("utf-8"))
    found = msgspec.to_builtins(cadscout.extract((folder / "input.html").read_bytes(), expected["url"]))
    assert {name: found[name] for name in expected} == expected


PIECES = [
    *(
        f"<{tag}>"
        for tag in ("h1", "h2", "p", "div", "li", "table", "tr", "td", "dt", "dd", "nav", "title", "b")
    ),
    *("</div>", "</h1>", "</title>", "<br>", '<a href="//[">', '<img src="a.jpg" width="²">', "<frameset>"),
    *("Tarn stool", "Item no.: 4711", "Width:", "©", "İß椅子", "\x1c", " | ", "A stool of oiled oak. " * 12),
]


@settings(max_examples=250, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", "x", "https://maker.example/a?b"])
)
def test_any_markup_gives_an_answer(pieces, url):
    found = cadscout.extract("<html>" + "".join(pieces), url)
    assert 0 <= found.confidence <= found.product_probability + 0.001 <= 1.001
    assert found.name or not found.is_product
