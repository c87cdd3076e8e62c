"""Meilisearch, through its own client. Each write is a task that is queued, and fails or succeeds whole."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import meilisearch
import msgspec
from meilisearch import errors
from requests import RequestException

from cadscout.indexers import documents
from cadscout.indexers.address import IndexAddress
from cadscout.indexers.engine import REQUEST_SECONDS, Batch, BatchError, EngineError, refusal, unreachable

TASK_SECONDS = 3600
LONGEST_POLL_SECONDS = 0.5
ONE_DOCUMENT = ("invalid_document", "missing_document", "document_fields_limit")
"""How the codes of those errors begin that a single document causes."""


class _Index(msgspec.Struct, rename="camel"):
    uid: str
    created_at: str
    primary_key: str | None


class Client:
    batch_bytes = 20_000_000
    # It indexes all queued tasks in one pass, which is much quicker than a pass for each.
    batches_at_once = 12

    def __init__(self, address: IndexAddress) -> None:
        self._address = address
        self._path = f"indexes/{address.index}"
        self._asking = Lock()

    def set_up(self) -> str:
        with self._client() as client:
            try:
                found = client.get_raw_index(self._address.index)
            except errors.MeilisearchApiError as error:
                if error.code != "index_not_found":
                    raise
                _wait(client, client.create_index(self._address.index, {"primaryKey": "id"}).task_uid)
                found = client.get_raw_index(self._address.index)
            index = msgspec.convert(found, _Index)
            if index.primary_key not in ("id", None):
                raise EngineError(f"its primary key is {index.primary_key!r}, not 'id'")
            # A change of settings indexes everything again, so none is sent without need.
            if lacking := _lacking(client.http.get(f"{self._path}/settings")):
                _wait(client, client.index(self._address.index).update_settings(lacking).task_uid)
        return f"{index.uid} {index.created_at}"

    def send(self, batch: Batch) -> dict[str, EngineError]:
        tasks = []
        with self._client() as client:
            if gone := [product_id for product_id, document in batch.items() if not document]:
                # The client's method for this route warns, and its other one needs a filter on the id.
                tasks.append(client.http.post(f"{self._path}/documents/delete-batch", gone)["taskUid"])
            if len(gone) < len(batch):
                index = client.index(self._address.index)
                tasks.append(
                    index.add_documents_ndjson(b"\n".join(filter(None, batch.values())), "id").task_uid
                )
            # Tasks end in their order, so it is enough that one thread asks at a time.
            with self._asking:
                for task in tasks:
                    _wait(client, task)
        return {}

    def count(self) -> int:
        with self._client() as client:
            return int(client.http.get(f"{self._path}/documents?limit=0")["total"])

    def close(self) -> None:
        """The client keeps no connection open."""

    @contextmanager
    def _client(self) -> Iterator[meilisearch.Client]:
        """A new one each time: a client changes its headers for each request, so threads cannot share it."""
        try:
            yield meilisearch.Client(self._address.server, self._address.secret, timeout=REQUEST_SECONDS)
        except errors.MeilisearchApiError as error:
            status = 401 if error.code == "invalid_api_key" else error.status_code
            raise refusal(status, error.message if error.code else "") from error
        except ValueError as error:
            raise EngineError("what answers is not Meilisearch") from error
        except (errors.MeilisearchError, RequestException) as error:
            raise unreachable(error) from error


def _lacking(settings: dict[str, Any]) -> dict[str, Any]:
    """What the user has set up stays, and our facets are added to theirs."""
    lacking: dict[str, Any] = {}
    earlier = [field for field in documents.SEARCHED if field not in documents.ADDED_TO_SEARCH]
    if settings["searchableAttributes"] in (["*"], earlier):
        lacking["searchableAttributes"] = documents.SEARCHED
        if set(settings["typoTolerance"]["disableOnAttributes"]) <= set(documents.CODES):
            lacking["typoTolerance"] = {"disableOnAttributes": documents.CODES}
    for name, wanted in (
        ("filterableAttributes", documents.FACETS + documents.FLAGS + documents.NUMBERS),
        ("sortableAttributes", documents.DATES),
    ):
        if missing := [field for field in wanted if field not in settings[name]]:
            lacking[name] = settings[name] + missing
    return lacking


def _wait(client: meilisearch.Client, uid: int) -> None:
    began = time.monotonic()
    while (task := client.get_task(uid)).status in ("enqueued", "processing"):
        waited = time.monotonic() - began
        if waited > TASK_SECONDS:
            raise EngineError(f"its task {uid} is not done after {TASK_SECONDS // 60} minutes")
        time.sleep(min(0.01 + waited / 20, LONGEST_POLL_SECONDS))
    if task.status != "succeeded":
        error = task.error or {"code": "", "message": f"its task {uid} was {task.status}"}
        raise (BatchError if error["code"].startswith(ONE_DOCUMENT) else EngineError)(error["message"])
