import numpy as np
import pytest

from tests.models import chair, png, stl
from tests.waiting import eventually
from tests.workshop import Workshop


@pytest.fixture
def shop(serve, crawl, monkeypatch):
    monkeypatch.setenv("CADSCOUT_DELAY", "0")
    made = Workshop(serve()).stock()
    made.products = crawl(made.url, inspect=True).named
    return made


def test_the_api_gives_previews_meshes_and_matches(shop, web):
    alva = shop.products["Alva Chair"]
    [file] = web.get(f"/api/products/{alva.id}/files").json()
    assert web.get(file["geometry"]["preview"]).content.startswith(b"\x89PNG")
    assert web.get("/previews/none.png").status_code == 404
    mesh = np.frombuffer(web.get(file["download"] + "/mesh").content, "<i2").reshape(-1, 3).astype(float)
    assert np.ptp(mesh, axis=0) / 65534 * 850 == pytest.approx((450, 480, 850), abs=0.1)
    del shop.routes["/cad/alva.stl"]
    assert web.get(file["download"] + "/mesh").status_code == 502

    def search(name, content, **params):
        return web.post("/api/search/shape", files={"file": (name, content)}, params=params)

    names = [match["product"]["name"] for match in search("../a.stl", stl(chair()), limit=2).json()]
    assert names == ["Alva Chair", "Borg Chair"]
    assert [match["product"]["name"] for match in search("a", stl(chair()), format="rfa").json()] == [
        "Ciro Table"
    ]
    assert search("a.stl", b"solid").json() == {
        "detail": "cannot search by a.stl: it is cut short, or is of another format"
    }
    assert "it is an archive" in search("a.zip", b"PK").json()["detail"]
    assert "inspect --photos" in search("a.png", png()).json()["detail"]
    alike = web.get(f"/api/products/{alva.id}/similar-shapes", params={"same_maker": True}).json()
    assert alike[0]["product"]["name"] == "Borg Chair"


def test_a_dropped_model_leads_to_a_product_whose_model_can_be_turned(shop, page):
    page.goto("/")
    assert page.locator(".card img[src^='/previews/']").count() == 4
    drop = """(bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "<b>mine.stl"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, list(stl(chair() / 1000)))
    page.get_by_role("heading", name="Most like <b>mine.stl").wait_for()
    page.locator(".card").first.click()
    assert "450 × 480 × 850 mm" in page.locator(".measured").inner_text()
    assert (
        "Borg Chair" in page.locator("section", has_text="Similar shape").locator(".card").first.inner_text()
    )
    page.get_by_label("Turn the model").click()
    page.get_by_text("Drag or use the arrow keys").wait_for()
    picture = "document.querySelector('canvas').toDataURL()"
    before = page.evaluate(picture)
    page.keyboard.press("ArrowLeft")
    eventually(lambda: page.evaluate(picture) != before)
    assert len(before) > 20_000
