"""OpenSearch, through opensearch-py."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager

import opensearchpy
from msgspec import ValidationError

from cadscout.indexers.address import IndexAddress
from cadscout.indexers.bulk_api import BulkApi, cause_in, tls_options
from cadscout.indexers.engine import REQUEST_SECONDS, EngineError, refusal, unreachable


class Client(BulkApi):
    def __init__(self, address: IndexAddress) -> None:
        client = opensearchpy.OpenSearch(
            address.server,
            headers=_authorization(address),
            timeout=REQUEST_SECONDS,
            max_retries=0,
            pool_maxsize=self.batches_at_once,
            **tls_options(address),
        )
        super().__init__(address, client, "opensearch")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except opensearchpy.ConnectionError as error:
            raise unreachable(error) from error
        except opensearchpy.TransportError as error:
            raise refusal(int(error.status_code), cause_in(error.info)) from error
        except (opensearchpy.SerializationError, ValidationError) as error:
            raise EngineError("what answers is not OpenSearch") from error


def _authorization(address: IndexAddress) -> dict[str, str]:
    """The client's own `http_auth` cannot carry a password outside Latin-1."""
    if address.user:
        return {"Authorization": "Basic " + b64encode(f"{address.user}:{address.secret}".encode()).decode()}
    return {"Authorization": f"Bearer {address.secret}"} if address.secret else {}
