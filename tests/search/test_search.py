from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import create_engine

from cadscout import Catalog
from cadscout.catalog.copying import copy_catalog
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.core.words import words
from cadscout.database import schema
from cadscout.database.connection import migrate
from cadscout.database.records import to_json
from cadscout.errors import InputError
from tests.catalogs import cad_file, product, showroom, store
from tests.services import on_both_databases


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def shop(request, tmp_path_factory):
    file = nullcontext(tmp_path_factory.mktemp("shop") / "shop.db")
    place = file if request.param == "sqlite" else request.getfixturevalue("postgresql").database()
    with place as location, Catalog(location, create=True) as opened:
        store(opened, *showroom())
        yield opened


@pytest.fixture
def catalog(location):
    with Catalog(location, create=True) as opened:
        store(opened, *showroom())
        yield opened


def found(catalog, query="", **options):
    return " ".join(one.id for one in catalog.search(query, **options))


def counts(results, facet):
    return {one.value: one.count for one in results.facets[facet]}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("alva", "alva"),
        ("ARMCHAIR alva", "alva"),
        ("chair", "borg stul thai alva kyo dreh"),
        ("chairs", "borg stul thai alva kyo dreh"),
        ("borg chair", "borg"),
        ("table", "ciro"),
        ("hotel lobbies", "alva"),
        ("soaped", "alva"),
        ("varga", "alva"),
        ("fauteuil chene", "alva dreh"),
        ("nord steel", "ciro sovn"),
        # Article numbers
        ("TW-4100", "alva"),
        ("tw4101", "borg"),
        ("4101", "borg"),
        ("tw 410", "borg alva"),
        ("702.611.53", "ciro"),
        ("61153", "ciro"),
        ("tw4100oak", "alva"),
        ("TW-4102", ""),
        # File names
        ("highpoly", "alva"),
        ("Alva_plan.dwg", "alva"),
        ("ciro bim", "ciro"),
        # Accents
        ("sovn daybed", "sovn"),
        ("grosse", "dreh"),
        ("GRÖSSE", "dreh"),
        ("ruckenleh", "dreh"),
        ("groesse", "dreh"),
        ("Ａｌｖａ", "alva"),
        ("елка", "stul"),
        # Partial words
        ("armch", "alva"),
        ("daybed s", "sovn"),
        ("lehne", "dreh"),
        ("arm chair", "alva kyo dreh"),
        ("borgchair", "borg"),
        ("day bed", "sovn"),
        ("cirotable nord", "ciro"),
        ("uphol", "sovn"),
        # Typos
        ("armchiar", "alva kyo dreh"),
        ("amrchiar", "alva kyo dreh"),
        ("alva chiar", "alva"),
        ("chiar", "borg stul thai alva kyo dreh"),
        ("alav", "alva"),
        ("ciro tabel", "ciro"),
        ("upholsterd woll", "sovn"),
        # Scripts without spaces
        ("チェア", "borg stul thai kyo alva dreh"),
        ("木製ﾁｪｱ", "borg stul thai kyo alva dreh"),
        ("あーむ", "kyo"),
        ("会", "kyo"),
        ("会議室 木製", "kyo"),
        ("木製アームチエア", "kyo"),
        ("สำนักงาน", "thai"),
        # Nothing
        ("xylophone", ""),
        ("oak xylophone", ""),
        ("?!", ""),
        # Query languages are only text.
        ('"alva*', "alva"),
        ("alva'); --", "alva"),
        ("-alva^ \0", "alva"),
        ("%", ""),
    ],
)
def test_queries(shop, query, expected):
    assert found(shop, query) == expected


def test_a_loosened_query_says_how(shop):
    assert shop.search("alva").note() == ""
    assert shop.search("ciro tabel").note() == "Read as: table, “ciro”. Included “table” for “tabel”."
    results = shop.search("alva oak xylophone")
    assert (results.partial, results[0].id) == (True, "alva")


def test_a_typo_on_a_makers_page_does_not_hide_the_rest(catalog):
    lamps = [product(f"l{number}", f"Pendant {number}") for number in range(12)]
    store(catalog, product("odd", "Odd", description="A pendnat."), *lamps)
    results = catalog.search("pendnat")
    assert (results.total, results[0].id) == (13, "odd")


def test_a_kept_list_does_not_outlast_a_change(catalog, monkeypatch):
    monkeypatch.setattr("cadscout.search.searcher.LONG_LIST", 1)
    assert found(catalog, "daybed") == "sovn"
    store(catalog, product("sovn", "Søvn"), product("nap", "Nap Daybed"))
    assert found(catalog, "daybed") == "nap"


def test_a_typo_that_is_another_name_is_read_in_context(catalog):
    store(catalog, product("cirov", "Cirov Lamp"))
    results = catalog.search("cirov table")
    assert ([one.id for one in results], results.corrections) == (["ciro"], {"cirov": "ciro"})


@given(st.text(max_size=60))
def test_any_text_is_a_query(shop, query):
    assert shop.search(query, facets=True).total in range(9)


@given(st.text(min_size=1, max_size=30).filter(words))
def test_any_name_finds_itself(tmp_path_factory, name):
    with Catalog(tmp_path_factory.getbasetemp() / "names.db", create=True) as catalog:
        store(catalog, product("one", name))
        assert found(catalog, name) == "one"


@on_both_databases
def test_filters_and_facets(catalog):
    assert found(catalog, format="DWG") == "alva borg"
    assert found(catalog, format=["step", "rfa"]) == "alva ciro"
    assert found(catalog, "chair", cad=False) == "stul thai kyo dreh"
    assert found(catalog, maker="sud mobel", language="de") == "dreh"
    assert found(catalog, language="fr", designer="Ines Varga", site="nord.example") == "alva"
    results = catalog.search("chair", format="dwg", facets=True)
    assert counts(results, "format") == {"dwg": 2, "step": 1}
    assert counts(results, "maker") == {"Nord": 2}
    assert [one.value for one in results.facets["format"] if one.chosen] == ["dwg"]
    assert counts(catalog.search(maker="Nobody", facets=True), "maker")["Nobody"] == 0


def test_pages_neither_overlap_nor_skip(catalog):
    store(catalog, *(product(f"s{number}", "Stool" + " x" * (number % 3)) for number in range(50)))
    pages = [found(catalog, "stool", limit=7, offset=offset) for offset in range(0, 50, 7)]
    assert " ".join(pages) == found(catalog, "stool", limit=50)
    assert found(catalog, "stool", offset=50) == found(catalog, "stool", limit=0) == ""


@on_both_databases
def test_an_open_reader_follows_every_change(catalog, location):
    with Catalog(location) as reader:
        assert counts(reader.search(facets=True), "format")["dwg"] == 2
        alva, borg, ciro = showroom()[:3]
        renamed = product("alva", "Zelda Lounger", cad_files=[cad_file("z.skp")])
        store(catalog, renamed, replace(borg, status="removed"))
        with catalog.database.writing() as connection:
            SiteData(connection, 1).forget_products([ciro.id])
        assert [found(reader, query) for query in ("zeldda", "lobbies", "borg", "ciro")] == [
            "alva",
            "",
            "",
            "",
        ]
        results = reader.search(facets=True)
        assert (results.total, counts(results, "format")) == (6, {"skp": 1})
        store(catalog, alva, borg)
        assert found(reader, format="dwg") == "alva borg"


def test_threads_search_while_products_arrive(catalog):
    def work(number):
        store(catalog, product(f"n{number}", f"Novelty {number}"))
        return found(catalog, f"novelty {number}", limit=1, facets=True)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == [f"n{number}" for number in range(40)]


def test_an_empty_catalogue_finds_nothing(location):
    with Catalog(location, create=True) as empty:
        assert empty.search(facets=True, format="dwg").total == empty.search("chair", facets=True).total == 0


def test_bad_requests_are_named(shop):
    with pytest.raises(InputError, match="no filter 'colour'"):
        shop.search("a", colour="red")
    with pytest.raises(InputError, match="longer than the limit"):
        shop.search("a" * 301)


@on_both_databases
def test_a_copy_can_be_searched(catalog, location, tmp_path):
    copy_catalog(location, tmp_path / "copy.db")
    with Catalog(tmp_path / "copy.db") as copy:
        assert found(copy, "alav") == "alva"


def test_a_catalogue_from_before_search_is_indexed(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/old.db")
    row = {"id": "alva", "site_id": 1, "status": "new", "delivery": "sent", "places": "[]"}
    with engine.begin() as connection:
        migrate(connection, "0001")
        connection.execute(
            schema.products.insert(),
            row | {"has_cad": True, "needs_review": False, "body": to_json(showroom()[0])},
        )
    engine.dispose()
    with Catalog(tmp_path / "old.db") as old:
        assert found(old, "Sessel") == "alva"


def test_the_entry_of_a_forgotten_product_survives_the_upgrade(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/old.db")
    with engine.begin() as connection:
        migrate(connection, "0005")
        connection.exec_driver_sql("INSERT INTO search_entries VALUES (1, 'gone', 1, 0, 0, NULL)")
    engine.dispose()
    with Catalog(tmp_path / "old.db") as old:
        store(old, product("alva", "Alva chair", type="chair"))
        assert found(old, "Stuhl") == "alva"


def test_the_command(catalog, cli, tmp_path):
    run = cli("search", "borg", "chiar", "--format", "dwg", "--cad", "--site", "https://nord.example/")
    assert ([row["id"] for row in run.rows], run.err.partition(" --as")[0]) == (
        ["borg"],
        "Read as: chair, “borg”. Included “chair” for “chiar”.",
    )
    assert {"facet": "maker", "value": "Nord", "count": 2} in cli("search", "chair", "--facets").rows
    assert "1 of 6 matches" in cli("search", "chair", "-n", 1, "-o", "best.csv").err
    assert "Borg Chair" in (tmp_path / "best.csv").read_text().splitlines()[1]
    assert [row["id"] for row in cli("search", "Sessel", "--as-typed").rows] == ["dreh"]
    assert [row["id"] for row in cli("search", "--kind", "bim", "--material", "steel").rows] == ["ciro"]
    assert "cannot read the width" in cli("search", "--width", "wide").err
    run = cli("search", "xylophone")
    assert (run.code, run.out, run.err) == (0, "", "No product matches.\n")
