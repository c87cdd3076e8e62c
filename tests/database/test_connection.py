import secrets
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from subprocess import PIPE, Popen

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, func, select

from cadscout import CadscoutError, Catalog, Product
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.catalog.moments import parse_moment
from cadscout.catalog.site_data import SiteData
from cadscout.database import schema
from cadscout.database.connection import SiteBusyError, migrate
from cadscout.database.fulltext import is_own
from cadscout.database.records import StoredProduct, Task
from tests.services import on_both_databases


@on_both_databases
def test_the_migrations_build_the_schema(location):
    engine = create_engine(location if "://" in location else f"sqlite:///{location}")
    with engine.begin() as connection:
        migrate(connection)
        context = MigrationContext.configure(
            connection, opts={"include_name": lambda name, *_: not is_own(name)}
        )
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
    engine.dispose()
    with Catalog(location) as catalog:
        assert catalog.sites() == []


@on_both_databases
def test_many_may_create_one_catalogue_at_once(location):
    def add(number):
        with Catalog(location, create=True) as catalog:
            return catalog.add_site(f"{number % 2}.example").id

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(add, range(8))) == {1, 2}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE mine (a)", "no cadscout catalogue"),
        (
            "CREATE TABLE frontier (a); CREATE TABLE alembic_version AS SELECT '9999' version_num",
            "newer cadscout",
        ),
    ],
)
def test_another_database_is_left_alone(tmp_path, script, cause):
    with closing(sqlite3.connect(tmp_path / "c.db")) as connection:
        connection.executescript(script)
    before = (tmp_path / "c.db").read_bytes()
    with pytest.raises(CadscoutError, match=cause):
        Catalog(tmp_path / "c.db", create=True)
    assert (tmp_path / "c.db").read_bytes() == before


def test_what_is_no_catalogue_is_named(tmp_path):
    (tmp_path / "text").write_text("not a database\n" * 99)
    for name, cause in (("text", "not a database"), ("missing", "there is no catalogue")):
        with pytest.raises(CadscoutError, match=cause):
            Catalog(tmp_path / name)


@on_both_databases
def test_text_sorts_by_code_point_and_may_hold_anything(location):
    urls = [f"https://a.example/{end}" for end in ("B", "a", "a-c", "ab", "é", "%s", secrets.token_hex(1030))]
    with Catalog(location, create=True) as catalog:
        log = CrawlLog(catalog.database, catalog.add_site("a.example"))
        log.record([Task("page", url, note="a\0b") for url in urls * 2])
        assert [task.url for task in log.tasks()] == sorted(urls)
        assert log.tasks()[0].note in ("a\0b", "a\ufffdb")
        assert catalog.product("a\0b") is None
        product = Product(id="a", url=urls[0], name="a\0b 😀")
        with catalog.database.writing() as connection:
            SiteData(connection, log.site.id).write_products([StoredProduct(product, [])] * 2)
        assert list(catalog.products()) == [product]


@on_both_databases
def test_a_reader_keeps_its_view_and_a_failed_write_leaves_nothing(location):
    count = select(func.count()).select_from(schema.sites)
    with Catalog(location, create=True) as catalog:
        with catalog.database.reading() as connection:
            assert connection.scalar(count) == 0
            catalog.add_site("a.example")
            assert connection.scalar(count) == 0
        rows = [{"name": name, "hosts": [], "opened": []} for name in ("b.example", "a.example")]
        with pytest.raises(CadscoutError, match="cannot write"), catalog.database.writing() as connection:
            connection.execute(schema.sites.insert(), rows)
        assert [site.name for site in catalog.sites()] == ["a.example"]


@on_both_databases
def test_what_a_writer_has_read_still_holds(location):
    def count_up(site_id):
        with catalog.database.writing(site_id) as connection:
            brand = connection.scalar(select(schema.sites.c.brand)) or ""
            connection.execute(schema.sites.update().values(brand=brand + "x"))

    with Catalog(location, create=True) as catalog, ThreadPoolExecutor(4) as pool:
        list(pool.map(count_up, [None, catalog.add_site("a.example").id] * 20))
        assert catalog.site("a.example").brand == "x" * 40


HOLD = """import sys, cadscout
with cadscout.Catalog(sys.argv[1]).database.site_lock(7):
    print(flush=True)
    input()
"""


@on_both_databases
def test_a_lock_keeps_everyone_out_and_dies_with_its_process(location):
    with Catalog(location, create=True) as catalog:
        database = catalog.database
        with Popen([sys.executable, "-c", HOLD, location], stdin=PIPE, stdout=PIPE) as holder:
            holder.stdout.readline()
            assert (database.is_locked(7), database.is_locked(8)) == (True, False)
            with pytest.raises(SiteBusyError), database.site_lock(7):
                pass
            holder.kill()
        deadline = time.monotonic() + 30
        while database.is_locked(7) and time.monotonic() < deadline:
            time.sleep(0.01)
        with database.site_lock(7), database.site_lock(8):
            assert database.is_locked(7)
            with pytest.raises(SiteBusyError), database.site_lock(7):
                pass
        assert not database.is_locked(7)


def test_moments():
    assert parse_moment("2027-01-31T22:00z") == datetime(2027, 1, 31, 22, tzinfo=UTC)
    assert abs(datetime.now(UTC) - parse_moment("2 Weeks ago") - timedelta(weeks=2)) < timedelta(minutes=5)
    with pytest.raises(CadscoutError, match="not a time"):
        parse_moment("01/02/2027")
