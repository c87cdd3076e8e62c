import pytest

from tests.catalogs import cad_file, product, store


@pytest.fixture
def sofas(catalog):
    files = {"cad_files": [cad_file("a.dwg")]}
    store(catalog, product("alva", "Alva sofa", **files), product("lamp", "Borg wall lamp", **files))
    store(catalog, product("ciro", "Divano <i>Ciro", site="sud.example", **files))


@pytest.mark.usefixtures("sofas")
def test_the_product_page_shows_alternatives_where_there_are_some(web):
    page = web.get("/products/alva").text
    assert all(part in page for part in ("Alternatives from other makers", "/products/ciro", "&lt;i&gt;Ciro"))
    assert "No other maker in the catalogue has a product like this" in web.get("/products/lamp").text


@pytest.mark.usefixtures("sofas")
def test_similar_products_and_topics(web):
    assert [match["product"]["id"] for match in web.get("/api/products/alva/similar").json()] == ["ciro"]
    assert web.get("/api/products/nothing/similar").status_code == 404
    assert [match["product"]["id"] for match in web.get("/api/similar?q=Wandleuchte").json()] == ["lamp"]
    assert web.get("/api/similar?q=%20").status_code == 400
    assert "sofa" in web.get("/api/topics").json()[0]["words"]


def test_classifying(web):
    assert web.post("/api/classify/party", json={"text": "Ines Varga"}).json()["label"] == "person"
    guesses = web.post("/api/classify/category", json={"texts": ["Bürostuhl Alva", "Alva"]}).json()
    assert [guess["label"] for guess in guesses] == ["task-chairs", None]
