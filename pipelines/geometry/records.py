"""What is asked of a reader process, and what it answers. These need no geometry library."""

from dataclasses import dataclass, field
from typing import Literal

from cadscout.errors import CadscoutError
from cadscout.pipelines.items import Kind

Output = Literal["preview", "shape", "mesh", "picture"]
"""A "picture" is a photo or a sketch, made as square and as small as a preview."""
Extents = tuple[float, float, float]
PREVIEWS = "/previews/"
"""Where the web app serves a preview."""
PICTURE = "picture"
"""The format of a photo or a sketch."""
CUT_SHORT = "it is cut short, or is of another format"
"""Libraries read as much as there is, which would give the size of half a model."""


class ModelError(CadscoutError):
    """The file cannot be read as a model. The message says why."""


@dataclass(slots=True)
class Order:
    """One file for a reader process."""

    format: str
    content: bytes
    outputs: tuple[Output, ...] = ("preview",)
    companions: dict[str, bytes] = field(default_factory=dict)
    """The buffers of a glTF file, by their base names."""
    thumbnail_only: bool = False
    seconds: int | None = None
    """Of processor time. By default, `limits.seconds_for` the content."""


@dataclass(slots=True)
class Measurement:
    """A model's extents, before its unit is settled."""

    extents: Extents
    """Width, depth and height in the file's own numbers. A drawing's height is 0."""
    declared: str | None = None
    """The unit that the file names, as a key of `units.MILLIMETRES`."""
    origin: str = ""
    """Where the extents are from, if not from the geometry."""
    is_imperial: bool = False
    """The drawing shows its lengths in feet or fractions, so its inches are not just its template's."""


@dataclass(slots=True)
class Findings:
    """What is known of a file after reading it."""

    format: str | None
    kind: Kind | None = None
    triangles: int | None = None
    measurement: Measurement | None = None
    no_size: str | None = None
    """Why the extents are not the product's size."""
    error: str | None = None


@dataclass(slots=True)
class Inspection:
    """What a catalogue keeps of one version of a file."""

    key: str
    url: str
    member: str | None
    size: int | None
    version: str | None
    findings: Findings
    preview: str | None = None
    """The id of its picture."""
    has_shape: bool = False


@dataclass(slots=True)
class Examination:
    """A reader process's answer. Each `Output` is here if it was asked for and could be made."""

    findings: Findings
    preview: bytes | None = None
    shape: bytes | None = None
    mesh: bytes | None = None
