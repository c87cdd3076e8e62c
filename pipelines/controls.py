"""What a link or a button does, as far as its words and its address tell."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import Literal

from cadscout.pipelines.wordlists import load_words

Purpose = Literal["more", "next", "cart"]
MAX_LABEL = 40
"""A longer text is the content of a tile, and not the label of a control."""
_WORD = re.compile(r"[^\W\d_]+")
_PAGE_NUMBER_OR_ARROW = re.compile(r"\d{1,4}|[>›»→]{1,2}")


@lru_cache(maxsize=1 << 13)
def purpose_of(label: str) -> Purpose | None:
    if len(label) > MAX_LABEL:
        return None
    if _PAGE_NUMBER_OR_ARROW.fullmatch(label):
        return "next"
    words = " ".join(_WORD.findall(label.lower()))
    return next((purpose for purpose, pattern in _labels().items() if pattern.fullmatch(words)), None)


def is_cart_address(url: str) -> bool:
    """Whether a request for this resolved address would change a cart, a wish list or a login."""
    return bool(_cart_addresses().search(url[url.find("/", 8) :].lower()))


@cache
def _labels() -> dict[Purpose, re.Pattern[str]]:
    lists = tomllib.loads(files("cadscout.pipelines").joinpath("data", "controls.toml").read_text("utf-8"))
    purposes: tuple[Purpose, ...] = ("more", "next", "cart")
    return {purpose: re.compile("|".join(chain(*lists[purpose].values()))) for purpose in purposes}


@cache
def _cart_addresses() -> re.Pattern[str]:
    return re.compile("|".join(load_words("cadscout.pipelines", "cart_addresses.txt")))
