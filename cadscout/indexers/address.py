"""Where an index is: `[ENGINE+]http(s)://[USER:PASSWORD@]HOST:PORT[/PREFIX][/INDEX]`."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from cadscout.errors import InputError
from cadscout.passwords import split_password

ENGINES = ("opensearch", "elasticsearch", "meilisearch")
DEFAULT_INDEX = "cadscout"
_URL = re.compile(
    rf"(?:(?P<engine>{'|'.join(ENGINES)})\+)?(?P<scheme>https?)://(?:(?P<user>[^/]*)@)?"
    r"(?P<host>(?:[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?)"
    r"(?P<path>/[\w./~-]*)?",
    re.IGNORECASE | re.ASCII,
)
# What all three engines accept. A name with "*" or "," would stand for several indexes.
_INDEX = re.compile(r"[A-Za-z0-9][\w.-]{0,199}", re.ASCII)


@dataclass(frozen=True, slots=True)
class IndexAddress:
    engine: str | None
    server: str
    index: str
    user: str | None
    secret: str | None = field(repr=False)
    """The user's password or, without a user, an API key."""

    def __str__(self) -> str:
        return f"{self.server}/{self.index}"


def parse_address(url: str, key: str | None = None) -> IndexAddress:
    bare, password = split_password(url.strip())
    parts = _URL.fullmatch(bare)
    if not parts or int(parts["port"] or 0) > 65535:
        # Not quoted, since there is no telling which part of a malformed URL is secret.
        raise InputError(
            "an index's URL is http(s)://HOST:PORT/INDEX, or names its engine as in"
            " opensearch+https://USER:PASSWORD@HOST:PORT/INDEX"
        )
    prefix, _, index = (parts["path"] or "").rstrip("/").rpartition("/")
    if index and not _INDEX.fullmatch(index):
        raise InputError(f"{index!r} cannot name an index; use letters, digits, '-' and '_'")
    user, secret = unquote(parts["user"] or "") or None, password or (key or "").strip() or None
    if user and not secret:
        raise InputError("the index's URL has a user and no password; write :KEY@HOST for an API key")
    if secret and not (secret.isprintable() and (user or secret.isascii())):
        raise InputError("the index's password or key has a character that no header can carry")
    scheme = parts["scheme"].lower()
    # Without a port, OpenSearch's client would take 9200 and Elasticsearch's would refuse the URL.
    port = "" if parts["port"] else ":443" if scheme == "https" else ":80"
    engine = parts["engine"] and parts["engine"].lower()
    return IndexAddress(
        engine, f"{scheme}://{parts['host']}{port}{prefix}", index or DEFAULT_INDEX, user, secret
    )
