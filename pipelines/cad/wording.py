"""What the words of a link and of its address say about the file behind it."""

import re
from functools import cache, lru_cache
from itertools import groupby
from urllib.parse import unquote

from cadscout.pipelines.cad.formats import (
    archive_of,
    cad_extensions,
    extension_of,
    format_of,
    format_or_archive_of,
    name_in,
    other_extensions,
)
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.share_hosts import is_share
from cadscout.pipelines.controls import is_cart_address
from cadscout.pipelines.urls import path_of
from cadscout.pipelines.wordlists import load_words

# Extensions that are everyday words or abbreviations too; they count in capitals only, or not at all.
_EVERYDAY = frozenset(
    "asm blend cgr dae dft drw gsm iam jt max mcd par pln ply psm sab sat sfc step usd usda usdc".split()  # noqa: SIM905
)
MAX_LABEL = 80
"""A longer text is a teaser that mentions CAD, not the label of a download."""
_WHOLE_WORDS = ("cad_words", "photometry_words")
_DIMENSIONS = re.compile(r"(?<![a-z0-9])[23]d(?![a-z])", re.IGNORECASE)
_FORMAT_IN_CAPITALS = re.compile(r"\b(STEP|SAT|DAE)\b(?! ?\d)")
_DOLLARS = re.compile(r"CAD\W{0,2}\$|\$[\d.,\s(]*CAD|\d[.,]\d\d\s*CAD\b|\bCAD\s*\d+[.,]\d\d\b(?!\s*[kKMG])")
_WORDS = re.compile(r"x_[tb]|[a-z0-9]+")


def words(name: str) -> tuple[str, ...]:
    return load_words("cadscout.pipelines.cad", f"{name}.txt")


@cache
def cad_words() -> tuple[str, ...]:
    return (*words("cad_words"), *sorted(cad_extensions().keys() - _EVERYDAY))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    listed = cad_words() if name == "cad_words" else words(name)
    end = "(?![a-z])" if name in _WHOLE_WORDS else ""
    # Chinese and Japanese put no space before a word, as in "CADダウンロード".
    start = "(?:(?<![a-z0-9])|(?=[\u3040-\u9fff]))"
    # Grouped by their first letters, few of the words are tried at each place.
    groups = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in group)})"
        for first, group in groupby(sorted(listed), key=lambda word: word[0])
    )
    return re.compile(f"{start}(?:{'|'.join(groups)}){end}")


def says(name: str, text: str) -> bool:
    """Whether a word of the text begins with an entry of the word list `name`."""
    return bool(_pattern(name).search(text.lower().replace("-", " ").replace("_", " ")))


@lru_cache(maxsize=4096)
def says_cad(text: str) -> bool:
    text = _DOLLARS.sub(" ", text) if "CAD" in text else text
    return bool(_pattern("cad_words").search(text.lower()) or _FORMAT_IN_CAPITALS.search(text))


@lru_cache(maxsize=4096)
def says_download(text: str) -> bool:
    return bool(_pattern("download_words").search(text.lower()))


@lru_cache(maxsize=4096)
def says_other(text: str) -> bool:
    """Photos, papers or software."""
    return bool(_pattern("other_words").search(text.lower()))


@lru_cache(maxsize=4096)
def offers_cad(text: str) -> bool:
    """Stricter than `says_cad`. "DWG" and "3D models" offer data; "3D knit" and "Rhino chair" do not."""
    if not says_cad(text):
        return False
    if says_download(text) or says("offer_words", text):
        return True
    is_bare = format_named(text) or not says_something(text)
    return says_cad(_DIMENSIONS.sub(" ", text)) and bool(
        is_bare or says("request_words", text) or says_login(text)
    )


def says_photometry(text: str) -> bool:
    return says("photometry_words", text)


def is_other_service(url: str) -> bool:
    """Whether an address belongs to a cart, a login, a newsletter or a contact page."""
    path = path_of(url).lower().partition("?")[0]
    # Only the last two segments count, since a range may well be called "basket".
    parts = [segment.partition(".")[0] for segment in path.strip("/").split("/")[-2:]]
    is_action = parts[-1] in words("service_paths") or (
        parts[0] in words("service_paths") and parts[-1] in ("add", "post", "send", "submit", "update")
    )
    return is_action or is_cart_address(url)


def says_login(text: str) -> bool:
    return bool(_pattern("login_words").search(text.lower().replace(" ", "-")))


@lru_cache(maxsize=1024)
def format_named(text: str) -> str | None:
    """The format that a label such as "DWG (2 MB)" names, if it names just one."""
    names = {*_WORDS.findall(text.lower())} - _EVERYDAY | {
        word.lower() for word in _FORMAT_IN_CAPITALS.findall(text)
    }
    named = {cad_extensions()[name] for name in names & cad_extensions().keys()}
    return named.pop() if len(named) == 1 else None


def is_portal(url: str) -> bool:
    """Whether the address is a page of a CAD portal, other than its home page."""
    parts = url.split("/", 3)
    return len(parts) == 4 and len(parts[3]) > 3 and f".{parts[2]}".endswith(_portal_hosts())


@cache
def _portal_hosts() -> tuple[str, ...]:
    return tuple(f".{host}" for host in words("portals"))


def promises_cad(link: FileLink) -> bool | None:
    """Whether a link leads to CAD data as far as its page shows; None if the page does not say."""
    name = name_in(link.url)
    if format_of(name):
        return True
    if extension_of(name) in other_extensions():
        return False
    # The nearest words decide.
    path = unquote(path_of(link.url))
    for text in (f"{link.text} {name}", link.row, link.heading, path if archive_of(name) else ""):
        if says_cad(text):
            return True
        if says_other(text):
            return False
    return None


def is_cad_link(link: FileLink, *, was_refused: bool = False) -> bool:
    """Whether its page shows that a link leads to a CAD file, and not to a page about CAD.

    `was_refused` says that the server asked for a login or had nothing there.
    """
    name = name_in(link.url)
    if format_or_archive_of(name):
        return bool(promises_cad(link))
    if link.demand or is_share(link.url):
        return bool(promises_cad(link))
    is_download = (
        was_refused
        or says_download(link.url)
        or bool(format_named(link.text) and not says_something(link.text))
    )
    return is_download and (
        says_cad(link.text) or (says_download(f"{link.url} {link.text}") and bool(promises_cad(link)))
    )
