import io
import random
import threading
import zipfile

import pytest

from cadscout.database.schema import sites
from tests.catalogs import cad_file, product, store
from tests.maker import DWG
from tests.server import Resource, redirect, zipped


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setenv("CADSCOUT_DELAY", "0")


@pytest.fixture
def offer(catalog, web):
    """Stores a product with one file, and gives what the API lists for it."""

    def stored(file, opened=("loopback",)):
        store(catalog, product("alva", "Alva", cad_files=[file]))
        with catalog.database.writing() as connection:
            connection.execute(sites.update().values(opened=list(opened)))
        return web.get("/api/products/alva/files").json()[0]["download"]

    return stored


def test_one_member_comes_without_the_rest_of_a_large_zip(web, serve, offer):
    noise = random.Random(1).randbytes(4 << 20)
    maker = serve({"/all.zip": zipped({"a.dwg": noise, "chairs/Alva.dwg": DWG, "z.dwg": noise})})
    answer = web.get(offer(cad_file("chairs/Alva.dwg", f"{maker.url}/all.zip")))
    assert answer.content == DWG
    assert (
        answer.headers["content-disposition"]
        == "attachment; filename=\"Alva.dwg\"; filename*=UTF-8''Alva.dwg"
    )
    assert maker.bytes_sent < 1 << 18


def test_a_loose_file_is_never_shown_as_a_page(web, serve, offer):
    maker = serve({"/Alva.dwg": Resource(DWG, "image/svg+xml")})
    answer = web.get(offer(cad_file(None, f"{maker.url}/Alva.dwg")))
    assert (answer.content, answer.headers["content-type"]) == (DWG, "application/octet-stream")


def test_a_members_name_stays_a_name(web, serve, offer):
    name = '../椅子";\r\nSet-Cookie: a=%41.dwg'
    maker = serve({"/all.zip": zipped({name: DWG})})
    headers = web.get(offer(cad_file(name, f"{maker.url}/all.zip"))).headers
    assert "set-cookie" not in headers
    assert headers["content-disposition"].startswith(
        "attachment; filename=\"______Set-Cookie_ a=_41.dwg\"; filename*=UTF-8''%E6%A4%85%E5%AD%90_"
    )


def test_only_files_in_the_catalogue_are_fetched(web, serve, offer):
    maker = serve({"/all.zip": zipped({"Alva.dwg": DWG, "Borg.dwg": DWG})})
    former = offer(cad_file("Borg.dwg", f"{maker.url}/all.zip"))
    offer(cad_file("Alva.dwg", f"{maker.url}/all.zip"))
    for address in (former, "/api/products/alva/files/0", f"/products/alva/files/{maker.url}/all.zip"):
        assert web.get(address).status_code == 404
    assert not maker.hits


def test_a_public_site_cannot_lead_the_server_to_a_private_address(web, serve, offer):
    inside = serve({"/secret.dwg": Resource(DWG)})
    answer = web.get(offer(cad_file(None, f"{inside.url}/secret.dwg"), opened=()))
    assert (answer.status_code, inside.hits) == (502, [])
    assert "not a public address" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({}, "answers 404"),
        ({"/all.zip": zipped({"Other.dwg": DWG})}, "Alva.dwg"),
        (
            {"/all.zip": redirect("/login"), "/login": "<!doctype html><html><h1>Log in</h1>"},
            "web page in its place",
        ),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt forbids"),
    ],
)
def test_trouble_at_the_maker_is_named(web, serve, offer, routes, cause):
    answer = web.get(offer(cad_file("Alva.dwg", f"{serve(routes).url}/all.zip")))
    assert (answer.status_code, cause in answer.json()["detail"]) == (502, True), answer.text


def test_a_file_behind_a_login_is_not_offered(web, serve, offer):
    maker = serve()
    address = offer(cad_file(None, f"{maker.url}/Alva.dwg"))
    assert offer(cad_file(None, f"{maker.url}/Alva.dwg", access="login")) is None
    assert (web.get(address).status_code, maker.hits) == (403, [])


def test_the_sites_row_opens_a_login(start_web, serve, offer, catalog, tmp_path):
    maker = serve(
        {"/Alva.dwg": lambda hit: Resource(DWG, status=200 if hit.headers["Cookie"] == "s=1" else 401)}
    )
    site = maker.url.removeprefix("http://")
    file = cad_file(None, f"{maker.url}/Alva.dwg", access="login")
    store(catalog, product("borg", "Borg", site=site, url=f"{maker.url}/borg", cad_files=[file]))
    offer(file)
    (tmp_path / "sites.csv").write_text(f"url,headers\n{maker.url}/,Cookie: s=1\n")
    web = start_web(sites=tmp_path / "sites.csv")
    assert web.get(web.get("/api/products/borg/files").json()[0]["download"]).content == DWG


def test_all_files_come_in_one_zip_that_names_what_is_missing(web, serve, offer, catalog):
    maker = serve({"/all.zip": zipped({"2D/Alva.dwg": DWG, "Borg.dwg": DWG}), "/Alva.stp": Resource(b"step")})
    files = [cad_file("2D/Alva.dwg", f"{maker.url}/all.zip")]
    files += [cad_file(None, f"{maker.url}/{name}") for name in ("Alva.stp", "Gone.dwg")]
    offer(files[0])
    store(catalog, product("alva", "Alva", cad_files=files))
    maker.routes["/Alva.stp"].content_type = "model/step"
    with zipfile.ZipFile(io.BytesIO(web.get("/api/products/alva/files.zip").content)) as archive:
        assert archive.namelist() == ["all/Alva.dwg", "Alva.stp", "Not included.txt"]
        assert b"Gone.dwg: the server answers 404" in archive.read("Not included.txt")


def test_without_scripts_a_failure_leads_back(web, serve, offer):
    address = offer(cad_file(None, f"{serve().url}/Alva.dwg")).removeprefix("/api")
    answer = web.get(address)
    assert answer.status_code == 502
    assert f'href="{address}">Try again' in answer.text
    assert 'href="/products/alva">Back to Alva' in answer.text


def test_a_download_shows_progress_fails_in_place_and_is_tried_again(page, serve, offer):
    may_answer = threading.Event()
    maker = serve({"/Alva.dwg": lambda hit: may_answer.wait(60) and Resource(status=404)})
    offer(cad_file(None, f"{maker.url}/Alva.dwg"))
    page.goto("/products/alva")
    button, note = page.locator("li .download"), page.locator("li .transfer")
    for ending in ("Cancelled", "answers 404"):
        button.click()
        note.get_by_text("Waiting for the maker").wait_for()
        button.click() if ending == "Cancelled" else may_answer.set()
        note.get_by_text(ending).wait_for()
    assert (page.url.endswith("/products/alva"), button.inner_text()) == (True, "Try again")
    maker.routes["/Alva.dwg"] = Resource(DWG)
    with page.expect_download() as saving:
        button.click()
    assert (saving.value.suggested_filename, saving.value.path().read_bytes()) == ("Alva.dwg", DWG)
