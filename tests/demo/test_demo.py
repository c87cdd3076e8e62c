import io
import urllib.request
import zipfile
from urllib.error import HTTPError
from xml.etree import ElementTree

import pytest

from cadscout.demo.drawings import mesh_obj, picture
from cadscout.demo.furniture import load_range
from cadscout.demo.server import serving
from cadscout.demo.website import FOOTER


def test_the_demo_finds_every_product_with_its_files_and_leaves_nothing_behind(cli, serve, tmp_path):
    proxy = serve()
    run = cli("demo", env={"http_proxy": proxy.url})
    products = {row["name"]: row for row in run.rows}
    # Doubtful on purpose: it may fall either way.
    products.pop("Material Samples", None)
    assert (run.code, proxy.hits) == (0, [])
    assert {name: row["sku"] for name, row in products.items()} == {one.name: one.sku for one in load_range()}
    for piece in load_range():
        row = products[piece.name]
        assert len(row["images"]) == piece.has_picture
        assert any("contradicts" in reason for reason in row["review_reasons"]) == bool(piece.stated_size)
        for file in (file for file in row["cad_files"] if file["format"] == "obj"):
            assert list(file["geometry"]["size_mm"].values()) == piece.size
    assert not any(FOOTER[-30:] in row["description"] for row in run.rows)
    assert [file["member"] for file in products["Fenn Bar Stool"]["cad_files"]] == [
        "Fenn/OF-1030_2D.dxf",
        "Fenn/OF-1030_3D.obj",
    ]
    assert {file["url"].rpartition("/")[2] for file in products["Withy Coat Rail"]["cad_files"]} == {
        "withy-coat-rail-cad.zip"
    }
    assert [file["access"] for file in products["Quill Desk"]["cad_files"]] == ["login"]
    assert [other["name"] for other in products["Fenn Chair"]["alternates"]] == ["Fenn Stuhl"]
    assert list(tmp_path.iterdir()) == []


def test_the_site_is_served_with_ranges_and_validators():
    def get(path, **headers):
        request = urllib.request.Request(
            url + path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        try:
            response = urllib.request.urlopen(request)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.headers, response.read()

    with serving() as url:
        path = "media/fenn-series.zip"
        _, headers, body = get(path)
        assert zipfile.ZipFile(io.BytesIO(body)).testzip() is None
        assert get(path, Range="bytes=-22")[::2] == (206, body[-22:])
        assert get(path, Range="bytes=4-9")[::2] == (206, body[4:10])
        assert get(path, Range="bytes=999999-")[::2] == (200, body)
        assert get(path, If_None_Match=headers["ETag"])[0] == 304
        assert get("nothing")[0] == 404


@pytest.mark.parametrize("piece", load_range(), ids=lambda piece: piece.slug)
def test_pictures_and_meshes_are_well_formed(piece):
    assert len(ElementTree.fromstring(picture(piece))) == 2 + 3 * len(piece.boxes)
    lines = [line.split() for line in mesh_obj(piece).splitlines()]
    corners = {int(number) for kind, *numbers in lines if kind == "f" for number in numbers}
    assert corners == set(range(1, 1 + sum(kind == "v" for kind, *_ in lines)))
