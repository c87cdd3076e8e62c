import pytest

from cadscout.pipelines.extract.outline import Outline
from cadscout.pipelines.extract.trails import find_trail
from cadscout.pipelines.page.reader import read_page


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("Home / Seating / Alva", ["Home", "Seating", "Alva"]),
        ("当前位置：首页 > 新闻资讯", ["首页", "新闻资讯"]),
        ('<a href="/">Norrby</a> » <a href="/s">Seating</a> » Alva', ["Norrby", "Seating", "Alva"]),
        ("Oak / Ash / Walnut", []),
        ("Temperature > 60 °C", []),
        ('<a href="/de">DE</a> / EN', []),
    ],
)
def test_a_line_is_a_trail_if_it_begins_at_home_or_is_partly_links(line, steps):
    page = read_page(f"<div>{line}</div><h1>Alva</h1>", "https://norrby.example/alva")
    assert find_trail(Outline(page.layout)).steps == steps
