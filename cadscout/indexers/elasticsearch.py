"""Elasticsearch, through its own client."""

from collections.abc import Iterator
from contextlib import contextmanager

import elasticsearch
from msgspec import ValidationError

from cadscout.indexers.address import IndexAddress
from cadscout.indexers.bulk_api import BulkApi, cause_in, tls_options
from cadscout.indexers.engine import REQUEST_SECONDS, EngineError, refusal, unreachable


class Client(BulkApi):
    def __init__(self, address: IndexAddress) -> None:
        client = elasticsearch.Elasticsearch(
            address.server,
            basic_auth=(address.user, address.secret or "") if address.user else None,
            api_key=None if address.user else address.secret,
            request_timeout=REQUEST_SECONDS,
            max_retries=0,
            **tls_options(address),
        )
        super().__init__(address, client, "elastic_transport")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (
            elasticsearch.UnsupportedProductError,
            elasticsearch.SerializationError,
            ValidationError,
        ) as error:
            raise EngineError("what answers is not Elasticsearch") from error
        except elasticsearch.ApiError as error:
            if error.error == "media_type_header_exception":
                raise EngineError(
                    "the client is newer than the server; for version 8, `pip install 'elasticsearch<9'`"
                ) from error
            raise refusal(error.status_code, cause_in(error.body)) from error
        except elasticsearch.TransportError as error:
            raise unreachable(error) from error
