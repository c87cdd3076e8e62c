from dataclasses import replace

import pytest

import cadscout
from cadscout.catalog.site_data import SiteData
from cadscout.database.schema import topic_vectors
from cadscout.errors import InputError
from tests.catalogs import cad_file, product, store
from tests.services import on_both_databases

RANGES = {
    "nord.example": ["Office chair", "Pendant lamp", "Washbasin", "Three-seat sofa", "Dining table"],
    "sued.example": ["Bürodrehstuhl", "Pendelleuchte", "Waschtisch", "Ecksofa", "Esstisch"],
    "ouest.example": ["Fauteuil de bureau", "Lampadaire", "Lavabo", "Canapé d'angle", "Table basse"],
    "sud.example": ["Sedia da ufficio", "Lampada a sospensione", "Lavandino", "Divano", "Tavolo da pranzo"],
}


def offered(key, name, site, **fields):
    return product(key, name, site=site, **{"cad_files": [cad_file("a.dwg")]} | fields)


@pytest.fixture
def catalog(location):
    with cadscout.Catalog(location, create=True) as opened:
        for site, names in RANGES.items():
            store(
                opened, *(offered(f"{site[:-8]}-{n}", f"{name} Alva", site) for n, name in enumerate(names))
            )
        yield opened


def ids(catalog, query, **options):
    return [match.product.id for match in cadscout.similar(catalog, query, **options)]


@on_both_databases
def test_among_twenty_products_only_those_of_the_same_kind_are_offered(catalog):
    for number in range(5):
        assert sorted(ids(catalog, f"nord-{number}")) == [
            f"{site}-{number}" for site in ("ouest", "sud", "sued")
        ]


def test_a_query_is_an_id_an_address_a_product_or_words(catalog):
    expected = ids(catalog, "nord-2")
    assert ids(catalog, " NORD-2 ") == ids(catalog, "https://nord.example/nord-2#top") == expected
    assert ids(catalog, catalog.product("nord-2")) == expected
    assert sorted(ids(catalog, "wastafel")) == sorted([*expected, "nord-2"])
    assert ids(catalog, "nord-2", limit=2) == expected[:2]
    assert ids(catalog, "4711 \0 \udc80") == []
    with pytest.raises(InputError, match="no product at"):
        ids(catalog, "https://nord.example/nothing")
    with pytest.raises(InputError, match="some words"):
        ids(catalog, " ")


def test_the_same_maker_and_products_without_files_are_left_out_unless_asked_for(catalog):
    store(
        catalog,
        offered("own", "Washbasin Borg", "nord.example", brand="Nord"),
        offered("sibling", "Washbasin Ciro", "nord.example"),
        offered("abroad", "Washbasin Borg", "nord-france.example", brand="NORD GmbH"),
        offered("resold", "Washbasin Dora", "nord.example", brand="Kivoko"),
        offered("bare", "Washbasin Edda", "sued.example", cad_files=[]),
    )
    usual = {"resold", "sued-2", "sud-2", "ouest-2"}
    assert set(ids(catalog, "own")) == usual
    assert set(ids(catalog, "own", without_cad=True)) == usual | {"bare"}
    assert set(ids(catalog, "own", same_maker=True)) == usual | {"sibling", "abroad", "nord-2"}


@on_both_databases
def test_an_open_catalogue_follows_changes(catalog):
    assert "sued-2" in ids(catalog, "nord-2")
    store(catalog, replace(catalog.product("sued-2"), status="removed"))
    store(catalog, replace(catalog.product("sud-0"), name="Lavabo Borg"))
    with catalog.database.writing() as connection:
        SiteData(connection, catalog.site("ouest.example").id).forget_products(["ouest-2"])
    assert sorted(ids(catalog, "nord-2")) == ["sud-0", "sud-2"]


def test_vectors_of_another_model_are_not_used_and_are_replaced_at_the_next_write(catalog, location):
    expected = ids(catalog, "nord-2")
    with catalog.database.writing() as connection:
        connection.execute(topic_vectors.update().values(signature="old", content=b"?"))
    with cadscout.Catalog(location) as again:
        assert ids(again, "nord-2") == expected
    with catalog.database.writing() as connection:
        SiteData(connection, catalog.site("sud.example").id).write_products([])
        assert [row.signature for row in connection.execute(topic_vectors.select())].count("old") == 3


def test_topics_are_named_by_the_words_of_the_catalogue(catalog):
    store(catalog, *(offered(f"sofa-{n}", "Corner sofa", "nord.example") for n in range(9)))
    first, *others = cadscout.topics(catalog)
    assert "sofa" in first.words
    assert first.products >= 9 > max(topic.products for topic in others)
    assert all("sofa" not in topic.words for topic in cadscout.topics(catalog, "sud.example"))


def test_an_empty_catalogue_has_neither(location):
    with cadscout.Catalog(location, create=True) as empty:
        assert cadscout.similar(empty, "chair") == cadscout.topics(empty) == []
