import pytest

from cadscout import CadscoutError, Catalog, Review, copy_catalog
from cadscout.database import schema
from tests.catalogs import sample, store
from tests.doubtful import SLOGAN, STRAY, DoubtfulSite
from tests.manual import run_block


def everything(location):
    with Catalog(location) as catalog, catalog.database.reading() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
        }


def test_there_and_back_with_decisions_and_work_goes_on(location, postgresql_url, tmp_path, monkeypatch):
    with Catalog(location, create=True) as catalog:
        site = DoubtfulSite(catalog, monkeypatch).crawl()
        first = site.decide(SLOGAN, "correct", "Elin II").decision
    assert copy_catalog(location, postgresql_url)["decisions"] == 1
    copy_catalog(postgresql_url, tmp_path / "back.db")
    assert everything(location) == everything(postgresql_url) == everything(tmp_path / "back.db")
    with Catalog(postgresql_url) as catalog:
        site = DoubtfulSite(catalog, monkeypatch).crawl()
        assert [product.name for product in catalog.search("elin")] == ["Elin II"]
        assert Review(catalog).decisions() == [first]
        assert site.decide(STRAY, "reject").decision.id == first.id + 1
        assert catalog.add_site("other.example").id == 2


def test_a_catalogue_in_use_is_not_overwritten(location, tmp_path):
    with Catalog(location, create=True) as one, Catalog(tmp_path / "other.db", create=True) as other:
        store(one, sample())
        store(other, sample(2, "other.example"))
    before = everything(location)
    for source in (tmp_path / "other.db", location):
        with pytest.raises(CadscoutError, match="has sites already"):
            copy_catalog(source, location)
    assert everything(location) == before


def test_a_copy_that_fails_leaves_nothing(location, postgresql, postgresql_url):
    with Catalog(location, create=True) as catalog:
        store(catalog, sample())
    Catalog(postgresql_url, create=True).close()
    postgresql.run("ALTER TABLE products ADD CHECK (false)", postgresql_url.rpartition("/")[2])
    with pytest.raises(CadscoutError, match="cannot write the catalogue postgresql://"):
        copy_catalog(location, postgresql_url)
    assert not any(everything(postgresql_url).values())


def test_the_manuals_commands(maker, crawl, postgresql_url, tmp_path):
    crawl(maker.url)
    stand_ins = {"https://maker.example": maker.url, "postgresql://scout@db.example/cadscout": postgresql_url}
    done = run_block("postgresql.md", 0, tmp_path, stand_ins)
    assert done.stderr.startswith("Copied 1 site, 6 products, 0 decisions to postgresql://scout@127.0.0.1:")
    assert "s3cret" not in done.stderr + done.stdout
    run_block("postgresql.md", 1, tmp_path, {"$CADSCOUT_CATALOG": postgresql_url})
    with Catalog(tmp_path / "backup.db") as catalog:
        assert {product.name: product.status for product in catalog.products()} == dict.fromkeys(
            maker.names, "unchanged"
        )
