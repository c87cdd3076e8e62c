import json
import sys
from dataclasses import asdict

import msgspec
import pytest
from jsonschema import Draft202012Validator

from cadscout import CadscoutError, Product, export, item_schema
from cadscout.database.records import Change
from tests.catalogs import sample, showroom
from tests.manual import run_block
from tests.services import need_module


@pytest.fixture
def read_parquet():
    need_module("pyarrow")
    from pyarrow.parquet import read_table

    return lambda path: read_table(path).to_pylist(maps_as_pydicts="strict")


def shape(schema):
    """What a schema allows, however it spells it."""
    if "anyOf" in schema:
        return set().union(*map(shape, schema["anyOf"]))
    if inner := schema.get("items") or schema.get("additionalProperties"):
        return {(schema["type"], *shape(inner))}
    if "enum" in schema:
        return {value or "null" for value in schema["enum"]}
    kinds = schema.get("$ref") or schema["type"]
    return {kinds} if isinstance(kinds, str) else set(kinds)


def test_the_published_schema_is_that_of_the_item():
    published = item_schema()
    Draft202012Validator.check_schema(published)
    for name, actual in msgspec.json.schema(Product)["$defs"].items():
        stated = published if name == "Product" else published["$defs"][name]
        assert {field: shape(one) for field, one in stated["properties"].items()} == {
            field: shape(one) for field, one in actual["properties"].items()
        }
    validator = Draft202012Validator(published)
    assert validator.is_valid(asdict(sample()))
    assert not any(validator.is_valid(asdict(one)) for one in (sample(id="A b"), sample(confidence=2)))


def test_the_manuals_commands(maker, crawl, cli, tmp_path, read_parquet):
    crawl(maker.url)
    run_block("indexing.md", 1, tmp_path, {})
    rows = cli("export").rows
    assert read_parquet(tmp_path / "products.parquet") == rows
    assert [
        node["name"] for node in json.loads((tmp_path / "products.jsonld").read_text())["@graph"]
    ] == maker.names
    for row in rows:
        Draft202012Validator(json.loads((tmp_path / "product.schema.json").read_text())).validate(row)


@pytest.mark.parametrize("count", [0, 2, 9])
def test_parquet_keeps_every_value(count, tmp_path, read_parquet, monkeypatch):
    monkeypatch.setattr("cadscout.formats.parquet.GROUP_ROWS", 2)
    products = [sample(name="\0 😀"), *showroom()][:count]
    export(products, tmp_path / "all.PARQUET")
    assert read_parquet(tmp_path / "all.PARQUET") == list(map(asdict, products))


def test_other_records(tmp_path, read_parquet):
    change = Change(
        "now", "a.example", "a", "changed", "A", "https://a.example/", {"sku": {"old": 1, "new": []}}
    )
    export([change], tmp_path / "changes.parquet", kind=Change)
    assert json.loads(read_parquet(tmp_path / "changes.parquet")[0]["fields"]) == change.fields
    with pytest.raises(CadscoutError, match="only products"):
        export([change], tmp_path / "changes.jsonld", kind=Change)


def test_parquet_without_the_extra_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "cadscout.formats.parquet", raising=False)
    (tmp_path / "a.parquet").write_text("old")
    with pytest.raises(CadscoutError, match=r"`pip install '\.\[parquet\]'`"):
        export([sample()], tmp_path / "a.parquet")
    assert (tmp_path / "a.parquet").read_text() == "old"


def test_schema_org(tmp_path):
    gone = sample(2, name="</script><!--", status="removed", brand=None)
    gone.cad_files[0].access = "dead"
    export([sample(), gone], tmp_path / "out", "schema.org")
    text = (tmp_path / "out").read_text()
    document = json.loads(text)
    first, second = document["@graph"]
    assert (document["@context"], first["@type"], first["sku"]) == ("https://schema.org", "Product", "TW-1")
    assert first["brand"] == {"@type": "Brand", "name": "Testwerk"}
    assert {"@type": "PropertyValue", "name": "Designer", "value": "Ann Lee"} in first["additionalProperty"]
    drawing, model = first["subjectOf"]
    assert (drawing["@type"], drawing["name"], drawing["encodingFormat"]) == (
        "Drawing",
        "2D/chair.dwg",
        "image/vnd.dwg",
    )
    assert drawing["encoding"] == {"@type": "MediaObject", "contentUrl": "https://maker.example/all.zip"}
    assert (model["@type"], model["name"], model["encoding"]["encodingFormat"]) == (
        "3DModel",
        "A B.stp",
        "model/step",
    )
    assert ("<" in text, second["name"], "brand" in second) == (False, gone.name, False)
    assert (len(second["subjectOf"]), second["offers"]["availability"]) == (
        1,
        "https://schema.org/Discontinued",
    )
