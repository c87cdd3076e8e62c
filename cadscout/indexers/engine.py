"""What a search engine provides, and the ways in which it fails."""

import re
from collections.abc import Mapping
from typing import Protocol

from cadscout.errors import CadscoutError

Batch = Mapping[str, bytes | None]
"""Each product's document by id, or None where it is to be removed."""
REQUEST_SECONDS = 120
PASSING = (429, 502, 503, 504)
TOO_LARGE = 413
CAUSE_LENGTH = 300
_SYSTEM_CAUSE = re.compile(r"\[(?:Errno -?\d+|SSL[^\]]*)\] ([^'\"()<>\n]+)")


class EngineError(CadscoutError):
    """Nothing more can be sent in this run."""


class BusyError(EngineError):
    """The same request may succeed after a pause."""


class BatchError(EngineError):
    """A whole batch was refused for its size or for one of its documents. Its halves may do better."""


class Engine(Protocol):
    """Several threads call `send` at once."""

    batch_bytes: int
    batches_at_once: int

    def set_up(self) -> str:
        """Creates the index, or adds what it lacks. Gives an identity, which a recreated index lacks."""

    def send(self, batch: Batch) -> dict[str, EngineError]:
        """Returns once the batch is safely stored, with the fault of each product that is not."""

    def count(self) -> int:
        """Makes what was sent searchable, and gives the number of documents."""

    def close(self) -> None: ...


def refusal(status: int, cause: str) -> EngineError:
    """The error for an HTTP status."""
    cause = " ".join(cause.split())[:CAUSE_LENGTH] or f"status {status}"
    if status == 401:
        return EngineError("the password or key is missing or wrong")
    return (BusyError if status in PASSING else BatchError if status == TOO_LARGE else EngineError)(cause)


def unreachable(error: Exception) -> BusyError:
    """Clients bury the system's few words in layers of their own."""
    found = _SYSTEM_CAUSE.search(f"{error}\n{error.__cause__}")
    return BusyError(found[1].strip() if found else "no answer")
