"""Which page, product or file of an earlier crawl is which today. Ids, decisions and changes rest on it."""

from cadscout.catalog.identity.files import FileIndex, FileKey, file_key
from cadscout.catalog.identity.moves import read_moves
from cadscout.catalog.identity.pages import Moves
from cadscout.catalog.identity.products import assign_ids, place_keys
from cadscout.pipelines.signatures import steady

__all__ = ["FileIndex", "FileKey", "Moves", "assign_ids", "file_key", "place_keys", "read_moves", "steady"]
