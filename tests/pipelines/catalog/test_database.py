import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from cadscout import CadscoutError, Catalog
from cadscout.pipelines.catalog import schema
from cadscout.pipelines.catalog.database import migrate
from cadscout.pipelines.catalog.moments import parse_moment


def test_the_migrations_build_the_schema(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/c.db")
    with engine.begin() as connection:
        migrate(connection)
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
    engine.dispose()
    with Catalog(tmp_path / "c.db") as catalog:
        assert catalog.sites() == []


def test_many_may_create_one_catalogue_at_once(tmp_path):
    def add(number):
        with Catalog(tmp_path / "c.db", create=True) as catalog:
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


def test_moments():
    assert parse_moment("2027-01-31T22:00z") == datetime(2027, 1, 31, 22, tzinfo=UTC)
    assert abs(datetime.now(UTC) - parse_moment("2 Weeks ago") - timedelta(weeks=2)) < timedelta(minutes=5)
    with pytest.raises(CadscoutError, match="not a time"):
        parse_moment("01/02/2027")
