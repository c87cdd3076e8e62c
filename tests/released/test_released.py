"""What users stored with a release opens whole.

Each folder here was written by the release that it is named for, and is never changed. Its catalogue holds
the demo and the site of `tests/doubtful.py`, with decisions. `expected.json` is what that release read back.
"""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

import cadscout
from cadscout.pipelines.cad.formats import name_in
from tests.classifiers.samples import DESCRIPTION, FOOTER
from tests.doubtful import CARE, KEPT_CARE

RELEASE = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((RELEASE / "expected.json").read_bytes())
MODELS = {
    "description-bayes.npz": (cadscout.classify_description, [DESCRIPTION, FOOTER]),
    "description-network.npz": (cadscout.classify_description, [DESCRIPTION, FOOTER]),
    "names.npz": (cadscout.find_names, [DESCRIPTION, FOOTER]),
    "category.npz": (cadscout.classify_category, ["Æra™ sofa", "Möbel lamp"]),
    "party.npz": (cadscout.classify_party, ["Æra™ Möbel", "Åsa Ørvo"]),
}


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((RELEASE / f"{name}.gz").read_bytes()))
    return folder / name


def as_released(value, old):
    """`value` as plain data, without the fields that came later."""
    value = msgspec.to_builtins(value)
    if isinstance(old, dict):
        return {name: as_released(value[name], one) for name, one in old.items()}
    if isinstance(old, list):
        return [as_released(*pair) for pair in zip(value, old, strict=True)]
    return pytest.approx(value, abs=0.002) if isinstance(old, float) else value


@pytest.fixture
def catalog(tmp_path):
    with cadscout.Catalog(unpacked("catalog.db", tmp_path)) as opened:
        yield opened


def test_products_history_and_decisions_are_all_there(catalog):
    products, decisions = EXPECTED["products"], EXPECTED["decisions"]
    assert as_released(list(catalog.products(removed=True)), products) == products
    assert as_released(list(cadscout.Review(catalog).decisions()), decisions) == decisions
    assert len(list(catalog.changes())) == EXPECTED["changes"]
    assert catalog.search("fenn bar stool", format="dxf")[0].name == "Fenn Bar Stool"


def test_decisions_hold_when_it_is_settled_again_and_can_be_undone(catalog):
    cadscout.settle(catalog)
    products = {product.name: product for product in catalog.products()}
    old_ids = {product["name"]: product["id"] for product in EXPECTED["products"]}
    del old_ids["Gift card"]
    assert {name: product.id for name, product in products.items()} == old_ids
    assert "Gift card" not in products
    assert KEPT_CARE in products["Borg Table"].description
    assert CARE not in products["Borg Table"].description
    stool = products["Fenn Bar Stool"]
    assert "tarn-low.dxf" in [name_in(file.url) for file in stool.cad_files]
    cadscout.Review(catalog).undo(EXPECTED["decisions"][-1]["id"])
    assert "tarn-low.dxf" not in [name_in(file.url) for file in catalog.product(stool.id).cad_files]


@pytest.mark.parametrize("name", MODELS)
def test_a_trained_model_gives_the_same_answers(name, tmp_path):
    judge, texts = MODELS[name]
    answers = EXPECTED["answers"][name]
    assert as_released(judge(texts, model=unpacked(name, tmp_path)), answers) == answers


def test_products_get_their_cad_status_and_their_files_names(catalog):
    products = list(catalog.products())
    assert {(bool(one.cad_files), one.cad_status) for one in products} == {
        (True, "open"),
        (True, "gated"),
        (False, "none"),
    }
    files = [file for one in products for file in one.cad_files]
    assert [file.name for file in files] == [(file.member or file.url).rpartition("/")[2] for file in files]
    counted = sum(line.cad_statuses["open"] for line in catalog.status())
    assert counted == sum(any(file.access == "open" for file in one.cad_files) for one in products)
