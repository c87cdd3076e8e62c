"""Addresses without the parts that change while the thing at the address stays the same."""

import re
from functools import cache

from cadscout.pipelines.urls import without_tokens
from cadscout.pipelines.wordlists import load_words

_FILE = re.compile(r"/[^/]*\.(?!php|as[hp]x?|jsp|cfm|cgi|s?html?|do$|action|axd|p[ly]$|json)\w{2,8}$", re.I)
_PICKS_FILE = re.compile(r"(?:f|file|(?:file|doc|item|asset|media)?[_-]?u?id)=", re.IGNORECASE)
_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")


def steady(url: str) -> str:
    """The address without its scheme, `www.`, signature, time stamp and cache buster. For comparing only.

    A fragment, which holds the fields of a form, is treated like a second query.
    """
    address, _, fields = without_scheme(url).partition("#")
    address, _, query = address.partition("?")
    # A web token signs the address of a named file. Where no name follows, it is all that tells the file.
    if is_file := bool(_FILE.search(address)):
        address = _WEB_TOKEN.sub("", address)
    query = "&".join(filter(_PICKS_FILE.match, query.split("&"))) if is_file else _unsigned(query)
    fields = _unsigned(fields)
    return address + f"?{query}" * bool(query) + f"#{fields}" * bool(fields)


def blurred(url: str) -> str:
    """Less than `steady` leaves: any long code is gone too, though it may be the id of the file."""
    return without_tokens(_WEB_TOKEN.sub("", steady(url)))


def is_signed_address(url: str) -> bool:
    """Whether it has a part that may stop working, such as a signature."""
    return blurred(url) != without_scheme(url)


def without_scheme(url: str) -> str:
    return url.partition("//")[2].removeprefix("www.") or url


def _unsigned(query: str) -> str:
    return query and "&".join(part for part in query.split("&") if not _signing().fullmatch(part))


@cache
def _signing() -> re.Pattern[str]:
    return re.compile("|".join(load_words("cadscout.pipelines", "signing_parameters.txt")), re.IGNORECASE)
