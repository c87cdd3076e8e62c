"""Rules that an operator writes for one site: which pages are products, and where their values stand."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from cadscout.errors import InputError
from cadscout.pipelines.cad.records import Downloads, FileLink
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.page.blocks import spaced_text, walk
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve

LONGEST_RULE = 1000
LONGEST_VALUE = {"name": 300, "sku": 100, "description": 50_000}
MOST_FILES = 2000
RULED_PLACE = -2
_ENDING = re.compile(r"\s*::(?:text|attr\(\s*([\w:-]+)\s*\))\s*$")
_LABEL = re.compile(r"^[^\d:：]{2,30}[:：]\s*(?=\S)")


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteRules:
    """The fields are named as the columns of a file of sites."""

    product_pages: tuple[str, ...] = ()
    name_selector: str = ""
    description_selector: str = ""
    sku_selector: str = ""
    files_selector: str = ""

    @classmethod
    def of(cls, typed: Mapping[str, str | None]) -> Self:
        """From the columns that a person filled in."""
        texts = {name: " ".join((typed.get(name) or "").split()) for name in RULE_NAMES}
        for name, text in texts.items():
            _check(name, text)
        patterns = re.split(r"[\s|;]+|,(?=\s|/|\*)", texts.pop("product_pages"))
        return cls(product_pages=tuple(filter(None, patterns)), **texts)

    def __bool__(self) -> bool:
        return bool(self.stated())

    def stated(self) -> dict[str, str]:
        """The rules that are set, as they are typed."""
        values = {name: getattr(self, name) for name in RULE_NAMES}
        return {name: v if isinstance(v, str) else " ".join(v) for name, v in values.items() if v}

    def read(self, page: Page) -> dict[str, str]:
        """The name, the article number and the description, as far as the selectors find them."""
        name = next(_texts(page, self.name_selector), "")
        sku = next(_texts(page, self.sku_selector), "")
        values = {
            "name": " ".join(name.split()),
            "sku": _LABEL.sub("", " ".join(sku.split())),
            "description": "\n".join(dict.fromkeys(_texts(page, self.description_selector))),
        }
        return {field: value for field, value in values.items() if 0 < len(value) <= LONGEST_VALUE[field]}

    def files(self, page: Page, found: Downloads) -> list[FileLink]:
        """The links that the selector takes, or that stand within what it takes."""
        known, links = {link.url: link for link in found.files}, {}
        nodes, attribute = _select(page, self.files_selector)
        for node in nodes if attribute else (link for one in nodes for link in one.css("[href]")):
            if (href := node.attrs.get(attribute or "href")) and (url := resolve(page.base, href)):
                link = known.get(url) or FileLink(url, spaced_text(node)[:200], block=page.block_of(node))
                links[url] = replace(link, neighbour=None)
        return list(links.values())[:MOST_FILES]


RULE_NAMES = tuple(one.name for one in fields(SiteRules))


def as_ruled(reading: Reading, ruled: Mapping[str, str]) -> Reading:
    """The reading with what the rules found on its page, in place of what the models did."""
    if verdict := ruled.get("page"):
        reading = replace(reading, product_probability=float(verdict == "yes"))
    if name := ruled.get("name"):
        others = [other.scored(0.0) for other in reading.names]
        reading = replace(reading, names=[Candidate(name, 1.0, RULED_PLACE), *others])
    if sku := ruled.get("sku"):
        variants = [other for other in reading.skus[1:] if other != sku]
        reading = replace(reading, codes=[], skus=[sku, *variants], sku_probability=1.0)
    if description := ruled.get("description"):
        reading = replace(reading, snippets=[Candidate(description, 1.0, RULED_PLACE)])
    return reading


def _check(name: str, text: str) -> None:
    if len(text) > LONGEST_RULE or not text.isprintable():
        raise InputError(f"{name} is one line of at most {LONGEST_RULE:,} characters")
    if name == "product_pages":
        if re.search(r"[\\^]|\.\+|\][+*]", text):
            raise InputError(
                f"{name} {text!r} is no regular expression: write * for anything, as in /products/*"
            )
    elif text:
        try:
            LexborHTMLParser("").css(_ENDING.sub("", text))
        except (SelectolaxError, ValueError):
            hint = "; XPath is not supported" if text.startswith(("/", "./", "(")) else ""
            raise InputError(f"{name} {text!r} is not a valid CSS selector{hint}") from None


def _select(page: Page, selector: str) -> tuple[list[LexborNode], str | None]:
    """The elements, and the attribute that an ending such as `::attr(content)` names."""
    ending = _ENDING.search(selector)
    return (page.tree.css(_ENDING.sub("", selector)) if selector else []), ending and ending[1]


def _texts(page: Page, selector: str) -> Iterator[str]:
    """The text of each element that has some. One within another that was taken is not taken again."""
    nodes, attribute = _select(page, selector)
    taken = {node.mem_id for node in nodes}
    for node in nodes:
        if attribute or node.tag == "meta":
            text = (node.attrs.get(attribute or "content") or "").strip()
        else:
            text = "" if _lies_in(node, taken) else "\n".join(walk(node).texts) or spaced_text(node)
        if text:
            yield text


def _lies_in(node: LexborNode, others: set[int]) -> bool:
    parent = node.parent
    while parent is not None and parent.mem_id not in others:
        parent = parent.parent
    return parent is not None
