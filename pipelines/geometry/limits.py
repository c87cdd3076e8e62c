"""What one file may cost. docs/geometry.md lists these."""

MAX_FILE_BYTES = 200 << 20
SECONDS, SECONDS_A_MEGABYTE, MAX_SECONDS = 6, 8, 120
"""Of processor time. Most files take a tenth of a second, so one that hangs its reader is soon given up."""
WAIT_FACTOR = 10
"""By the clock, a file may take this many times as long. Windows has only this limit."""
MAX_MEMORY_BYTES = 4 << 30
MAX_ELEMENTS = 5_000_000
"""Triangles or lines, with every copy of a block counted."""
MAX_NESTING = 40
"""Blocks within blocks."""
MAX_PIXELS = 60_000_000
"""Of a photo or an embedded thumbnail."""


def seconds_for(size: int) -> int:
    return min(MAX_SECONDS, SECONDS + round(SECONDS_A_MEGABYTE * size / (1 << 20)))
