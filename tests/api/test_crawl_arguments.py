from pathlib import Path

import pytest

import cadscout
from cadscout.errors import InputError


@pytest.mark.parametrize("headers", [{"cookie": "country=gb"}, ["Cookie: country=gb"], "Cookie: country=gb"])
def test_headers_go_to_the_site(maker, crawl, headers):
    maker.routes["/"] = "<p>Welcome</p>"
    crawl([maker.url], headers=headers)
    assert {hit.headers["Cookie"] for hit in maker.server.hits} == {"country=gb"}


@pytest.mark.parametrize(
    ("urls", "arguments", "message"),
    [
        ("localhost", {"budgt": 5}, "unknown option budgt; did you mean budget?"),
        ("localhost", {"budget": "many"}, "budget"),
        ("localhost", {"jobs": "2"}, "number of processes"),
        ("localhost", {"output": []}, "a file's path or a function"),
        ("localhost", {"headers": {"Cookie": "a\nb"}}, "not of the form"),
        ("localhost", {"headers": 7}, "not of the form"),
        (["localhost", "localhost:81"], {"headers": {"Cookie": "a=1"}}, "one site only"),
        (Path("sites.csv"), {}, "address as text"),
        ([None], {}, "not as NoneType"),
        ([], {}, "at least one site"),
    ],
)
def test_wrong_arguments_are_named_before_anything_happens(tmp_path, urls, arguments, message):
    with pytest.raises(InputError, match=message):
        cadscout.crawl(urls, catalog=tmp_path / "a.db", **arguments)
    assert list(tmp_path.iterdir()) == []
