"""A link to a file as a page shows it, and the file as the server gives it."""

from dataclasses import dataclass, field
from typing import Literal

from cadscout.pipelines.items import Access

Demand = Literal["nothing", "terms", "details"]
"""What a form wants of a visitor before it gives a file."""


@dataclass(slots=True)
class FileLink:
    """An address on a page that may lead to CAD data, with the text around it."""

    url: str
    text: str = ""
    row: str = ""
    """The text of its table row, list item or tile."""
    heading: str = ""
    neighbour: str | None = None
    """The page that the same row or tile links to."""
    block: int = -1
    titles: list[str] = field(default_factory=list)
    """What stands over it in a download area, the nearest first: its column, its group, a heading."""
    neighbours: list[str] = field(default_factory=list)
    """All pages that its row or tile links to, with those of the cells that reach into the row."""
    demand: Demand | None = None
    """Set for a form that its address alone cannot send. The address then ends in "#" and its choices."""


@dataclass(slots=True)
class Downloads:
    """Everything on one page that may lead to CAD data."""

    files: list[FileLink] = field(default_factory=list)
    portals: list[FileLink] = field(default_factory=list)
    documents: list[FileLink] = field(default_factory=list)
    """Photometry and data sheets."""
    promises: list[FileLink] = field(default_factory=list)
    """Buttons, links and lines that offer CAD data and give no file. The address may be empty."""


@dataclass(slots=True)
class Member:
    """A CAD file in an archive or, with `path` None, the loose file itself.

    An archive that could not be listed stands as one member, with the archive's format.
    """

    path: str | None
    format: str | None
    size: int | None
    version: str | None
    encrypted: bool = False


@dataclass(slots=True, kw_only=True)
class File:
    """What a look at one address found. An open file without members holds no CAD data."""

    url: str
    name: str = ""
    access: Access = "open"
    size: int | None = None
    etag: str | None = None
    last_modified: str | None = None
    members: list[Member] = field(default_factory=list)
    is_page: bool = False
    """The address led to an ordinary page, which the spider should read as one."""
    problem: str | None = None
    page: str | None = None
    """A page that offers it, which is read again when the address stops working."""
    links: list[FileLink] = field(default_factory=list)
    """The files that it lists, if the address led to a shared folder, a landing page or JSON."""
