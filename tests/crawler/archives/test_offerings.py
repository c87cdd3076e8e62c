import pytest

from cadscout.crawler.archives.offerings import Offering, link_in_its_place
from cadscout.pipelines.cad.records import FileLink

SITE = "https://maker.example"


@pytest.mark.parametrize(
    ("before", "now", "taken"),
    [
        ("/get?id=7&k=a1f /get?id=8&k=a1f", "/get?id=7&k=77c /get?id=8&k=77c", "/get?id=7&k=77c"),
        ("/dl/a1f9/7", "/dl/77c2/7", "/dl/77c2/7"),
        ("/get#c=x1&id=7", "/get#c=x2&id=7", "/get#c=x2&id=7"),
        pytest.param("/get?id=7 /get?id=8", "/get?id=8", None, id="withdrawn"),
        pytest.param("/get?id=7 /get?id=8", "/get?id=8 /get?id=9", None, id="moved up"),
        pytest.param("/get?id=7&k=a /get?id=8&k=a", "/get?id=8&k=b /get?id=7&k=b", None, id="reordered"),
        pytest.param("/f/aero.dwg", "/f/bolt.dwg", None, id="another name"),
    ],
)
def test_an_unknown_token_is_renewed_only_where_the_link_is_plainly_the_same(before, now, taken):
    old, new = ([FileLink(SITE + path, "Download") for path in paths.split()] for paths in (before, now))
    link = link_in_its_place(Offering(f"{SITE}/aero", old[0], beside=old), new)
    assert (link and link.url.removeprefix(SITE)) == taken
