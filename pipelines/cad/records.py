"""A link to a file as a page shows it, and the file as the server gives it."""

from dataclasses import dataclass, field

from cadscout.pipelines.items import Access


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


@dataclass(slots=True)
class Downloads:
    """Everything on one page that may lead to CAD data."""

    files: list[FileLink] = field(default_factory=list)
    portals: list[FileLink] = field(default_factory=list)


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
