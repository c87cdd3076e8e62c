"""Records through a pipe. They are typed data and never pickles, since a reader is not trusted."""

from typing import IO, TypeVar

import msgspec

T = TypeVar("T")
_LENGTH_BYTES = 4


def send(pipe: IO[bytes], record: object) -> None:
    content = msgspec.msgpack.encode(record)
    pipe.write(len(content).to_bytes(_LENGTH_BYTES))
    pipe.write(content)
    pipe.flush()


def receive(pipe: IO[bytes], kind: type[T]) -> T | None:
    """None if the other end is gone."""
    try:
        return msgspec.msgpack.decode(pipe.read(int.from_bytes(pipe.read(_LENGTH_BYTES))), type=kind)
    except msgspec.DecodeError:
        return None
