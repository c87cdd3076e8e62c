"""Whether a file whose content could not be seen counts as CAD data. Only its links can tell."""

from collections.abc import Sequence

from cadscout.pipelines.cad.availability import BROKEN
from cadscout.pipelines.cad.formats import formats
from cadscout.pipelines.cad.records import File, FileLink, Member
from cadscout.pipelines.cad.wording import format_named, is_cad_link, promises_cad


def cad_member(member: Member, file: File, links: Sequence[FileLink], was_seen: bool) -> Member | None:
    """The member as a product gets it, or None if it is no CAD data. `was_seen` is false for a file
    that the crawl never asked for."""
    if member.format in formats():
        return member
    if member.format is None:
        label = next((link.text for link in links if is_cad_link(link, was_refused=was_seen)), None)
        return None if label is None else Member(None, format_named(label), None, None)
    promises = {promises_cad(link) for link in links}
    # An archive that exists counts unless a link says that it holds something else.
    may_hold_cad = was_seen and False not in promises and file.access not in BROKEN
    return member if True in promises or may_hold_cad else None
