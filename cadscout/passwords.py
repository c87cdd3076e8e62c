"""Takes the password out of a server's URL, so that neither we nor a client library can print it."""

import re
from urllib.parse import unquote

# Up to the last "@", since people paste passwords with "@", "/", "?" or "#" in them.
_IN_USERINFO = re.compile(r"(?P<start>[^/]*//[^:/\[]*):(?P<password>.*)@(?P<rest>.*)", re.DOTALL)
_ONLY_QUERY_HAS_AT = re.compile(r"[^/]*//(?:[^:/@]+@)?[\w.,-]*(?::\d+[\w.,-]*)*/[\w-]*\?\w+=")
_IN_QUERY = re.compile(r"(?<=[?&])password=([^&]*)&?", re.IGNORECASE)
_OTHER_SECRET = re.compile(r"([?&]\w*(?:password|secret|key|token)=)[^&]*", re.IGNORECASE)


def split_password(url: str) -> tuple[str, str | None]:
    """The URL without its password, and the password, percent-decoded."""
    password = None
    if found := _IN_QUERY.search(url):
        url, password = _IN_QUERY.sub("", url).rstrip("?&"), found[1]
    if (found := _IN_USERINFO.fullmatch(url)) and not _ONLY_QUERY_HAS_AT.match(url):
        url, password = f"{found['start']}@{found['rest']}".replace("//@", "//"), found["password"]
    return url, None if password is None else unquote(password)


def without_password(location: str) -> str:
    """A URL as a message may show it. A path comes back as it is."""
    return _OTHER_SECRET.sub(r"\1...", split_password(location)[0]) if "//" in location else location
