import struct

import pytest

from cadscout.crawler.archives.download import fetch_files
from cadscout.crawler.archives.opening import Opener
from cadscout.crawler.archives.probing import inspect_file
from tests.archives import DWG, STEP, noise, packed, zip_bytes
from tests.server import Resource

MEMBERS = {"a.dwg": DWG + noise(500_000), "b.stp": STEP}
PART = 200_000


def cut(data):
    return [data[at : at + PART] for at in range(0, len(data), PART)]


def numbered(kind, data):
    return {f"a.{kind}.{number:03}": part for number, part in enumerate(cut(data), 1)}


def spanned():
    """As `zip -s` writes it: each offset counts from the start of the part that it lies in."""
    data = bytearray(b"PK\x07\x08" + zip_bytes(MEMBERS))
    directory = record = data.index(b"PK\x01\x02", len(data) - 500)
    for _ in MEMBERS:
        part, offset = divmod(4 + struct.unpack_from("<I", data, record + 42)[0], PART)
        struct.pack_into("<H", data, record + 34, part)
        struct.pack_into("<I", data, record + 42, offset)
        record = data.find(b"PK\x01\x02", record + 1)
    struct.pack_into("<HH", data, len(data) - 18, 2, 2)
    struct.pack_into("<I", data, len(data) - 6, directory % PART)
    first, second, last = cut(bytes(data))
    return {"a.zip": last, "a.z01": first, "a.z02": second}


SPLIT = {
    "spanned": spanned(),
    "numbered zip": numbered("zip", zip_bytes(MEMBERS)),
    "numbered 7z": numbered("7z", packed(MEMBERS, "7zip")),
}


@pytest.fixture(params=SPLIT)
def parts(request):
    return list(SPLIT[request.param].items())


@pytest.fixture
def server(serve, parts):
    return serve({f"/{name}": Resource(body, "application/octet-stream") for name, body in parts})


@pytest.mark.parametrize("ranges", [True, False])
def test_the_linked_part_stands_for_the_whole(server, parts, with_fetcher, tmp_path, ranges):
    server.ranges = ranges
    linked, *others = (f"{server.url}/{name}?v=2" for name, _ in parts)

    async def job(fetcher):
        files = [await inspect_file(Opener(fetcher), url) for url in (linked, *others)]
        return files, await fetch_files(Opener(fetcher), linked, MEMBERS, tmp_path)

    files, fetched = with_fetcher(job)
    assert [[member.path for member in file.members] for file in files] == [list(MEMBERS), [], []]
    assert {name: path.read_bytes() for name, path in fetched.contents.items()} == MEMBERS


def test_without_one_of_its_parts_it_is_damaged(server, parts, with_fetcher):
    del server.routes[f"/{parts[1][0]}"]
    file = with_fetcher(lambda fetcher: inspect_file(Opener(fetcher), f"{server.url}/{parts[0][0]}"))
    assert file.access == "damaged"


@pytest.mark.parametrize("parts", [list(SPLIT["spanned"].items())], ids=["spanned"])
def test_a_part_that_comes_later_is_noticed(server, with_fetcher):
    url, part = f"{server.url}/a.zip", server.routes.pop("/a.z01")
    known = with_fetcher(lambda fetcher: inspect_file(Opener(fetcher), url))
    server.routes["/a.z01"] = part
    assert with_fetcher(lambda fetcher: inspect_file(Opener(fetcher), url, known)).access == "open"
