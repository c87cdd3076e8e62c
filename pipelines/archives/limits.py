"""How much of an archive is read before it is refused. docs/files.md lists these."""

from cadscout.errors import CadscoutError

MAX_MEMBERS = 500_000
MAX_DIRECTORY_BYTES = 96 << 20
MAX_PARTS = 99
"""Of a split archive."""
MAX_NESTING = 4
"""Archives within archives, the outermost included."""
MAX_NESTED_BYTES = 1 << 30
"""The inner archives of one archive, unpacked. Those beyond are kept as members, unlisted."""
MAX_STREAMED_BYTES = 8 << 30
"""An archive that has to be fetched whole: a rar, a tar, or any from a server without ranges."""
MAX_UNPACKED_BYTES = 32 << 30
MAX_EXPANSION = 1000
"""Unpacked size to packed size. Deflate reaches it only with a run of one byte."""
FREE_EXPANSION_BYTES = 64 << 20
"""What may be unpacked whatever the ratio."""
MAX_REQUESTS = 200
"""To list one archive."""
IN_MEMORY_BYTES = 1 << 20
"""A body or a member larger than this goes to a temporary file."""


class ArchiveError(CadscoutError):
    """The archive or member is damaged. The message says how."""


class UnreadableError(ArchiveError):
    """The archive may be sound, but is past a limit, or needs a password or a missing library."""


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB")
    if unpacked > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
        raise UnreadableError(f"it unpacks to more than the limit of {MAX_EXPANSION} times its size")


def check_count(members: int) -> None:
    if members > MAX_MEMBERS:
        raise UnreadableError(f"it has more than the limit of {MAX_MEMBERS:,} members")
