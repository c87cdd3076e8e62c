import sys
from contextlib import ExitStack

import pytest

from cadscout import CadscoutError, Catalog
from tests.services import PASSWORD, free_port


def test_a_password_may_be_typed_as_it_is_or_come_from_the_environment(postgresql_url, monkeypatch):
    server = postgresql_url.partition("@")[2]
    with Catalog(f"postgres://scout:{PASSWORD}@{server}", create=True) as catalog:
        assert catalog.database.location == f"postgres://scout@{server}"
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    with Catalog(f"postgresql+psycopg://scout@{server}?sslmode=disable") as catalog:
        assert catalog.sites() == []


def test_each_fault_is_one_line_without_the_password(postgresql, postgresql_url, cli):
    faults = {
        postgresql.url(password="s3cret-wrong"): 'password authentication failed for user "scout"',
        postgresql.url("absent"): 'database "absent" does not exist',
        f"postgresql://scout@127.0.0.1:{free_port()}/c?password=s3cret": "Connection refused",
        postgresql_url: "there is no catalogue at postgresql://scout@127.0.0.1",
        postgresql_url + "?colour=red": "is no PostgreSQL URL",
        "mysql://scout:s3cret@127.0.0.1/c": "a file's path, or postgresql://",
        "host=127.0.0.1 password=s3cret": "a file's path, or postgresql://",
    }
    for location, cause in faults.items():
        run = cli("export", "--catalog", location)
        assert (bool(run.code), run.err.count("\n"), "s3cret" in run.err) == (True, 1, False)
        assert cause in run.err


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "cadscout.database.postgresql", raising=False)
    with pytest.raises(CadscoutError, match=r"needs psycopg, .* `pip install '\.\[postgresql\]'`"):
        Catalog("postgresql://127.0.0.1/c")


def test_a_database_that_cannot_hold_every_language_is_refused(postgresql):
    with (
        postgresql.database("TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc") as url,
        pytest.raises(CadscoutError, match="keeps text as LATIN1"),
    ):
        Catalog(url, create=True)


def test_catalogues_in_two_schemas_share_nothing(postgresql, postgresql_url):
    postgresql.run("CREATE TABLE theirs (); CREATE SCHEMA a; CREATE SCHEMA b", postgresql_url.split("/")[-1])
    with pytest.raises(CadscoutError, match="no cadscout catalogue"):
        Catalog(postgresql_url, create=True)
    with ExitStack() as stack:
        for name in "ab":
            catalog = Catalog(f"{postgresql_url}?options=-csearch_path%3D{name}", create=True)
            stack.enter_context(catalog)
            stack.enter_context(catalog.database.site_lock(catalog.add_site(f"{name}.example").id))
            assert len(catalog.sites()) == 1


def test_many_locks_take_one_connection(postgresql, postgresql_url):
    with Catalog(postgresql_url, create=True) as catalog, ExitStack() as stack:
        for site_id in range(1, 201):
            stack.enter_context(catalog.database.site_lock(site_id))
        assert postgresql.run("SELECT count(DISTINCT pid) FROM pg_locks WHERE locktype = 'advisory'") == [
            (1,)
        ]


def test_after_a_restart_readers_go_on_and_who_lost_a_lock_writes_nothing(postgresql, postgresql_url):
    with Catalog(postgresql_url, create=True) as catalog:
        with catalog.database.site_lock(catalog.add_site("a.example").id):
            with postgresql.down():
                pass
            assert len(catalog.sites()) == 1
            with pytest.raises(CadscoutError, match="the connection that held our locks was lost"):
                catalog.add_site("b.example")
        with catalog.database.site_lock(1):
            catalog.add_site("c.example")
        assert [site.name for site in catalog.sites()] == ["a.example", "c.example"]
