import json
import random
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from unittest.mock import ANY

import pytest

from cadscout import CadscoutError, update_index
from cadscout.database.schema import search_state
from cadscout.indexers import documents, ledger
from cadscout.indexers.bulk_api import BulkApi
from cadscout.pipelines.items import Size, Variant
from cadscout.search.reindexing import keep_current
from tests.catalogs import cad_file, forget, sample, store
from tests.server import Resource
from tests.services import PASSWORD, free_port, need_module, on_both_databases


def only(*engines):
    return pytest.mark.parametrize("index", engines, indirect=True)


def counts(report):
    return report.sent, report.removed, report.size, sorted(report.rejected)


@pytest.fixture
def three(catalog):
    store(catalog, *(sample(number) for number in (1, 2, 3)))


@on_both_databases
def test_only_changes_are_sent(catalog, index, three):
    store(catalog, sample(1, "other.example"))
    assert counts(update_index(catalog, index.url)) == (4, 0, 4, [])
    assert counts(update_index(catalog, index.url)) == (0, 0, 4, [])
    edits = [sample(1, status="unchanged"), sample(2, name="Sofa"), sample(4)]
    store(catalog, *edits)
    forget(catalog, sample(3))
    store(catalog, sample(1, "other.example", status="removed"))
    assert counts(update_index(catalog, index.url)) == (2, 2, 3, [])
    assert index.names() == ["Armchair 1", "Armchair 4", "Sofa"]
    assert counts(update_index(catalog, index.url, everything=True)) == (3, 0, 3, [])


def test_documents_can_be_searched_and_faceted(catalog, index, three):
    odd = sample(4, name='POÄNG 肘掛け椅子 "\n\0</b>', brand="x" * 40_000, cad_files=[])
    store(catalog, odd)
    assert not update_index(catalog, index.url).rejected
    expected = asdict(odd) | {"has_cad": False, "types": [], "type_names": [], "formats": [], "kinds": []}
    expected |= {"materials": ["oak", "wood"], "material_names": ANY}
    expected["attributes"] = [
        {"label": "Width (max.)", "value": "70 cm"},
        {"label": "Label 4", "value": "yes"},
    ]
    del expected["status"]
    assert index.documents()["maker-4"] == expected
    assert (
        index.search("poang", "site") == index.search("椅子", "site") == (["maker-4"], {"maker.example": 1})
    )
    assert index.search("sessel", "cad_files.format")[1] == {"dwg": 3, "step": 3}
    assert index.search("tw-2", "site")[0][0] == "maker-2"


def test_an_index_of_the_last_release_learns_types_in_every_language(catalog, index, monkeypatch):
    dead = [cad_file("a.dwg", access="dead"), cad_file("a.step")]
    variants = [Variant("Midnight", "V-1", {"Colour": "blue"})]
    store(
        catalog,
        sample(1, type="dining-chair", size_mm=Size(450), cad_files=dead, variants=variants),
        sample(2),
    )
    with monkeypatch.context() as released:
        earlier = [field for field in documents.SEARCHED if field not in documents.ADDED_TO_SEARCH]
        released.setattr(documents, "SEARCHED", earlier)
        released.setattr(documents, "FACETS", ("site",))
        released.setattr(documents, "CODES", ("sku",))
        released.setattr(
            ledger, "document", lambda body, *_: json.dumps({"id": json.loads(body)["id"]}).encode()
        )
        update_index(catalog, index.url)
    with catalog.database.writing() as connection:
        connection.execute(search_state.update().values(signature="earlier"))
    keep_current(catalog.database)
    assert update_index(catalog, index.url).sent == 2
    assert index.search("Stuhl", "types") == (["maker-1"], {"chair": 1, "dining-chair": 1})
    assert index.search("midnight", "formats") == (["maker-1"], {"step": 1})


@only("opensearch")
def test_a_serverless_engine_that_refuses_the_replica_setting(catalog, index, three):
    reason = "Settings [index.auto_expand_replicas] are not available when running in serverless mode"
    refused = 400, json.dumps({"error": {"type": "illegal_argument_exception", "reason": reason}}).encode()
    index.relay.interfere = lambda request: refused if b"auto_expand_replicas" in request.body else None
    assert update_index(catalog, index.url).size == 3


@only("opensearch")
def test_many_labels_sites_and_batches(catalog, index, monkeypatch):
    monkeypatch.setattr(BulkApi, "batch_bytes", 100_000)
    for number, size in enumerate([1, 1200, 3, 0, 70, 70]):
        store(catalog, *(sample(n, f"m{number}.example") for n in range(size + 1)))
    assert counts(update_index(catalog, index.url)) == (1350, 0, 1350, [])
    assert counts(update_index(catalog, index.url)) == (0, 0, 1350, [])


def test_an_index_that_was_deleted_or_emptied_is_filled_again(catalog, index, three):
    update_index(catalog, index.url)
    index.ask("DELETE")
    assert update_index(catalog, index.url).sent == 3
    index.ask("DELETE", "/documents/maker-1" if index.is_meilisearch else "/_doc/maker-1")
    update_index(catalog, index.url)
    assert len(index.documents()) == 3


@only("opensearch")
def test_a_users_mapping_stays_and_what_it_rejects_stays_due(catalog, index):
    index.ask("PUT", "", {"mappings": {"properties": {"sku": {"type": "long"}}}})
    store(catalog, sample(1, sku="1"), sample(2), sample(3, sku="3"))
    report = update_index(catalog, index.url)
    assert counts(report) == (2, 0, 2, ["maker-2"])
    assert "1 rejected and still due, such as maker-2: failed to parse field [sku]" in report.summary()
    assert counts(update_index(catalog, index.url)) == (0, 0, 2, ["maker-2"])
    assert index.search("oak", "brand")[1] == {"Testwerk": 2}


@only("opensearch", "elasticsearch")
def test_what_a_read_only_index_rejects_is_sent_later(catalog, index, three):
    update_index(catalog, index.url)
    store(catalog, sample(1, name="Sofa"), sample(2, status="removed"))
    index.ask("PUT", "/_settings", {"index.blocks.write": True})
    assert counts(update_index(catalog, index.url)) == (0, 0, 3, ["maker-1", "maker-2"])
    # What a full disk brings about. Each item gets a 429.
    index.ask("PUT", "/_settings", {"index.blocks.write": None, "index.blocks.read_only_allow_delete": True})
    with pytest.raises(CadscoutError, match="read-only-allow-delete"):
        update_index(catalog, index.url)
    index.ask("PUT", "/_settings", {"index.blocks.read_only_allow_delete": None})
    assert counts(update_index(catalog, index.url)) == (1, 1, 2, [])


@only("meilisearch")
def test_a_users_settings_stay_and_one_bad_document_fails_alone(catalog, index, three):
    index.ask("PATCH", "/settings", {"searchableAttributes": ["name"], "filterableAttributes": ["sku"]})
    store(catalog, sample(4, id="no id"))
    assert counts(update_index(catalog, index.url)) == (3, 0, 3, ["no id"])
    settings = index.ask("GET", "/settings")
    assert settings["searchableAttributes"] == ["name"]
    assert {"sku", "brand"} <= set(settings["filterableAttributes"])
    update_index(catalog, index.url)
    assert index.server.ask("GET", f"/tasks?indexUids={index.name}&types=settingsUpdate")["total"] == 2


def test_a_busy_engine_is_waited_for_and_a_large_batch_is_split(catalog, index, three):
    store(catalog, sample(4, description="oak " * 2000))
    busy = [(429, b"{}"), (503, b"<h1>Busy</h1>")]

    def interfere(request):
        if request.is_write and busy:
            return busy.pop()
        return (413, b"") if len(request.body) > 3000 and request.is_write else None

    index.relay.interfere = interfere
    assert counts(update_index(catalog, index.url)) == (3, 0, 3, ["maker-4"])
    index.relay.interfere = lambda request: None
    assert counts(update_index(catalog, index.url)) == (1, 0, 4, [])


def test_a_write_whose_answer_was_lost_is_put_right_even_if_the_product_went_back(catalog, index, three):
    update_index(catalog, index.url)
    store(catalog, sample(1, name="Sofa"), sample(2, status="removed"), sample(4))
    index.relay.interfere = lambda request: request.is_write and request.forward() and (504, b"")
    with pytest.raises(CadscoutError, match="status 504"):
        update_index(catalog, index.url)
    index.relay.interfere = lambda request: None
    store(catalog, sample(1), sample(2))
    forget(catalog, sample(4))
    assert counts(update_index(catalog, index.url)) == (2, 1, 3, [])
    assert index.names() == ["Armchair 1", "Armchair 2", "Armchair 3"]


@only("opensearch")
def test_after_any_edits_and_faults_one_good_run_makes_it_equal(catalog, index, monkeypatch):
    monkeypatch.setattr(BulkApi, "batch_bytes", 4000)
    chance, faults = random.Random(9), random.Random(10)

    def edit():
        site, status = f"m{chance.randrange(3)}.example", chance.choice(["new", "new", "removed"])
        numbers = chance.sample(range(6), 3)
        products = [sample(n, site, name=chance.choice("AB"), status=status) for n in numbers[:2]]
        store(catalog, *products)
        forget(catalog, sample(numbers[2], site))

    def interfere(request):
        if request.is_write and faults.random() < 0.4:
            edit()
            return (faults.random() < 0.5 or request.forward()) and (500, b"")
        return None

    for _ in range(6):
        index.relay.interfere = interfere
        for _ in range(3):
            edit()
            with suppress(CadscoutError):
                update_index(catalog, index.url)
        index.relay.interfere = lambda request: None
        update_index(catalog, index.url)
        held = {key: document["name"] for key, document in index.documents().items()}
        assert held == {product.id: product.name for product in catalog.products()}


@only("meilisearch")
@on_both_databases
def test_runs_take_turns(catalog, index, three):
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(lambda _: update_index(catalog, index.url).sent, range(3))) == [0, 0, 3]


@only("opensearch", "elasticsearch")
def test_credentials_are_sent_and_never_shown(catalog, index, three):
    good = {f"Basic {b64encode(f'ann:{PASSWORD}'.encode()).decode()}", "ApiKey k3y", "Bearer k3y"}
    index.relay.interfere = lambda request: (
        request.path != "/" and request.headers["Authorization"] not in good and (401, b"")
    )
    with pytest.raises(CadscoutError, match="password or key is missing or wrong") as raised:
        update_index(catalog, index.url.replace("//", "//ann:s3cret@"))
    assert "s3cret" not in str(raised.value)
    assert update_index(catalog, index.url.replace("//", f"//ann:{PASSWORD}@")).sent == 3
    assert update_index(catalog, index.url, key="k3y").size == 3


@pytest.mark.parametrize("engine", ["", "opensearch+", "elasticsearch+", "meilisearch+"])
def test_what_is_down_or_is_no_engine_gives_one_line(catalog, serve, engine):
    if engine:
        need_module(engine.replace("opensearch", "opensearchpy").rstrip("+"))
    with pytest.raises(CadscoutError, match=r"^cannot update the index \S+/cadscout: Connection refused$"):
        update_index(catalog, f"{engine}http://127.0.0.1:{free_port()}")
    for reply in ("<h1>Hello</h1>", Resource(json.dumps({"a": 1}), "application/json")):
        server = serve(dict.fromkeys(["/", "/cadscout", "/indexes/cadscout"], reply))
        with pytest.raises(CadscoutError, match=r"cannot tell which engine|what answers is not"):
            update_index(catalog, engine + server.url)


def test_without_the_extra(catalog, monkeypatch):
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    monkeypatch.delitem(sys.modules, "cadscout.indexers.opensearch", raising=False)
    with pytest.raises(CadscoutError, match=r"`pip install '\.\[opensearch\]'`"):
        update_index(catalog, f"opensearch+http://127.0.0.1:{free_port()}")
