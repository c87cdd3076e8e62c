"""What the rows of a table and the cards of a grid share: telling a name, a number and a value apart."""

import re
from collections.abc import Iterable, Set
from functools import cache, lru_cache

from selectolax.lexbor import LexborNode

from cadscout.classifiers.core.folding import fold
from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.extract.codes import MAX_SKU
from cadscout.pipelines.extract.cues import load_table
from cadscout.pipelines.extract.pictures import picture_address
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.sections import sections
from cadscout.pipelines.sizes.lengths import Sign, tokenise
from cadscout.pipelines.urls import normalise, resolve, resolve_page

MAX_NAME = 100
SHORTEST_TEXT = 25
MAX_LINKS = 40
_CODE = re.compile(r"(?=\D*\d)[A-Za-z0-9][\w./#+-]*(?: [A-Z0-9][A-Z0-9./-]*){0,3}", re.ASCII)
_NO_CODE = re.compile(
    r"\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d(?:[./-]\d\d?){2}|\d+[.,]\d\d?|[vV]\d[\d.]*|[23][dD]\b.*"
    r"|[\d.,]+ ?(?:[kKMG]i?[bB]|k?W|[VAK]|k?g|lm|[x×] ?\d.*)|[A-Z][a-z]{2,} .*|.*\.[a-z]{3,4}|IP ?\d\d"
)
_NO_VALUE = re.compile(r"[$€£¥₺]|\b(?:EUR|USD|CHF|GBP)\b|^[\d.,]+ ?[kKMG]i?[bBo]$|^[-–—/]*$")
_PRICE = re.compile(r"\s[-–/]\s(?:[$€£¥]\s?[\d.,]+|[\d.,]+\s?(?:[$€£]|EUR|USD|CHF|GBP)).*")
_WORD = re.compile(r"[^\W\d_]+")


def is_code(text: str) -> bool:
    """Whether a text could be an article number, and is no measure, date or file size."""
    is_shaped = 2 < len(text) <= MAX_SKU and _CODE.fullmatch(text) and not _NO_CODE.fullmatch(text)
    return bool(is_shaped) and not (text.endswith("m") and is_size(text))


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME and any(map(str.isalpha, text)) and says_something(text)


def is_prose(text: str) -> bool:
    return len(text) >= SHORTEST_TEXT and text.count(" ") >= 3 if text.isascii() else len(text.encode()) >= 40


def is_size(text: str) -> bool:
    """Whether a text is nothing but lengths with their unit, such as "Ø 400 x H 60 mm"."""
    signs = {token.sign for token in tokenise(text)} if len(text) <= MAX_NAME else set()
    return {Sign.NUMBER, Sign.UNIT} <= signs and Sign.OTHER not in signs


def is_value(text: str) -> bool:
    """Prices, file sizes and dashes are no attributes."""
    return not _NO_VALUE.search(text)


def without_price(name: str) -> str:
    return _PRICE.sub("", name)


@cache
def _column_words() -> dict[str, str]:
    lists = load_table("columns.toml")
    return {fold(word): role for role in lists for words in lists[role].values() for word in words.split()}


@lru_cache(maxsize=1 << 10)
def roles_of(text: str) -> frozenset[str]:
    """The sections of columns.toml that have a word of the text."""
    words = _WORD.findall(fold(text))
    # German, Dutch and the Nordic languages write "article name" as one word.
    words += [
        ending for word in words for ending in ("name", "naam", "namn", "navn") if word.endswith(ending)
    ]
    return frozenset(filter(None, map(_column_words().get, words)))


def picture_in(page: Page, nodes: Iterable[LexborNode]) -> str | None:
    addresses = (picture_address(picture) for node in nodes for picture in node.css("img")[:MAX_LINKS])
    return next((resolve(page.base, address) for address in addresses if address), None)


def pages_linked(page: Page, nodes: Iterable[LexborNode], files: Set[str]) -> set[str]:
    """The other pages that the elements lead to. Downloads, baskets and the like do not count."""
    hrefs = {link.attrs.get("href") or "" for node in nodes for link in node.css("a[href]")[:MAX_LINKS]}
    urls = (resolve_page(page.base, href) for href in hrefs if resolve(page.base, href) not in files)
    return {
        url
        for url in urls
        if url and not is_file_address(url) and "action" not in sections(url.split("/", 3)[-1])
    } - {normalise(page.url)}
