"""The index over `search_terms`: which numbers hold which terms. The only SQL here that differs by database.

Terms are opaque, without spaces or ASCII punctuation. Cutting, expanding and ranking happen elsewhere.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection


@dataclass(frozen=True, slots=True)
class _Statements:
    create: tuple[str, ...]
    lock: tuple[str, ...]
    holders: str
    """Its parameter is a JSON list of terms."""


_ADD = "INSERT INTO search_fts (rowid, terms) VALUES (new.number, new.terms);"
_DROP = "INSERT INTO search_fts (search_fts, rowid, terms) VALUES ('delete', old.number, old.terms);"
_DIALECTS = {
    "sqlite": _Statements(
        create=(
            "CREATE VIRTUAL TABLE search_fts"
            " USING fts5(terms, content='', tokenize=ascii, detail=none, columnsize=0)",
            f"CREATE TRIGGER search_fts_insert AFTER INSERT ON search_terms BEGIN {_ADD} END",
            f"CREATE TRIGGER search_fts_update AFTER UPDATE ON search_terms BEGIN {_DROP} {_ADD} END",
        ),
        lock=(),
        holders="SELECT group_concat(search_fts.rowid) FROM json_each(?) AS wanted"
        """ CROSS JOIN search_fts ON search_fts MATCH '"' || wanted.value || '"'""",
    ),
    "postgresql": _Statements(
        create=(
            "CREATE INDEX search_fts ON search_terms USING gin (string_to_array(terms, ' '))"
            # Every term that is looked up scans the entries that wait to be merged, by default up to 4 MB.
            " WITH (gin_pending_list_limit = 256)",
        ),
        lock=("LOCK TABLE search_entries IN SHARE ROW EXCLUSIVE MODE",),
        # A scan for each term, since one scan for them all tests every term against every row that it finds.
        holders="SELECT string_agg(number::text, ',') FROM json_array_elements_text(%s::json) AS wanted"
        " JOIN search_terms ON string_to_array(terms, ' ') @> ARRAY[wanted]",
    ),
}


def create(connection: Connection) -> None:
    for statement in _DIALECTS[connection.dialect.name].create:
        connection.exec_driver_sql(statement)


def is_own(name: str | None) -> bool:
    """Whether a table or index is one that `create` made, and so is missing from the schema."""
    return (name or "").startswith("search_fts")


def lock(connection: Connection) -> None:
    """Writers take turns, so that revisions are committed in their order."""
    for statement in _DIALECTS[connection.dialect.name].lock:
        connection.exec_driver_sql(statement)


def holders(connection: Connection, terms: Collection[str]) -> str:
    """The numbers that hold any of the terms, joined by commas. They may repeat.

    One string, since a row for each costs several times as much.
    """
    wanted = json.dumps(list(terms), ensure_ascii=False)
    return connection.exec_driver_sql(_DIALECTS[connection.dialect.name].holders, (wanted,)).scalar() or ""
