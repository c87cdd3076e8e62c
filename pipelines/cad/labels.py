"""What a file is called: its own name, and the maker's words for it."""

import re

from cadscout.pipelines.cad.formats import formats, is_file_name
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.wording import format_named, says, says_download

MAX_LENGTH = 200
_SCRIPT = re.compile(r"\.(?:php\d?|as[hp]x?|jsp|cfm|cgi|pl|do|html?)$", re.IGNORECASE)


def file_name(served_as: str, member: str | None, format_name: str | None) -> str | None:
    """A member's name in its archive, else the name that the server or the address gives.

    None where that is only a script's, such as "index.php" or "download".
    A bare name gets its format's extension.
    """
    if member is not None:
        return member.rpartition("/")[2]
    if is_file_name(served_as):
        return served_as
    if _SCRIPT.search(served_as) or says_download(served_as) or not says_something(served_as):
        return None
    known = formats().get(format_name or "")
    return f"{served_as}.{known.extensions[0]}" if known else None


def label_of(link: FileLink) -> str | None:
    """A link's row with its text, as in "Plan view: DWG". Its text alone where it has no row to itself."""
    text, row = link.text.strip(), link.row.strip()
    if link.demand and says("accept_words", row):
        return text or None
    if own := format_named(text):
        # The other links of "Plan view DWG DXF STEP" are other files.
        row = " ".join(
            word
            for word in row.split()
            if word in text or is_file_name(word) or format_named(word) in (own, None)
        )
    if text in row and len(row) <= MAX_LENGTH:
        return row or None
    return (f"{row}: {text}" if row and text and len(row) + len(text) < MAX_LENGTH else text) or None
