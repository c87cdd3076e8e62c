"""What OpenSearch and Elasticsearch have in common: mappings and the bulk API."""

import logging
import ssl
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import msgspec

from cadscout.indexers import documents
from cadscout.indexers.address import IndexAddress
from cadscout.indexers.engine import Batch, EngineError, refusal

# Lucene refuses a whole document for one term of more than 32,766 bytes.
KEYWORD = {"type": "keyword", "ignore_above": 2083}
REPLICAS = "auto_expand_replicas"
ANALYZER = {"tokenizer": "standard", "filter": ["cjk_width", "lowercase", "asciifolding", "cjk_bigram"]}


def mapping() -> dict[str, Any]:
    """A field that is both searched and filtered on is a keyword with a `text` field under it."""
    text = {"type": "text"}
    kinds: dict[str, dict[str, Any]] = dict.fromkeys(documents.SEARCHED, text)
    for name in ("id", "url", "attributes.label", *documents.FACETS, *documents.CODES):
        kinds[name] = KEYWORD | ({"fields": {"text": text}} if name in documents.SEARCHED else {})
    for names, kind in (
        (documents.FLAGS, "boolean"),
        (documents.DATES, "date"),
        (documents.NUMBERS, "float"),
    ):
        kinds |= {name: {"type": kind} for name in names}
    kinds["name"] = text | {"fields": {"keyword": KEYWORD}}
    properties: dict[str, Any] = {}
    for name, field in kinds.items():
        parent, _, leaf = name.rpartition(".")
        (properties.setdefault(parent, {"properties": {}})["properties"] if parent else properties)[leaf] = (
            field
        )
    return properties


class _Index(msgspec.Struct):
    mappings: dict[str, Any]
    settings: dict[str, dict[str, Any]] = {}


class BulkApi(ABC):
    # Amazon's smaller instances take 10 MiB a request.
    batch_bytes = 5_000_000
    batches_at_once = 2

    def __init__(self, address: IndexAddress, client: Any, logger: str) -> None:
        self._index, self._client = address.index, client
        if not logging.getLogger(logger).level:
            # It would log each request's whole body, and a traceback for each fault that we report.
            logging.getLogger(logger).setLevel(logging.ERROR)

    @abstractmethod
    def _translated(self) -> AbstractContextManager[None]:
        """Turns the client's errors into ours."""

    def set_up(self) -> str:
        indices, wanted = self._client.indices, mapping()
        with self._translated():
            if not (found := indices.get(index=self._index, ignore_unavailable=True)):
                self._create({"dynamic": False, "properties": wanted})
                found = indices.get(index=self._index)
            if len(found) > 1:
                raise EngineError("it is an alias for several indexes; name one of them")
            (index,) = (msgspec.convert(one, _Index) for one in found.values())
            present = index.mappings.get("properties", {})
            if missing := {name: field for name, field in wanted.items() if name not in present}:
                indices.put_mapping(index=self._index, body={"properties": missing})
        return str(index.settings.get("index", {}).get("uuid", self._index))

    def _create(self, mappings: dict[str, Any]) -> None:
        """A replica is asked for only where a second node can hold it. Serverless decides that itself."""
        settings = {"analysis": {"analyzer": {"default": ANALYZER}}}
        create = partial(self._client.indices.create, index=self._index)
        try:
            with self._translated():
                create(body={"settings": settings | {REPLICAS: "0-1"}, "mappings": mappings})
        except EngineError as error:
            if REPLICAS not in str(error):
                raise
            create(body={"settings": settings, "mappings": mappings})

    def send(self, batch: Batch) -> dict[str, EngineError]:
        body = b"".join(
            b'{"index":{"_id":%b}}\n%b\n' % (msgspec.json.encode(product_id), document)
            if document
            else b'{"delete":{"_id":%b}}\n' % msgspec.json.encode(product_id)
            for product_id, document in batch.items()
        )
        with self._translated():
            reply = self._client.bulk(
                index=self._index, body=body, filter_path="errors,items.*.status,items.*.error"
            )
        if not reply["errors"]:
            return {}
        results = (result for item in reply["items"] for result in item.values())
        return {
            product_id: refusal(result["status"], cause_in(result))
            for product_id, result in zip(batch, results, strict=True)
            if "error" in result
        }

    def count(self) -> int:
        with self._translated():
            self._client.indices.refresh(index=self._index)
            return int(self._client.count(index=self._index)["count"])

    def close(self) -> None:
        self._client.close()


def cause_in(reply: object) -> str:
    """Nothing for what is not the engine's own JSON, such as a proxy's error page."""
    error = reply.get("error") if isinstance(reply, dict) else None
    return str((error.get("reason") if isinstance(error, dict) else error) or "")


def tls_options(address: IndexAddress) -> dict[str, Any]:
    """The system's certificates and `SSL_CERT_FILE`, where the clients would trust only their own list."""
    return {"ssl_context": ssl.create_default_context()} if address.server.startswith("https") else {}
