import io

import pytest
from PIL import Image

import cadscout
from tests.models import png
from tests.server import Resource
from tests.workshop import Workshop


def test_a_picture_finds_the_product_that_has_it_or_a_preview_like_it(
    serve, crawl, location, tmp_path, monkeypatch
):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    small = transformers.Dinov2Config(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=224
    )
    transformers.Dinov2Model(small).save_pretrained(tmp_path / "model")
    (tmp_path / "model" / "preprocessor_config.json").write_text('{"image_mean": [0.5, 0.5, 0.5]}')
    monkeypatch.setenv("CADSCOUT_IMAGE_MODEL", str(tmp_path / "model"))
    shop, photo = Workshop(serve()).stock(), png((250, 250, 250), (200, 30, 30))
    shop.add("Elin Lamp", {}, more='<img itemprop="image" src="/elin.png" width="900" alt="Elin Lamp">')
    shop.routes["/elin.png"] = Resource(photo, "image/png")
    products = crawl(shop.url, inspect=True, photos=True).named
    assert cadscout.inspect_catalog(catalog=location, photos=True)[0].pictures == 0
    assert shop.server.paths.count("/elin.png") == 1

    Image.open(io.BytesIO(photo)).resize((512, 384)).save(tmp_path / "photo.jpg")
    with cadscout.Catalog(location) as catalog:
        found = cadscout.search_by_shape(catalog, tmp_path / "photo.jpg")
    assert found[0].product.name == "Elin Lamp"
    assert {match.product.name for match in found} == set(products)
